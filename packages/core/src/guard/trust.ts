import { type Part, restore } from '../snapshot/saved.ts';
import type { DraftDecision } from './draft.ts';

/**
 * When the history is good enough to remove a pod on. A gap in the reports is made up for by as much
 * time again with reports, at most `historyMs`. A start with running pods and no history is such a gap.
 */
export class Trust {
  readonly #historyMs: number;
  readonly #state;

  constructor(historyMs: number, saved?: Part) {
    this.#historyMs = historyMs;
    this.#state = restore(
      {
        // Infinity while nothing is missing; NaN before the first decision.
        blindSinceMs: Number.NaN,
        trustedFromMs: -Infinity,
      },
      saved,
    );
  }

  /** Gives the time until scale may fall, not counting a gap that is still open. */
  update({ observation: { blindness, missedMs }, recommendation, fleet: { replicas }, nowMs }: DraftDecision): number {
    if (Number.isNaN(this.#state.blindSinceMs)) this.#state.blindSinceMs = replicas > 0 ? -Infinity : Infinity;
    let gapMs = missedMs;
    if (replicas === 0) {
      // With no pods there was nothing to miss.
      this.#state.blindSinceMs = Infinity;
      this.#state.trustedFromMs = -Infinity;
      return 0;
    }
    if (!recommendation || (blindness && blindness.fewSilentPods === undefined)) {
      this.#state.blindSinceMs = Math.min(this.#state.blindSinceMs, nowMs);
    } else {
      gapMs = Math.max(gapMs, nowMs - this.#state.blindSinceMs);
      this.#state.blindSinceMs = Infinity;
    }
    this.#state.trustedFromMs = Math.min(Math.max(this.#state.trustedFromMs, nowMs + gapMs), nowMs + this.#historyMs);
    return this.#state.trustedFromMs - nowMs;
  }

  /** The age of the gap that is open; negative where there is none. */
  blindForMs(nowMs: number): number {
    return nowMs - this.#state.blindSinceMs;
  }

  save(): Part {
    return { ...this.#state };
  }
}
