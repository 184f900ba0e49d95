import { formatDuration } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import type { PodRecord } from '@tidegate/protocol';
import {
  type DeliveryFailure,
  type Exchange,
  Gate,
  type LocalReply,
  type ReportsOptions,
  refusal,
  type Upstream,
} from '@tidegate/proxy';
import { isHost, Pod, type PodPort } from './pod.ts';

/**
 * Activators do not know of each other's requests, so a pod that looks free may be full. Its sidecar hands the request
 * back after this long, and after four times as long on each later try, which keeps the cost down when all are full.
 */
const FIRST_PATIENCE_MS = 25;
const MOST_PATIENCE_MS = 1600;
const MAX_CLOSED_ATTEMPTS = 3;

const DROPPED = refusal('upstream-failed', 'the pod closed the connection without a reply');

/** One revision's held requests and ready pods. */
export class RevisionGate extends Gate<Policy> {
  readonly marksRequests = true;
  #podsByKey = new Map<string, Pod>();
  #pods: Pod[] = [];
  /** Where the search for a pod starts, so that equal pods take turns. */
  #turn = Math.floor(Math.random() * 1000);

  constructor(policy: Policy, reporting: Pick<ReportsOptions, 'podName' | 'send'>) {
    super(policy, { ...reporting, source: 'ACTIVATOR' });
  }

  get hasPods(): boolean {
    return this.#pods.length > 0;
  }

  setPods(records: readonly PodRecord[]): void {
    const former = this.#podsByKey;
    this.#podsByKey = new Map();
    for (const record of records) {
      if (!record.ready || !isHost(record.host)) continue;
      const key = `${record.name} ${record.host}`;
      const pod = former.get(key) ?? new Pod(record);
      former.delete(key);
      pod.setPorts(record.ports);
      this.#podsByKey.set(key, pod);
    }
    for (const pod of former.values()) pod.remove();
    this.#pods = [...this.#podsByKey.values()];
    this.startQueued();
    if (former.size > 0 && !this.hasPods && this.queued.size > 0) this.reports.surge(performance.now());
  }

  override close(): void {
    super.close();
    this.setPods([]);
  }

  patienceFor({ stage, handBacks }: Exchange): number {
    return stage === 'running' ? Math.min(MOST_PATIENCE_MS, FIRST_PATIENCE_MS * 4 ** handBacks) : 0;
  }

  deliveryFailed(exchange: Exchange, failure: DeliveryFailure): void {
    const port = exchange.upstream as PodPort;
    const { pod } = port;
    if (failure === 'handed-back') {
      exchange.handBacks++;
      pod.handedBack();
    } else if (failure === 'unreachable') {
      if (pod.reachable) void pod.suspend(port).then(() => this.startQueued());
    } else if (++exchange.closedAttempts > MAX_CLOSED_ATTEMPTS) {
      exchange.answer(DROPPED);
      return;
    }
    const overdue = this.whyStopWaiting(exchange, performance.now() - exchange.arrivedMs);
    if (overdue) exchange.answer(overdue);
    else if (exchange.stage === 'running') this.requeue(exchange);
    else queueMicrotask(() => this.bypass(exchange));
  }

  protected takeSlot({ route }: Exchange, nowMs: number): Upstream | undefined {
    const pods = this.#pods;
    const slots = this.#slots;
    let best: PodPort | undefined;
    let bestRank = Infinity;
    this.#turn = (this.#turn + 1) % (pods.length || 1);
    for (let step = 0; step < pods.length && bestRank > 0; step++) {
      const pod = pods[(this.#turn + step) % pods.length] as Pod;
      const rank = pod.rank(slots, nowMs);
      const port = rank < bestRank && pod.hasRoom(slots, nowMs) ? pod.ports.get(route) : undefined;
      if (!port) continue;
      best = port;
      bestRank = rank;
    }
    if (best) best.pod.inFlight++;
    return best;
  }

  protected hasFreeSlot(nowMs: number): boolean {
    return this.#pods.some((pod) => pod.hasRoom(this.#slots, nowMs));
  }

  protected returnSlot(upstream: Upstream): void {
    (upstream as PodPort).pod.inFlight--;
  }

  protected override enqueue(exchange: Exchange, nowMs: number): void {
    super.enqueue(exchange, nowMs);
    if (this.queued.size === 1 && !this.hasPods) this.reports.surge(nowMs);
  }

  protected whyNotQueue(): LocalReply | undefined {
    const { maxHeldRequests } = this.settings;
    if (this.queued.size < maxHeldRequests) return undefined;
    return refusal('queue-full', `too many requests are waiting for a pod (max-held-requests ${maxHeldRequests})`);
  }

  protected whyStopWaiting(_: Exchange, waitedMs: number): LocalReply | undefined {
    const { holdTimeoutMs } = this.settings;
    if (waitedMs < holdTimeoutMs) return undefined;
    const cause = this.hasPods ? 'no pod had room' : 'no pod became ready';
    return refusal('queue-timeout', `${cause} in time (hold-timeout ${formatDuration(holdTimeoutMs)})`);
  }

  protected bypassFor({ route }: Exchange): Upstream | LocalReply {
    const ports = this.#pods.flatMap((pod) => (pod.reachable && pod.ports.get(route)) || []);
    const { ignorePathsStatus: status, ignorePathsBody: body } = this.settings;
    return ports[Math.floor(Math.random() * ports.length)] ?? { status, body };
  }

  get #slots(): number {
    return this.settings.concurrencyLimit || this.settings.maxInFlight;
  }
}
