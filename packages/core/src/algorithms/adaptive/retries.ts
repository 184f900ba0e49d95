import type { LoadSecond } from '../../load.ts';
import { type Part, restore } from '../../snapshot/saved.ts';
import { clamp } from './numbers.ts';

/** Fewer lost requests than this share of the arrivals could not change the answer. */
const LEAST_LOST_SHARE = 0.05;
/** A rise in arrivals this soon after losses begin is their echo. A later one is real. */
const ECHO_SECONDS = 10;
/** The losses are over after this long without any. */
const OVER_SECONDS = 5;
/** An app that still serves this share of the earlier load may only be shedding a real rise. */
const STILL_SERVED_SHARE = 0.8;
/** A rise must be this many standard deviations more than chance to be taken for retries. */
const SIGNIFICANT = 2;

/**
 * Takes retries out of the arrivals. No report marks a request as one, but retries follow lost requests:
 * so when losses begin, it sees how much the arrivals rise for each, and goes on discounting at that rate.
 */
export class Retries {
  readonly #state;

  constructor(saved?: Part) {
    // `extra` and `lost` are added up over the first seconds of the losses.
    this.#state = restore({ earlierRps: 0, seconds: 0, quietSeconds: 0, extra: 0, lost: 0, rps: 0 }, saved);
  }

  /** The retries in the latest second. */
  get rps(): number {
    return this.#state.rps;
  }

  /** @param usualRps The arrival rate up to the second before. */
  record({ rps, completed, failed, abandoned, rejected }: LoadSecond, usualRps: number): void {
    const state = this.#state;
    const lost = failed + abandoned + rejected;
    state.rps = 0;
    if (lost <= LEAST_LOST_SHARE * rps) {
      if (++state.quietSeconds >= OVER_SECONDS) state.seconds = state.extra = state.lost = 0;
      return;
    }
    state.quietSeconds = 0;
    if (state.seconds++ === 0) state.earlierRps = usualRps;
    if (state.seconds <= ECHO_SECONDS && completed - failed < STILL_SERVED_SHARE * state.earlierRps) {
      state.extra += rps - state.earlierRps;
      state.lost += lost;
    }
    if (state.extra <= SIGNIFICANT * Math.sqrt(state.earlierRps * Math.min(state.seconds, ECHO_SECONDS))) return;
    const retriesPerLoss = Math.min(1, state.extra / state.lost);
    state.rps = clamp(rps - state.earlierRps, 0, retriesPerLoss * lost);
  }

  save(): Part {
    return { ...this.#state };
  }
}
