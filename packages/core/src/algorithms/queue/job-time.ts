import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { type Part, restore } from '../../snapshot/saved.ts';

/** Fewer completions than this are no measurement. */
const LEAST_JOBS = 10;
/**
 * The time falls at once, but takes this long to double. Where something else caps completions, such as a database,
 * each added worker makes jobs look longer, and that would ask for more workers without end.
 */
const DOUBLING_MS = 30 * MINUTE_MS;
/** The first figures are rough, so it may also double in this much measuring at the start. */
const SETTLING_MS = MINUTE_MS;

/** A worker's time for one job. */
export class JobTime {
  readonly #memoryMs: number;
  readonly #state;

  constructor(memoryMs: number, saved?: Part) {
    this.#memoryMs = memoryMs;
    this.#state = restore(
      {
        workerSeconds: 0,
        jobs: 0,
        // Infinity until it is measured.
        seconds: Infinity,
        measuredMs: 0,
      },
      saved,
    );
  }

  record(busyWorkers: number, completedPerSecond: number, lengthMs: number): void {
    // Old measurements fade only as new ones come, so a quiet night forgets nothing.
    const kept = Math.exp(-lengthMs / this.#memoryMs);
    this.#state.workerSeconds = this.#state.workerSeconds * kept + (busyWorkers * lengthMs) / SECOND_MS;
    this.#state.jobs = this.#state.jobs * kept + (completedPerSecond * lengthMs) / SECOND_MS;
    if (this.#state.jobs < LEAST_JOBS) return;
    const longest =
      this.#state.seconds * 2 ** (lengthMs / (this.#state.measuredMs < SETTLING_MS ? SETTLING_MS : DOUBLING_MS));
    this.#state.seconds = Math.min(this.#state.workerSeconds / this.#state.jobs, longest);
    this.#state.measuredMs += lengthMs;
  }

  get seconds(): number | undefined {
    return this.#state.seconds < Infinity ? this.#state.seconds : undefined;
  }

  save(): Part {
    return { ...this.#state };
  }
}
