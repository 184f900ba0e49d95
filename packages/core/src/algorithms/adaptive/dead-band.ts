import { type Part, restore } from '../../snapshot/saved.ts';
import { NEVER, wholePods } from './numbers.ts';

/** A pod goes only when the rest would do for this much more load. */
const BAND = { share: 0.05, pods: 0.2 };
/** After a removal has had to be undone within a window, the band is wider by this much, for this long. */
const REGRET = { pods: 0.5, windows: 3 };

/** Turns a fractional need into whole pods: up at once, and down only by a clear margin, so noise starts no pods. */
export class DeadBand {
  readonly #windowSeconds: number;
  readonly #state;

  constructor(windowSeconds: number, saved?: Part) {
    this.#windowSeconds = windowSeconds;
    this.#state = restore({ pods: 0, fellAt: NEVER, regrettedAt: NEVER }, saved);
  }

  settle(needed: number, second: number): number {
    const state = this.#state;
    const isWary = second - state.regrettedAt < REGRET.windows * this.#windowSeconds;
    const kept = wholePods(needed * (1 + BAND.share) + BAND.pods + (isWary ? REGRET.pods : 0));
    const pods = Math.max(wholePods(needed), Math.min(state.pods, kept));
    if (pods < state.pods) state.fellAt = second;
    if (pods > state.pods && second - state.fellAt < this.#windowSeconds) state.regrettedAt = second;
    state.pods = pods;
    return pods;
  }

  save(): Part {
    return { ...this.#state };
  }
}
