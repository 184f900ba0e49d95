/** Times, each kept to within a fixed ratio. */
export class Histogram {
  readonly #ratio: number;
  readonly #counts: Float64Array;
  #total = 0;

  /** @param ratio Each bucket is this much wider than the last. The first ends at 1 ms, and the last has no end. */
  constructor(ratio: number, buckets: number) {
    this.#ratio = ratio;
    this.#counts = new Float64Array(buckets);
  }

  add(timeMs: number): void {
    const place = timeMs <= 1 ? 0 : Math.ceil(Math.log(timeMs) / Math.log(this.#ratio));
    const bucket = Math.min(this.#counts.length - 1, place);
    this.#counts[bucket] = (this.#counts[bucket] as number) + 1;
    this.#total++;
  }

  get total(): number {
    return this.#total;
  }

  /** The end of the bucket by which there have been this many times. Undefined if there are fewer. */
  timeMsOf(rank: number): number | undefined {
    let rest = rank;
    for (const [bucket, times] of this.#counts.entries()) {
      rest -= times;
      if (rest <= 0) return this.#ratio ** bucket;
    }
    return undefined;
  }
}
