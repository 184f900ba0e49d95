import type { Recommendation } from '../algorithms/algorithm.ts';
import type { Decision, PodLoad } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { Receipt, Stat } from '../ledger/stat.ts';
import type { Observation } from '../load.ts';
import type { Sections } from '../snapshot/saved.ts';

/** Everything between reports and a recommendation, for one kind of load: requests, or a job queue. */
export interface Signal {
  readonly algorithm: Decision['algorithm'];
  readonly metric: Decision['metric'];
  /** How much history a scale-down needs after a start with none. */
  readonly historyMs: number;
  /** The stat is complete and plausible. */
  observe(stat: Stat, nowMs: number): Receipt;
  /** There is no recommendation while there is nothing to go by. */
  recommend(fleet: Fleet, nowMs: number): [Observation, Recommendation | undefined];
  podLoads(fleet: Fleet, nowMs: number): PodLoad[];
  podNames(nowMs: number): string[];
  save(): Sections;
}
