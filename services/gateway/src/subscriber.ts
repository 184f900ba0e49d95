import { figure } from '@tidegate/base';
import type { Decisions, FollowStart } from '@tidegate/bus';
import type { WatchEvent, WatchGap } from '@tidegate/client';
import type { DecisionRecord, RevisionFilter } from '@tidegate/protocol';
import type { Hub, HubListener } from './hub.ts';
import { refusal } from './refusal.ts';
import { matches } from './requests.ts';

/** Keeps a gRPC response well under the 4 MB that clients accept by default. */
const BATCH_SIZE = 64;

export type Update =
  | { type: 'decisions'; decisions: DecisionRecord[] }
  | WatchEvent
  // Only a watch with an end is sent these.
  | { type: 'range'; since?: string; until: string }
  | ({ type: 'gap' } & WatchGap)
  | { type: 'end' };

/** The rest tell of progress, and are sent only to those who ask. */
export const isAlwaysSent = ({ type }: Update): boolean => type === 'decisions' || type === 'reset' || type === 'gap';

/** Writes an update, and calls `written` once the connection has taken it, or has failed. */
export type Send = (update: Update, written: () => void) => void;

export interface SubscriberOptions {
  hub: Hub;
  stream: Decisions;
  filter: RevisionFilter;
  maxLag: number;
  send: Send;
}

/**
 * One watch. It first catches up, from the hub's state or from a consumer of its own on the stream, while
 * live decisions wait in its backlog. From then on it is fed by the hub alone, one write at a time. If it
 * stalls, it lets go of its backlog and only counts; should it wake before `maxLag`, it catches up again.
 */
export class Subscriber implements HubListener {
  /** Undefined once it has been let go. */
  #backlog: DecisionRecord[] | undefined = [];
  /** How many live decisions wait for it, in the backlog or not. */
  #lag = 0;
  /** Every decision up to this sequence has been sent. */
  #position = 0;
  #heartbeatsInThisWrite: number | undefined;
  #replayAdvanced = false;
  #resetMessage: string | undefined;
  #heartbeatDue = false;
  readonly #stop = new AbortController();
  #wake = () => {};
  #abandonWrite = () => {};
  readonly #options: SubscriberOptions;

  constructor(options: SubscriberOptions) {
    this.#options = options;
  }

  /** Resolves after `end()`, and rejects with the reason after `end(reason)`. */
  async run(firstStart: FollowStart): Promise<void> {
    const { hub } = this.#options;
    const { signal } = this.#stop;
    hub.listeners.add(this);
    try {
      for (let start = firstStart; !signal.aborted; ) start = await this.#serve(start);
      signal.throwIfAborted();
    } catch (error) {
      if (!signal.aborted || signal.reason) throw signal.aborted ? signal.reason : error;
    } finally {
      hub.listeners.delete(this);
      this.end();
    }
  }

  end(reason: Error | null = null): void {
    this.#stop.abort(reason);
    this.#backlog = undefined;
    this.#wake();
    this.#abandonWrite();
  }

  offer(decision: DecisionRecord): void {
    const { filter, maxLag } = this.#options;
    if (this.#resetMessage !== undefined || !matches(filter, decision)) return;
    this.#backlog?.push(decision);
    if (++this.#lag <= maxLag) return;
    if (this.#replayAdvanced) {
      // A long replay takes a while however fast it is read, so that is not held against the reader.
      this.#backlog = undefined;
      this.#lag = 0;
      this.#replayAdvanced = false;
    } else {
      const message = `this subscriber fell more than ${figure(maxLag)} decisions behind (--max-lag); resume after the last sequence that it read`;
      this.end(refusal('too-slow', message));
    }
  }

  flush(): void {
    if (this.#lag > 0) this.#wake();
  }

  heartbeat(): void {
    if (this.#heartbeatsInThisWrite !== undefined && ++this.#heartbeatsInThisWrite > 1) this.#backlog = undefined;
    this.#heartbeatDue = true;
    this.#wake();
  }

  reset(message: string): void {
    this.#resetMessage = message;
    this.#wake();
  }

  /** Serves until it has to start again, and gives the new start. */
  async #serve(start: FollowStart): Promise<FollowStart> {
    const { hub, filter } = this.#options;
    while (hub.position === undefined) await (this.#heartbeatDue ? this.#sendHeartbeat() : this.#sleep());
    this.#backlog = [];
    this.#lag = 0;
    this.#resetMessage = undefined;

    this.#position = hub.position;
    if (start.from === 'current') await this.#sendState(hub.state(filter));
    else if (start.from === 'time' || start.afterSequence !== hub.position) this.#position = await this.#replay(start);
    if (this.#backlog) await this.#send({ type: 'caught-up', sequence: this.#position });

    this.#heartbeatDue = !hub.isLive;
    await this.#sendLive();
    if (this.#resetMessage === undefined) return { from: 'sequence', afterSequence: this.#position };
    await this.#send({ type: 'reset', message: this.#resetMessage });
    return { from: 'current' };
  }

  async #sendState(decisions: DecisionRecord[]): Promise<void> {
    while (decisions.length > 0) await this.#send({ type: 'decisions', decisions: decisions.splice(0, BATCH_SIZE) });
  }

  /** Gives the sequence at which the replay ended. */
  async #replay(start: FollowStart): Promise<number> {
    const { stream, filter } = this.#options;
    const finished = new AbortController();
    const signal = AbortSignal.any([this.#stop.signal, finished.signal]);
    try {
      for await (const event of stream.follow(filter, start, signal)) {
        if (event.kind === 'caught-up') return event.sequence;
        if (event.kind === 'reset') await this.#send({ type: 'reset', message: event.message });
        else await this.#send({ type: 'decisions', decisions: [event.decision] });
        this.#replayAdvanced = true;
      }
      throw refusal('unavailable', 'the stream of decisions could not be read');
    } finally {
      this.#replayAdvanced = false;
      finished.abort();
    }
  }

  /** Ends when the backlog is let go, or the hub is reset. */
  async #sendLive(): Promise<void> {
    while (this.#backlog) {
      if (this.#backlog.length > 0) await this.#sendBatch(this.#backlog.splice(0, BATCH_SIZE));
      else if (this.#resetMessage !== undefined) return;
      else await (this.#heartbeatDue ? this.#sendHeartbeat() : this.#sleep());
    }
  }

  async #sendBatch(batch: DecisionRecord[]): Promise<void> {
    this.#lag -= batch.length;
    // The replay may have run ahead of the hub.
    const decisions = batch.filter(({ sequence }) => sequence > this.#position);
    this.#position = decisions.at(-1)?.sequence ?? this.#position;
    if (decisions.length > 0) await this.#send({ type: 'decisions', decisions });
  }

  /** Only for when the backlog is empty, since it vouches for everything up to the hub's position. */
  #sendHeartbeat(): Promise<void> {
    const { hub } = this.#options;
    this.#heartbeatDue = false;
    if (!hub.isLive) return this.#send({ type: 'interrupted', message: hub.whyNotReady() ?? '' });
    this.#position = Math.max(this.#position, hub.position ?? 0);
    return this.#send({ type: 'caught-up', sequence: this.#position });
  }

  async #send(update: Update): Promise<void> {
    this.#stop.signal.throwIfAborted();
    this.#heartbeatsInThisWrite = 0;
    await new Promise<void>((resolve) => {
      this.#abandonWrite = resolve;
      this.#options.send(update, resolve);
    });
    this.#heartbeatsInThisWrite = undefined;
  }

  async #sleep(): Promise<void> {
    this.#stop.signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
  }
}
