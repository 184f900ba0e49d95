import type { DecisionRecord, RevisionFilter } from '@tidegate/protocol';
import { DECISIONS } from '../connection/jetstream/stores.ts';
import type { Link } from '../connection/link.ts';
import { byRevisionId } from '../registry/registry.ts';
import { currentState } from './current-state.ts';
import { type FollowEvent, Follower, type FollowStart } from './follower.ts';

export interface Decisions {
  /** Each registered revision's latest decision. */
  latest(filter?: RevisionFilter): Promise<DecisionRecord[]>;
  /** In order, with no gap and no duplicate, across reconnections. It reads ahead by a bounded amount. */
  follow(filter: RevisionFilter, start: FollowStart, signal: AbortSignal): AsyncIterable<FollowEvent>;
}

export function decisionsOn(link: Link): Decisions {
  return {
    async latest(filter = {}) {
      return (await currentState(await link.requireSession(), filter)).decisions.sort(byRevisionId);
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
