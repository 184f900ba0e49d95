import { type Part, restore } from '../../snapshot/saved.ts';

/** The largest value recorded in the last `width` steps of time, in whatever unit the caller counts. */
export class SlidingMaximum {
  /** Pairs of time and value. Times rise and values fall: a value under a later one can never be the maximum. */
  readonly #candidates: number[];

  constructor(
    readonly width: number,
    saved?: Part,
  ) {
    this.#candidates = restore({ values: [] as number[] }, saved).values;
  }

  /** Gives the maximum, this value included. A value expires once `time` is `width` or more past its own. */
  record(time: number, value: number): number {
    const candidates = this.#candidates;
    while (candidates.length > 0 && (candidates.at(-1) ?? 0) <= value) candidates.length -= 2;
    if (candidates.at(-2) !== time) candidates.push(time, value);
    while (candidates.length > 2 && time - (candidates[0] ?? 0) >= this.width) candidates.splice(0, 2);
    return this.width > 0 ? (candidates[1] ?? value) : value;
  }

  save(): Part {
    return { values: [...this.#candidates] };
  }
}
