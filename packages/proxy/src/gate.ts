import { formatDuration } from '@tidegate/base';
import type { DeliveryFailure, Exchange, ExchangeGate, Stage } from './exchange.ts';
import { List } from './list.ts';
import { Meter } from './meter.ts';
import { type Outcome, outcomeOfRunning } from './outcome.ts';
import { type LocalReply, refusal } from './refusal.ts';
import { Reports, type ReportsOptions } from './reports.ts';
import { Tally } from './tally.ts';
import type { Upstream } from './upstream.ts';

/** One timer looks at every deadline this often, so that a request needs no timer of its own. */
const SWEEP_MS = 25;
/** Requests outside the count and the limit take memory too, so each kind has a bound of its own. */
const MAX_RECEIVING = 2048;
const MAX_BYPASSING = 256;
const CLOSED = refusal('shutting-down', 'the proxy has stopped serving this revision');
const TOO_MANY_IGNORED = refusal('queue-full', `${MAX_BYPASSING} requests for ignored paths are already in flight`);

export interface TrafficSettings {
  timeoutMs: number;
  clientTimeoutMs: number;
  idleTimeoutMs: number;
  maxConnectionAgeMs: number;
  ignorePaths: readonly string[];
}

/**
 * Every request of a pod, or of a revision, passes one gate: it is counted, waits its turn, runs and is timed.
 * A subclass says where there is room.
 */
export abstract class Gate<Settings extends TrafficSettings = TrafficSettings> implements ExchangeGate {
  readonly meter = new Meter(performance.now());
  readonly tally = new Tally();
  readonly reports: Reports;
  /** Of a request that counts. */
  lastArrivalMs = -Infinity;
  protected readonly queued = new List<Exchange>();
  readonly #receiving = new List<Exchange>();
  readonly #running = new List<Exchange>();
  readonly #bypassing = new List<Exchange>();
  #sweeper: NodeJS.Timeout | undefined;
  #startIsDue = false;
  #closed = false;

  constructor(
    public settings: Settings,
    reporting: Omit<ReportsOptions, 'meter'>,
  ) {
    this.reports = new Reports({ ...reporting, meter: this.meter });
  }

  /** Whether requests that leave here are marked as having come through an activator. */
  abstract readonly marksRequests: boolean;

  /** How long the next hop may keep this request waiting before it hands it back; 0 for no limit. */
  abstract patienceFor(exchange: Exchange): number;

  /** An exchange could not be delivered. It still has its slot. */
  abstract deliveryFailed(exchange: Exchange, failure: DeliveryFailure): void;

  /** Takes a free slot for the exchange, if there is one. */
  protected abstract takeSlot(exchange: Exchange, nowMs: number): Upstream | undefined;
  protected abstract hasFreeSlot(nowMs: number): boolean;
  protected abstract returnSlot(upstream: Upstream): void;

  /** The refusal, if there is no room for this exchange to wait. */
  protected abstract whyNotQueue(exchange: Exchange): LocalReply | undefined;

  /** The refusal, if this exchange has waited for too long. */
  protected abstract whyStopWaiting(exchange: Exchange, waitedMs: number): LocalReply | undefined;

  /** Where a request for an ignored path goes, or its reply. */
  protected abstract bypassFor(exchange: Exchange): Upstream | LocalReply;

  /** Nothing that counts is here, or on its way in. */
  get isIdle(): boolean {
    return this.meter.inFlight + this.#receiving.size === 0;
  }

  /** Lets an exchange wait for its body without a slot. Gives false where too many do. */
  receive(exchange: Exchange): boolean {
    if (this.#receiving.size >= MAX_RECEIVING) return false;
    this.#moveTo('receiving', exchange, exchange.arrivedMs);
    return true;
  }

  admit(exchange: Exchange, nowMs: number): void {
    if (this.#closed) {
      exchange.answer(CLOSED);
      return;
    }
    if (this.#isIgnored(exchange.target)) {
      this.#moveTo('bypassing', exchange, nowMs);
      this.bypass(exchange);
      return;
    }
    this.lastArrivalMs = nowMs;
    this.reports.start(nowMs);
    this.meter.arrived(exchange.proxied);
    // A newcomer takes a slot only if nobody ahead of it can.
    if (this.queued.size > 0) this.startQueued(nowMs);
    const upstream = this.takeSlot(exchange, nowMs);
    if (upstream) this.#run(exchange, upstream, nowMs);
    else this.enqueue(exchange, nowMs);
    this.reports.watchForJump(nowMs);
  }

  /** @param reply Given where the proxy ended it. */
  finish(exchange: Exchange, reply?: LocalReply): void {
    const { stage } = exchange;
    if (stage === 'done') return;
    const nowMs = performance.now();
    const code = reply?.code;
    this.#moveTo('done', exchange, nowMs);
    if (stage === 'bypassing') {
      this.tally.ignored++;
    } else if (code === 'handed-back') {
      this.meter.handedBack();
    } else {
      // At any other stage it has not been counted as an arrival, unless it was and found the queue full.
      if (stage === 'running') this.ran(exchange, outcomeOfRunning(exchange, code), nowMs);
      else if (stage === 'queued' || code === 'queue-full') this.meter.ended('rejected', 0);
      this.tally.add(exchange.status, nowMs - exchange.arrivedMs, code);
    }
  }

  /** Ends everything that is still here, and sends the last report. */
  close(): void {
    this.#closed = true;
    for (const list of [this.#receiving, this.queued, this.#running, this.#bypassing]) {
      while (list.first) list.first.answer(CLOSED);
    }
    this.reports.close();
  }

  /** Counts the end of an exchange that had a slot. */
  protected ran({ startedMs }: Exchange, outcome: Outcome, nowMs: number): void {
    this.meter.ended(outcome, nowMs - startedMs);
    this.tally.addOutcome(outcome, nowMs - startedMs);
  }

  protected enqueue(exchange: Exchange, nowMs: number): void {
    const refused = this.whyNotQueue(exchange);
    if (refused) exchange.answer(refused);
    else this.#moveTo('queued', exchange, nowMs);
  }

  /** Gives up the exchange's slot, and puts it back in its place in the order of arrival. */
  protected requeue(exchange: Exchange): void {
    let before = this.queued.first;
    while (before && before.arrivedMs <= exchange.arrivedMs) before = before.next;
    this.#moveTo('queued', exchange, performance.now(), before);
  }

  /** Starts waiting requests, oldest first, while there are slots for them. */
  protected startQueued(nowMs = performance.now()): void {
    let exchange = this.queued.first;
    while (exchange?.stage === 'queued' && this.hasFreeSlot(nowMs)) {
      const { next } = exchange;
      const upstream = this.takeSlot(exchange, nowMs);
      if (upstream) this.#run(exchange, upstream, nowMs);
      exchange = next;
    }
  }

  protected bypass(exchange: Exchange): void {
    if (exchange.stage !== 'bypassing') return;
    const way = this.#bypassing.size > MAX_BYPASSING ? TOO_MANY_IGNORED : this.bypassFor(exchange);
    if ('status' in way) {
      exchange.answer(way);
    } else {
      exchange.upstream = way;
      exchange.send();
    }
  }

  #run(exchange: Exchange, upstream: Upstream, nowMs: number): void {
    exchange.upstream = upstream;
    exchange.startedMs = exchange.activeMs = nowMs;
    this.#moveTo('running', exchange, nowMs);
    exchange.send();
  }

  #isIgnored(target: string): boolean {
    const { ignorePaths } = this.settings;
    if (ignorePaths.length === 0) return false;
    const query = target.indexOf('?');
    return ignorePaths.includes(query < 0 ? target : target.slice(0, query));
  }

  /** The only place where a stage changes, so the lists, the slots and the count cannot disagree. */
  #moveTo(stage: Stage, exchange: Exchange, nowMs: number, before?: Exchange): void {
    const former = exchange.stage;
    exchange.stage = stage;
    this.#listOf(former)?.remove(exchange);
    this.#listOf(stage)?.add(exchange, before);
    const queued = Number(stage === 'queued') - Number(former === 'queued');
    const running = Number(stage === 'running') - Number(former === 'running');
    this.meter.move(queued, running, exchange.proxied, nowMs);
    if (former === 'running' && exchange.upstream) {
      this.returnSlot(exchange.upstream);
      if (this.queued.size > 0) this.#startQueuedSoon();
    }
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
  }

  #listOf(stage: Stage): List<Exchange> | undefined {
    if (stage === 'running') return this.#running;
    if (stage === 'new' || stage === 'done') return undefined;
    return stage === 'queued' ? this.queued : stage === 'receiving' ? this.#receiving : this.#bypassing;
  }

  /** Not at once, because a slot is freed inside undici's parser, which cannot be entered twice. */
  #startQueuedSoon(): void {
    if (this.#startIsDue) return;
    this.#startIsDue = true;
    queueMicrotask(() => {
      this.#startIsDue = false;
      this.startQueued();
    });
  }

  #sweep(): void {
    const nowMs = performance.now();
    for (const list of [this.#receiving, this.queued, this.#running, this.#bypassing]) {
      for (const exchange of list.filter((each) => this.#whyOverdue(each, nowMs) !== undefined)) {
        const reply = this.#whyOverdue(exchange, nowMs);
        if (reply) exchange.answer(reply);
      }
    }
    // Room also appears with time alone, as a new pod's share grows.
    this.startQueued(nowMs);
    if (this.isIdle && this.#bypassing.size === 0) {
      clearInterval(this.#sweeper);
      this.#sweeper = undefined;
    }
  }

  #whyOverdue(exchange: Exchange, nowMs: number): LocalReply | undefined {
    const { timeoutMs, clientTimeoutMs } = this.settings;
    if (exchange.stage === 'queued') return this.whyStopWaiting(exchange, nowMs - exchange.arrivedMs);
    const silentMs = nowMs - exchange.activeMs;
    if (silentMs >= clientTimeoutMs && exchange.awaitsClient) {
      return refusal(
        'client-timeout',
        `the request's body stalled (client-timeout ${formatDuration(clientTimeoutMs)})`,
      );
    }
    if (silentMs < timeoutMs || exchange.stage === 'receiving' || exchange.isTunnel) return undefined;
    return refusal('timeout', `the app did not reply in time (timeout ${formatDuration(timeoutMs)})`);
  }
}
