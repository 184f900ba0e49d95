import type { Fleet } from '../fleet.ts';
import type { Sizing } from '../scaler/signal.ts';

/**
 * When the history is good enough to remove a pod on. A gap in the reports is made up for by as much
 * time again with reports, at most `historyMs`. A start with running pods and no history is such a gap.
 */
export class Trust {
  readonly #historyMs: number;
  /** Infinity while nothing is missing; NaN before the first decision. */
  #blindSinceMs: number;
  #trustedFromMs: number;

  constructor(historyMs: number, saved: readonly number[] = []) {
    this.#historyMs = historyMs;
    [this.#blindSinceMs = Number.NaN, this.#trustedFromMs = -Infinity] = saved;
  }

  /** Gives the time until scale may fall, not counting a gap that is still open. */
  update({ blindness, recommendation, missedMs }: Sizing, { replicas }: Fleet, nowMs: number): number {
    if (Number.isNaN(this.#blindSinceMs)) this.#blindSinceMs = replicas > 0 ? -Infinity : Infinity;
    let gapMs = missedMs;
    if (replicas === 0) {
      // With no pods there was nothing to miss.
      this.#blindSinceMs = Infinity;
      this.#trustedFromMs = -Infinity;
      return 0;
    }
    if (!recommendation || (blindness && blindness.fewSilentPods === undefined)) {
      this.#blindSinceMs = Math.min(this.#blindSinceMs, nowMs);
    } else {
      gapMs = Math.max(gapMs, nowMs - this.#blindSinceMs);
      this.#blindSinceMs = Infinity;
    }
    this.#trustedFromMs = Math.min(Math.max(this.#trustedFromMs, nowMs + gapMs), nowMs + this.#historyMs);
    return this.#trustedFromMs - nowMs;
  }

  /** The age of the gap that is open; negative where there is none. */
  blindForMs(nowMs: number): number {
    return nowMs - this.#blindSinceMs;
  }

  save(): number[] {
    return [this.#blindSinceMs, this.#trustedFromMs];
  }
}
