/** A failing pod is tried at most this often, which is soon enough to see a recovery and costs little under heavy load. */
const TRIAL_GAP_MS = 1000;
/** Under light load that would be most of the traffic, so each trusted pod must also have had this many turns. */
const TURNS_BETWEEN_TRIALS = 10;

/**
 * Trusted pods that are full of long requests take no turns, so time alone must also bring a trial. The gap doubles
 * with each failure, since every such trial is a request that would have been served by waiting.
 */
const FIRST_FULL_GAP_MS = 2000;
const LONGEST_FULL_GAP_MS = 30_000;

/** Rations the requests that show whether a failing pod has recovered. */
export class Trials {
  #lastMs: number;
  #lastTurns: number;
  #fullGapMs = FIRST_FULL_GAP_MS;
  #hasEarnedOne = false;

  /** @param turns The requests that the average trusted pod has been given so far. */
  constructor(turns: number, nowMs: number) {
    this.#lastTurns = turns;
    this.#lastMs = nowMs;
  }

  isDue(turns: number, nowMs: number): boolean {
    if (this.#hasEarnedOne) return true;
    return nowMs - this.#lastMs >= TRIAL_GAP_MS && turns - this.#lastTurns >= TURNS_BETWEEN_TRIALS;
  }

  /** For a request that no trusted pod has room for. */
  isDueWhenFull(nowMs: number): boolean {
    return nowMs - this.#lastMs >= this.#fullGapMs;
  }

  began(turns: number, nowMs: number): void {
    if (!this.isDue(turns, nowMs)) this.#fullGapMs = Math.min(LONGEST_FULL_GAP_MS, 2 * this.#fullGapMs);
    this.#hasEarnedOne = false;
    this.#lastTurns = turns;
    this.#lastMs = nowMs;
  }

  /** A good reply earns the next trial at once, so a pod that has recovered is soon back. */
  passed(): void {
    this.#hasEarnedOne = true;
    this.#fullGapMs = FIRST_FULL_GAP_MS;
  }
}
