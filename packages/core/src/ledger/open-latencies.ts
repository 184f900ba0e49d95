import { type Part, restoreRows, saveRows } from '../snapshot/saved.ts';
import { addCounts } from './latency-buckets.ts';

const noCount = () => ({ second: 0, bucket: 0, count: 0 });

/**
 * The latency counts of the seconds that are still open, over all senders. They are whole requests, so unlike rates
 * they are not spread over a period, and nothing stands in for those of a silent pod.
 */
export class OpenLatencies {
  readonly #seconds = new Map<number, number[]>();

  constructor(saved?: Part) {
    for (const { second, bucket, count } of restoreRows(noCount, saved))
      this.#countsOf(second, bucket + 1)[bucket] = count;
  }

  add(second: number, counts: readonly number[]): void {
    if (counts.length > 0) addCounts(this.#countsOf(second, counts.length), counts);
  }

  /** Removes the counts of this second, and any that came too late for their own. */
  take(through: number): number[] {
    const taken: number[] = [];
    for (const [second, counts] of this.#seconds) {
      if (second > through) continue;
      this.#seconds.delete(second);
      addCounts(taken, counts);
    }
    return taken;
  }

  save(): Part {
    const rows = [...this.#seconds].flatMap(([second, counts]) =>
      counts.flatMap((count, bucket) => (count > 0 ? [{ second, bucket, count }] : [])),
    );
    return saveRows(rows, noCount());
  }

  #countsOf(second: number, buckets: number): number[] {
    const counts = this.#seconds.get(second) ?? [];
    while (counts.length < buckets) counts.push(0);
    this.#seconds.set(second, counts);
    return counts;
  }
}
