// The JSON forms of what gateway.proto says about the past. A figure that is unknown is absent, and never zero.
import type { CallOptions, Decision, Setting } from './types.ts';

/** A `Date`, a time in RFC 3339, `now`, or how long ago: `90m`, `3d`. Text is read on the gateway's clock. */
export type Moment = Date | string;

export interface RangeOptions extends CallOptions {
  since?: Moment;
  /** Default: now. */
  until?: Moment;
}

export interface HistoryOptions extends RangeOptions {
  /** Default: a day before `until`. */
  since?: Moment;
  /** Whole minutes, such as `5m`, and tens of minutes beyond the last 48 hours. Default: one that gives up to 360 steps. */
  step?: string;
}

/** A percentile is that of each minute. A longer step has the mean of its minutes' percentiles, and the worst of them. */
export interface StepLatency {
  /** 50, 95 or 99. */
  percentile: number;
  meanMs: number;
  peakMs: number;
}

export interface StepClaim {
  signal: string;
  /** The most pods that it asked for. */
  replicas: number;
  meanReplicas: number;
  /** What it measured over all pods. Requests have the step's own figures instead. */
  load?: number;
  peakLoad?: number;
}

/** One step of a revision's history. Means are of the time that is known. The peak of a load is its highest second. */
export interface HistoryStep {
  /** Its start, in RFC 3339. */
  time: string;
  /** False where nobody saw the load. If a shard was deciding all the same, the step still has its pods. */
  known: boolean;
  /** For how much of the step the load is known. */
  knownSeconds?: number;
  /** Requests in flight, or a queue's messages. A revision that counts neither has none of the figures of load. */
  concurrency?: number;
  peakConcurrency?: number;
  /** Arrivals a second. */
  rps?: number;
  peakRps?: number;
  /** The most that waited. */
  peakQueued?: number;
  /** Requests a second that ended in a server error, and that were refused for lack of room. */
  failedRps?: number;
  peakFailedRps?: number;
  refusedRps?: number;
  peakRefusedRps?: number;
  /** What the ready pods carried at their target on average, in the unit of the history's `metric`. */
  capacity?: number;
  /** The most pods at any moment of the step. */
  readyReplicas?: number;
  desiredReplicas?: number;
  meanReadyReplicas?: number;
  meanDesiredReplicas?: number;
  latency?: StepLatency[];
  /** One for each signal that could be read. */
  claims?: StepClaim[];
  /** The codes of the conditions that held at some time in the step. */
  conditions?: string[];
  /** Which of `scheduled`, `held`, `panic` and `shadow` held at some time in the step. Later releases may add more. */
  states?: string[];
}

export interface PolicyChange {
  key: string;
  /** Absent where the key was not set. */
  from?: string;
  to?: string;
}

/** A decision that changed something. `getDecisionAt` gives the whole of it for its `time`. */
export interface HistoryChange {
  time: string;
  sequence: number;
  /** Any of `scale`, `policy` and `conditions`, or `start` for the first that is kept. Later releases may add more. */
  kinds: string[];
  replicas: number;
  desiredReplicas: number;
  reason: string;
  explanation: string;
  conditions: string[];
  policyChanges: PolicyChange[];
  /** How many changes between this one and the next were not kept, because the revision was past its cap. */
  omittedAfter: number;
}

export interface History {
  namespace: string;
  name: string;
  /** The range, with its start moved back to a whole step and its end no later than now. */
  since: string;
  until: string;
  stepMs: number;
  /** Nothing before this is kept. */
  keptSince: string;
  /** The unit of `capacity`, as of the last decision in the range. With `messages`, the load is a queue's. */
  metric: Decision['metric'];
  steps: HistoryStep[];
  /** In order of time: the last 500 changes in the range, and every change of policy. */
  changes: HistoryChange[];
  /** Set where the range has more changes than that. From this time on the list is complete. */
  changesSince?: string;
}

export interface PastDecision {
  namespace: string;
  name: string;
  /** The moment that was asked for. */
  at: string;
  /** The last that was made by then. */
  decision: Decision;
  /**
   * It is from the history, since the stream no longer reaches that far. It is then the last that changed something,
   * or a later sample, with figures to three digits and no pods.
   */
  abridged: boolean;
  /** How many changes after `decision` were not kept. One of them may have been in force instead. */
  omittedChanges: number;
  /** False where no shard was deciding then, so that the revision kept its scale. */
  observed: boolean;
  /** The policy keys that were set then. */
  settings: Setting[];
  /** The minute around the moment, or the ten minutes where it is more than 48 hours ago. */
  step: HistoryStep;
  stepMs: number;
}

export interface SavingsOptions extends RangeOptions {
  /** Default: every namespace. */
  namespace?: string;
  /** Only this revision. Needs `namespace`. */
  name?: string;
  /** Default: the earliest time that is kept. */
  since?: Moment;
}

/** Over the time in shadow: what the autoscaler in charge ran, against what Tidegate decided. */
export interface ShadowSavings {
  /** The time in shadow, added up over the revisions. */
  hours: number;
  inChargePodHours: number;
  tidegatePodHours: number;
  /** For the pods that Tidegate decided on. */
  sidecarPodHours?: number;
  /** The first less the other two. It is negative where Tidegate would have cost more. */
  savedPodHours: number;
}

/** Only time that is known counts, on either side. */
export interface SavingsFigures {
  /** The share of the range that is known, from 0 to 1. Over several revisions it is their mean. */
  knownShare: number;
  /** The pods that ran or were starting, whichever autoscaler asked for them. */
  podHours: number;
  /** The baseline: for each revision, a fixed fleet of the most pods that it had in the range, without sidecars. */
  peakPodHours: number;
  /** What the sidecars request, in pods of the app. Absent where the app requests nothing, as on one machine. */
  sidecarPodHours?: number;
  /** The baseline less the pods and their sidecars. */
  savedPodHours: number;
  shadow?: ShadowSavings;
}

export interface RevisionSavings extends SavingsFigures {
  namespace: string;
  name: string;
  /** The size of its baseline. */
  peakReplicas: number;
}

export interface Savings extends SavingsFigures {
  /** The range that was used. It is widened to whole rows of what is stored. */
  since: string;
  until: string;
  /** Those with any known time in the range, deleted ones included, in order of namespace and name. */
  revisions: RevisionSavings[];
  /** Set where all of the range is too long ago: nothing before this is kept. */
  keptSince?: string;
  /** Revisions that are left out because their history is damaged or from a later release, as `namespace/name`. */
  unreadable?: string[];
}

/** What `createClient` can ask about the past. A gateway of an earlier release answers each with `not-found`. */
export interface HistoryClient {
  /** Rejects with the code `not-found` if the revision is not registered and has no history. */
  getHistory(revision: { namespace: string; name: string }, options?: HistoryOptions): Promise<History>;
  /** The decision that was in force at a moment. Rejects with the code `not-found` if none is kept from then. */
  getDecisionAt(
    revision: { namespace: string; name: string },
    at: Moment,
    options?: CallOptions,
  ): Promise<PastDecision>;
  /** For one revision, one namespace or all. */
  getSavings(options?: SavingsOptions): Promise<Savings>;
}
