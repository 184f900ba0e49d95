import type { LoadSecond } from '../../load.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import { Level } from './level.ts';

/** Latency this many times the usual, on pods past their target, may be a queue inside the app. */
const INFLATED = 1.5;
/** It is taken for the app's own once the number of running requests has stood still for this long. */
const SETTLED_SECONDS = 3;
/** Slower requests can ask for at most this many times the pods there are, until those have been tried. */
export const MOST_GROWTH = 4;
/**
 * The completions that it takes to believe a change in full. More are needed where sizes vary, and where
 * requests are long, because the short requests of a burst finish first and the long ones last.
 */
const JUMP_REQUESTS = { least: 20, perVariability: 150, perSecond: 200 };
/** Zero would mean unknown. */
const SHORTEST_SECONDS = 1e-6;
/** Even requests that are all alike vary a little in time, and one slow second alone is never a change. */
const SAMPLES = { leastNoise: 0.1, mostSurprise: 3 };
/** In standard deviations, how far the running requests may move and still be standing still. */
const STILL_DEVIATIONS = 2;
/** With no completions, the app has stalled once this many times the expected requests are running. */
const STALLED_RATIO = 4;
/** Pods that are exactly full read a little over, since reports are cut at the second. */
const OVERFULL_RATIO = 1.01;
/** One request may be this many times the usual size without being a slowdown. */
const LARGEST_REQUEST = 10;

/**
 * How long a request takes when it does not queue. Sidecars leave their own queues out, but an app
 * with no concurrency limit queues inside itself, where waiting looks like work. The two differ in
 * one way: a slower app settles at a new number of running requests, and a queue keeps changing.
 */
export class ServiceTime {
  readonly #level: Level;
  readonly #memorySeconds: number;
  readonly #state;

  constructor(memorySeconds: number, saved: SavedState = {}) {
    this.#memorySeconds = memorySeconds;
    this.#level = new Level({ memorySeconds, ...SAMPLES }, saved.serviceLevel);
    this.#state = restore(
      {
        running: -1,
        stillSeconds: 0,
        congested: false,
        pilingSeconds: 0,
        // While a queue grows: what a request would take if each pod ran only its target, and the rest waited outside.
        saturatedSeconds: 0,
        // The service time when pods were last within their target.
        usualSeconds: 0,
        strained: false,
      },
      saved.serviceTime,
    );
  }

  /** Unknown until requests have completed. */
  get seconds(): number | undefined {
    return Math.max(this.#level.mean, this.#state.saturatedSeconds) || undefined;
  }

  /** The variance of request times, over the square of their mean. */
  get variability(): number {
    return this.#level.noise;
  }

  /** Requests are queueing inside the app. */
  get congested(): boolean {
    return this.#state.congested;
  }

  /** Requests have stopped completing, or take far longer than usual on pods that are past their target. */
  get strained(): boolean {
    return this.#state.strained;
  }

  /** For how many seconds in a row that queue has grown. */
  get pilingSeconds(): number {
    return this.#state.pilingSeconds;
  }

  /** @param podSlots The running requests that fill one pod. */
  record(load: LoadSecond, podSlots: number): void {
    const state = this.#state;
    const level = this.#level;
    const running = Math.max(0, load.concurrency - load.queued);
    const growth = state.running < 0 ? load.rps - load.rejected - load.completed : running - state.running;
    const isStill = Math.abs(growth) <= 1 + STILL_DEVIATIONS * Math.sqrt(Math.min(running, load.rps));
    state.running = running;
    state.stillSeconds = isStill ? state.stillSeconds + 1 : 0;

    const measuredPods = load.pods - load.basicPods;
    if (load.completed <= 0 || measuredPods <= 0) {
      state.congested = false;
      state.pilingSeconds = 0;
      state.strained = level.known && load.pods > load.basicPods && load.rps * level.mean < running / STALLED_RATIO;
      return;
    }
    const measured = Math.max(load.serviceSeconds / load.completed, SHORTEST_SECONDS);
    const slots = Math.max(1, load.pods) * podSlots;
    const isOverfull = running > slots * OVERFULL_RATIO;
    // New pods leave a queue where it is, on the old ones, until it has drained.
    const mayQueue = isOverfull || (this.congested && growth < 0 && !isStill);
    const isSettled = state.stillSeconds >= (this.seconds ? SETTLED_SECONDS : 1);
    state.congested = mayQueue && measured > INFLATED * state.usualSeconds && !isSettled;
    state.pilingSeconds = this.congested && !isStill && growth > 0 ? state.pilingSeconds + 1 : 0;

    const longest = Math.max(level.mean, (MOST_GROWTH * slots) / Math.max(load.rps, load.completed));
    if (!this.congested) {
      this.#learn(measured, load.completed, longest);
      if (!isOverfull || state.usualSeconds === 0) state.usualSeconds = level.mean;
    } else if (state.pilingSeconds > 0) {
      state.saturatedSeconds = Math.min(measured, longest, (podSlots * measuredPods) / load.completed);
    }
    state.strained = isOverfull && measured > INFLATED * state.usualSeconds;
  }

  save(): SavedState {
    return { serviceLevel: this.#level.save(), serviceTime: { ...this.#state } };
  }

  #learn(measured: number, completed: number, longest: number): void {
    const level = this.#level;
    // A few unusually large requests are no slowdown, and leaving them out would make the mean too low.
    const longestByChance = this.#state.usualSeconds * (1 + LARGEST_REQUEST / completed);
    const sample = level.known ? Math.min(measured, Math.max(longest, longestByChance)) : measured;
    const { least, perVariability, perSecond } = JUMP_REQUESTS;
    const enough = least + perVariability * level.noise + perSecond * level.mean;
    const memorySeconds = this.#memorySeconds * level.noise;
    level.add(sample, completed, (level.mean || sample) / completed, Math.min(level.weight, enough), memorySeconds);
    this.#state.saturatedSeconds = 0;
  }
}
