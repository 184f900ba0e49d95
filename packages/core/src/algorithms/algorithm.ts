import type { Reason } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { Policy } from '../policy/policy.ts';

/** A revision's totals for one finished second. */
export interface LoadSecond {
  /** The Unix second at which it ended. */
  second: number;
  /** Requests in flight on average, waiting ones included. */
  concurrency: number;
  /** The part of `concurrency` that waited in sidecars or activators. */
  queued: number;
  /** Arrivals, refused ones included. */
  rps: number;
  completed: number;
  /** The time at the app of the completed requests, added up. */
  serviceSeconds: number;
  rejected: number;
  /** Pods that reported, draining ones excluded. A pod that covered half of the second is 0.5. */
  pods: number;
  /** The part of `pods` whose sidecars send only Knative's fields, and so no completions. */
  basicPods: number;
  /** How many seconds just before this one had ready pods but no report, as when NATS was away. */
  missedSeconds?: number;
}

/** What the latest report of each sender says, added up. It is fresher than the last finished second. */
export interface PresentLoad {
  /** Means over about the last second of each sender. */
  concurrency: number;
  rps: number;
  /** At the app when each sender last reported. */
  running: number;
  /** Waiting when each sender last reported. */
  queued: number;
  /** The part of `queued` that waited in activators. */
  held: number;
}

export interface Situation {
  fleet: Fleet;
  present: PresentLoad;
  nowMs: number;
  /** No second up to this one will be recorded any more. It trails `nowMs` by the senders' phases. */
  settledSecond?: number;
}

export interface Account {
  /** One sentence with the numbers behind the recommendation, in lower case and with no full stop. */
  summary: string;
  /** The working, in order. */
  steps: string[];
  /** What would change the result. */
  hints: string[];
}

export interface Recommendation {
  replicas: number;
  reason: Reason;
  /** Averages over the window. */
  observedConcurrency: number;
  observedRps: number;
  /** The recent load that spare burst capacity is judged against, in the unit of the metric. */
  burstLoad: number;
  /** The load that one pod is meant to carry, in the unit of the metric. */
  podTarget: number;
  panic: boolean;
  /** Words are made only for the few decisions that are published. */
  account(): Account;
}

/** Saved state is flat arrays of numbers by name: cheap to encode, exact, and easy to add to. */
export type SavedState = Record<string, readonly number[]>;

/** Turns load into a recommendation. The guard, not the algorithm, answers for bounds and missing data. */
export interface Algorithm {
  /** Called once for each finished second that anything reported on, in order. Other seconds are unknown. */
  record(load: LoadSecond): void;
  /** May be called at any frequency. Gives `undefined` while there is no data to go by. */
  recommend(situation: Situation): Recommendation | undefined;
  /** With the same calls, an algorithm restored from this answers exactly as this one does. */
  save(): SavedState;
}

/** `saved` may come from another policy, such as one with a different window: what still applies is kept. */
export type AlgorithmFactory = (policy: Policy, saved?: SavedState) => Algorithm;
