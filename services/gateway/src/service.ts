import { figure, messageOf } from '@tidegate/base';
import type { Bus } from '@tidegate/bus';
import type { RevisionDetail, RevisionSummary, ShardOverview } from '@tidegate/client';
import { describeRevision, notRegistered, summarizeRevisions } from '@tidegate/client/revisions';
import { type DecisionRecord, type RevisionFilter, revisionId } from '@tidegate/protocol';
import { type Log, pause } from '@tidegate/runtime';
import { BoundedSubscriber } from './bounded-subscriber.ts';
import { Hub } from './hub.ts';
import type { GatewayMetrics, Protocol } from './metrics.ts';
import { PastService } from './past.ts';
import { refusal } from './refusal.ts';
import { matches, readNamespace, readRevision, type WatchRequest } from './requests.ts';
import { sharedCalls } from './shared-calls.ts';
import { type Send, Subscriber } from './subscriber.ts';

const MAX_PAGE_SIZE = 500;
const START_PATIENCE_MS = 3000;
const STOPPING = 'the gateway is stopping';

export interface ListRequest {
  namespace?: string;
  pageSize?: number;
  pageToken?: string;
}

export interface ServiceOptions {
  bus: Bus;
  log: Log;
  metrics: GatewayMetrics;
  maxSubscribers: number;
  maxLag: number;
  maxQuestions: number;
}

/** A subscriber's connection, as one protocol sees it. */
export interface Connection {
  protocol: Protocol;
  peer: string;
  /** Called once the watch is admitted. */
  open?(): void;
  send: Send;
  onClose(listener: () => void): void;
}

/** What the gateway does, apart from any protocol. */
export class GatewayService {
  readonly past: PastService;
  readonly #hub: Hub;
  /** One that was cut off stays here until its connection closes, since that still costs memory. */
  readonly #subscribers = new Set<Subscriber | BoundedSubscriber>();
  readonly #sharedOverview = sharedCalls<ShardOverview>();
  readonly #sharedDecision = sharedCalls<DecisionRecord | undefined>();
  readonly #sharedStorageProblem = sharedCalls<string | undefined>();
  readonly #startedAtMs = performance.now();
  #stopping = false;
  readonly #options: ServiceOptions;

  constructor(options: ServiceOptions) {
    this.#options = options;
    this.#hub = new Hub(options.bus, options.log);
    this.past = new PastService(options.bus, options.maxQuestions, () => this.#requireReady());
  }

  whyNotReady(): string | undefined {
    return this.#stopping ? STOPPING : this.#hub.whyNotReady();
  }

  async listRevisions(request: ListRequest): Promise<{ revisions: RevisionSummary[]; nextPageToken: string }> {
    const filter = { namespace: readNamespace(request.namespace) };
    const overview = await this.listShards();
    const { pageToken = '', pageSize } = request;
    const records = [...this.#hub.records].flatMap(([id, record]) =>
      id > pageToken && matches(filter, record) ? [record] : [],
    );
    const remaining = summarizeRevisions(records, this.#hub.state(filter), overview);
    const revisions = remaining.splice(0, Math.min(pageSize || MAX_PAGE_SIZE, MAX_PAGE_SIZE));
    const last = revisions.at(-1);
    return { revisions, nextPageToken: last && remaining.length > 0 ? revisionId(last) : '' };
  }

  async getRevision(request: RevisionFilter): Promise<RevisionDetail> {
    const revision = readRevision(request);
    const id = revisionId(revision);
    await this.#requireReady();
    const record = this.#hub.records.get(id);
    if (!record) throw notRegistered(id, await this.#storageProblem());
    const fresh = await this.#sharedDecision(id, () => this.#options.bus.explain(revision));
    const storageProblem = fresh ? undefined : await this.#storageProblem();
    return describeRevision(record, { fresh, published: this.#hub.latestOf(id), storageProblem });
  }

  async listShards(): Promise<ShardOverview> {
    await this.#requireReady();
    return this.#sharedOverview('', () => this.#options.bus.shards());
  }

  /** Resolves when the subscriber leaves or has all that it asked for, and rejects when the gateway refuses or ends the watch. */
  async watch({ filter, start, untilMs }: WatchRequest, connection: Connection): Promise<void> {
    const { bus, log, metrics, maxLag, maxSubscribers } = this.#options;
    const { protocol, peer } = connection;
    if (this.#stopping) throw refusal('unavailable', STOPPING);
    if (this.#subscribers.size >= maxSubscribers) {
      const message = `this gateway has its limit of ${figure(maxSubscribers)} subscribers (--max-subscribers)`;
      throw refusal('too-many-subscribers', message);
    }

    const sent = metrics.sent.labels(protocol);
    const send: Send = (update, written) => {
      if (update.type === 'decisions') sent.inc(update.decisions.length);
      connection.send(update, written);
    };
    const common = { hub: this.#hub, stream: bus.decisions, filter, send };
    const subscriber =
      untilMs === undefined ? new Subscriber({ ...common, maxLag }) : new BoundedSubscriber({ ...common, untilMs });
    this.#subscribers.add(subscriber);
    connection.onClose(() => {
      this.#subscribers.delete(subscriber);
      subscriber.end();
    });
    connection.open?.();

    metrics.subscribers.inc({ protocol });
    try {
      await subscriber.run(start);
    } catch (error) {
      if (!this.#stopping) log.warn({ protocol, peer, reason: messageOf(error) }, 'ended a watch');
      throw error;
    } finally {
      metrics.subscribers.dec({ protocol });
    }
  }

  close(): void {
    this.#stopping = true;
    for (const subscriber of this.#subscribers) subscriber.end(refusal('unavailable', STOPPING));
    this.#hub.close();
  }

  /** It only adds to another answer, so a failure to ask must not take that one's place. */
  async #storageProblem(): Promise<string | undefined> {
    const { bus } = this.#options;
    if (this.#stopping || !bus.connected) return undefined;
    return this.#sharedStorageProblem('', () => bus.storageProblem()).catch(() => undefined);
  }

  async #requireReady(): Promise<void> {
    // A call that arrives just as the gateway starts is worth the short wait for NATS.
    while (!this.#stopping && this.whyNotReady() && performance.now() < this.#startedAtMs + START_PATIENCE_MS)
      await pause(20);
    const reason = this.whyNotReady();
    if (!reason) return;
    const storageProblem = await this.#storageProblem();
    throw refusal('unavailable', storageProblem ? `${reason}. ${storageProblem}` : reason);
  }
}
