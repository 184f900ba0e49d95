import type { Glance } from '@tidegate/protocol';

/** After a change, the estimators get every second for this long, by when they have told a jump from chance. */
const SETTLING_MS = 10_000;
/** Load within this share is unchanged: what chance does to a second's requests, but within bounds. */
const TOLERANCE = { deviations: 2, least: 0.05, most: 0.2 };

/** A mean, unlike a total, is the same whether or not a pod's report just missed the round. */
function meanOf(round: readonly (Glance | undefined)[]): Glance | undefined {
  let [concurrency, requestCount, completedCount] = [0, 0, 0];
  for (const glance of round) {
    if (!glance) return undefined;
    concurrency += glance.concurrency / round.length;
    requestCount += glance.requestCount / round.length;
    completedCount += glance.completedCount / round.length;
  }
  return { concurrency, requestCount, completedCount };
}

function isAlike(load: Glance, usual: Glance, reports: number): boolean {
  const { deviations, least, most } = TOLERANCE;
  const share = Math.min(most, Math.max(least, deviations / Math.sqrt(usual.requestCount * reports)));
  const isNear = (value: number, expected: number) => Math.abs(value - expected) <= share * expected;
  return (
    isNear(load.concurrency, usual.concurrency) &&
    isNear(load.requestCount, usual.requestCount) &&
    isNear(load.completedCount, usual.completedCount)
  );
}

/** Tells whether a revision's reports go on saying the same, without the cost of giving them to its scaler. */
export class Calm {
  /** The round that began the calm. Later ones are compared with it, so that a slow drift adds up to a change. */
  #usual: Glance | undefined;
  #sinceMs = Infinity;

  disturb(): void {
    this.#usual = undefined;
  }

  /** @param round A glance at each report of the last second or so. */
  lastsThrough(round: readonly (Glance | undefined)[], elapsedMs: number): boolean {
    // A lone pod's report may have missed the round by a moment. Whether it is silent is for the ledger to say.
    if (round.length === 0) return false;
    const load = meanOf(round);
    if (load && this.#usual && isAlike(load, this.#usual, round.length))
      return elapsedMs - this.#sinceMs >= SETTLING_MS;
    this.#usual = load;
    this.#sinceMs = elapsedMs;
    return false;
  }
}
