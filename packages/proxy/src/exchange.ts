import type { Linked } from './list.ts';
import type { Charged, MemoryAccount } from './memory.ts';
import { type Ending, hasFailedReply } from './outcome.ts';
import type { LocalReply } from './refusal.ts';
import type { Upstream } from './upstream.ts';

/** `receiving` a small body, or the start of a large one; `bypassing` the count and the limit, on an ignored path. */
export type Stage = 'new' | 'receiving' | 'queued' | 'running' | 'bypassing' | 'done';

/** Why a request came back. In each case it is whole, and sending it again does no harm. */
export type DeliveryFailure =
  /** No connection could be made. */
  | 'unreachable'
  /** A connection that had been used before was closed as the request went out. */
  | 'stale'
  /** A new connection was closed with no reply to a safe request. */
  | 'dropped'
  /** The pod's sidecar did not start it in the time that it was given. */
  | 'handed-back';

/** What an exchange asks of the `Gate` that it passes. */
export interface ExchangeGate {
  readonly marksRequests: boolean;
  readonly proof: string | undefined;
  readonly memory: MemoryAccount;
  readonly waitsForApp: boolean;
  isBehindActivator(isProxied: boolean, proof: string | undefined): boolean;
  appendsForwardedFor(isBehindActivator: boolean): boolean;
  countLatency(latencyMs: number): void;
  weigh(exchange: Exchange): void;
  receive(exchange: Exchange): boolean;
  admit(exchange: Exchange, nowMs: number): void;
  patienceFor(exchange: Exchange): number;
  deliveryFailed(exchange: Exchange, failure: DeliveryFailure): void;
  finish(exchange: Exchange, reply?: LocalReply): void;
}

/** One request and its reply. A subclass speaks a protocol; the gate decides when and where it is sent. */
export abstract class Exchange implements Linked<Exchange>, Ending, Charged {
  previous: Exchange | undefined = undefined;
  next: Exchange | undefined = undefined;
  stage: Stage = 'new';
  arrivedMs = performance.now();
  startedMs = 0;
  /** When a byte last moved, in either direction. */
  activeMs = this.arrivedMs;
  /** Of the reply to the client; 0 until it begins. */
  status = 0;
  clientGaveUp = false;
  /** It says that it came through an activator. */
  proxied = false;
  /** How long that activator lets it wait here; 0 means that it does not want it back. */
  patienceMs = 0;
  /** How many times it came back because a connection was closed, and how many times a pod handed it back. */
  closedAttempts = 0;
  handBacks = 0;
  upstream: Upstream | undefined = undefined;
  chargedBytes = 0;
  /** From its arrival, how long its client said that it would wait. */
  timeLimitMs = Infinity;
  /** False once its latency has been counted, and where that is an activator's to count or its reply is a refusal. */
  protected isLatencyDue = true;
  #isOrphan = false;

  constructor(
    readonly gate: ExchangeGate,
    readonly route: string,
    /** The path and the query, as they were sent. */
    readonly target: string,
  ) {}

  abstract get method(): string;

  abstract get protocol(): string;

  abstract get clientAddress(): string;

  /** The memory that it holds, or is about to. */
  abstract get weightBytes(): number;

  /** The part of that which waits for a slow reader. */
  abstract get backlogBytes(): number;

  /** @param name In lower case. */
  abstract header(name: string): string | undefined;

  /** Takes it to the gate, unless it can be answered at once. */
  abstract begin(): void;

  /** Forwards it to `this.upstream`. It ends in a call of `gate.finish` or `gate.deliveryFailed`. */
  abstract send(): void;

  /** The client is to blame for the present silence: more of the request is due, and there is room for it. */
  abstract get awaitsClient(): boolean;

  abstract get hasHiddenFailure(): boolean;

  abstract get isStream(): boolean;

  /** It has become a tunnel, in which silence is no fault. */
  get isTunnel(): boolean {
    return false;
  }

  /** Its client's wait is over: the reply's body has begun, the reply has ended, or the client has left. */
  endWait(nowMs: number): void {
    if (!this.isLatencyDue || (this.stage !== 'running' && this.stage !== 'queued') || hasFailedReply(this)) return;
    this.isLatencyDue = false;
    this.gate.countLatency(nowMs - this.arrivedMs);
  }

  /** Ends it with a reply of our own, or by cutting off the reply that is under way. */
  answer(reply: LocalReply): void {
    if (this.stage === 'done') return;
    const isImpatient = reply.code === 'timeout' || reply.code === 'memory-full';
    this.clientGaveUp ||= reply.code === 'client-timeout' || (isImpatient && this.isReplyUnread);
    this.abandonUpstream();
    if (this.#isOrphan) {
      this.finish(reply);
    } else if (this.status === 0) {
      this.status = reply.status;
      this.writeLocalReply(reply);
      this.finish(reply);
    } else {
      // In this order, because Node tells of a stream that we close just as it does of a client that leaves.
      this.finish(reply);
      this.cutOff(reply);
    }
  }

  /** The client has left. */
  cancel(): void {
    if (this.stage === 'done' || this.#isOrphan) return;
    this.clientGaveUp = !this.isReplyWhole;
    this.#isOrphan = this.gate.waitsForApp && this.stage === 'running' && this.clientGaveUp && this.canBeSeenThrough;
    if (this.#isOrphan) {
      this.endWait(performance.now());
      this.dropReply();
    } else {
      this.giveUp();
    }
  }

  /** Its client has left, and it keeps its slot until the app has finished with it. */
  get isOrphan(): boolean {
    return this.#isOrphan;
  }

  /** Ends it with no word to the client. */
  giveUp(): void {
    this.abandonUpstream();
    this.finish();
  }

  /** The app has all of the request, and its reply is not known to be endless. */
  protected abstract get canBeSeenThrough(): boolean;

  /** Reads the rest of the reply, and passes none of it on. */
  protected abstract dropReply(): void;

  /** The app has sent all of its reply, though the exchange has not finished yet. */
  protected get isReplyWhole(): boolean {
    return false;
  }

  /** More of the reply is waiting than the client has taken. */
  protected abstract get isReplyUnread(): boolean;

  protected finish(reply?: LocalReply): void {
    this.gate.finish(this, reply);
  }

  protected abstract abandonUpstream(): void;
  protected abstract writeLocalReply(reply: LocalReply): void;
  protected abstract cutOff(reply: LocalReply): void;
}
