import type { LoadSecond } from '../load.ts';
import { type Part, restore } from '../snapshot/saved.ts';

/** Long enough to ride out one bad second, and short enough to clear soon after a recovery. */
const MEMORY_SECONDS = 5;
/** Where requests are rare, the latest few stand for longer. */
const QUIET_MEMORY_SECONDS = 60;
/** Failing begins at the first share and ends under the second, so that it does not flap. */
const FAILING_SHARE = { begins: 0.1, ends: 0.05 };
/** On a quiet service, one or two errors are a large share but no incident. */
const LEAST_FAILURES = 3;

/** The share of recent requests that ended in a server error. */
export class Failures {
  readonly #state;

  constructor(saved?: Part) {
    this.#state = restore({ failed: 0, completed: 0, isFailing: false }, saved);
  }

  get share(): number {
    return this.#state.failed > 0 ? this.#state.failed / this.#state.completed : 0;
  }

  get isFailing(): boolean {
    return this.#state.isFailing;
  }

  record({ failed, completed }: LoadSecond): void {
    const state = this.#state;
    const kept = 1 - 1 / (completed > 0 ? MEMORY_SECONDS : QUIET_MEMORY_SECONDS);
    state.failed = state.failed * kept + failed;
    state.completed = state.completed * kept + completed;
    state.isFailing = state.isFailing
      ? this.share >= FAILING_SHARE.ends && state.failed >= 1
      : this.share >= FAILING_SHARE.begins && state.failed >= LEAST_FAILURES;
  }

  save(): Part {
    return { ...this.#state };
  }
}
