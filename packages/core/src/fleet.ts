/** How much say Tidegate has in the path of requests; see `registry.proto`. */
export type RoutingControl = 'FULL' | 'AROUND_ZERO' | 'ALWAYS_PROXY' | 'NEVER_PROXY';

/** A fact about the workload that limits what may be decided for it. */
export interface Constraint {
  /** `HOLD` keeps the present number, `FLOOR` one pod; `SHADOW` forbids applying; `NOTICE` is only mentioned. */
  kind: 'HOLD' | 'FLOOR' | 'SHADOW' | 'NOTICE';
  code: string;
  message: string;
}

export interface TroubledPod {
  name: string;
  problem: string;
}

/** The pods of a revision, as its actuator sees them. */
export interface Fleet {
  /** Pods asked for. */
  replicas: number;
  readyReplicas: number;
  /**
   * With names, silence is judged pod by pod, so a starting pod's report cannot stand in for a ready one's. A pod that
   * runs on top of `replicas`, as a blue-green's preview does, is named here and left out of `readyReplicas`.
   */
  readyPods?: readonly string[];
  /** Pods that are not starting or cannot report, for the explanation. */
  troubledPods?: readonly TroubledPod[];
  /** It is known to have run before, so a scaler with no history does not take it for new and give it its `initial-scale`. */
  hasRun?: boolean;
  /** Default: `FULL`. */
  routingControl?: RoutingControl;
  constraints?: readonly Constraint[];
}
