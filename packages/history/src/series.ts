// The names of what a row holds. They are stored, so none may change its meaning.

export const SERIES = {
  /** The pods that run or are starting, which are those that are paid for. Known whenever a shard was deciding. */
  pods: 'pods',
  ready: 'ready',
  desired: 'desired',
  capacity: 'capacity',
  /** What the sidecars request, in pods of the app. */
  sidecars: 'sidecars',
  /** In shadow only: what the autoscaler in charge ran, what Tidegate would have, and the sidecars of those. */
  shadowPods: 'shadow.pods',
  shadowDesired: 'shadow.desired',
  shadowSidecars: 'shadow.sidecars',
  concurrency: 'concurrency',
  rps: 'rps',
  queued: 'queued',
  failed: 'failed',
  refused: 'refused',
} as const;

export const PERCENTILES = [50, 95, 99] as const;

/** Families of series, each named by this and then a signal, a percentile, a condition or a state. */
export const FAMILIES = {
  claim: 'claim.',
  claimLoad: 'load.',
  latency: 'latency.',
  /** These two are known only while they hold. */
  condition: 'condition.',
  state: 'state.',
} as const;

/** With `flowless` the revision counts neither requests nor a queue, so it has no load to know. */
export type State = 'scheduled' | 'held' | 'panic' | 'flowless';

/** All that savings are worked out from. */
export const COST_SERIES: ReadonlySet<string> = new Set([
  SERIES.pods,
  SERIES.sidecars,
  SERIES.shadowPods,
  SERIES.shadowDesired,
  SERIES.shadowSidecars,
]);

const isCountOfPods = (name: string): boolean =>
  COST_SERIES.has(name) || name === SERIES.ready || name === SERIES.desired || name.startsWith(FAMILIES.claim);

/** Noise costs room. Pods are exact up to 9,999, and latencies come in buckets that are 19% wide. */
export const digitsOf = (name: string): number => (isCountOfPods(name) ? 4 : name.startsWith(FAMILIES.latency) ? 2 : 3);
