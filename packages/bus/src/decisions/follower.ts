import type { DecisionRecord, RevisionFilter } from '@tidegate/protocol';
import { pause } from '@tidegate/runtime';
import { DECISIONS, type StoreState, stateOf } from '../connection/jetstream/stores.ts';
import { readStream } from '../connection/jetstream/stream-reader.ts';
import type { Link, Session } from '../connection/link.ts';
import { Retry } from '../connection/retry.ts';
import { currentState, decisionOf } from './current-state.ts';

const MISSING_STREAM_POLL_MS = 200;

export type FollowStart =
  { from: 'current' } | { from: 'time'; timeMs: number } | { from: 'sequence'; afterSequence: number };

export type FollowEvent =
  /** `current` marks a revision's latest decision, given as state before the live ones. Sequences only rise. */
  | { kind: 'decision'; decision: DecisionRecord; current: boolean; storedAtMs?: number }
  /** Everything up to `sequence` has been given: the state or the history is complete, and the rest is live. */
  | { kind: 'caught-up'; sequence: number }
  /** What was asked for has aged out, or NATS lost it. The current state follows, and its sequences may be lower. */
  | { kind: 'reset'; message: string; stream: StoreState | undefined };

/** One subscriber's place in the decision stream, kept across sessions. */
export class Follower {
  #incarnation: string | undefined;
  #caughtUp = false;
  readonly #link: Link;
  readonly #filter: RevisionFilter;
  #place: FollowStart;
  readonly #signal: AbortSignal;

  constructor(link: Link, filter: RevisionFilter, place: FollowStart, signal: AbortSignal) {
    this.#link = link;
    this.#filter = filter;
    this.#place = place;
    this.#signal = signal;
  }

  async *events(): AsyncGenerator<FollowEvent> {
    const link = this.#link;
    const signal = this.#signal;
    const retry = new Retry(link, 'follow decisions');
    for (let session = await link.nextSession(signal); session; session = await link.nextSession(signal)) {
      try {
        yield* this.#read(session, retry);
      } catch (error) {
        await retry.failed(error, signal);
      }
    }
  }

  async *#read(session: Session, retry: Retry): AsyncGenerator<FollowEvent> {
    const state = await stateOf(session, DECISIONS);
    const message = this.#whyLost(state);
    this.#incarnation = state?.incarnation;
    if (message) {
      this.#place = { from: 'current' };
      yield { kind: 'reset', message, stream: state };
    }
    if (this.#place.from === 'current') yield* this.#current(session, state);
    if (state) return yield* this.#history(session, state, retry);
    if (!this.#caughtUp) yield this.#catchUp(0, state);
    await pause(MISSING_STREAM_POLL_MS, this.#signal);
  }

  #whyLost(state: StoreState | undefined): string | undefined {
    const place = this.#place;
    if (place.from === 'current') return undefined;
    const { origin = 0, droppedThrough = 0, keptSinceMs = 0, lastSequence = 0 } = state ?? {};
    if (place.from === 'time') {
      const isGone = droppedThrough > origin && place.timeMs < keptSinceMs;
      return isGone ? `the decisions from ${new Date(place.timeMs).toISOString()} have aged out` : undefined;
    }
    const { afterSequence } = place;
    const isReplaced = this.#incarnation !== undefined && this.#incarnation !== state?.incarnation;
    if (afterSequence > 0 && (isReplaced || afterSequence < origin)) return 'NATS has lost the decision stream';
    if (afterSequence > lastSequence) {
      return `the decision stream has not reached sequence ${afterSequence}; NATS may have lost it`;
    }
    // 0 stands for the beginning, wherever that is.
    const isGone = (afterSequence || origin) < droppedThrough;
    return isGone ? `the decisions after sequence ${afterSequence} have aged out` : undefined;
  }

  async *#current(session: Session, state: StoreState | undefined): AsyncGenerator<FollowEvent> {
    const { decisions, sequence } = await currentState(session, this.#filter);
    for (const decision of decisions) yield { kind: 'decision', decision, current: true };
    yield this.#catchUp(sequence, state);
  }

  /** Our own place stays at what we have read: a server that is behind its leader may have more to give. */
  #catchUp(sequence: number, state: StoreState | undefined): FollowEvent {
    this.#caughtUp = true;
    this.#place = { from: 'sequence', afterSequence: sequence };
    return { kind: 'caught-up', sequence: Math.max(sequence, state?.lastSequence ?? 0) };
  }

  async *#history(session: Session, state: StoreState, retry: Retry): AsyncGenerator<FollowEvent> {
    const [start, signal] = [this.#place, this.#signal];
    if (start.from === 'current') return;
    const subject = DECISIONS.subject(this.#filter);
    for await (const message of readStream(session, { stream: DECISIONS.stream, subject, start, signal })) {
      retry.succeeded();
      const reached = this.#place.from === 'sequence' ? this.#place.afterSequence : undefined;
      if (message === 'caught-up') {
        if (!this.#caughtUp) yield this.#catchUp(reached ?? state.lastSequence, state);
        continue;
      }
      if (reached !== undefined && message.sequence <= reached) continue;
      // A jump is other revisions' decisions, unless the stream dropped some while no pull was waiting.
      const isJump = reached !== undefined && message.sequence > reached + 1;
      if (isJump && message.opensBatch && this.#whyLost(await stateOf(session, DECISIONS))) return;
      this.#place = { from: 'sequence', afterSequence: message.sequence };
      const decision = decisionOf(session, message);
      if (decision) yield { kind: 'decision', decision, current: false, storedAtMs: message.storedAtMs };
    }
  }
}
