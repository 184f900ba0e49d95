import { messageOf } from '@tidegate/base';
import type { Bus, FollowEvent, RegistryView } from '@tidegate/bus';
import { type DecisionRecord, type RevisionFilter, type RevisionRecord, revisionId } from '@tidegate/protocol';
import { type Log, pause } from '@tidegate/runtime';
import { matches } from './requests.ts';

/** A write costs far more than the bytes in it, so a busy stream is sent in batches this far apart. */
const FLUSH_INTERVAL_MS = 80;
const CHECK_INTERVAL_MS = 500;
const HEARTBEAT_INTERVAL_MS = 5000;

export interface HubListener {
  /** A live decision, to be sent at the next `flush`. */
  offer?(decision: DecisionRecord): void;
  flush?(): void;
  /** Time to say how things stand: at intervals, and when `isLive` changes. */
  heartbeat(): void;
  /** Decisions were missed. The hub has no position until it has loaded the state again. */
  reset?(message: string): void;
}

/** The gateway's one live consumer of decisions, shared by every subscriber, and the current state that it adds up to. */
export class Hub {
  readonly listeners = new Set<HubListener>();
  /** The state is complete up to this sequence. Undefined while it is being loaded. */
  position: number | undefined;

  readonly #latest = new Map<string, DecisionRecord>();
  readonly #registry: RegistryView;
  #registryLoaded = false;
  #unregistered: DecisionRecord[] = [];
  readonly #stop = new AbortController();
  readonly #checkTimer = setInterval(() => this.#check(), CHECK_INTERVAL_MS);
  #flushTimer: NodeJS.Timeout | undefined;
  #flushedAtMs = 0;
  #lastHeartbeat = { atMs: 0, wasLive: false };
  readonly #bus: Bus;
  readonly #log: Log;

  constructor(bus: Bus, log: Log) {
    this.#bus = bus;
    this.#log = log;
    this.#registry = bus.registry.watch({ removed: (revision) => this.#latest.delete(revisionId(revision)) });
    void this.#registry.loaded.then(() => {
      this.#registryLoaded = true;
    });
    void this.#follow();
  }

  get isLive(): boolean {
    return this.#bus.connected && this.position !== undefined;
  }

  whyNotReady(): string | undefined {
    if (!this.#bus.connected) return 'the gateway is not connected to NATS';
    return this.isLive && this.#registryLoaded ? undefined : 'the gateway is still loading the current state';
  }

  get records(): ReadonlyMap<string, RevisionRecord> {
    return this.#registry.records;
  }

  /** Each revision's latest decision, in order of sequence. */
  state(filter: RevisionFilter): DecisionRecord[] {
    return [...this.#latest.values()].filter(
      (decision) => matches(filter, decision) && !this.#registry.isOfPredecessor?.(decision),
    );
  }

  latestOf(id: string): DecisionRecord | undefined {
    const decision = this.#latest.get(id);
    return decision && this.#registry.isOfPredecessor?.(decision) ? undefined : decision;
  }

  close(): void {
    this.#stop.abort();
    this.#registry.close();
    clearInterval(this.#checkTimer);
    clearTimeout(this.#flushTimer);
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      const afterSequence = this.position;
      if (afterSequence === undefined) this.#latest.clear();
      const start =
        afterSequence === undefined ? ({ from: 'current' } as const) : ({ from: 'sequence', afterSequence } as const);
      try {
        for await (const event of this.#bus.decisions.follow({}, start, signal)) this.#take(event);
      } catch (error) {
        if (!signal.aborted) this.#log.warn({ error: messageOf(error) }, 'cannot follow decisions; trying again');
      }
      await pause(1000, signal);
    }
  }

  #take(event: FollowEvent): void {
    if (event.kind === 'decision') {
      this.#add(event.decision);
    } else if (event.kind === 'caught-up') {
      this.position = event.sequence;
      this.#check();
    } else {
      this.#log.warn(event.message);
      this.position = undefined;
      this.#lastHeartbeat.wasLive = false;
      this.#latest.clear();
      for (const listener of this.listeners) listener.reset?.(event.message);
    }
  }

  #add(decision: DecisionRecord): void {
    const id = revisionId(decision);
    // A map keeps the order of insertion, so this keeps it in order of sequence.
    this.#latest.delete(id);
    this.#latest.set(id, decision);
    if (this.position === undefined) return;

    this.position = decision.sequence;
    for (const listener of this.listeners) listener.offer?.(decision);
    this.#flushTimer ??= setTimeout(
      () => {
        this.#flushTimer = undefined;
        this.#flushedAtMs = performance.now();
        for (const listener of this.listeners) listener.flush?.();
      },
      Math.max(0, this.#flushedAtMs + FLUSH_INTERVAL_MS - performance.now()),
    );
  }

  #check(): void {
    const nowMs = performance.now();
    const isDue = nowMs - this.#lastHeartbeat.atMs >= HEARTBEAT_INTERVAL_MS;
    if (!isDue && this.isLive === this.#lastHeartbeat.wasLive) return;
    this.#lastHeartbeat = { atMs: nowMs, wasLive: this.isLive };
    for (const listener of this.listeners) listener.heartbeat();
    if (isDue && this.#registryLoaded) this.#forgetUnregistered();
  }

  /** A decision can trail its revision's removal, or outrun its record, so it goes only when seen alone twice. */
  #forgetUnregistered(): void {
    const isAlone = (decision: DecisionRecord) => !this.records.has(revisionId(decision));
    for (const decision of this.#unregistered.filter(isAlone)) this.#latest.delete(revisionId(decision));
    this.#unregistered = [...this.#latest.values()].filter(isAlone);
  }
}
