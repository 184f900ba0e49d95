import { SECOND_MS } from '@tidegate/base';
import type { Decision } from '@tidegate/core';
import { Histogram } from './histogram.ts';
import type { ObjectiveScore } from './objective-score.ts';

export interface SecondOutcome {
  arrivals: number;
  /** Of this second's arrivals. It grows until they have all been answered. */
  late: number;
  desired: number;
  ready: number;
  reason: Decision['reason'] | undefined;
}

const DELAY_BUCKETS = { ratio: 1.05, count: 512 };

/** What a policy led to. */
export class Outcome {
  requests = 0;
  /** Failed ones included. */
  late = 0;
  /** Refused, answered with an error, or given up by their client. */
  failed = 0;
  /** Starting and draining pods included. */
  podSeconds = 0;
  podStarts = 0;
  peakPods = 0;
  /** Empty unless it is kept: a month of seconds takes over 100 MB. */
  readonly timeline: SecondOutcome[] = [];
  readonly #delays = new Histogram(DELAY_BUCKETS.ratio, DELAY_BUCKETS.count);

  constructor(
    readonly lateAfterMs: number,
    readonly objective?: ObjectiveScore,
  ) {}

  #countLate(arrivedMs: number): void {
    this.late++;
    const second = this.timeline[Math.floor(arrivedMs / SECOND_MS)];
    if (second) second.late++;
  }

  /** @param delayMs How much longer the request took than it would have on an idle pod. */
  answered(arrivedMs: number, delayMs: number): void {
    if (delayMs > this.lateAfterMs) this.#countLate(arrivedMs);
    this.#delays.add(delayMs);
  }

  lost(arrivedMs: number): void {
    this.failed++;
    this.#countLate(arrivedMs);
  }

  /** Of the answered requests, to within 5%. */
  get p99DelayMs(): number {
    const delayMs = this.#delays.timeMsOf(this.#delays.total * 0.99) ?? 0;
    return delayMs > 1 ? Math.round(delayMs) : 0;
  }
}
