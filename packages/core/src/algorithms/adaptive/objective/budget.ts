import { type Part, restore } from '../../../snapshot/saved.ts';
import { clamp } from '../numbers.ts';

/** Long enough that a burst is paid for by the calm around it, and short enough that yesterday's calm pays for nothing. */
const MEMORY_SECONDS = 3600;
/** So that an outage is not paid off for hours, no more is owed than the memory allows in all. */
const MOST_OVERSPENT = 1;
/** Overrun pods make every request slow until more are ready and have caught up, which takes this many start-ups. */
const OVERRUN_START_UPS = 2.5;
/**
 * Headroom for a rise too gentle for the trend to see, in standard deviations of the arrivals. It is `usual` with nothing
 * to spare, and none once the budget covers `startUps`.
 */
const HEADROOM = { usual: 1.5, most: 2, startUps: 4.5 };
/** What hindsight pays to keep 1% of requests from waiting: `usual` with the budget just spent, and steeply more or less. */
const PRICE = { usual: 15, steepness: 4, leastLeft: -0.3 };

/** The slow requests that an objective allows, against those that there have been, and how bold that lets one be. */
export class Budget {
  readonly #allowedShare: number;
  readonly #state;

  constructor(allowedShare: number, saved?: Part) {
    this.#allowedShare = allowedShare;
    // The first three are fading sums.
    this.#state = restore({ requests: 0, slow: 0, seconds: 0, leadSeconds: 1 }, saved);
  }

  /** The share that is unspent. It is negative when overspent. */
  get left(): number {
    const { requests, slow } = this.#state;
    return requests > 0 ? Math.max(-MOST_OVERSPENT, 1 - slow / (this.#allowedShare * requests)) : 0;
  }

  /** From 0 with nothing to spare, to 1 when a step too far can be afforded. */
  get plenty(): number {
    return clamp(this.#spareSeconds / (OVERRUN_START_UPS * this.#state.leadSeconds), 0, 1);
  }

  get priceOfWaiting(): number {
    return PRICE.usual * Math.exp(-PRICE.steepness * Math.max(PRICE.leastLeft, this.left));
  }

  /** The arrivals to be ready for on top of these. */
  headroomRps(rps: number, slackSeconds: number): number {
    const { leadSeconds } = this.#state;
    const shortage = 1 - this.#spareSeconds / (HEADROOM.startUps * leadSeconds);
    const unseenRps = clamp(HEADROOM.usual * shortage, 0, HEADROOM.most) * Math.sqrt(rps);
    // This much can queue until more pods are ready, and still be answered in time.
    return Math.max(0, unseenRps - (rps * slackSeconds) / leadSeconds);
  }

  /** @param leadSeconds How long it takes for a need to become ready pods. */
  record(requests: number, slow: number, leadSeconds: number): void {
    const state = this.#state;
    const kept = 1 - 1 / MEMORY_SECONDS;
    state.leadSeconds = leadSeconds;
    state.seconds = state.seconds * kept + 1;
    state.requests = state.requests * kept + requests;
    const allowed = this.#allowedShare * (state.requests / state.seconds) * MEMORY_SECONDS;
    state.slow = Math.min(state.slow * kept + slow, (1 + MOST_OVERSPENT) * allowed);
  }

  forget(): void {
    this.#state.requests = this.#state.slow = this.#state.seconds = 0;
  }

  save(): Part {
    return { ...this.#state };
  }

  /** What is unspent, as the time for which every request could be slow. */
  get #spareSeconds(): number {
    return this.left * this.#allowedShare * this.#state.seconds;
  }
}
