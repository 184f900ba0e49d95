import type { DecisionRecord, RevisionFilter, RevisionName } from '@tidegate/protocol';
import { DECISIONS, stateOf } from '../connection/jetstream/stores.ts';
import { readStream } from '../connection/jetstream/stream-reader.ts';
import type { Link } from '../connection/link.ts';
import { byRevisionId } from '../registry/registry.ts';
import { type BoundedEvent, BoundedFollower } from './bounded-follower.ts';
import { currentState, decisionOf } from './current-state.ts';
import { type FollowEvent, Follower, type FollowStart } from './follower.ts';

/** The server loads a block of the stream for each decision that it reads ahead, so a look at one moment reads few. */
const SHORT_BATCH = 16;

export interface Decisions {
  /** Each registered revision's latest decision. */
  latest(filter?: RevisionFilter): Promise<DecisionRecord[]>;
  /** The last of a revision's decisions that was made between these times, if the stream still has it. */
  lastBetween(revision: RevisionName, sinceMs: number, untilMs: number): Promise<DecisionRecord | undefined>;
  /** In order, with no gap and no duplicate, across reconnections. It reads ahead by a bounded amount. */
  follow(filter: RevisionFilter, start: FollowStart, signal: AbortSignal): AsyncIterable<FollowEvent>;
  /** The same for the decisions made up to a time, that included. It ends once it has given them all. */
  followUntil(
    filter: RevisionFilter,
    start: FollowStart,
    untilMs: number,
    signal: AbortSignal,
  ): AsyncIterable<BoundedEvent>;
}

/** What can never work fails here, instead of being tried for ever. */
function checked(filter: RevisionFilter, start: FollowStart): FollowStart {
  DECISIONS.subject(filter);
  if (start.from === 'sequence' && !(Number.isSafeInteger(start.afterSequence) && start.afterSequence >= 0)) {
    throw new RangeError(`not a sequence: ${start.afterSequence}`);
  }
  if (start.from !== 'time') return start;
  if (Number.isNaN(start.timeMs)) throw new RangeError('not a time: NaN');
  return { from: 'time', timeMs: Math.max(0, Math.min(start.timeMs, Date.now())) };
}

export function decisionsOn(link: Link): Decisions {
  return {
    async latest(filter = {}) {
      return (await currentState(await link.requireSession(), filter)).decisions.sort(byRevisionId);
    },

    async lastBetween(revision, sinceMs, untilMs) {
      const session = await link.requireSession();
      const state = await stateOf(session, DECISIONS);
      if (!state || (state.droppedThrough > state.origin && untilMs < state.keptSinceMs)) return undefined;
      const [stream, subject, start] = [
        DECISIONS.stream,
        DECISIONS.subject(revision),
        { timeMs: Math.max(0, sinceMs) },
      ];
      let last: DecisionRecord | undefined;
      for await (const message of readStream(session, { stream, subject, start, batch: SHORT_BATCH })) {
        if (message === 'caught-up') break;
        const decision = decisionOf(session, message);
        if (decision && Date.parse(decision.time) > untilMs) break;
        last = decision ?? last;
      }
      return last;
    },

    follow: (filter, start, signal) => new Follower(link, filter, checked(filter, start), signal).events(),

    followUntil(filter, start, untilMs, signal) {
      if (Number.isNaN(untilMs)) throw new RangeError('not a time: NaN');
      return new BoundedFollower(link, filter, checked(filter, start), untilMs).events(signal);
    },
  };
}
