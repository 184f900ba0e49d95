import { SECOND_MS } from '@tidegate/base';
import type { Policy, Stat } from '@tidegate/core';
import { podTotal } from '@tidegate/core/policy';
import { Behavior, DEFAULT_BEHAVIOR } from './behavior.ts';
import type { Controller, ModelFleet } from './controller.ts';

export const SYNC_MS = 15 * SECOND_MS;
export const TOLERANCE = 0.1;
const DEFAULT_UTILIZATION_PERCENTAGE = 70;

/** @param ratio A ready pod's use over its target. */
export function podsForRatio(ratio: number, { replicas, readyReplicas }: ModelFleet): number {
  // Pods that are not ready count as idle on the way up, and as at their target on the way down.
  const needed = ratio * readyReplicas + (ratio < 1 ? replicas - readyReplicas : 0);
  const overall = needed / replicas;
  return Math.abs(overall - 1) <= TOLERANCE || ratio < 1 !== overall < 1 ? replicas : Math.ceil(needed);
}

/**
 * A model of the Horizontal Pod Autoscaler with the default `behavior`, on CPU or on the policy's metric.
 * Its metric is the mean of the last 15 seconds with no delay, which is kinder than a real metrics pipeline.
 */
export class Hpa implements Controller {
  readonly #policy: Policy;
  readonly #onCpu: boolean;
  readonly #behavior = new Behavior(DEFAULT_BEHAVIOR);
  #syncedMs: number | undefined;
  #sum = 0;
  #samples = 0;

  constructor(policy: Policy, { onCpu }: { onCpu: boolean }) {
    this.#policy = policy;
    this.#onCpu = onCpu;
  }

  observe({ source, draining, averageConcurrentRequests = 0, requestCount = 0 }: Partial<Stat>): void {
    if (this.#onCpu || source !== 'SIDECAR' || draining) return;
    this.#sample((this.#policy.metric === 'rps' ? requestCount : averageConcurrentRequests) / podTotal(this.#policy));
  }

  #sample(utilization: number): void {
    this.#sum += utilization;
    this.#samples++;
  }

  decide(fleet: ModelFleet, nowMs: number) {
    if (this.#onCpu && fleet.readyReplicas > 0) this.#sample(fleet.cpuUtilization);
    const { minScale, maxScale } = this.#policy;
    const bounded = (pods: number) => Math.min(Math.max(pods, minScale, 1), maxScale || Infinity);
    let { replicas } = fleet;
    if (this.#syncedMs === undefined) {
      this.#syncedMs = nowMs;
      this.#behavior.apply(replicas, replicas, nowMs, bounded);
    } else if (nowMs - this.#syncedMs >= SYNC_MS) {
      this.#syncedMs = nowMs;
      if (this.#samples > 0) replicas = this.#behavior.apply(this.#propose(fleet), replicas, nowMs, bounded);
      this.#sum = this.#samples = 0;
    }
    return { desiredReplicas: bounded(replicas), routing: 'SERVE' as const };
  }

  #propose(fleet: ModelFleet): number {
    const target = (this.#policy.targetUtilizationPercentage ?? DEFAULT_UTILIZATION_PERCENTAGE) / 100;
    // The HPA reads its metrics in thousandths.
    return podsForRatio(Math.round((1000 * this.#sum) / this.#samples) / 1000 / target, fleet);
  }
}
