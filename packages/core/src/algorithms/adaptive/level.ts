import { type Part, restore } from '../../snapshot/saved.ts';
import { clamp } from './numbers.ts';

/** Surprise is counted in standard deviations: this much a second is forgiven, and this much in all is a jump. */
const FORGIVEN = 0.75;
const JUMP = 4.5;
/** Measurements of a large load are precise, but a few percent of drift is still no jump. */
const FORGIVEN_SHARE = 0.08;
/** Noise is a trait of the load, so it is learned over many more samples than the mean is. */
const NOISE_MEMORY = 60;
/** A step counts toward the noise up to three standard deviations, so that a jump does not pass for noise. */
const MOST_NOISE_STEP = 3 ** 2;

export interface LevelOptions {
  /** Samples fade over this many seconds. */
  memorySeconds: number;
  /** The least that `noise` may be. */
  leastNoise: number;
  /** The most surprise that one sample may add. Below `JUMP`, one outlier is never a jump. */
  mostSurprise: number;
}

/**
 * A fading mean that starts again when its samples jump by more than noise can explain (a two-sided
 * CUSUM test). So it is both smooth while nothing changes and quick when something does.
 */
export class Level {
  readonly #state;
  readonly #options: LevelOptions;

  constructor(options: LevelOptions, saved?: Part) {
    this.#options = options;
    // The run is the latest samples that all lean one way: `surprise` is negative when they lean down.
    this.#state = restore({ mean: 0, weight: 0, noise: 1, previous: 0, surprise: 0, runTotal: 0, runWeight: 0 }, saved);
  }

  get known(): boolean {
    return this.#state.weight > 0;
  }

  get mean(): number {
    return this.#state.mean;
  }

  get weight(): number {
    return this.#state.weight;
  }

  /** The variance of the samples, as a multiple of what independent events would give. */
  get noise(): number {
    return this.#state.noise;
  }

  /**
   * @param grain What one event adds to `value`: 1 for a count.
   * @param leastWeight A jump seen in less weight than this is only believed in part.
   * @param leastSeconds Lengthens the memory, for this sample.
   */
  add(value: number, weight: number, grain: number, leastWeight = 0, leastSeconds = 0): void {
    const state = this.#state;
    const options = this.#options;
    if (this.known) {
      this.#weighSurprise(value, weight, grain);
      const step = Math.min(distance(value, state.previous, grain) ** 2 / 2, MOST_NOISE_STEP * state.noise);
      state.noise = Math.max(options.leastNoise, state.noise + (step - state.noise) / NOISE_MEMORY);
    }
    state.previous = value;
    if (Math.abs(state.surprise) > JUMP) {
      state.weight = Math.max(state.runWeight, leastWeight);
      state.mean = (state.runTotal + state.mean * (state.weight - state.runWeight)) / state.weight;
      state.surprise = 0;
    } else {
      state.weight = state.weight * (1 - 1 / Math.max(options.memorySeconds, leastSeconds)) + weight;
      state.mean += ((value - state.mean) * weight) / state.weight;
    }
  }

  /** Whether one such count would be a jump upward all by itself. */
  wouldJumpTo(count: number): boolean {
    return this.#excessOf(distance(count, this.#state.mean), 1) > JUMP;
  }

  /** Forgets the mean, but not the noise. */
  restartAt(value: number): void {
    this.#state.mean = this.#state.previous = value;
    this.#state.weight = this.#options.memorySeconds;
    this.#state.surprise = 0;
  }

  save(): Part {
    return { ...this.#state };
  }

  /** The surprise in a distance from the mean, once the learned noise is allowed for. */
  #excessOf(deviations: number, grain: number): number {
    const spread = Math.sqrt(this.#state.noise);
    const forgiven = Math.max(FORGIVEN * spread, FORGIVEN_SHARE * Math.sqrt(this.#state.mean / grain));
    return Math.min((deviations - forgiven) / spread, this.#options.mostSurprise);
  }

  #weighSurprise(value: number, weight: number, grain: number): void {
    const state = this.#state;
    const deviations = distance(value, state.mean, grain);
    const up = Math.max(state.surprise, 0) + this.#excessOf(deviations, grain);
    const down = Math.max(-state.surprise, 0) + this.#excessOf(-deviations, grain);
    const surprise = clamp(Math.max(up, down), 0, 2 * JUMP) * (up > down ? 1 : -1);
    // A sample that is a jump by itself owes nothing to the ones before it.
    const startsRun = surprise * state.surprise <= 0 || this.#excessOf(Math.abs(deviations), grain) > JUMP;
    state.runTotal = (startsRun ? 0 : state.runTotal) + value * weight;
    state.runWeight = (startsRun ? 0 : state.runWeight) + weight;
    state.surprise = surprise;
  }
}

/** From `from` to `to`, in standard deviations of a count of independent events (Anscombe's transform). */
export function distance(to: number, from: number, grain = 1): number {
  return 2 * (Math.sqrt(to / grain + 3 / 8) - Math.sqrt(from / grain + 3 / 8));
}
