import { formatDuration } from '@tidegate/base';
import type { DeliveryFailure, Exchange, ExchangeGate, Stage } from './exchange.ts';
import { isSameSecret } from './headers.ts';
import { List } from './list.ts';
import type { MemoryAccount } from './memory.ts';
import { Meter } from './meter.ts';
import { type Outcome, outcomeOfRunning } from './outcome.ts';
import { SMALL_READ_BYTES } from './read-buffer.ts';
import { isOverload, type LocalReply, type RefusalCode, refusal } from './refusal.ts';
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
const EXPIRED = refusal('queue-timeout', "the call's grpc-timeout passed before it could start");

export interface TrafficSettings {
  timeoutMs: number;
  /** For a stream under way, in place of `timeoutMs`. 0 means no limit. */
  streamTimeoutMs?: number;
  forwardedFor: 'append' | 'keep';
  accessLog: 'none' | 'json';
  clientTimeoutMs: number;
  idleTimeoutMs: number;
  maxConnectionAgeMs: number;
  ignorePaths: readonly string[];
}

export interface GateOptions extends Omit<ReportsOptions, 'meter'> {
  memory: MemoryAccount;
  /** What an activator shows to the sidecars of one namespace. Without it, a sidecar takes an activator's word. */
  proof?: string;
  /** Called for each finished request while the access log is on. */
  logAccess(exchange: Exchange, code: RefusalCode | undefined, nowMs: number): void;
}

/**
 * Every request of a pod, or of a revision, passes one gate: it is counted, waits its turn, runs and is timed.
 * A subclass says where there is room.
 */
export abstract class Gate<Settings extends TrafficSettings = TrafficSettings> implements ExchangeGate {
  readonly meter = new Meter(performance.now());
  readonly tally = new Tally();
  readonly reports: Reports;
  readonly memory: MemoryAccount;
  readonly proof: string | undefined;
  /** Of a request that counts. */
  lastArrivalMs = -Infinity;
  protected readonly queued = new List<Exchange>();
  readonly #receiving = new List<Exchange>();
  readonly #running = new List<Exchange>();
  readonly #bypassing = new List<Exchange>();
  #sweeper: NodeJS.Timeout | undefined;
  #startIsDue = false;
  #closed = false;
  readonly #logAccess: GateOptions['logAccess'];

  constructor(
    public settings: Settings,
    { memory, proof, logAccess, ...reporting }: GateOptions,
  ) {
    this.memory = memory;
    this.proof = proof;
    this.#logAccess = logAccess;
    this.reports = new Reports({ ...reporting, meter: this.meter });
  }

  /** Whether requests that leave here are marked as having come through an activator. */
  abstract readonly marksRequests: boolean;

  /** Whether a request whose client has left keeps its slot until the app has finished with it. */
  abstract readonly waitsForApp: boolean;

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

  /** Whether to believe that an activator has carried a request here. An activator itself never does. */
  isBehindActivator(isProxied: boolean, proof: string | undefined): boolean {
    return isProxied && !this.marksRequests && (this.proof === undefined || isSameSecret(proof, this.proof));
  }

  /** Only the first of Tidegate's proxies on a request's way adds to the list, so that it is the same on every way. */
  appendsForwardedFor(isBehindActivator: boolean): boolean {
    return !isBehindActivator && this.settings.forwardedFor !== 'keep';
  }

  countLatency(latencyMs: number): void {
    this.meter.waited(latencyMs);
  }

  /** Brings what an exchange is charged up to date. */
  weigh(exchange: Exchange): void {
    this.memory.charge(exchange, exchange.stage === 'done' ? 0 : exchange.weightBytes);
  }

  /** A request was refused for memory before its head had been read. It is load all the same. */
  countUnread(): void {
    const { status, code } = this.memory.refusal;
    this.reports.start(performance.now());
    this.meter.arrived(false);
    this.meter.ended('rejected', 0);
    this.tally.add(status, 0, code);
  }

  /** Lets an exchange wait for its body without a slot. Gives false where too many do. */
  receive(exchange: Exchange): boolean {
    if (this.#receiving.size >= MAX_RECEIVING || !this.memory.hasRoomFor(exchange.weightBytes)) return false;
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
    const fits = exchange.stage === 'receiving' || this.memory.hasRoomFor(exchange.weightBytes);
    const upstream = fits && this.takeSlot(exchange, nowMs);
    if (upstream) this.#run(exchange, upstream, nowMs);
    else if (fits) this.enqueue(exchange, nowMs);
    else exchange.answer(this.refusalForMemory(exchange));
    this.reports.watchForJump(nowMs);
  }

  /** @param reply Given where the proxy ended it. */
  finish(exchange: Exchange, reply?: LocalReply): void {
    const { stage } = exchange;
    if (stage === 'done') return;
    const nowMs = performance.now();
    const code = reply?.code;
    if (!reply) exchange.endWait(nowMs);
    this.#moveTo('done', exchange, nowMs);
    if (stage === 'bypassing') {
      this.tally.ignored++;
    } else if (code === 'handed-back') {
      this.meter.handedBack();
    } else {
      // At any other stage it has not been counted as an arrival, unless it was and found no room.
      if (stage === 'running') this.ran(exchange, outcomeOfRunning(exchange, code), nowMs);
      else if (stage === 'queued' || isOverload(code)) this.meter.ended('rejected', 0);
      this.tally.add(exchange.status, nowMs - exchange.arrivedMs, code);
      if (this.settings.accessLog === 'json') this.#logAccess(exchange, code, nowMs);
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

  protected refusalForMemory(_: Exchange): LocalReply {
    return this.memory.refusal;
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

  /** For the first time or again, unless its client no longer waits for it. */
  protected send(exchange: Exchange, nowMs = performance.now()): void {
    if (nowMs - exchange.arrivedMs >= exchange.timeLimitMs) exchange.answer(EXPIRED);
    else if (exchange.stage !== 'done') exchange.send();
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
    this.send(exchange, nowMs);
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
    this.weigh(exchange);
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
      for (let exchange = list.first; exchange; exchange = exchange.next) this.weigh(exchange);
      for (const exchange of list.filter((each) => this.#whyOverdue(each, nowMs) !== undefined)) {
        const reply = this.#whyOverdue(exchange, nowMs);
        if (reply) exchange.answer(reply);
      }
    }
    if (this.memory.isOverdrawn) this.#shed();
    // Room also appears with time alone, as a new pod's share grows.
    this.startQueued(nowMs);
    if (this.isIdle && this.#bypassing.size === 0) {
      clearInterval(this.#sweeper);
      this.#sweeper = undefined;
    }
  }

  /** The last resort. It ends requests whose bytes have piled up, and first those that have been stuck for longest. */
  #shed(): void {
    const piledUp = [this.queued, this.#running].flatMap((list) =>
      list.filter((each) => each.backlogBytes > SMALL_READ_BYTES),
    );
    for (const exchange of piledUp.sort((one, other) => one.activeMs - other.activeMs)) {
      if (this.memory.isOverdrawn) exchange.answer(this.memory.refusal);
    }
  }

  #whyOverdue(exchange: Exchange, nowMs: number): LocalReply | undefined {
    const { timeoutMs, streamTimeoutMs, clientTimeoutMs } = this.settings;
    if (exchange.stage === 'queued') {
      const waitedMs = nowMs - exchange.arrivedMs;
      return waitedMs >= exchange.timeLimitMs ? EXPIRED : this.whyStopWaiting(exchange, waitedMs);
    }
    const silentMs = nowMs - exchange.activeMs;
    if (silentMs >= clientTimeoutMs && exchange.awaitsClient) {
      return refusal(
        'client-timeout',
        `the request's body stalled (client-timeout ${formatDuration(clientTimeoutMs)})`,
      );
    }
    if (exchange.stage === 'receiving' || exchange.isTunnel) return undefined;
    if (streamTimeoutMs !== undefined && exchange.isStream) {
      if (streamTimeoutMs === 0 || silentMs < streamTimeoutMs) return undefined;
      return refusal('timeout', `the stream fell silent (stream-timeout ${formatDuration(streamTimeoutMs)})`);
    }
    if (silentMs < timeoutMs) return undefined;
    return refusal('timeout', `the app did not reply in time (timeout ${formatDuration(timeoutMs)})`);
  }
}
