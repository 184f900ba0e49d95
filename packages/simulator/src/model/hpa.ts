import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Policy, Stat } from '@tidegate/core';
import { podTotal } from '@tidegate/core/policy';
import type { Controller, ModelFleet } from './controller.ts';

const SYNC_MS = 15 * SECOND_MS;
const DOWN_WINDOW_MS = 5 * MINUTE_MS;
const TOLERANCE = 0.1;
const DEFAULT_UTILIZATION_PERCENTAGE = 70;

/**
 * A model of the Horizontal Pod Autoscaler with the default `behavior`, on CPU or on the policy's metric.
 * Its metric is the mean of the last 15 seconds with no delay, which is kinder than a real metrics pipeline.
 */
export class Hpa implements Controller {
  readonly #policy: Policy;
  readonly #onCpu: boolean;
  #recommendations: { atMs: number; replicas: number }[] = [];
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
    let { replicas } = fleet;
    if (this.#syncedMs === undefined) {
      this.#syncedMs = nowMs;
      this.#recommendations.push({ atMs: nowMs, replicas });
    } else if (nowMs - this.#syncedMs >= SYNC_MS) {
      this.#syncedMs = nowMs;
      if (this.#samples > 0) replicas = this.#stabilize(this.#propose(fleet), replicas, nowMs);
      this.#sum = this.#samples = 0;
    }
    const { minScale, maxScale } = this.#policy;
    return {
      desiredReplicas: Math.min(Math.max(replicas, minScale, 1), maxScale || Infinity),
      routing: 'SERVE' as const,
    };
  }

  #propose({ replicas, readyReplicas }: ModelFleet): number {
    const target = (this.#policy.targetUtilizationPercentage ?? DEFAULT_UTILIZATION_PERCENTAGE) / 100;
    // The HPA reads its metrics in thousandths.
    const ratio = Math.round((1000 * this.#sum) / this.#samples) / 1000 / target;
    // Pods that are not ready count as idle on the way up, and as at their target on the way down.
    const needed = ratio * readyReplicas + (ratio < 1 ? replicas - readyReplicas : 0);
    const overall = needed / replicas;
    return Math.abs(overall - 1) <= TOLERANCE || ratio < 1 !== overall < 1 ? replicas : Math.ceil(needed);
  }

  #stabilize(proposed: number, replicas: number, nowMs: number): number {
    this.#recommendations = this.#recommendations.filter(({ atMs }) => nowMs - atMs < DOWN_WINDOW_MS);
    this.#recommendations.push({ atMs: nowMs, replicas: proposed });
    if (proposed > replicas) return Math.min(proposed, Math.max(2 * replicas, replicas + 4));
    return Math.min(replicas, Math.max(...this.#recommendations.map((each) => each.replicas)));
  }
}
