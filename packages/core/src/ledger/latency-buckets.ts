// The buckets of `Stat.latencyCounts`: four to each doubling, from 1 ms. The last takes all over about 12 minutes.
export const LATENCY_BUCKETS = 80;
const PER_DOUBLING = 4;

/** Where a time lies among the buckets. Bucket `n` holds the places above `n - 1`, up to and including `n`. */
export const placeOf = (latencyMs: number): number => PER_DOUBLING * Math.log2(latencyMs);

export const latencyMsAt = (place: number): number => 2 ** (place / PER_DOUBLING);

export const bucketOf = (latencyMs: number): number =>
  latencyMs > 1 ? Math.min(LATENCY_BUCKETS - 1, Math.ceil(placeOf(latencyMs))) : 0;

export function addCounts(total: number[], counts: readonly number[]): void {
  for (let bucket = 0; bucket < counts.length; bucket++) total[bucket] = (total[bucket] ?? 0) + (counts[bucket] ?? 0);
}
