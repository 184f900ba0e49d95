import { type Part, restore, type SavedState } from '../../snapshot/saved.ts';
import { NEVER, wholePods } from './numbers.ts';

/** The one trade that the algorithm makes: 1% of requests waiting is as bad as this many percent more pods. */
const PRICE_OF_WAITING = 20;

/** Headroom over the forecast, as a share of it. */
const MARGINS = [0, 0.04, 0.08, 0.12, 0.17, 0.23, 0.3, 0.4, 0.5];
/** Fleet sizes to keep whatever the forecast says: every one up to 10, then in steps of about a tenth. */
const RESERVES = [0];
for (let pods = 1; pods < 2000; pods = Math.max(pods + 1, Math.round(pods * 1.1))) RESERVES.push(pods);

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

  price(choice: number, requests: number): number {
    return (this.podSeconds[choice] ?? Infinity) * (1 + (PRICE_OF_WAITING * (this.waited[choice] ?? 0)) / requests);
  }

  cheapest(present: number, requests: number): number {
    let best = present;
    let bestPrice = this.price(present, requests) * (1 - LEAST_SAVING);
    for (let choice = 0; choice < this.podSeconds.length; choice++) {
      const price = this.price(choice, requests);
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
  /** The pods that the forecast asks for now, before any margin. */
  forecastPods: number;
  /** How long it takes for a forecast to become ready pods. */
  leadSeconds: number;
}

/**
 * Chooses how much to keep beyond the forecast, by scoring each choice against the load that really
 * came: the pod time it would have used, and the requests that would have waited for pods to start.
 * A margin pays where forecasts are often a little off, and a reserve where bursts keep coming.
 */
export class Hindsight {
  readonly #state;
  readonly #margins: Scores;
  readonly #reserves: Scores;
  /** Oldest first. */
  readonly #forecasts: number[];
  readonly #memorySeconds: number;

  constructor(memorySeconds: number, saved: SavedState = {}) {
    this.#memorySeconds = memorySeconds;
    this.#state = restore(
      { margin: 2, reserve: 0, requests: 0, seconds: 0, forecastAt: NEVER, reserveUsedAt: NEVER },
      saved.hindsight,
    );
    this.#margins = new Scores(saved.margins);
    this.#reserves = new Scores(saved.reserves);
    this.#forecasts = restore({ values: [] }, saved.forecasts).values;
  }

  get margin(): number {
    return MARGINS[this.#state.margin] ?? 0;
  }

  get reservePods(): number {
    return RESERVES[this.#state.reserve] ?? 0;
  }

  /** The last second that needed half of the reserve, or more than had been forecast. */
  get reserveUsedAt(): number {
    return this.#state.reserveUsedAt;
  }

  /** The share of recent requests that would have waited with no reserve. */
  get waitedWithoutReserve(): number {
    return this.#state.requests > 0 ? (this.#reserves.waited[0] ?? 0) / this.#state.requests : 0;
  }

  record({ second, requests, neededPods, forecastPods, leadSeconds }: Outcome): void {
    const state = this.#state;
    const margins = this.#margins;
    const reserves = this.#reserves;
    const providedPods = this.#delay(second, forecastPods, leadSeconds);
    this.#offerReserves(neededPods);
    const kept = 1 - 1 / this.#memorySeconds;
    state.requests = state.requests * kept + requests;
    state.seconds = state.seconds * kept + 1;

    const { reservePods } = this;
    for (let choice = 0; choice < MARGINS.length; choice++) {
      const scale = 1 + (MARGINS[choice] ?? 0);
      const isShort = neededPods > Math.max(reservePods, wholePods(providedPods * scale));
      margins.add(choice, kept, Math.max(reservePods, wholePods(forecastPods * scale)), isShort ? requests : 0);
    }
    const asked = wholePods(forecastPods * (1 + this.margin));
    const provided = wholePods(providedPods * (1 + this.margin));
    for (let choice = 0; choice < reserves.podSeconds.length; choice++) {
      const pods = RESERVES[choice] ?? 0;
      reserves.add(choice, kept, Math.max(pods, asked), neededPods > Math.max(pods, provided) ? requests : 0);
    }
    if (state.requests > 0) {
      const padded = state.requests * (1 + (this.#memorySeconds * PADDING) / state.seconds);
      state.margin = margins.cheapest(state.margin, padded);
      state.reserve = reserves.cheapest(state.reserve, padded);
    }
    if (neededPods > Math.max(provided, 1) || neededPods >= this.reservePods / 2) state.reserveUsedAt = second;
  }

  /** For a stretch with no requests that was not recorded second by second. */
  recordIdleness(seconds: number): void {
    const state = this.#state;
    const margins = this.#margins;
    const reserves = this.#reserves;
    const { reservePods } = this;
    const kept = (1 - 1 / this.#memorySeconds) ** seconds;
    const counted = (1 - kept) * this.#memorySeconds;
    state.requests *= kept;
    state.seconds = state.seconds * kept + counted;
    for (const choice of margins.podSeconds.keys()) margins.add(choice, kept, reservePods * counted, 0);
    for (const choice of reserves.podSeconds.keys()) reserves.add(choice, kept, (RESERVES[choice] ?? 0) * counted, 0);
    this.#forecasts.fill(0);
  }

  /** For when the forecast has learned to foresee what used to surprise it. */
  forgetSurprises(): void {
    this.#margins.waited.fill(0);
    this.#reserves.waited.fill(0);
  }

  save(): SavedState {
    const scores = { margins: this.#margins.save(), reserves: this.#reserves.save() };
    return { hindsight: { ...this.#state }, ...scores, forecasts: { values: [...this.#forecasts] } };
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
