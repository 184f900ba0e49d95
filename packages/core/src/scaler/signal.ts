import type { Recommendation } from '../algorithms/algorithm.ts';
import type { Decision, PodLoad } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { Receipt, WholeStat } from '../ledger/stat.ts';
import type { Observation } from '../load.ts';
import type { Sections } from '../snapshot/saved.ts';

/** Everything between reports and a claim, for one kind of load: requests, a job queue, or a gauge. */
export interface Signal {
  /** As a decision's claims have it. */
  readonly name: string;
  /** Where a snapshot has its history. */
  readonly section: string;
  /** It can be read with no pod running. */
  readonly canWake: boolean;
  /** Set for requests and queues, whose load a decision tells in detail. */
  readonly flow?: Pick<Decision, 'algorithm' | 'metric'>;
  /** How much history a scale-down needs after a start with none. */
  readonly historyMs: number;
  hears(stat: WholeStat): boolean;
  /** The stat is plausible, and one that it hears. */
  observe(stat: WholeStat, nowMs: number): Receipt;
  /** There is no recommendation while there is nothing to go by. */
  recommend(fleet: Fleet, nowMs: number): [Observation, Recommendation | undefined];
  podLoads(fleet: Fleet, nowMs: number): PodLoad[];
  podNames(nowMs: number): string[];
  save(): Sections;
}

/** What one signal says at the moment of a decision. */
export interface Answer {
  signal: Signal;
  observation: Observation;
  recommendation: Recommendation | undefined;
}
