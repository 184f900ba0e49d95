import type { PresentLoad } from '../../load.ts';
import { type Part, restore } from '../../snapshot/saved.ts';

/** New pods are cold while they take this many times as long as the others, beyond chance. */
const COLD_RATIO = 1.2;
/** In standard errors, how much of a difference is put down to chance. */
const CHANCE = 3;
/** The two are compared over about this long. */
const MEMORY_SECONDS = 5;
/** Old pods with a backlog are slow too, and hide the difference. So new ones stay cold for this long after it last showed. */
const LINGER_SECONDS = 10;

/** Notices new pods that are slower than the old ones, as while caches fill or code is compiled. */
export class WarmUp {
  readonly #state;

  constructor(saved?: Part) {
    this.#state = restore(
      {
        // Fading sums of good requests and their time, on all pods and on the new ones.
        completed: 0,
        seconds: 0,
        newCompleted: 0,
        newSeconds: 0,
        watchedSecond: -Infinity,
        coldSecond: -Infinity,
        ratio: 1,
      },
      saved,
    );
  }

  get isUnderWay(): boolean {
    return this.#state.watchedSecond - this.#state.coldSecond < LINGER_SECONDS;
  }

  /** How many times as long the new pods took, when they were last found cold. */
  get ratio(): number {
    return this.#state.ratio;
  }

  /** @param variability See `ServiceTime.variability`. */
  watch({ work }: PresentLoad, variability: number, second: number): void {
    const state = this.#state;
    if (!work || second === state.watchedSecond) return;
    state.watchedSecond = second;
    const kept = 1 - 1 / MEMORY_SECONDS;
    state.completed = state.completed * kept + work.completed;
    state.seconds = state.seconds * kept + work.seconds;
    state.newCompleted = state.newCompleted * kept + work.newCompleted;
    state.newSeconds = state.newSeconds * kept + work.newSeconds;

    const oldCompleted = state.completed - state.newCompleted;
    if (Math.min(oldCompleted, state.newCompleted) < 1) return;
    const ratio = state.newSeconds / state.newCompleted / ((state.seconds - state.newSeconds) / oldCompleted);
    const error = Math.sqrt(variability * (1 / state.newCompleted + 1 / oldCompleted));
    if (ratio > COLD_RATIO * Math.exp(CHANCE * error)) [state.coldSecond, state.ratio] = [second, ratio];
  }

  save(): Part {
    return { ...this.#state };
  }
}
