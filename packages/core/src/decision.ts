export type Routing = 'PROXY' | 'SERVE';

/** The rule that settled `desiredReplicas`. The codes are stable; later releases may add more. */
export type Reason =
  | 'load'
  | 'panic'
  | 'surge'
  | 'backlog'
  | 'trend'
  | 'recurring-burst'
  | 'recent-burst'
  | 'congestion'
  | 'failing'
  | 'not-helping'
  | 'latency-objective'
  | 'objective-unreachable'
  | 'wake'
  | 'idle'
  | 'cpu'
  | 'memory'
  | 'app-metric'
  | 'query'
  | 'schedule'
  | 'fallback'
  | 'pods-not-starting'
  | 'activation-scale'
  | 'scale-up-rate'
  | 'scale-down-rate'
  | 'scale-down-delay'
  | 'min-scale'
  | 'max-scale'
  | 'initial-scale'
  | 'max-disruption'
  | 'cooldown'
  | 'missing-data'
  | 'short-history'
  | 'last-pod'
  | 'queue-limit'
  | 'queue-unavailable'
  | 'signal-unknown'
  | 'paused'
  | 'floor'
  | 'blocked'
  | 'invalid-policy';

/** What a person should look at. The codes are stable; later releases may add more. */
export const CONDITIONS = [
  'at-max-scale',
  'pods-not-starting',
  'failing',
  'not-helping',
  'objective-missed',
  'objective-unreachable',
  'signal-unknown',
  'invalid-policy',
] as const;

export type Condition = (typeof CONDITIONS)[number];

/** What one signal asks for. */
export interface SignalClaim {
  /** `requests`, `queue`, `cpu`, `memory`, `app-metric` or `query`. A further queue or query has its label after a dot. */
  signal: string;
  /** False while the signal, or a part of it, cannot be read. The figures are then of what is known. */
  known: boolean;
  replicas: number;
  /** What the signal measures over all pods. CPU is in cores, and memory in bytes. */
  load: number;
  /** How much of that one pod is for. */
  target: number;
  /** It is the recommendation. At most one claim is. */
  won: boolean;
}

/**
 * How a latency objective stands. With `too-few-requests` or `not-reported` the percentile is unknown, and the revision
 * is scaled as it would be with no objective. The codes are stable; later releases may add more.
 */
export type ObjectiveState = 'met' | 'missed' | 'unreachable' | 'too-few-requests' | 'not-reported';

/** A latency objective, and what has been seen and learned under it. A figure that is unknown is absent. */
export interface ObjectiveStatus {
  /** `percentile` percent of the requests are to be answered within this time. */
  objectiveMs: number;
  percentile: number;
  state: ObjectiveState;
  /** That percentile of the recent requests, over all pods. */
  latencyMs?: number;
  /** The share of the same requests that took longer than the objective, from 0 to 1. */
  slowShare?: number;
  /** The share of the allowed slow requests that is unspent, over a longer time. It is negative when overspent. */
  budgetLeft?: number;
  /** The load that a pod has been found to carry within the objective, in the unit of the decision's `metric`. */
  learnedTarget?: number;
  /** With `unreachable`: about the lowest percentile that more pods could bring. */
  reachableMs?: number;
}

/** The recommendation after the guard, with what it was made from. */
export interface Decision {
  /** The pods asked for when it was made. */
  replicas: number;
  readyReplicas: number;
  /** The recommendation: the largest claim, before the guard's rules. */
  recommendedReplicas: number;
  /** The number to apply. */
  desiredReplicas: number;
  /** `PROXY`: through an activator. `SERVE`: straight to the pods. */
  routing: Routing;
  reason: Reason;
  /** Worded when first read, so a decision that nobody reads costs no text. */
  readonly explanation: string;
  /**
   * The fields from here to `metric` tell of the requests, or of the first queue where requests are not counted.
   * False while nothing has reported, or with neither; the observed figures are then 0 but mean "unknown".
   */
  loadKnown: boolean;
  /** Requests in flight over all pods, averaged over the window. For a queue, its messages. */
  observedConcurrency: number;
  /** Arrivals per second, averaged over the window. */
  observedRps: number;
  /** Requests in flight in the latest second. */
  currentConcurrency: number;
  /** Arrivals in the latest second. */
  currentRps: number;
  /** Waiting now in sidecars and activators, or ready in the queue. */
  queuedRequests: number;
  /** What the ready pods carry at their target, in the unit of `metric`. */
  capacity: number;
  /** Room left after the burst reserve. Negative keeps the activator in the path. */
  excessBurstCapacity: number;
  algorithm: 'adaptive' | 'knative' | 'queue';
  metric: 'concurrency' | 'rps' | 'messages';
  /** The algorithm is answering a jump in load. */
  panic: boolean;
  /** Scale is kept because data is missing or cannot be trusted. */
  held: boolean;
  /** For information only: an actuator must not apply it. */
  shadow: boolean;
  /** Empty when all is well. */
  conditions: readonly Condition[];
  /** One for each signal. */
  claims: readonly SignalClaim[];
  /** Set under a `latency-objective`. */
  objective?: ObjectiveStatus;
}

/** The name under which `Decision` was first released. */
export type Verdict = Decision;

export interface PodLoad {
  name: string;
  /** A silent pod's figures are its last ones. */
  state: 'reporting' | 'draining' | 'silent';
  concurrency: number;
  rps: number;
  queuedRequests: number;
}

export interface Step {
  stage: 'load' | 'algorithm' | 'guard' | 'routing';
  text: string;
}

/** The working behind a decision. */
export interface Reasoning {
  /** A bounded number of pods: the silent ones first, then the busiest. */
  pods: PodLoad[];
  /** What each stage saw and made of it, in order. */
  steps: Step[];
  /** What would change the result. */
  hints: string[];
}
