import type { Recommendation } from '../algorithms/algorithm.ts';
import type { Decision, PodLoad, Reason } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { Stat } from '../ledger/stat.ts';
import type { Sections } from '../snapshot.ts';
import type { Receipt } from './types.ts';

/** What is not known about the load. While there is any, scale may rise but not fall. */
export interface Blindness {
  reason: Extract<Reason, 'missing-data' | 'queue-unavailable'>;
  /** Set where so few pods are silent that it is enough to keep one pod for each of them. */
  fewSilentPods?: number;
  describe(): string;
}

export interface Sizing {
  /** `undefined` while there is nothing to go by. */
  recommendation: Recommendation | undefined;
  blindness: Blindness | undefined;
  /** The length of a gap in the reports that ended since the last sizing. */
  missedMs: number;
  currentConcurrency: number;
  currentRps: number;
  queuedRequests: number;
  /** What was seen, in lower case and with no full stop. */
  describe(): string;
}

/** Everything between reports and a recommendation, for one kind of load: requests, or a job queue. */
export interface Sizer {
  readonly algorithm: Decision['algorithm'];
  readonly metric: Decision['metric'];
  /** How much history a scale-down needs after a start with none. */
  readonly historyMs: number;
  /** The stat is complete and plausible. */
  observe(stat: Stat, nowMs: number): Receipt;
  size(fleet: Fleet, nowMs: number): Sizing;
  podLoads(fleet: Fleet, nowMs: number): PodLoad[];
  podNames(nowMs: number): string[];
  save(): Sections;
}
