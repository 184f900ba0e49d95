export type Routing = 'PROXY' | 'SERVE';

/** The rule that settled `desiredReplicas`. The codes are stable; later releases may add more. */
export type Reason =
  | 'load'
  | 'panic'
  | 'surge'
  | 'backlog'
  | 'trend'
  | 'recurring-burst'
  | 'congestion'
  | 'wake'
  | 'idle'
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
  | 'queue-unavailable'
  | 'paused'
  | 'floor'
  | 'blocked'
  | 'invalid-policy';

/** One decision of a scaler. `decision.proto` gives the meaning of each field. */
export interface Decision {
  replicas: number;
  readyReplicas: number;
  recommendedReplicas: number;
  desiredReplicas: number;
  routing: Routing;
  reason: Reason;
  /** Worded when first read, so a decision that nobody reads costs no text. */
  readonly explanation: string;
  loadKnown: boolean;
  observedConcurrency: number;
  observedRps: number;
  currentConcurrency: number;
  currentRps: number;
  queuedRequests: number;
  capacity: number;
  excessBurstCapacity: number;
  algorithm: 'adaptive' | 'knative' | 'queue';
  metric: 'concurrency' | 'rps' | 'messages';
  panic: boolean;
  held: boolean;
  shadow: boolean;
}

/** The name under which `Decision` was first released. */
export type Verdict = Decision;

export interface PodLoad {
  name: string;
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
  pods: PodLoad[];
  steps: Step[];
  /** What would change the result. */
  hints: string[];
}
