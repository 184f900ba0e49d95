import type { LoadSecond } from '../../load.ts';
import { type Part, restore } from '../../snapshot/saved.ts';

/** Fleets that differ by less than this ratio are one size. */
const SAME_SIZE = 1.1;
/** Older seconds at one size fade over this long, since the trouble itself changes. */
const MEMORY_SECONDS = 20;
/** The latest rate is a mean over this long. */
const RECENT_SECONDS = 3;

/** What the fleet completes at its present size, and what it completed at the size before. */
export class Throughput {
  readonly #state;

  constructor(saved?: Part) {
    // `seconds`, `completed` and `shortfall` are fading sums.
    this.#state = restore(
      {
        pods: 0,
        ageSeconds: 0,
        seconds: 0,
        completed: 0,
        shortfall: 0,
        recentRps: 0,
        earlierPods: 0,
        earlierSeconds: 0,
        earlierRps: 0,
      },
      saved,
    );
  }

  get figures() {
    return { ...this.#state, rps: this.#state.completed / this.#state.seconds };
  }

  record({ pods, rps, completed }: LoadSecond): void {
    const state = this.#state;
    if (pods > state.pods * SAME_SIZE || pods < state.pods / SAME_SIZE) {
      // Pods become ready one by one. The sizes on the way are passed over, or each step would be too small to tell.
      const isOnTheWay = state.earlierPods > 0 && state.earlierPods < state.pods && state.pods < pods;
      if (state.seconds > 0 && !isOnTheWay) this.takeAsEarlier();
      state.pods = pods;
      state.ageSeconds = state.seconds = state.completed = state.shortfall = 0;
    }
    state.recentRps += (completed - state.recentRps) / Math.min(++state.ageSeconds, RECENT_SECONDS);
    const kept = 1 - 1 / MEMORY_SECONDS;
    state.seconds = state.seconds * kept + 1;
    state.completed = state.completed * kept + completed;
    state.shortfall = state.shortfall * kept + rps - completed;
  }

  /** Makes the present size the one that the next is compared with. */
  takeAsEarlier(): void {
    const state = this.#state;
    state.earlierPods = state.pods;
    state.earlierSeconds = state.seconds;
    // If the app has just recovered, the next pods are not to get the credit.
    state.earlierRps = Math.max(state.completed / state.seconds, state.recentRps);
  }

  forget(): void {
    this.#state.pods = this.#state.earlierPods = this.#state.seconds = 0;
  }

  save(): Part {
    return { ...this.#state };
  }
}
