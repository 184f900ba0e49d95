/** The weight of the latest outcome in two averages: one that follows a change at once, and one with little noise. */
const RECENT_WEIGHT = 1 / 4;
const LASTING_WEIGHT = 1 / 50;

/** Even beside pods that never fail, one failure proves little. With this floor it takes five in a row. */
const LEAST_USUAL_SHARE = 0.02;
/** The suspicion that is tested: of the requests that the other pods would serve, this one serves only half. */
const SUSPECTED_SUCCESS = 0.5;
/** The odds that make a suspicion a finding, so that chance gives one in a million requests at most. */
const ENOUGH_EVIDENCE = Math.log(1e6);
/** Two failures in a row, beside pods that never fail, give more than this. */
const SOME_EVIDENCE = ENOUGH_EVIDENCE / 3;
/** A failing pod is trusted again once it is this near to the others. From failing always, that is six good replies. */
const NEAR_SHARE = 0.2;

/** Under this, what is left of a failure no longer counts. One failure fades to it in the time of one good request. */
const FADED = 1 / Math.E;

/** What one pod's replies have shown. It is given the time, and does no I/O. */
export class Health {
  /** It fails clearly more often than the other pods. */
  isFailing = false;
  /** The balancer's count of turns when it last failed and stood out from the others. */
  #stoodOutAtTurns = -Infinity;
  #recentShare = 0;
  #lastingShare = 0;
  /** A cumulative sum test: the log of the odds that the suspicion is true, never under 0 so that no credit is saved up. */
  #evidence = 0;
  #lingering = 0;
  #lingeringSinceMs = 0;

  /** The share of its requests that fail. The higher average, so that a doubt favours the pod that is compared with it. */
  get failedShare(): number {
    return Math.max(this.#recentShare, this.#lastingShare);
  }

  /**
   * It has begun to look bad, and the other pods have not each had a turn since. One client's bad requests would all go
   * to the idlest pod, and only sending them elsewhere shows that the pod is not to blame.
   */
  awaitsComparison(turns: number): boolean {
    return turns - this.#stoodOutAtTurns < 1;
  }

  /** How many of its failed requests would still be running, had they taken as long as a good one. */
  lingering(goodMs: number, nowMs: number): number {
    if (this.#lingering === 0) return 0;
    return Math.floor(this.#fade(goodMs, nowMs) + 1 - FADED);
  }

  /** Keeps a failed request in `lingering` for the time that it saved. */
  linger(tookMs: number, goodMs: number, nowMs: number): void {
    this.#lingering = this.#fade(goodMs, nowMs) + Math.max(0, 1 - tookMs / goodMs);
    this.#lingeringSinceMs = nowMs;
  }

  succeeded(): void {
    this.#average(0);
    this.#evidence = Math.max(0, this.#evidence + Math.log(SUSPECTED_SUCCESS));
  }

  /** @param usualShare The `failedShare` of the other pods. The nearer it is to 1, the less a failure says. */
  failed(usualShare: number, turns: number): void {
    this.#average(1);
    const usual = Math.max(LEAST_USUAL_SHARE, usualShare);
    const suspected = 1 - (1 - usual) * SUSPECTED_SUCCESS;
    this.#evidence = Math.min(ENOUGH_EVIDENCE, this.#evidence + Math.log(suspected / usual));
    if (this.#evidence === ENOUGH_EVIDENCE) this.isFailing = true;
    if (this.#evidence > SOME_EVIDENCE && this.#standsOut(usualShare)) this.#stoodOutAtTurns = turns;
  }

  /** Trusts it again if it has recovered, or if the others have become as bad. */
  review(usualShare: number): void {
    if (!this.isFailing || this.#standsOut(usualShare)) return;
    this.isFailing = false;
    this.#evidence = this.#lingering = 0;
    // Its past failures would otherwise excuse the next pod that fails.
    this.#lastingShare = Math.min(this.#lastingShare, this.#recentShare);
  }

  #standsOut(usualShare: number): boolean {
    return this.#recentShare > usualShare + NEAR_SHARE;
  }

  #average(failed: 0 | 1): void {
    this.#recentShare += (failed - this.#recentShare) * RECENT_WEIGHT;
    this.#lastingShare += (failed - this.#lastingShare) * LASTING_WEIGHT;
  }

  #fade(goodMs: number, nowMs: number): number {
    return this.#lingering * Math.exp(Math.min(0, this.#lingeringSinceMs - nowMs) / goodMs);
  }
}
