import type { ObjectiveStatus, Reason } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { LoadSecond, PresentLoad } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import type { SavedState } from '../snapshot/saved.ts';

export interface Situation {
  fleet: Fleet;
  present: PresentLoad;
  nowMs: number;
  /** No second up to this one will be recorded any more. It trails `nowMs` by the senders' phases. */
  settledSecond?: number;
  /** The share of requests that fail, while that is notable. */
  failedShare?: number;
}

export interface Account {
  /** One sentence with the numbers behind the recommendation, in lower case and with no full stop. */
  summary: string;
  /** The working, in order. */
  steps: string[];
  /** What would change the result. */
  hints: string[];
}

/** The pods that one estimator or signal asks for, with its reason. */
export interface Claim {
  replicas: number;
  reason: Reason;
  describe(): string;
}

/** The largest claim, with the figures that it was made from. */
export interface Recommendation {
  replicas: number;
  /** The same without max-scale-down-rate, which keeps a share of the pods whichever signal asked for them. */
  neededReplicas?: number;
  reason: Reason;
  /** Averages over the window. */
  observedConcurrency: number;
  observedRps: number;
  /** The recent load that spare burst capacity is judged against, in the unit of the metric. */
  burstLoad: number;
  /** The load that one pod is meant to carry, in the unit of the metric. */
  podTarget: number;
  panic: boolean;
  /** More pods were tried, and did not raise what is completed. */
  isNotHelping?: boolean;
  /** The algorithm need not be asked every second while the load stays the same. */
  isSteady?: boolean;
  /** Words are made only for the few decisions that are published. */
  account(): Account;
}

/** Turns load into a recommendation. The guard, not the algorithm, answers for bounds and missing data. */
export interface Algorithm {
  /** Called once for each finished second that anything reported on, in order. Other seconds are unknown. */
  record(load: LoadSecond): void;
  /** May be called at any frequency. Gives `undefined` while there is no data to go by. */
  recommend(situation: Situation): Recommendation | undefined;
  /** How the policy's latency objective stands, if it has one. */
  objectiveAt?(nowMs: number): ObjectiveStatus | undefined;
  /** With the same calls, an algorithm restored from this answers exactly as this one does. */
  save(): SavedState;
}

/** `saved` may come from another policy, such as one with a different window: what still applies is kept. */
export type AlgorithmFactory = (policy: Policy, saved?: SavedState) => Algorithm;
