import { type Part, restore } from '../../snapshot/saved.ts';
import { NEVER } from './numbers.ts';

/** A burst is at least this many times the load before it, and at least a pod more. */
const BURST_RATIO = 2;
/** The load before a burst is a mean over this long. */
const CALM_MEMORY_SECONDS = 10;
/** A burst that lasts longer is the new normal. */
const LONGEST_BURST_SECONDS = 600;
/** A rhythm survives one missed burst. */
const MOST_PERIODS_AHEAD = 2;
/** Pods would hardly go between bursts that come closer together. */
const SHORTEST_PERIOD_SECONDS = 25;
/** How far off time a burst may be: the seconds that reports blur, and a timer's drift, up to a limit. */
const TOLERANCE = { seconds: 1.5, share: 0.02, mostSeconds: 30 };
/** Each beat keeps this share of the largest jitter and burst so far, so that one small burst does not leave the next short. */
const KEPT_SHARE = { jitter: 0.8, size: 0.9 };

const toleranceSeconds = (period: number) =>
  Math.min(TOLERANCE.seconds + TOLERANCE.share * period, TOLERANCE.mostSeconds);

export interface Beat {
  periodSeconds: number;
  lengthSeconds: number;
  rps: number;
}

/** Finds bursts, and tells when the next is due once three have come at even intervals, as from a timer. */
export class Rhythm {
  readonly #state;
  readonly #apartSeconds: number;

  /** @param apartSeconds Bursts with less calm than this between them are one spell. */
  constructor(apartSeconds: number, saved?: Part) {
    this.#apartSeconds = apartSeconds;
    this.#state = restore(
      {
        calmRps: -1,
        // The latest burst. Its `total` of requests is 0 once it is over.
        onset: NEVER,
        total: 0,
        seconds: 0,
        gap: 0,
        // What is expected. `period` is 0 with no rhythm.
        period: 0,
        anchor: 0,
        beats: 0,
        jitter: 0,
        length: 0,
        rps: 0,
        // When the last three spells began.
        latestSpell: NEVER,
        previousSpell: NEVER,
        earlierSpell: NEVER,
      },
      saved,
    );
  }

  get beat(): Beat | undefined {
    const { period, length, rps } = this.#state;
    return period > 0 ? { periodSeconds: period, lengthSeconds: length, rps } : undefined;
  }

  /** A burst has come when the rhythm said that it would. */
  get isProven(): boolean {
    return this.#state.period > 0 && this.#state.beats > 1;
  }

  hasBeat(second: number): boolean {
    const { period, anchor, length, jitter } = this.#state;
    return period > 0 && second <= anchor + MOST_PERIODS_AHEAD * period + jitter + length;
  }

  /** The last two bursts both began after this second. */
  hasRecurredSince(second: number): boolean {
    return this.#state.gap > 0 && this.#state.onset - this.#state.gap > second;
  }

  /** How many of the last three spells of bursts began after this second. */
  spellsSince(second: number): number {
    const { latestSpell, previousSpell, earlierSpell } = this.#state;
    return Number(latestSpell > second) + Number(previousSpell > second) + Number(earlierSpell > second);
  }

  /** The rate of a burst that is due within `leadSeconds`, or should still be going on; else 0. */
  expectedRps(second: number, leadSeconds: number): number {
    if (!this.hasBeat(second)) return 0;
    const { period, anchor, length, jitter, rps } = this.#state;
    const latestDue = anchor + Math.floor((second + leadSeconds + jitter - anchor) / period) * period;
    return second < latestDue + length + jitter && latestDue <= anchor + MOST_PERIODS_AHEAD * period ? rps : 0;
  }

  /**
   * @param rps The arrival rate, with its noise taken out.
   * @param podRps What one pod carries.
   */
  record(second: number, rps: number, podRps: number): void {
    const state = this.#state;
    if (state.calmRps < 0) state.calmRps = rps;
    if (!this.hasBeat(second)) state.period = 0;
    if (state.total > 0) {
      const isOver = rps < (state.calmRps + state.total / state.seconds) / 2;
      if (isOver) this.#endBurst();
      else if (state.seconds < LONGEST_BURST_SECONDS) this.#extendBurst(rps);
      else [state.calmRps, state.total] = [rps, 0];
    } else if (rps > BURST_RATIO * state.calmRps && rps > state.calmRps + podRps) {
      this.#startBurst(second);
      this.#extendBurst(rps);
    } else {
      state.calmRps += (rps - state.calmRps) / CALM_MEMORY_SECONDS;
    }
  }

  /** For a stretch with no requests that was not recorded second by second. */
  recordIdleness(): void {
    if (this.#state.total > 0) this.#endBurst();
    this.#state.calmRps = 0;
  }

  save(): Part {
    return { ...this.#state };
  }

  #startBurst(second: number): void {
    const state = this.#state;
    const gap = state.onset > NEVER ? second - state.onset : 0;
    if (state.period > 0) {
      const periods = Math.max(1, Math.round((second - state.anchor) / state.period));
      const error = (second - state.anchor) / periods - state.period;
      // A stray burst between two beats leaves the rhythm as it is.
      if (Math.abs(error) <= toleranceSeconds(state.period)) this.#keepTime(second, state.period + error / 2, error);
    } else if (
      state.gap > Math.max(SHORTEST_PERIOD_SECONDS, 2 * state.length) &&
      Math.abs(gap - state.gap) <= toleranceSeconds(gap)
    ) {
      state.jitter = state.beats = 0;
      this.#keepTime(second, (gap + state.gap) / 2, gap - state.gap);
    }
    if (gap === 0 || gap - state.seconds >= this.#apartSeconds) {
      state.earlierSpell = state.previousSpell;
      state.previousSpell = state.latestSpell;
      state.latestSpell = second;
    }
    state.onset = second;
    state.gap = gap;
    state.seconds = 0;
  }

  #keepTime(second: number, period: number, error: number): void {
    const state = this.#state;
    state.anchor = second;
    state.beats++;
    state.period = period;
    state.jitter = Math.max(1, Math.abs(error), KEPT_SHARE.jitter * state.jitter);
  }

  #extendBurst(rps: number): void {
    this.#state.total += rps;
    this.#state.seconds++;
  }

  #endBurst(): void {
    const state = this.#state;
    if (state.period === 0 || state.anchor === state.onset) {
      const kept = state.period > 0 ? KEPT_SHARE.size : 0;
      state.rps = Math.max(state.total / state.seconds, kept * state.rps);
      state.length = Math.max(state.seconds, kept * state.length);
    }
    state.total = 0;
  }
}
