import { type Part, restore } from '../../snapshot/saved.ts';
import { distance } from './level.ts';

/** Short, so that the line follows the turn of a wave that lasts a few minutes. */
const MEMORY_SECONDS = 10;
/** Through fewer, chance draws steep lines. */
const LEAST_SAMPLES = 6;
/** In standard errors, how steep a slope must be to be believed. */
const SIGNIFICANT = 3;
/** In standard deviations, how far off the line a sample is a step and no part of a slope. */
const STEP = 4;

/** A straight line through the recent arrival rates: least squares, with older seconds fading. */
export class Trend {
  readonly #state;

  constructor(saved?: Part) {
    // Weighted sums over the samples. Age is 0 for the latest.
    this.#state = restore({ weight: 0, age: 0, ageSquared: 0, rate: 0, ageRate: 0, noise: 1, rateSquared: 0 }, saved);
  }

  /** The change in the rate each second, or 0 when noise could explain it. */
  get slope(): number {
    const { weight, rate, rateSquared, noise } = this.#state;
    if (weight < LEAST_SAMPLES) return 0;
    // A load that stops and starts fits no line, however steep the best one is.
    const misfit = (rateSquared - (rate * rate) / weight - this.#fittedSlope ** 2 * this.#ageSpread) / (weight - 2);
    const variance = Math.max(misfit, noise * Math.max(1, rate / weight));
    // Fading weights make the error smaller than the plain formula says, by up to this factor.
    const error = Math.sqrt(variance / (2 * this.#ageSpread));
    return Math.abs(this.#fittedSlope) > SIGNIFICANT * error ? this.#fittedSlope : 0;
  }

  /** Where the line is, `seconds` after the latest sample. */
  rateIn(seconds: number): number {
    const { weight, age, rate } = this.#state;
    return weight > 0 ? Math.max(0, rate / weight + this.slope * (age / weight + seconds)) : 0;
  }

  /** @param noise See `Level.noise`. */
  add(rate: number, noise: number): void {
    const state = this.#state;
    const isStep = Math.abs(distance(rate, this.rateIn(1))) > STEP * Math.sqrt(noise);
    const kept = isStep ? 0 : 1 - 1 / MEMORY_SECONDS;
    state.ageSquared = kept * (state.ageSquared + 2 * state.age + state.weight);
    state.age = kept * (state.age + state.weight);
    state.ageRate = kept * (state.ageRate + state.rate);
    state.weight = kept * state.weight + 1;
    state.rate = kept * state.rate + rate;
    state.rateSquared = kept * state.rateSquared + rate * rate;
    state.noise = noise;
  }

  forget(): void {
    const state = this.#state;
    state.weight = state.age = state.ageSquared = state.rate = state.ageRate = state.rateSquared = 0;
  }

  save(): Part {
    return { ...this.#state };
  }

  get #ageSpread(): number {
    const { weight, age, ageSquared } = this.#state;
    return ageSquared - (age * age) / weight;
  }

  get #fittedSlope(): number {
    const { weight, age, rate, ageRate } = this.#state;
    return ((age * rate) / weight - ageRate) / this.#ageSpread;
  }
}
