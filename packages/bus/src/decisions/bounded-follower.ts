import { HOUR_MS, SECOND_MS } from '@tidegate/base';
import type { DecisionRecord, RevisionFilter } from '@tidegate/protocol';
import { isoOf } from '@tidegate/runtime';
import type { StoreState } from '../connection/jetstream/stores.ts';
import type { Link } from '../connection/link.ts';
import { Follower, type FollowStart } from './follower.ts';

/** A decision is stored within this long of being made, so one from before the end can no longer come after it. */
const SETTLING_MS = 2 * SECOND_MS;
/** A timer cannot wait for weeks, so a distant end is waited for in stages. */
const LONGEST_STAGE_MS = HOUR_MS;
/** A full stream may drop its oldest faster than a reader can open there, so each new try starts this much later. */
const HEAD_START_MS = SECOND_MS;

export interface Gap {
  message: string;
  /** In RFC 3339. Absent where the reader began at a sequence and has been given nothing yet. */
  since?: string;
  until: string;
}

export type BoundedEvent =
  | { kind: 'decision'; decision: DecisionRecord }
  | { kind: 'caught-up'; sequence: number }
  /** Part of the range is no longer in the stream. What is left of the range follows. */
  | { kind: 'gap'; gap: Gap };

/** Follows the stream up to a time. Where a plain follower is reset to the current state, it goes on with what is left. */
export class BoundedFollower {
  readonly #link: Link;
  readonly #filter: RevisionFilter;
  readonly #untilMs: number;
  #place: FollowStart;
  /** The time that the reader has come to, where that is known. */
  #reachedMs: number | undefined;
  /** Held back until reading has begun again, so that several tries give one notice. */
  #gap: Gap | undefined;

  constructor(link: Link, filter: RevisionFilter, start: FollowStart, untilMs: number) {
    this.#link = link;
    this.#filter = filter;
    this.#untilMs = untilMs;
    this.#place = start;
    this.#reachedMs = start.from === 'time' ? start.timeMs : undefined;
  }

  async *events(signal: AbortSignal): AsyncGenerator<BoundedEvent> {
    for (let isDone = false; !isDone && !signal.aborted; ) {
      // To end here would say that the range is complete.
      if (this.#link.closed.aborted) throw new Error('the connection to NATS is closed');
      const stage = new AbortController();
      const stop = () => stage.abort();
      // Only a reading that began after the end shows, by catching up, that nothing more will come.
      const leftMs = this.#untilMs + SETTLING_MS - Date.now();
      const timer = leftMs > 0 ? setTimeout(stop, Math.min(leftMs, LONGEST_STAGE_MS)) : undefined;
      signal.addEventListener('abort', stop);
      try {
        isDone = yield* this.#read(stage.signal, leftMs <= 0);
      } finally {
        signal.removeEventListener('abort', stop);
        clearTimeout(timer);
      }
    }
  }

  /** Gives whether the end has been reached. */
  async *#read(signal: AbortSignal, isLast: boolean): AsyncGenerator<BoundedEvent, boolean> {
    for await (const event of new Follower(this.#link, this.#filter, this.#place, signal).events()) {
      if (event.kind === 'reset') {
        this.#skipWhatIsLost(event.stream);
        return false;
      }
      if (this.#gap) yield { kind: 'gap', gap: this.#gap };
      this.#gap = undefined;

      if (event.kind === 'caught-up') {
        this.#place = { from: 'sequence', afterSequence: event.sequence };
        yield event;
        if (isLast) return true;
        continue;
      }
      const { decision, storedAtMs = 0 } = event;
      const madeMs = Date.parse(decision.time);
      // By both clocks, so that one shard whose clock is fast does not end the watch for all.
      if (Math.min(madeMs, storedAtMs) > this.#untilMs + SETTLING_MS) return true;
      this.#place = { from: 'sequence', afterSequence: decision.sequence };
      if (madeMs > this.#untilMs) continue;
      this.#reachedMs = madeMs;
      yield { kind: 'decision', decision };
    }
    return false;
  }

  #skipWhatIsLost(stream: StoreState | undefined): void {
    const timeMs = Math.max(0, stream?.keptSinceMs ?? 0) + (this.#gap ? HEAD_START_MS : 0);
    const isEmpty = !stream || stream.droppedThrough === stream.lastSequence;
    const until = isoOf(Math.min(isEmpty ? Date.now() : timeMs, this.#untilMs));
    const since = this.#reachedMs === undefined ? undefined : isoOf(this.#reachedMs);
    const fate = stream && stream.droppedThrough > stream.origin ? 'have aged out of' : 'are no longer in';
    const message = `the decisions ${since ? `from ${since} to` : 'before'} ${until} ${fate} the stream`;
    this.#gap = { message, ...(since && { since }), until };
    this.#place = { from: 'time', timeMs };
  }
}
