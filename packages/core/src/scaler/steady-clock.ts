/** Callers may pass times slightly out of order; more than this is a clock that was set back, or another machine's. */
const DISORDER_MS = 2000;

/** Makes the caller's times rise, so that a clock set back neither repeats seconds nor stops them. */
export class SteadyClock {
  #lastMs: number;
  #offsetMs: number;

  constructor(saved: readonly number[] = []) {
    [this.#lastMs = -Infinity, this.#offsetMs = 0] = saved;
  }

  /** The steady time, without moving it. */
  peek(nowMs: number): number {
    return Math.max(this.#lastMs, nowMs + this.#offsetMs);
  }

  advance(nowMs: number): number {
    if (!Number.isFinite(nowMs)) throw new RangeError(`nowMs must be a time in milliseconds, not ${nowMs}`);
    if (nowMs + this.#offsetMs < this.#lastMs - DISORDER_MS) this.#offsetMs = this.#lastMs - nowMs;
    this.#lastMs = this.peek(nowMs);
    return this.#lastMs;
  }

  save(): number[] {
    return [this.#lastMs, this.#offsetMs];
  }
}
