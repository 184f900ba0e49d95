import { messageOf } from '@tidegate/base';
import {
  type DecisionRecord,
  DecodeError,
  decodeDecision,
  type RevisionFilter,
  type RevisionName,
  revisionId,
} from '@tidegate/protocol';
import { decodeCheckpoint } from '@tidegate/protocol/shard';
import { type Log, pause } from '@tidegate/runtime';
import { lastMessage, type StoredMessage } from '../connection/jetstream/calls.ts';
import { CHECKPOINTS, DECISIONS, type StoreState, stateOf } from '../connection/jetstream/stores.ts';
import { readStream } from '../connection/jetstream/stream-reader.ts';
import type { Link, Session } from '../connection/link.ts';
import { Retry } from '../connection/retry.ts';
import { byRevisionId, lastMessages, registeredNames } from '../registry/registry.ts';
import type { Decisions, FollowEvent, FollowStart } from '../types.ts';

const MISSING_STREAM_POLL_MS = 200;
const LOOKUPS_AT_ONCE = 64;

function readable(log: Log, subject: string, read: () => DecisionRecord | undefined): DecisionRecord | undefined {
  try {
    return read();
  } catch (error) {
    log.warn({ subject, error: messageOf(error) }, 'ignored a decision');
    return undefined;
  }
}

function decisionOf(log: Log, { subject, data, sequence }: StoredMessage): DecisionRecord | undefined {
  return readable(log, subject, () => {
    const decision = decodeDecision(data, sequence);
    if (DECISIONS.subject(decision) === subject) return decision;
    throw new DecodeError('it names another revision than its subject');
  });
}

/** The copy that outlives the stream's limits. */
async function checkpointed(log: Log, session: Session, revision: RevisionName): Promise<DecisionRecord | undefined> {
  const message = await lastMessage(session, CHECKPOINTS.stream, CHECKPOINTS.subject(revision));
  if (!message) return undefined;
  return readable(log, message.subject, () => {
    const { decision, decisionSequence } = decodeCheckpoint(message.data);
    return decisionSequence > 0 ? decodeDecision(decision, decisionSequence) : undefined;
  });
}

/** The latest decisions in the order of the stream, and the sequence up to which they account for it. */
async function currentState(log: Log, session: Session, filter: RevisionFilter) {
  const droppedThrough = (await stateOf(session, DECISIONS))?.droppedThrough ?? 0;
  const last = await lastMessages(session, DECISIONS, filter, { start: 'last-per-subject' });
  const unfound = new Map((await registeredNames(session, filter)).map((name) => [revisionId(name), name]));
  const found = last.flatMap(({ revision, message }) =>
    unfound.delete(revisionId(revision)) ? [decisionOf(log, message)] : [],
  );

  const dropped = droppedThrough > 0 ? [...unfound.values()] : [];
  while (dropped.length > 0) {
    const copies = await Promise.all(
      dropped.splice(0, LOOKUPS_AT_ONCE).map((name) => checkpointed(log, session, name)),
    );
    found.push(...copies.filter((copy) => copy && copy.sequence <= droppedThrough));
  }
  const decisions = found.filter((decision) => decision !== undefined).sort((a, b) => a.sequence - b.sequence);
  return { decisions, sequence: Math.max(droppedThrough, last.at(-1)?.message.sequence ?? 0) };
}

/** One subscriber's place in the decision stream, kept across sessions. */
class Follower {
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
      yield { kind: 'reset', message };
    }
    if (this.#place.from === 'current') yield* this.#current(session, state);
    if (state) return yield* this.#history(session, state, retry);
    if (!this.#caughtUp) yield this.#catchUp(0, state);
    await pause(MISSING_STREAM_POLL_MS, this.#signal);
  }

  #whyLost(state: StoreState | undefined): string | undefined {
    const place = this.#place;
    if (place.from === 'current') return undefined;
    if (place.from === 'time') {
      const isGone = state && state.droppedThrough > 0 && place.timeMs < state.keptSinceMs;
      return isGone ? `the decisions from ${new Date(place.timeMs).toISOString()} have aged out` : undefined;
    }
    const { afterSequence } = place;
    const isReplaced = this.#incarnation !== undefined && this.#incarnation !== state?.incarnation;
    if (isReplaced && afterSequence > 0) return 'NATS has lost the decision stream';
    if (afterSequence > (state?.lastSequence ?? 0)) {
      return `the decision stream has not reached sequence ${afterSequence}; NATS may have lost it`;
    }
    const isGone = afterSequence < (state?.droppedThrough ?? 0);
    return isGone ? `the decisions after sequence ${afterSequence} have aged out` : undefined;
  }

  async *#current(session: Session, state: StoreState | undefined): AsyncGenerator<FollowEvent> {
    const { decisions, sequence } = await currentState(this.#link.log, session, this.#filter);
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
      const decision = decisionOf(this.#link.log, message);
      if (decision) yield { kind: 'decision', decision, current: false };
    }
  }
}

export function decisionsOn(link: Link): Decisions {
  return {
    async latest(filter = {}) {
      return (await currentState(link.log, await link.requireSession(), filter)).decisions.sort(byRevisionId);
    },

    follow(filter, start, signal) {
      // What can never work fails here, instead of being tried for ever.
      DECISIONS.subject(filter);
      if (start.from === 'sequence' && !(Number.isSafeInteger(start.afterSequence) && start.afterSequence >= 0)) {
        throw new RangeError(`not a sequence: ${start.afterSequence}`);
      }
      if (start.from !== 'time') return new Follower(link, filter, start, signal).events();
      if (Number.isNaN(start.timeMs)) throw new RangeError('not a time: NaN');
      const timeMs = Math.max(0, Math.min(start.timeMs, Date.now()));
      return new Follower(link, filter, { from: 'time', timeMs }, signal).events();
    },
  };
}
