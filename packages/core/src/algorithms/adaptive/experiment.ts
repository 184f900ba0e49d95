import type { LoadSecond } from '../../load.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import { clamp } from './numbers.ts';
import { Throughput } from './throughput.ts';

/** The first step goes up to this many times what the load needs of a healthy app, or this many times the pods. */
const FIRST_STEP = { ofNeed: 3, ofPods: 2 };
/** A step that helped in full may be followed by the largest, and one that helped a little by the smallest. */
const STEP = { smallest: 1.3, largest: 4 };
/** A fleet must be this many times the size of another for the difference to show in what they complete. */
const COMPARABLE_RATIO = 1.2;
/** As a share of what pods would add if nothing else held them back: over the first they help, under the second not. */
const EFFICIENCY = { helps: 0.15, doesNot: 0.3 };
/** In standard errors, how clear a gain must be, its absence, and any other change. */
const SIGNIFICANT = { gain: 3, noGain: 1.5, change: 3 };
/** Pods are given this long to show a gain, and this many of the app's present request times on top. */
const LEAST_TRIAL = { seconds: 3, requestTimes: 2 };
/** A size that was seen for less than this, as the trouble set in, still completed some of the healthy app's work. */
const ONSET_SECONDS = 4;
/** Where requests are too few for a clear result in this long, the fleet goes on as it was going. */
const LONGEST_TRIAL_SECONDS = 45;
/** Pods that help would work a queue off within about this long. */
const QUEUE_SECONDS = 5;
/** A swamped app that would need more than this many times its healthy pods is taken to be stalled, not slow. */
const SWAMP_REACH = 15;
/** The wait before a small step is tried again. It doubles each time. */
const RETRY_SECONDS = { first: 30, most: 120 };
/** When hardly anything completes, a change is still measured against this share of the arrivals. */
const LEAST_BASE_SHARE = 0.1;
/** The best rate of the useful pods fades over this long, in case the trouble has become another. */
const BEST_MEMORY_SECONDS = 120;

export interface Circumstances {
  isSlow: boolean;
  /** See `Slowdown.isThrottled`. */
  isThrottled: boolean;
  /** Pods that were asked for are still starting. */
  awaitsPods: boolean;
  /** The pods that the present load needs while the app is healthy. */
  neededPods: number;
}

/** Most requests have waited for a slot so long that their clients leave before the app can answer. */
const isSwamped = ({ abandoned, completed, queued, concurrency }: LoadSecond): boolean =>
  abandoned > completed && queued > concurrency / 2;

const notBegun = () => ({
  ceiling: 0,
  neededPods: 0,
  isNotHelping: false,
  isWary: false,
  // What a pod completed before the first step, and how long the latest requests took.
  podRps: 0,
  requestSeconds: 0,
  // The size that more pods did not improve on, and the size that was tried. `usefulPods` is 0 after a gain.
  usefulPods: 0,
  usefulRps: 0,
  bestRps: 0,
  triedPods: 0,
  triedRps: 0,
  retrySeconds: 0,
  waitedSeconds: 0,
});

/**
 * While the app is slow, a scale-up is an experiment: the app may be short of pods, or of something that all
 * pods share, which more of them only crowd. This compares what two sizes of fleet complete, and sets a ceiling.
 */
export class Experiment {
  readonly #throughput: Throughput;
  #state;

  constructor(saved: SavedState = {}) {
    this.#throughput = new Throughput(saved.throughput);
    this.#state = restore(notBegun(), saved.experiment);
  }

  /** The most pods to ask for. Load that really grows raises it at once. */
  get ceiling(): number {
    const { ceiling, neededPods, isNotHelping } = this.#state;
    return ceiling === 0 ? Infinity : Math.max(ceiling, neededPods * (isNotHelping ? 1 : FIRST_STEP.ofNeed));
  }

  get isNotHelping(): boolean {
    return this.#state.isNotHelping;
  }

  /** More pods have been found not to help at some time in this slowdown. */
  get isWary(): boolean {
    return this.#state.isWary;
  }

  /** The evidence, while more pods do not help. */
  get result() {
    const { isNotHelping, usefulPods, usefulRps, triedPods, triedRps, retrySeconds, waitedSeconds, ceiling } =
      this.#state;
    if (!isNotHelping) return undefined;
    return {
      usefulPods,
      usefulRps,
      triedPods,
      triedRps,
      retryInSeconds: ceiling > usefulPods ? 0 : retrySeconds - waitedSeconds,
    };
  }

  record(load: LoadSecond, circumstances: Circumstances): void {
    if (!circumstances.isSlow) {
      if (this.#state.ceiling > 0) this.#state = notBegun();
      this.#throughput.forget();
      return;
    }
    const state = this.#state;
    state.neededPods = circumstances.neededPods;
    state.ceiling ||= Math.ceil(FIRST_STEP.ofPods * Math.max(1, load.pods));
    // Noise in the load must not take pods away in the middle of their trial.
    if (!state.isWary) state.ceiling = this.ceiling;
    this.#throughput.record(load);
    const { pods, earlierPods, recentRps } = this.#throughput.figures;
    if (load.completed > 0) state.requestSeconds = load.serviceSeconds / load.completed;
    if (earlierPods === 0 && pods > 0 && !isSwamped(load)) state.podRps = recentRps / pods;
    const isUseful = pods < COMPARABLE_RATIO * state.usefulPods;
    state.bestRps = Math.max(state.bestRps * (1 - 1 / BEST_MEMORY_SECONDS), isUseful ? recentRps : 0);

    // The first pod counts in part in the second that it comes, which is no smaller fleet.
    const hasGrown = earlierPods > 0 && Math.round(pods) > 1 && pods >= COMPARABLE_RATIO * earlierPods;
    if (hasGrown && !circumstances.awaitsPods) this.#judgeStep(load, circumstances.isThrottled);
    else if (!hasGrown && state.isNotHelping) this.#awaitChange(load);
  }

  save(): SavedState {
    return { experiment: { ...this.#state }, throughput: this.#throughput.save() };
  }

  #judgeStep(load: LoadSecond, isThrottled: boolean): void {
    const state = this.#state;
    const { pods, rps, seconds, ageSeconds, shortfall, earlierPods, earlierRps, earlierSeconds } =
      this.#throughput.figures;
    const gain = rps - Math.max(earlierRps, state.bestRps);
    const error = Math.sqrt(earlierRps / earlierSeconds + rps / seconds);
    const proportionalGain = Math.max(earlierRps, LEAST_BASE_SHARE * load.rps) * (pods / earlierPods - 1);
    // Pods cannot complete more than there is to do. But clients that wait for their replies would send more.
    const undoneRps = isThrottled ? Infinity : Math.max(0, load.rps - earlierRps) + load.queued / QUEUE_SECONDS;
    const fallsShortOf = (expected: number) => gain + SIGNIFICANT.noGain * error < EFFICIENCY.doesNot * expected;
    const chance = SIGNIFICANT.change * Math.sqrt(load.concurrency);
    const queueStands = load.queued > load.concurrency / 2 && shortfall > -chance;
    const isBehind = shortfall > chance || queueStands || isThrottled;
    const triedSeconds = ageSeconds - LEAST_TRIAL.requestTimes * state.requestSeconds;
    const isOverdue = triedSeconds >= LONGEST_TRIAL_SECONDS;

    if (gain > Math.max(SIGNIFICANT.gain * error, EFFICIENCY.helps * proportionalGain)) {
      // Once pods have failed to help, a gain with nobody waiting for a slot may be the app's own recovery.
      const isSure = isBehind && (!state.isWary || queueStands);
      this.#goOn(isSure ? 1 + ((STEP.largest - 1) * gain) / proportionalGain : STEP.smallest);
    } else if (triedSeconds < LEAST_TRIAL.seconds || this.#stepsOutOfSwamp(load, pods)) {
      return;
    } else if (!state.isWary && earlierSeconds < ONSET_SECONDS && gain < -error) {
      this.#goOn(STEP.smallest);
    } else if (
      isBehind ? fallsShortOf(isOverdue ? proportionalGain : Math.min(proportionalGain, undoneRps)) : state.isNotHelping
    ) {
      this.#giveBack();
    } else if (isOverdue && isBehind) {
      if (state.isNotHelping) this.#giveBack();
      else this.#goOn(FIRST_STEP.ofPods);
    }
  }

  /** Behind a swamped queue nothing succeeds until there are nearly pods enough. So those are tried. */
  #stepsOutOfSwamp(load: LoadSecond, pods: number): boolean {
    const state = this.#state;
    const enoughPods = Math.ceil(load.rps / state.podRps);
    const isInReach = enoughPods <= SWAMP_REACH * state.neededPods;
    if (!isSwamped(load) || state.isWary || !isInReach || enoughPods < COMPARABLE_RATIO * pods) return false;
    state.ceiling = Math.max(state.ceiling, enoughPods);
    return true;
  }

  #goOn(step: number): void {
    const state = this.#state;
    const { pods } = this.#throughput.figures;
    state.ceiling = Math.max(state.ceiling, Math.ceil(pods * clamp(step, STEP.smallest, STEP.largest)));
    state.usefulPods = state.bestRps = state.retrySeconds = 0;
    state.isNotHelping = false;
    this.#throughput.takeAsEarlier();
  }

  #giveBack(): void {
    const state = this.#state;
    const { pods, rps, earlierPods, earlierRps } = this.#throughput.figures;
    const triedPods = Math.round(pods);
    const isKnown = state.usefulPods > 0 && state.usefulPods < triedPods;
    if (!isKnown) state.usefulPods = clamp(Math.ceil(earlierPods), 1, Math.max(1, triedPods - 1));
    state.ceiling = state.usefulPods;
    state.usefulRps = state.bestRps = Math.max(state.bestRps, earlierRps);
    [state.triedPods, state.triedRps] = [triedPods, rps];
    state.retrySeconds = clamp(2 * state.retrySeconds, RETRY_SECONDS.first, RETRY_SECONDS.most);
    state.waitedSeconds = 0;
    state.isNotHelping = state.isWary = true;
    this.#throughput.takeAsEarlier();
  }

  /** Allows a step again when it is time, and at once on a sign that pods would help now. */
  #awaitChange(load: LoadSecond): void {
    const state = this.#state;
    const { pods, rps, recentRps, shortfall, completed, earlierPods, earlierRps } = this.#throughput.figures;
    const change = Math.max(LEAST_BASE_SHARE * load.rps, SIGNIFICANT.change * Math.sqrt(Math.max(rps, 1)));
    const hasEased = recentRps > rps + change || shortfall < -SIGNIFICANT.change * Math.sqrt(completed);
    const missesPods = earlierPods > pods && rps < earlierRps - change && !isSwamped(load);
    if (hasEased) {
      state.isNotHelping = false;
      this.#throughput.forget();
    } else if (++state.waitedSeconds >= state.retrySeconds || missesPods) {
      const smallStep = Math.ceil(STEP.smallest * Math.max(state.usefulPods, state.neededPods));
      // A small step would not show behind a swamped queue.
      state.ceiling = Math.max(state.ceiling, smallStep, isSwamped(load) ? FIRST_STEP.ofNeed * state.neededPods : 0);
    }
  }
}
