import { SECOND_MS } from '@tidegate/base';
import { StartupTime } from '../algorithms/startup-time.ts';
import type { Condition } from '../decision.ts';
import type { DraftDecision } from '../guard/draft.ts';
import { restore, type SavedState } from '../snapshot/saved.ts';

/** Pods come and go between two reports all the time, and a surge may touch max-scale in passing. */
const LASTING_MS = 5 * SECOND_MS;

const NONE: readonly Condition[] = Object.freeze([]);

/** Says what a person should look at, in the same way under every algorithm. */
export class Conditions {
  readonly startup: StartupTime;
  readonly #state;

  constructor(saved: SavedState = {}) {
    this.startup = new StartupTime(saved.startup);
    // Each is Infinity while it does not hold.
    this.#state = restore({ cappedSinceMs: Infinity, unknownSinceMs: Infinity, missedSinceMs: Infinity }, saved.since);
  }

  of({ fleet, limits, nowMs, observation, recommendation, rules }: DraftDecision): readonly Condition[] {
    const state = this.#state;
    this.startup.watch(fleet, nowMs);
    const rule = rules.at(-1);
    const isScheduledCap =
      rule?.reason === 'schedule' &&
      limits.pausedReplicas === undefined &&
      rule.replicas < (recommendation?.replicas ?? 0);
    const isCapped = (rule?.reason === 'max-scale' || isScheduledCap) && recommendation?.reason !== 'not-helping';
    const isUnknown = observation.blindness !== undefined && !observation.blindness.isExpected;
    state.cappedSinceMs = isCapped ? Math.min(state.cappedSinceMs, nowMs) : Infinity;
    state.unknownSinceMs = isUnknown ? Math.min(state.unknownSinceMs, nowMs) : Infinity;
    // The budget is there to be spent, so a slow minute calls for nobody while some of it is left.
    const { state: objective, budgetLeft = 0 } = observation.objective ?? {};
    const isMissed = objective === 'unreachable' || (objective === 'missed' && budgetLeft < 0);
    state.missedSinceMs = isMissed ? Math.min(state.missedSinceMs, nowMs) : Infinity;

    let conditions = NONE;
    if (nowMs - state.cappedSinceMs >= LASTING_MS) conditions = [...conditions, 'at-max-scale'];
    if (this.startup.isOverdue(nowMs)) conditions = [...conditions, 'pods-not-starting'];
    if (observation.isFailing) conditions = [...conditions, 'failing'];
    if (recommendation?.isNotHelping) conditions = [...conditions, 'not-helping'];
    if (nowMs - state.missedSinceMs >= LASTING_MS || objective === 'unreachable')
      conditions = [...conditions, 'objective-missed'];
    if (objective === 'unreachable') conditions = [...conditions, 'objective-unreachable'];
    if (nowMs - state.unknownSinceMs >= LASTING_MS) conditions = [...conditions, 'signal-unknown'];
    return conditions;
  }

  save(): SavedState {
    return { startup: this.startup.save(), since: { ...this.#state } };
  }
}
