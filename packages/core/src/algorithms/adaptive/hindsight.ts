import { type Part, restore, type SavedState } from '../../snapshot/saved.ts';
import { NEVER, wholePods } from './numbers.ts';

/** Unless an objective sets the price, 1% of requests waiting is as bad as this many percent more pods. */
const PRICE_OF_WAITING = 20;

/** Each choice costs work every second, so they are this far apart, and end at a size that few fleets reach. */
const CHOICES = { ratio: 1.1, mostPods: 2000 };
/** Fleet sizes to keep whatever the forecast says. */
const RESERVES = [0];
for (let pods = 1; pods < CHOICES.mostPods; pods = Math.max(pods + 1, Math.round(pods * CHOICES.ratio)))
  RESERVES.push(pods);

/** A reserve is in use while the load needs this share of it. */
const USED_SHARE = 0.5;
/** The present choice stands unless another is cheaper by this share, so that near ties start no pods. */
const LEAST_SAVING = 0.02;
/** One mishap in a short history says little, so this share of the memory is added to it as uneventful time. */
const PADDING = 0.15;
/** Forecasts are kept at this many points over the time that a pod takes to start. */
const FORECASTS_KEPT = 12;

/** What each of several choices would have cost, with older seconds fading. */
class Scores {
  readonly podSeconds: number[];
  readonly waited: number[];

  constructor(saved?: Part) {
    ({ podSeconds: this.podSeconds, waited: this.waited } = restore({ podSeconds: [], waited: [] }, saved));
  }

  add(choice: number, kept: number, podSeconds: number, waited: number): void {
    this.podSeconds[choice] = (this.podSeconds[choice] ?? 0) * kept + podSeconds;
    this.waited[choice] = (this.waited[choice] ?? 0) * kept + waited;
  }

  price(choice: number, requests: number, priceOfWaiting: number): number {
    return (this.podSeconds[choice] ?? Infinity) * (1 + (priceOfWaiting * (this.waited[choice] ?? 0)) / requests);
  }

  cheapest(present: number, requests: number, priceOfWaiting: number): number {
    let best = present;
    let bestPrice = this.price(present, requests, priceOfWaiting) * (1 - LEAST_SAVING);
    for (let choice = 0; choice < this.podSeconds.length; choice++) {
      const price = this.price(choice, requests, priceOfWaiting);
      if (price < bestPrice) [best, bestPrice] = [choice, price];
    }
    return best;
  }

  save(): Part {
    return { podSeconds: [...this.podSeconds], waited: [...this.waited] };
  }
}

export interface Outcome {
  second: number;
  requests: number;
  /** The pods that this second's requests needed in order not to wait. */
  neededPods: number;
  /** The pods that the forecast asks for now. */
  forecastPods: number;
  /** How long it takes for a forecast to become ready pods. */
  leadSeconds: number;
  priceOfWaiting?: number | undefined;
}

/**
 * Chooses a reserve for bursts that come faster than pods start, by scoring each size against the load that
 * really came: the pod time that it would have used, and the requests that would have waited for pods.
 */
export class Hindsight {
  readonly #state;
  readonly #reserves: Scores;
  /** Oldest first. */
  readonly #forecasts: number[];
  readonly #memorySeconds: number;

  constructor(memorySeconds: number, saved: SavedState = {}) {
    this.#memorySeconds = memorySeconds;
    this.#state = restore(
      { reserve: 0, requests: 0, seconds: 0, forecastAt: NEVER, reserveUsedAt: NEVER },
      saved.hindsight,
    );
    this.#reserves = new Scores(saved.reserves);
    this.#forecasts = restore({ values: [] }, saved.forecasts).values;
  }

  get reservePods(): number {
    return RESERVES[this.#state.reserve] ?? 0;
  }

  /** The last second that used the reserve, or needed more than had been forecast. */
  get reserveUsedAt(): number {
    return this.#state.reserveUsedAt;
  }

  /** The share of recent requests that would have waited with no reserve. */
  get waitedWithoutReserve(): number {
    return this.#state.requests > 0 ? (this.#reserves.waited[0] ?? 0) / this.#state.requests : 0;
  }

  record({
    second,
    requests,
    neededPods,
    forecastPods,
    leadSeconds,
    priceOfWaiting = PRICE_OF_WAITING,
  }: Outcome): void {
    const state = this.#state;
    const reserves = this.#reserves;
    const providedPods = this.#delay(second, forecastPods, leadSeconds);
    this.#offerReserves(neededPods);
    const kept = 1 - 1 / this.#memorySeconds;
    state.requests = state.requests * kept + requests;
    state.seconds = state.seconds * kept + 1;

    const asked = wholePods(forecastPods);
    const provided = wholePods(providedPods);
    for (let choice = 0; choice < reserves.podSeconds.length; choice++) {
      const pods = RESERVES[choice] ?? 0;
      reserves.add(choice, kept, Math.max(pods, asked), neededPods > Math.max(pods, provided) ? requests : 0);
    }
    if (state.requests > 0) {
      const padded = state.requests * (1 + (this.#memorySeconds * PADDING) / state.seconds);
      state.reserve = reserves.cheapest(state.reserve, padded, priceOfWaiting);
    }
    if (neededPods > Math.max(provided, 1) || neededPods >= USED_SHARE * this.reservePods) state.reserveUsedAt = second;
  }

  /** For a stretch with no requests that was not recorded second by second. */
  recordIdleness(seconds: number): void {
    const state = this.#state;
    const reserves = this.#reserves;
    const kept = (1 - 1 / this.#memorySeconds) ** seconds;
    const counted = (1 - kept) * this.#memorySeconds;
    state.requests *= kept;
    state.seconds = state.seconds * kept + counted;
    for (const choice of reserves.podSeconds.keys()) reserves.add(choice, kept, (RESERVES[choice] ?? 0) * counted, 0);
    this.#forecasts.fill(0);
  }

  /** For when the forecast has learned to foresee what used to surprise it. */
  forgetSurprises(): void {
    this.#reserves.waited.fill(0);
  }

  save(): SavedState {
    return {
      hindsight: { ...this.#state },
      reserves: this.#reserves.save(),
      forecasts: { values: [...this.#forecasts] },
    };
  }

  /** Keeps this forecast, and gives the one whose pods would be ready by now. */
  #delay(second: number, forecastPods: number, leadSeconds: number): number {
    const state = this.#state;
    const forecasts = this.#forecasts;
    const stride = Math.max(1, Math.ceil(leadSeconds / FORECASTS_KEPT));
    const due = forecasts[Math.max(0, forecasts.length - Math.max(1, Math.round(leadSeconds / stride)))];
    if (second - state.forecastAt >= stride) {
      if (forecasts.push(forecastPods) > FORECASTS_KEPT) forecasts.shift();
      state.forecastAt = second;
    }
    return due ?? Infinity;
  }

  /** Reserves are scored only up to the largest need so far. A larger one would have made nothing wait. */
  #offerReserves(neededPods: number): void {
    const { podSeconds, waited } = this.#reserves;
    while (podSeconds.length < RESERVES.length && (RESERVES[podSeconds.length - 1] ?? -1) < neededPods) {
      const pods = RESERVES[podSeconds.length] ?? 0;
      podSeconds.push(Math.max(pods * this.#state.seconds, podSeconds.at(-1) ?? 0));
      waited.push(waited.at(-1) ?? 0);
    }
  }
}
