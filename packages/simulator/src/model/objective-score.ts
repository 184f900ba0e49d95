import type { Objective } from '@tidegate/core/policy';
import { Histogram } from './histogram.ts';

/** To within 1%, up to some days. */
const BUCKETS = { ratio: 1.01, count: 2048 };

/** The exact number of slow requests, and enough of their times for a percentile. */
class Latencies {
  readonly #histogram = new Histogram(BUCKETS.ratio, BUCKETS.count);
  #requests = 0;
  #slow = 0;

  constructor(readonly objective: Objective) {}

  /** @param latencyMs Infinity for a request that got no good answer. */
  add(latencyMs: number): void {
    this.#requests++;
    if (latencyMs > this.objective.objectiveMs) this.#slow++;
    if (latencyMs < Infinity) this.#histogram.add(latencyMs);
  }

  get slowShare(): number | undefined {
    return this.#requests > 0 ? this.#slow / this.#requests : undefined;
  }

  get #rank(): number {
    return (this.#requests * this.objective.percentile) / 100;
  }

  get isMet(): boolean {
    return this.#requests - this.#slow >= this.#rank;
  }

  get percentileMs(): number | undefined {
    const endMs = this.#requests > 0 ? this.#histogram.timeMsOf(this.#rank) : undefined;
    // The objective may lie inside the bucket, and the exact count says on which side of it the percentile is.
    return endMs !== undefined && this.isMet ? Math.min(endMs, this.objective.objectiveMs) : endMs;
  }
}

/** A figure that is unknown is absent. */
export interface ObjectiveResult extends Objective {
  /** `unreachable`: it would be missed even if every request had an idle pod. */
  state: 'met' | 'missed' | 'unreachable' | 'too-few-requests';
  /** The percentile over the whole run. Absent if it falls among the requests that failed. */
  latencyMs?: number;
  slowShare?: number;
  /** The last that the scaler gave, in the unit of the policy's metric. */
  learnedTarget?: number;
  /** With `unreachable`: the percentile if every request had an idle pod. */
  reachableMs?: number;
}

/** Judges a whole run against a latency objective, by what its clients saw and not by what the scaler believed. */
export class ObjectiveScore {
  learnedTarget: number | undefined;
  readonly #seen: Latencies;
  readonly #onIdlePods: Latencies;

  constructor(objective: Objective) {
    this.#seen = new Latencies(objective);
    this.#onIdlePods = new Latencies(objective);
  }

  /** @param latencyMs Infinity for a request that got no good answer. */
  add(latencyMs: number, onIdlePodMs: number): void {
    this.#seen.add(latencyMs);
    this.#onIdlePods.add(onIdlePodMs);
  }

  get #state(): ObjectiveResult['state'] {
    if (this.#seen.slowShare === undefined) return 'too-few-requests';
    if (this.#seen.isMet) return 'met';
    return this.#onIdlePods.isMet ? 'missed' : 'unreachable';
  }

  get result(): ObjectiveResult {
    const { objective, percentileMs: latencyMs, slowShare } = this.#seen;
    const state = this.#state;
    const reachableMs = state === 'unreachable' ? this.#onIdlePods.percentileMs : undefined;
    return { ...objective, state, latencyMs, slowShare, learnedTarget: this.learnedTarget, reachableMs };
  }
}
