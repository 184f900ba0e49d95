import { formatDuration } from '@tidegate/base';
import {
  type DeliveryFailure,
  type Exchange,
  Gate,
  type GateOptions,
  type LocalReply,
  refusal,
  type TrafficSettings,
  type Upstream,
} from '@tidegate/proxy';
import { pause } from '@tidegate/runtime';

/** How long a request waits for an app that refuses connections, as one does just before it listens. */
const CONNECT_PATIENCE_MS = 2000;
const CONNECT_RETRY_MS = 20;
/** An app that goes on closing its connections is failing, not just dropping idle ones. */
const MAX_RESENDS = 2;
const QUEUE_DEPTH_PER_SLOT = 10;

export interface PodSettings extends TrafficSettings {
  concurrencyLimit: number;
  queueDepth: number | undefined;
  maxInFlight: number;
  whenClientLeaves: 'cancel' | 'wait';
}

const HANDED_BACK = refusal('handed-back', 'this pod cannot start the request now');
const UNREACHABLE = refusal('upstream-unreachable', 'the app does not accept connections');
const DROPPED = refusal('upstream-failed', 'the app closed the connection without a reply');

/** One pod's slots and queue, shared by all of its ports. */
export class PodGate extends Gate<PodSettings> {
  readonly marksRequests = false;
  readonly waitsForApp: boolean;
  readonly #slots: number;
  readonly #queueDepth: number;
  readonly #full: LocalReply;
  /** Requests that hold a slot and wait for a port to open. */
  readonly #refused = new Map<Upstream, Exchange[]>();
  readonly #upstreams: ReadonlyMap<string, Upstream>;

  /** @param upstreams By route. */
  constructor(settings: PodSettings, upstreams: ReadonlyMap<string, Upstream>, options: Omit<GateOptions, 'source'>) {
    super(settings, { ...options, source: 'SIDECAR' });
    this.waitsForApp = settings.whenClientLeaves === 'wait';
    this.#upstreams = upstreams;
    const { concurrencyLimit, maxInFlight } = settings;
    this.#slots = concurrencyLimit || maxInFlight;
    this.#queueDepth = settings.queueDepth ?? QUEUE_DEPTH_PER_SLOT * concurrencyLimit;
    const bound = concurrencyLimit > 0 ? `concurrency-limit ${concurrencyLimit}` : `max-in-flight ${maxInFlight}`;
    this.#full = refusal('queue-full', `this pod's queue is full (${bound}, queue-depth ${this.#queueDepth})`);
  }

  /** The most requests that can be here at once. */
  get capacity(): number {
    return this.#slots + this.#queueDepth;
  }

  patienceFor(): number {
    return 0;
  }

  deliveryFailed(exchange: Exchange, failure: DeliveryFailure): void {
    if (failure === 'unreachable' && exchange.stage === 'running') void this.#sendOnceOpen(exchange);
    else if (failure === 'unreachable') exchange.answer(UNREACHABLE);
    else if (failure === 'stale' && exchange.closedAttempts++ < MAX_RESENDS) queueMicrotask(() => this.send(exchange));
    else exchange.answer(DROPPED);
  }

  protected takeSlot({ route }: Exchange): Upstream | undefined {
    return this.hasFreeSlot() ? this.#upstreams.get(route) : undefined;
  }

  protected hasFreeSlot(): boolean {
    return this.meter.running < this.#slots;
  }

  protected returnSlot(): void {
    // The meter's count of running requests is the count of slots in use.
  }

  protected whyNotQueue({ patienceMs }: Exchange): LocalReply | undefined {
    if (this.meter.queued < this.#queueDepth) return undefined;
    return patienceMs > 0 ? HANDED_BACK : this.#full;
  }

  protected override refusalForMemory({ patienceMs }: Exchange): LocalReply {
    return patienceMs > 0 ? HANDED_BACK : this.memory.refusal;
  }

  protected whyStopWaiting({ patienceMs }: Exchange, waitedMs: number): LocalReply | undefined {
    const { timeoutMs } = this.settings;
    if (patienceMs > 0 && waitedMs >= Math.min(patienceMs, timeoutMs)) return HANDED_BACK;
    if (waitedMs < timeoutMs) return undefined;
    return refusal('queue-timeout', `no slot came free in time (timeout ${formatDuration(timeoutMs)})`);
  }

  protected bypassFor({ route }: Exchange): Upstream | LocalReply {
    return this.#upstreams.get(route) ?? UNREACHABLE;
  }

  /** One probe at a time stands in for all the requests that wait for a port. */
  async #sendOnceOpen(first: Exchange): Promise<void> {
    const upstream = first.upstream as Upstream;
    if (this.#refused.get(upstream)?.push(first)) return;
    this.#refused.set(upstream, [first]);
    for (;;) {
      await pause(CONNECT_RETRY_MS);
      const isOpen = await upstream.accepts();
      const waiting = (this.#refused.get(upstream) ?? []).filter((exchange) => !this.#giveUp(exchange, isOpen));
      if (!isOpen && waiting.length > 0) {
        this.#refused.set(upstream, waiting);
        continue;
      }
      this.#refused.delete(upstream);
      for (const exchange of waiting) this.send(exchange);
      return;
    }
  }

  #giveUp(exchange: Exchange, isOpen: boolean): boolean {
    const waitedMs = performance.now() - exchange.startedMs;
    const { patienceMs } = exchange;
    if (!isOpen && waitedMs >= Math.min(patienceMs || Infinity, CONNECT_PATIENCE_MS)) {
      exchange.answer(patienceMs > 0 ? HANDED_BACK : UNREACHABLE);
    }
    return exchange.stage === 'done';
  }
}
