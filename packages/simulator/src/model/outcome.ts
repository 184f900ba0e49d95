import { SECOND_MS } from '@tidegate/base';
import type { Decision } from '@tidegate/core';

export interface SecondOutcome {
  arrivals: number;
  /** Of this second's arrivals. It grows until they have all been answered. */
  late: number;
  desired: number;
  ready: number;
  reason: Decision['reason'] | undefined;
}

/** Each bucket of the histogram is this much wider than the last. */
const BUCKET_RATIO = 1.05;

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
  readonly #delays = new Float64Array(512);

  constructor(readonly lateAfterMs: number) {}

  #countLate(arrivedMs: number): void {
    this.late++;
    const second = this.timeline[Math.floor(arrivedMs / SECOND_MS)];
    if (second) second.late++;
  }

  /** @param delayMs How much longer the request took than it would have on an idle pod. */
  answered(arrivedMs: number, delayMs: number): void {
    if (delayMs > this.lateAfterMs) this.#countLate(arrivedMs);
    const bucket = delayMs <= 1 ? 0 : Math.min(511, Math.ceil(Math.log(delayMs) / Math.log(BUCKET_RATIO)));
    this.#delays[bucket] = (this.#delays[bucket] ?? 0) + 1;
  }

  lost(arrivedMs: number): void {
    this.failed++;
    this.#countLate(arrivedMs);
  }

  /** Of the answered requests, to within 5%. */
  get p99DelayMs(): number {
    let rest = this.#delays.reduce((sum, requests) => sum + requests) * 0.99;
    for (const [bucket, requests] of this.#delays.entries()) {
      rest -= requests;
      if (rest <= 0) return bucket === 0 ? 0 : Math.round(BUCKET_RATIO ** bucket);
    }
    return 0;
  }
}
