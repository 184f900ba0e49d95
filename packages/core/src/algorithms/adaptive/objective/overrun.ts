import { type Part, restore } from '../../../snapshot/saved.ts';
import type { TimedSecond } from './trials.ts';

/** An overrun cannot wait for a trial, so it is judged over about this long. */
const MEMORY_SECONDS = 2;
/** It begins when the first share of requests is slow, which no allowed share comes near, and ends under the second. */
const SLOW_SHARE = { begins: 0.4, ends: 0.2 };
/** In standard deviations, how much of that is put down to chance. */
const CHANCE = 2;

/** Notices at once that most requests are slow. If the pods are the cause, what they answer then is all that they can. */
export class Overrun {
  readonly #beginsAt: number;
  readonly #state;

  constructor(allowedShare: number, saved?: Part) {
    // An objective for the median allows half of the requests to be slow.
    this.#beginsAt = allowedShare + SLOW_SHARE.begins * (1 - allowedShare);
    // The first four are fading sums.
    this.#state = restore({ judged: 0, slow: 0, answered: 0, podSeconds: 0, isActive: false, podRps: 0 }, saved);
  }

  get isActive(): boolean {
    return this.#state.isActive;
  }

  /** The most that a pod has answered in the latest overrun. */
  get podRps(): number {
    return this.#state.podRps;
  }

  record({ load, judged, slow, answered }: TimedSecond): void {
    const state = this.#state;
    const kept = 1 - 1 / MEMORY_SECONDS;
    state.judged = state.judged * kept + judged;
    state.slow = state.slow * kept + slow;
    state.answered = state.answered * kept + answered;
    state.podSeconds = state.podSeconds * kept + load.pods;
    const slowAtStart = this.#beginsAt * state.judged;
    if (state.isActive) {
      state.isActive = state.slow > slowAtStart - (SLOW_SHARE.begins - SLOW_SHARE.ends) * state.judged;
    } else if (state.slow > slowAtStart + CHANCE * Math.sqrt(slowAtStart)) {
      [state.isActive, state.podRps] = [true, 0];
    }
    if (state.isActive) state.podRps = Math.max(state.podRps, state.answered / state.podSeconds);
  }

  save(): Part {
    return { ...this.#state };
  }
}
