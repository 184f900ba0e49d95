import { type Part, restore } from '../../snapshot/saved.ts';

/** The weight that the oldest second of a weighted window leaves out. */
const WEIGHT_PRECISION = 0.9999;
const LEAST_SMOOTHING = 0.2;

/**
 * The last `width` seconds of one figure, averaged as Knative does. The running total and the order of
 * the operations are kept, because a result one bit off can round up to another pod.
 */
export class SecondWindow {
  readonly #values: Float64Array;
  #total = 0;
  #first = -Infinity;
  #last = -Infinity;

  /** `saved` may be from a window of another width: the newest seconds that fit are kept. */
  constructor(
    readonly width: number,
    saved?: Part,
  ) {
    this.#values = new Float64Array(width);
    const { total, last, newestFirst } = restore({ total: 0, last: 0, newestFirst: [] as number[] }, saved);
    const kept = newestFirst.slice(0, width);
    if (kept.length === 0) return;
    for (const [age, value] of kept.entries()) this.#values[this.#slot(last - age)] = value;
    this.#last = last;
    this.#first = last - kept.length + 1;
    this.#total = saved?.width === width ? total : kept.reduce((sum, value) => sum + value, 0);
  }

  #slot(second: number): number {
    return ((second % this.width) + this.width) % this.width;
  }

  #at(second: number): number {
    return this.#values[this.#slot(second)] ?? 0;
  }

  /** Seconds since the last one count as zeros, unless a whole window has passed: then it starts afresh. */
  record(second: number, value: number): void {
    if (second <= this.#last - this.width) return;
    if (second >= this.#last + this.width) {
      this.#values.fill(0);
      this.#total = 0;
      this.#first = this.#last = second;
    }
    while (this.#last < second) {
      this.#last++;
      this.#total -= this.#at(this.#last);
      this.#values[this.#slot(this.#last)] = 0;
    }
    this.#first = Math.min(this.#first, second);
    this.#values[this.#slot(second)] = this.#at(second) + value;
    this.#total += value;
  }

  isEmptyAt(second: number): boolean {
    return second - this.#last > this.width;
  }

  /** How many of the window's seconds have passed since its first record. */
  spanAt(second: number): number {
    return Math.max(1, Math.min(this.width, second - this.#first + 1));
  }

  /** Over the seconds seen so far. Silence at the end is left out, not counted as zeros. */
  linearAverage(second: number): number {
    const silence = Math.max(0, second - this.#last);
    if (silence >= this.width) return 0;
    let total = this.#total;
    for (let expired = 1; expired <= silence; expired++) total -= this.#at(this.#last + expired);
    const seconds = Math.min(this.#last - this.#first + 1, this.width - silence);
    return Math.max(0, Math.round((total / seconds) * 1e6) / 1e6);
  }

  /** Each second counts less than the next. It is not normalised: a part-filled window reads low. */
  weightedAverage(second: number): number {
    const silence = Math.max(0, second - this.#last);
    if (silence >= this.width) return 0;
    const smoothing = Math.max(LEAST_SMOOTHING, 1 - (1 - WEIGHT_PRECISION) ** (1 / this.width));
    let weight = smoothing * (1 - smoothing) ** silence;
    let average = 0;
    for (let age = 0; age < this.width - silence; age++) {
      average += this.#at(this.#last - age) * weight;
      weight *= 1 - smoothing;
    }
    return average;
  }

  save(): Part {
    const newestFirst: number[] = [];
    const seconds = Math.min(this.width, this.#last - this.#first + 1);
    for (let age = 0; age < seconds; age++) newestFirst.push(this.#at(this.#last - age));
    return { width: this.width, total: this.#total, last: this.#last, newestFirst };
  }
}
