import { type Part, restore } from '../snapshot/saved.ts';

/** Callers may pass times slightly out of order; more than this is a clock that was set back, or another machine's. */
const DISORDER_MS = 2000;

/** Makes the caller's times rise, so that a clock set back neither repeats seconds nor stops them. */
export class SteadyClock {
  readonly #state;

  constructor(saved?: Part) {
    this.#state = restore({ lastMs: -Infinity, offsetMs: 0 }, saved);
  }

  /** How far it is ahead of the caller's. */
  get offsetMs(): number {
    return this.#state.offsetMs;
  }

  /** The steady time, without moving it. */
  peek(nowMs: number): number {
    return Math.max(this.#state.lastMs, nowMs + this.#state.offsetMs);
  }

  advance(nowMs: number): number {
    if (!Number.isFinite(nowMs)) throw new RangeError(`nowMs must be a time in milliseconds, not ${nowMs}`);
    if (nowMs + this.#state.offsetMs < this.#state.lastMs - DISORDER_MS)
      this.#state.offsetMs = this.#state.lastMs - nowMs;
    this.#state.lastMs = this.peek(nowMs);
    return this.#state.lastMs;
  }

  save(): Part {
    return { ...this.#state };
  }
}
