import type { LoadSecond } from '../../load.ts';
import { type Part, restore } from '../../snapshot/saved.ts';
import { clamp } from './numbers.ts';

/** Pods report at different moments, so even a fixed number reads a little off. It is never put above `ofChance`. */
const JITTER = { requests: 0.1, ofRunning: 0.02, ofChance: 0.5 };
/** A reading this many jitters off is a new number of clients. */
const CHANGED_JITTERS = 5;
/**
 * The evidence is the logarithm of the odds against random arrivals. A queue needs more, since a backlog stands still for
 * a moment when it turns, and the mistake would ask for a slot for all of it.
 */
const EVIDENCE = { enough: 3.5, enoughOfQueue: 8, most: 12 };
/** Arrivals that change by this ratio, while the requests in flight do not, can only be an echo of the replies. */
const ECHO_RATIO = 1.2;
/** A slope in the arrivals may be one, if the requests in flight have risen by less than this share of what it would bring. */
const LAGGING_SHARE = 0.25;
/** In standard deviations, how much of such a change or lag is put down to chance. */
const CHANCE = 2;
/** Clients join and leave. What was found of them still holds for this long, while their new number is found. */
const REGROUPING_SECONDS = 8;

/**
 * Notices a fixed number of clients that each wait for a reply before they send again. Their arrivals only echo
 * what the pods complete, so more pods bring more arrivals without end. Their number is the one sign of demand.
 */
export class Crowd {
  readonly #state;

  constructor(saved?: Part) {
    this.#state = restore(
      {
        // The present run of seconds in which the requests in flight have stood still.
        inFlight: 0,
        firstInFlight: 0,
        evidence: 0,
        seconds: 0,
        requests: 0,
        isEcho: false,
        sinceFoundSeconds: Infinity,
        sinceLagSeconds: Infinity,
      },
      saved,
    );
  }

  /** The number of clients, or 0. */
  get clients(): number {
    return this.#state.isEcho ? this.#state.inFlight : 0;
  }

  /** The arrivals rise, but not the requests in flight, so the rise foretells nothing. */
  get hidesTrend(): boolean {
    return this.#state.isEcho || this.#state.sinceLagSeconds < REGROUPING_SECONDS;
  }

  /** @param slope See `Trend.slope`. */
  record({ concurrency, queued, rps, rejected, failed, abandoned }: LoadSecond, serviceSeconds = 0, slope = 0): void {
    const state = this.#state;
    const secondsInFlight = rps > 0 ? Math.min(1, concurrency / rps, serviceSeconds + queued / rps) : 1;
    const chance = Math.sqrt(Math.max(1, rps)) * secondsInFlight;
    const jitter = Math.min(JITTER.requests + JITTER.ofRunning * (concurrency - queued), JITTER.ofChance * chance);
    const move = concurrency - state.inFlight;
    // A queue that is full, or as long as its clients' patience, stands still too, but it loses requests.
    const isLosing = rejected + failed + abandoned > 0;
    const isStill = Math.abs(move) < CHANGED_JITTERS * jitter && !isLosing;
    // A second with no arrival would be as still under any load.
    const odds = rps > 0 ? Math.log(chance / jitter) + ((move / chance) ** 2 - (move / jitter) ** 2) / 2 : 0;
    state.evidence = isStill ? clamp(state.evidence + odds, 0, EVIDENCE.most) : 0;
    if (state.evidence === 0) [state.seconds, state.requests, state.firstInFlight] = [0, 0, concurrency];
    state.seconds++;
    state.requests += rps;
    state.inFlight += move / Math.min(state.seconds, REGROUPING_SECONDS);

    const isQueue = queued > concurrency / 2;
    const isFound = state.evidence >= (isQueue ? EVIDENCE.enoughOfQueue : EVIDENCE.enough);
    state.sinceFoundSeconds = isFound ? 0 : state.sinceFoundSeconds + 1;
    const usualRps = state.requests / state.seconds;
    const hasChanged = Math.abs(rps - usualRps) > (ECHO_RATIO - 1) * usualRps + CHANCE * Math.sqrt(usualRps);
    const dueRise = slope * state.seconds * secondsInFlight;
    const lagsTrend = dueRise > CHANCE * chance && concurrency - state.firstInFlight < LAGGING_SHARE * dueRise;
    state.sinceLagSeconds = isFound && lagsTrend ? 0 : state.sinceLagSeconds + 1;
    // Requests that come at a perfectly even rate stand still too, so it takes one of these to tell a crowd.
    if (isFound && (hasChanged || isQueue)) state.isEcho = true;
    if (isLosing || state.sinceFoundSeconds >= REGROUPING_SECONDS) state.isEcho = false;
  }

  save(): Part {
    return { ...this.#state };
  }
}
