import { MINUTE_MS } from '@tidegate/base';
import { countsRequests, hasQueue } from './signals.ts';
import type { Policy } from './table.ts';

/** The load that fills one pod, in the unit of the policy's metric. */
export function podTotal({ metric, target, concurrencyLimit }: Policy): number {
  if (metric === 'rps') return target ?? 200;
  if (concurrencyLimit > 0) return Math.min(target ?? concurrencyLimit, concurrencyLimit);
  return target ?? 100;
}

const DEFAULT_PERCENTILE = 95;

export interface Objective {
  objectiveMs: number;
  percentile: number;
}

/** An operator's default is passed over for a revision that could not follow it. */
export function objectiveOf(policy: Policy): Objective | undefined {
  const { latencyObjectiveMs: objectiveMs, latencyPercentile: percentile = DEFAULT_PERCENTILE, algorithm } = policy;
  return objectiveMs && algorithm === 'adaptive' && countsRequests(policy) ? { objectiveMs, percentile } : undefined;
}

export function burstCapacity({ targetBurstCapacity, algorithm, concurrencyLimit }: Policy): number {
  if (targetBurstCapacity !== undefined) return targetBurstCapacity;
  if (algorithm === 'knative') return 211;
  // With a limit, one shared queue beats a queue in each pod.
  return concurrencyLimit > 0 ? -1 : 0;
}

export function cooldownMs(policy: Policy): number {
  return policy.cooldownMs ?? (hasQueue(policy) ? 10 * MINUTE_MS : 0);
}

/** The most pods that it may have at any time of its schedule. */
export function mostPods({ maxScale, maxScaleLimit, schedule = [] }: Policy): number {
  let most = maxScale || Infinity;
  for (const span of schedule) {
    if (span.maxScale !== undefined) most = Math.max(most, span.maxScale || maxScaleLimit || Infinity);
  }
  return most;
}
