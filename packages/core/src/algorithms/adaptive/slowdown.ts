import type { LoadSecond } from '../../load.ts';
import { type Part, restore } from '../../snapshot/saved.ts';
import { QUEUED_SHARE } from './numbers.ts';
import type { ServiceTime } from './service-time.ts';

/** Requests are slow at this many times their healthy time. */
const SLOW_RATIO = 1.5;
/** The healthy time follows a faster app over the first time, and a slower one over the second. */
const PACE_MEMORY_SECONDS = { faster: 20, slower: 600 };
/** In standard deviations, how much of a second's figures is put down to chance. */
const CHANCE = 3;
/** Requests have stalled when under this share of the usual number succeed. */
const STALLED_SHARE = 0.5;
/** The app's pace is judged over stretches of this length. It is longer than pods are held after a fall. */
const STRETCH_SECONDS = 15;
/** Over the share that is lost in health, this much more begins a slowdown, and this much keeps it going. */
const LOST_SHARE = { begins: 0.2, lasts: 0.005 };
/** The healthy share of lost requests is a mean over this long, so that a lasting change is accepted in the end. */
const LOST_MEMORY_SECONDS = { healthy: 60, slow: 1800 };
/** Pods are held for this long after the last loss. */
const LOSING_SECONDS = 10;
/** Once pods have been found not to help, a steady stretch raises the healthy time by no more than this. */
const WARY_RATIO = 1.05;
/** Clients that wait for their replies send less to a slow app. Under this share of its healthy rate, that is the cause. */
const THROTTLED_SHARE = 0.7;
/** The healthy rate is a mean over this long. In a slowdown it fades far more slowly, in case the load has really gone. */
const RATE_MEMORY_SECONDS = { healthy: 10, slow: 3600 };

/** Reasons not to accept the app's present pace as its healthy one. */
export interface Doubts {
  /** More pods have been found not to help in this slowdown. */
  isWary: boolean;
  isWarmingUp: boolean;
}

/**
 * Tells when the app is far slower than it has been, and remembers how it was before. A slowdown ends
 * when the app is quick again, or when it keeps up at its new pace, which is then the healthy one.
 */
export class Slowdown {
  readonly #state;

  constructor(saved?: Part) {
    this.#state = restore(
      {
        healthySeconds: 0,
        healthyRps: 0,
        healthyLostShare: 0,
        recentRps: 0,
        isActive: false,
        slowSeconds: 0,
        quickSeconds: 0,
        losslessSeconds: 0,
        // The stretch under way.
        seconds: 0,
        firstInFlight: 0,
        firstPods: 0,
        queuedSeconds: 0,
      },
      saved,
    );
  }

  get isActive(): boolean {
    return this.#state.isActive;
  }

  /** The service time when the app last kept up. Unknown until requests have completed. */
  get seconds(): number | undefined {
    return this.#state.healthySeconds || undefined;
  }

  /** So few succeed, against when the app was healthy, that clients must be held up even if none is lost. */
  get isThrottled(): boolean {
    return this.#state.recentRps < THROTTLED_SHARE * this.#state.healthyRps;
  }

  /** Clients are still being failed, so the pods' short times are no sign of room to spare. */
  get isLosing(): boolean {
    return this.#state.isActive && this.#state.losslessSeconds < LOSING_SECONDS;
  }

  record(
    load: LoadSecond,
    { seconds = 0, variability, congested }: Pick<ServiceTime, 'seconds' | 'variability' | 'congested'>,
    { isWary, isWarmingUp }: Doubts,
  ): void {
    const state = this.#state;
    const lost = load.failed + load.abandoned + load.rejected;
    const ended = lost + load.completed;
    const expected = state.healthyLostShare * ended;
    const moreLost = lost - expected - CHANCE * Math.sqrt(expected);
    const isLosing = moreLost > (state.isActive ? LOST_SHARE.lasts * ended : LOST_SHARE.begins * ended + CHANCE);
    const isWaiting = isWary && load.queued > QUEUED_SHARE * load.concurrency;
    const isSlow = state.healthySeconds > 0 && (isLosing || isWaiting || this.#isSlow(load, variability));
    state.losslessSeconds = isLosing ? 0 : state.losslessSeconds + 1;
    state.quickSeconds = isSlow ? 0 : state.quickSeconds + 1;
    state.slowSeconds = isSlow ? state.slowSeconds + 1 : 0;
    // The long requests of a burst finish last, so those that finish in less time than this say little.
    state.isActive =
      state.slowSeconds > SLOW_RATIO * state.healthySeconds || (state.isActive && state.quickSeconds < STRETCH_SECONDS);

    const health = state.isActive ? 'slow' : 'healthy';
    if (ended > 0) state.healthyLostShare += (lost / ended - state.healthyLostShare) / LOST_MEMORY_SECONDS[health];
    state.healthyRps += (load.completed - state.healthyRps) / RATE_MEMORY_SECONDS[health];
    state.recentRps += (load.completed - state.recentRps) / RATE_MEMORY_SECONDS.healthy;
    // While requests queue inside the app, their time is only a guess.
    if (!congested) state.healthySeconds ||= seconds;
    const memorySeconds = PACE_MEMORY_SECONDS[seconds < state.healthySeconds ? 'faster' : 'slower'];
    if (!isWary && !isWarmingUp)
      state.healthySeconds +=
        (Math.min(seconds, SLOW_RATIO * state.healthySeconds) - state.healthySeconds) / memorySeconds;
    if (!this.#endsSteadyStretch(load) || isWarmingUp) return;
    state.healthySeconds = isWary ? Math.min(seconds, WARY_RATIO * state.healthySeconds) : seconds;
    state.isActive &&= isWary;
  }

  /** For a stretch with no requests that was not recorded second by second. */
  recordIdleness(): void {
    this.#state.isActive = false;
    this.#state.healthyRps = this.#state.slowSeconds = 0;
  }

  save(): Part {
    return { ...this.#state };
  }

  #isSlow({ rps, completed, serviceSeconds, pods, basicPods }: LoadSecond, variability: number): boolean {
    const { healthySeconds, healthyRps } = this.#state;
    if (pods <= basicPods) return false;
    const usualRps = Math.min(rps, healthyRps) * (1 - basicPods / pods);
    if (completed + CHANCE * Math.sqrt(usualRps) < STALLED_SHARE * usualRps) return true;
    const slowSeconds = SLOW_RATIO * healthySeconds * (1 + CHANCE * Math.sqrt(variability / completed));
    return completed > 0 && serviceSeconds / completed > slowSeconds;
  }

  /** One size of fleet has kept up for a whole stretch: nothing piled up, waited or was lost. */
  #endsSteadyStretch({ concurrency, queued, pods }: LoadSecond): boolean {
    const state = this.#state;
    if (state.seconds++ === 0) [state.firstInFlight, state.firstPods] = [concurrency, pods];
    state.queuedSeconds += Number(queued > QUEUED_SHARE * concurrency);
    if (state.seconds < STRETCH_SECONDS) return false;

    const { firstInFlight, firstPods, queuedSeconds, losslessSeconds } = state;
    state.seconds = state.queuedSeconds = 0;
    return (
      concurrency <= firstInFlight + Math.sqrt(firstInFlight) &&
      Math.round(pods) <= Math.round(firstPods) &&
      losslessSeconds >= STRETCH_SECONDS &&
      queuedSeconds < STRETCH_SECONDS / 2 &&
      !this.isThrottled
    );
  }
}
