import { addCounts, latencyMsAt, placeOf } from '../../../ledger/latency-buckets.ts';

/** Stands in for no requests at all past a bucket, as a share of those in it, since a logarithm needs some. */
const FAINT_TAIL = 1e-3;

/**
 * Requests by their latency, in the buckets of the reports. Inside a bucket the slower requests are taken to thin out
 * exponentially, as the tail of a queue does. A straight line would call an app slow whose requests all take a little
 * less than the objective.
 */
export class Histogram {
  readonly counts: number[];

  constructor(counts: readonly number[] = []) {
    this.counts = [...counts];
  }

  get total(): number {
    return this.#countFrom(0);
  }

  add(counts: readonly number[]): void {
    addCounts(this.counts, counts);
  }

  fade(kept: number): void {
    for (const [bucket, count] of this.counts.entries()) this.counts[bucket] = count * kept;
  }

  clear(): void {
    this.counts.length = 0;
  }

  /** The time that only this share of the requests exceeds. There must be some. */
  latencyMsExceededBy(share: number): number {
    const slow = share * this.total;
    let bucket = this.counts.length - 1;
    let past = 0;
    for (; bucket > 0 && past + (this.counts[bucket] ?? 0) <= slow; bucket--) past += this.counts[bucket] ?? 0;
    const inside = this.counts[bucket] ?? 0;
    const left = (slow - past) / inside;
    return latencyMsAt(bucket - 1 + depthAt(left, tailOf(past, inside)));
  }

  /** How many of `counts` took longer than this, if they lie within its bucket as the requests here do. */
  countOver(latencyMs: number, counts: readonly number[] = this.counts): number {
    const place = placeOf(latencyMs);
    const bucket = Math.ceil(place);
    const tail = tailOf(this.#countFrom(bucket + 1), this.counts[bucket] ?? 0);
    return countFrom(counts, bucket + 1) + (counts[bucket] ?? 0) * leftAt(place - (bucket - 1), tail);
  }

  #countFrom(bucket: number): number {
    return countFrom(this.counts, bucket);
  }
}

export function countFrom(counts: readonly number[], first: number): number {
  let count = 0;
  for (let bucket = first; bucket < counts.length; bucket++) count += counts[bucket] ?? 0;
  return count;
}

/** Of the requests that reach a bucket, the share that go past it. Always between 0 and 1. */
const tailOf = (past: number, inside: number): number =>
  inside > 0 ? Math.min(1 - FAINT_TAIL, Math.max(FAINT_TAIL, past / (past + inside))) : FAINT_TAIL;

/** The share of a bucket's requests that lie past this depth in it, from 0 to 1. */
const leftAt = (depth: number, tail: number): number => (tail ** depth - tail) / (1 - tail);

const depthAt = (left: number, tail: number): number => Math.log(tail + left * (1 - tail)) / Math.log(tail);
