// What an aggregator needs of NATS, beyond what other services do.
import { messageOf } from '@tidegate/base';
import {
  type DecisionRecord,
  encodeDecision,
  type RevisionName,
  revisionOfSubject,
  type ShardStatus,
  statsSubject,
} from '@tidegate/protocol';
import { decodeHeartbeat, encodeHeartbeat, encodeShardReport, type Heartbeat } from '@tidegate/protocol/shard';
import type { Msg, NatsConnection, Subscription as NatsSubscription } from 'nats';
import { Link, type LinkOptions } from '../connection/link.ts';
import type { NatsSettings } from '../connection/settings.ts';
import { HistoryPages } from '../history/pages.ts';
import type { RegistryListener, Subscription } from '../registry/mirror.ts';
import { FencedStore } from './fenced-store.ts';
import { ShardRegistry } from './shard-registry.ts';
import { explainSubject, HEARTBEAT_SUBJECT, STATUS_SUBJECT, tapSubject } from './subjects.ts';
import { TapOutlet } from './tap.ts';

export { RefusedWrite, STORAGE_FAULTS } from '../connection/jetstream/errors.ts';
export { type StorageProblem, storageProblemOf } from '../connection/jetstream/storage-problem.ts';
export type { FencedStore } from './fenced-store.ts';
export type { ShardRegistry } from './shard-registry.ts';
export type { TapOutlet } from './tap.ts';

/** Even the longest names keep a part within the server's default `max_payload`. */
const REVISIONS_PER_PART = 2000;

export interface ShardHandlers extends RegistryListener {
  /** A new connection: whatever was published since the last one was missed. */
  reconnected(): void;
  heard(heartbeat: Heartbeat): void;
  /** `undefined` keeps quiet. */
  status(): (ShardStatus & { members: string[] }) | undefined;
  /** `nobody` answers that the revision has no owner; `undefined` leaves the answer to another shard. */
  explain(revision: RevisionName): DecisionRecord | 'nobody' | undefined;
  /** A reader opens or renews the tap that is known by `key`. */
  tap(revision: RevisionName, key: string, open: () => TapOutlet): void;
}

interface Listener {
  subject: string;
  hear(report: Uint8Array): void;
  subscription?: NatsSubscription;
}

export class ShardBus {
  readonly store: FencedStore;
  readonly history: HistoryPages;
  readonly registry: ShardRegistry;
  readonly #link: Link;
  readonly #listeners = new Set<Listener>();
  readonly #handlers: ShardHandlers;

  /** @throws InputError where a file that the settings name cannot be read. */
  constructor(settings: NatsSettings, options: LinkOptions, handlers: ShardHandlers) {
    this.#handlers = handlers;
    this.#link = new Link(settings, options);
    this.store = new FencedStore(this.#link);
    this.history = new HistoryPages(this.#link);
    this.registry = new ShardRegistry(this.#link, handlers);
    this.#link.onSession(({ nats }) => {
      this.#serve(nats);
      for (const listener of this.#listeners) this.#attach(listener);
      handlers.reconnected();
    });
  }

  get connected(): boolean {
    return this.#link.connected;
  }

  sendHeartbeat(heartbeat: Heartbeat): void {
    this.#publish(HEARTBEAT_SUBJECT, encodeHeartbeat(heartbeat));
  }

  /** Gives `hear` the bytes of each report on one revision, in this and every later connection. */
  listen(revision: RevisionName, hear: Listener['hear']): Subscription {
    const listener: Listener = { subject: statsSubject(revision), hear };
    this.#listeners.add(listener);
    this.#attach(listener);
    return {
      close: () => {
        this.#listeners.delete(listener);
        listener.subscription?.unsubscribe();
      },
    };
  }

  close(): Promise<void> {
    this.registry.close();
    return this.#link.close();
  }

  #attach(listener: Listener): void {
    const nats = this.#link.session?.nats;
    const { subject, hear } = listener;
    // Not through `#subscribe`: among thousands of revisions, each closure on a report's way is a fetch from memory.
    listener.subscription = nats?.subscribe(subject, {
      callback: (refusal, message) => {
        try {
          if (!refusal) hear(message.data);
        } catch (error) {
          this.#link.log.warn({ subject: message.subject, error: messageOf(error) }, 'ignored a message');
        }
      },
    });
  }

  #publish(subject: string | undefined, payload: Uint8Array | string): void {
    if (subject) this.#link.session?.nats.publish(subject, payload);
  }

  /** An exception in a callback would stop the client library from reading the connection. */
  #subscribe(nats: NatsConnection, subject: string, handle: (message: Msg) => void): NatsSubscription {
    return nats.subscribe(subject, {
      callback: (refusal, message) => {
        try {
          if (!refusal) handle(message);
        } catch (error) {
          this.#link.log.warn({ subject: message.subject, error: messageOf(error) }, 'ignored a message');
        }
      },
    });
  }

  #serve(nats: NatsConnection): void {
    const handlers = this.#handlers;
    this.#subscribe(nats, HEARTBEAT_SUBJECT, ({ data }) => {
      const heartbeat = decodeHeartbeat(data);
      if (heartbeat.id && heartbeat.instance) handlers.heard(heartbeat);
    });
    this.#subscribe(nats, STATUS_SUBJECT, ({ reply }) => this.#sendStatus(reply));
    this.#subscribe(nats, explainSubject({}), ({ subject, reply }) => {
      const revision = revisionOfSubject(subject);
      const answer = revision && handlers.explain(revision);
      if (answer) this.#publish(reply, answer === 'nobody' ? '' : encodeDecision(answer));
    });
    this.#subscribe(nats, tapSubject({}), ({ subject, reply }) => {
      const revision = revisionOfSubject(subject);
      if (revision && reply) handlers.tap(revision, reply, () => new TapOutlet((event) => this.#publish(reply, event)));
    });
  }

  #sendStatus(reply: string | undefined): void {
    const status = this.#handlers.status();
    if (!status) return;
    const unsent = [...status.revisions];
    do {
      const revisions = unsent.splice(0, REVISIONS_PER_PART);
      const counts = revisions.map((id) => [id, status.outdatedSenders?.[id]] as const);
      const outdatedSenders = Object.fromEntries(counts.flatMap(([id, count]) => (count ? [[id, count]] : [])));
      this.#publish(reply, encodeShardReport({ ...status, revisions, outdatedSenders, partial: unsent.length > 0 }));
    } while (unsent.length > 0);
  }
}
