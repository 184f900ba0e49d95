import type { Recommendation } from '../algorithms/algorithm.ts';
import type { Reason } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { Observation } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import type { Route } from './router.ts';
import type { Bounds, EarlyMinimum } from './timetable.ts';

/** What a protobuf uint32 and a Kubernetes int32 can both hold. */
export const MOST_REPLICAS = 2 ** 31 - 1;

/** What limits a decision, whatever the load. */
export interface Limits extends Bounds {
  early?: EarlyMinimum | undefined;
  /** It has signals, and none of them could wake it from zero. */
  cannotWake: boolean;
}

/** A decision while the guard works on it. It keeps all that it is made from, so that it can be explained later. */
export class DraftDecision {
  replicas: number;
  /** The rules that moved the number of pods or pinned it, in order. The last one settled it. */
  readonly rules: { reason: Reason; replicas: number; describe(): string }[] = [];
  /** Set by the guard. */
  route!: Route;

  constructor(
    readonly policy: Policy,
    readonly limits: Limits,
    readonly fleet: Fleet,
    readonly nowMs: number,
    readonly observation: Observation,
    readonly recommendation: Recommendation | undefined,
  ) {
    this.replicas = Math.min(recommendation?.replicas ?? fleet.replicas, MOST_REPLICAS);
  }

  exactly(replicas: number, reason: Reason, describe: () => string): void {
    this.replicas = replicas;
    this.rules.push({ reason, replicas, describe });
  }

  atLeast(replicas: number, reason: Reason, describe: () => string): void {
    if (this.replicas < replicas) this.exactly(replicas, reason, describe);
  }

  atMost(replicas: number, reason: Reason, describe: () => string): void {
    if (this.replicas > replicas) this.exactly(replicas, reason, describe);
  }
}
