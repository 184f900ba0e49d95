import { MINUTE_MS, SECOND_MS } from '@tidegate/base';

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
  #workerSeconds: number;
  #jobs: number;
  /** Infinity until it is measured. */
  #seconds: number;
  #measuredMs: number;

  constructor(memoryMs: number, saved: readonly number[] = []) {
    this.#memoryMs = memoryMs;
    [this.#workerSeconds = 0, this.#jobs = 0, this.#seconds = Infinity, this.#measuredMs = 0] = saved;
  }

  record(busyWorkers: number, completedPerSecond: number, lengthMs: number): void {
    // Old measurements fade only as new ones come, so a quiet night forgets nothing.
    const kept = Math.exp(-lengthMs / this.#memoryMs);
    this.#workerSeconds = this.#workerSeconds * kept + (busyWorkers * lengthMs) / SECOND_MS;
    this.#jobs = this.#jobs * kept + (completedPerSecond * lengthMs) / SECOND_MS;
    if (this.#jobs < LEAST_JOBS) return;
    const longest = this.#seconds * 2 ** (lengthMs / (this.#measuredMs < SETTLING_MS ? SETTLING_MS : DOUBLING_MS));
    this.#seconds = Math.min(this.#workerSeconds / this.#jobs, longest);
    this.#measuredMs += lengthMs;
  }

  get seconds(): number | undefined {
    return this.#seconds < Infinity ? this.#seconds : undefined;
  }

  save(): number[] {
    return [this.#workerSeconds, this.#jobs, this.#seconds, this.#measuredMs];
  }
}
