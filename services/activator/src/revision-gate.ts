import { formatDuration } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import type { PodRecord } from '@tidegate/protocol';
import {
  type DeliveryFailure,
  type Exchange,
  Gate,
  type GateOptions,
  isServerError,
  type LocalReply,
  type Outcome,
  refusal,
  type Upstream,
} from '@tidegate/proxy';
import { Balancer } from './balancer.ts';
import { isHost, Pod, type PodPort } from './pod.ts';

/**
 * Activators do not know of each other's requests, so a pod that looks free may be full. Its sidecar hands the request
 * back after this long, and after four times as long on each later try, which keeps the cost down when all are full.
 */
const FIRST_PATIENCE_MS = 25;
const MOST_PATIENCE_MS = 1600;
const MAX_CLOSED_ATTEMPTS = 3;
/** A stream may not end for hours, so one that began well and has lasted this long shows that its pod works. */
const PROVEN_STREAM_MS = 1000;

const DROPPED = refusal('upstream-failed', 'the pod closed the connection without a reply');

/** One revision's held requests and ready pods. */
export class RevisionGate extends Gate<Policy> {
  readonly marksRequests = true;
  /** The pod's sidecar does that, and hands requests back meanwhile. */
  readonly waitsForApp = false;
  #podsByKey = new Map<string, Pod>();
  readonly #balancer = new Balancer<Pod>(Math.floor(Math.random() * 1000));

  constructor(policy: Policy, options: Omit<GateOptions, 'source'>) {
    super(policy, { ...options, source: 'ACTIVATOR' });
  }

  get hasPods(): boolean {
    return this.#balancer.pods.length > 0;
  }

  get failingPods(): number {
    return this.#balancer.failingPods;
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
    this.#balancer.setPods([...this.#podsByKey.values()]);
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
    if (pod.trial === exchange) pod.trial = undefined;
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

  protected takeSlot(exchange: Exchange, nowMs: number): Upstream | undefined {
    this.#passLastingTrials(nowMs);
    const pod = this.#balancer.take(exchange.route, this.#slots, nowMs);
    if (!pod) return undefined;
    pod.inFlight++;
    if (pod.health.isFailing) pod.trial = exchange;
    return pod.ports.get(exchange.route);
  }

  protected hasFreeSlot(nowMs: number): boolean {
    this.#passLastingTrials(nowMs);
    return this.#balancer.hasRoom(this.#slots, nowMs);
  }

  protected override ran(exchange: Exchange, outcome: Outcome, nowMs: number): void {
    super.ran(exchange, outcome, nowMs);
    const { pod } = exchange.upstream as PodPort;
    if (pod.trial === exchange) pod.trial = undefined;
    if (outcome === 'completed') this.#balancer.succeeded(pod, nowMs - exchange.startedMs);
    else if (outcome === 'failed') this.#balancer.failed(pod, nowMs - exchange.startedMs, nowMs);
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
    const ports = this.#balancer.pods.flatMap((pod) => (pod.reachable && pod.ports.get(route)) || []);
    const { ignorePathsStatus: status, ignorePathsBody: body } = this.settings;
    return ports[Math.floor(Math.random() * ports.length)] ?? { status, body };
  }

  #passLastingTrials(nowMs: number): void {
    if (this.failingPods === 0) return;
    for (const pod of this.#balancer.pods) {
      const { trial } = pod;
      if (!trial || nowMs - trial.startedMs < PROVEN_STREAM_MS || !trial.isStream || isServerError(trial.status))
        continue;
      pod.trial = undefined;
      this.#balancer.succeeded(pod, nowMs - trial.startedMs);
    }
  }

  get #slots(): number {
    return this.settings.concurrencyLimit || this.settings.maxInFlight;
  }
}
