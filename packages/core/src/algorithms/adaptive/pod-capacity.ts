import type { LoadSecond } from '../../load.ts';
import { type Part, restore } from '../../snapshot/saved.ts';
import { clamp } from './numbers.ts';
import type { ServiceTime } from './service-time.ts';

/** A trial is a stretch at one fleet size, long enough for its mean latency to mean something. */
const TRIAL = { leastSeconds: 6, mostSeconds: 20, requests: 300, serviceTimes: 8 };
/** Latency has started to rise when it is this much above the baseline, as a share of it. */
const KNEE = 0.15;
/** A rise past this came too suddenly to say where the knee is. */
const PAST_KNEE = 2;
/** The share of a request's time that is assumed to be spent on whatever runs out. */
const CONTENDED_SHARE = 0.08;
/** How far past the highest rate that a pod has carried one step down may go. */
const STRIDE = 1.3;
/** A rate has been carried once pods have kept it up for this long. */
const CARRIED_SECONDS = 3;
/** Releases and nodes change what a pod can do, so a capacity is tried again a few times a day. */
const MEMORY_SECONDS = 6 * 3600;
/** A step of one pod is allowed unless the pods are already this much of a pod past what they have carried. */
const STEP_SLACK_PODS = 0.25;
/** A trial goes on while the fleet stays within this of its size. Pods count in part in the second that they come. */
const SAME_FLEET = { share: 0.05, pods: 0.25 };
/** A queue inside the app that grows for this long means that the pods are overrun. */
const PILING_SECONDS = 2;
/** So does latency that leaps after a step down by this much more than the step, beyond so many standard errors. */
const LEAP = { ratio: 1.6, errors: 5 };
/** In standard errors, how much of a rise in latency is put down to chance. */
const CHANCE = 3;
/** As shares of an earlier rate: clearly less, a little less, about the same, and more. Each allows for noise in a trial. */
const RATE = { farLess: 0.8, less: 0.9, same: 0.97, more: 1.05 };
/** An overrun second may lower a measured capacity to this share, so that one poor second does not halve it. */
const KEPT_CAPACITY = 0.9;
/** Each trial leaves this share of the baseline's weight, so that it follows slow drift. */
const KEPT_BASELINE = 0.7;
/** Latency under this share of the baseline is a faster app. */
const FASTER = 0.5;

/** In a simple queue, waiting is utilization / (1 − utilization) of the contended time. This is 1 / utilization. */
const roomAt = (rise: number) => 1 + CONTENDED_SHARE / rise;

/**
 * The requests a second that one pod can complete, which a fast app reaches long before its target.
 * It is inferred from latency that rises with a pod's rate, and measured if pods are ever overrun.
 */
export class PodCapacity {
  readonly #mostSeconds: number;
  readonly #state;

  /** @param patienceSeconds How long a trial may wait for enough requests. */
  constructor(patienceSeconds: number, saved?: Part) {
    this.#mostSeconds = clamp(patienceSeconds, TRIAL.leastSeconds, TRIAL.mostSeconds);
    this.#state = restore(
      {
        rps: 0,
        overrun: 0,
        ageSeconds: 0,
        baselineSeconds: 0,
        baselineRequests: 0,
        // The highest rate per pod with latency at the baseline, and the highest in any trial.
        comfortableRps: 0,
        carriedRps: 0,
        trialPods: 0,
        trialShrank: 0,
        trialSeconds: 0,
        trialRequests: 0,
        trialServiceSeconds: 0,
        // The latest finished trial.
        priorPods: 0,
        priorSeconds: 0,
        // The trial that the capacity was inferred from.
        kneeRps: 0,
        kneeRise: 0,
      },
      saved,
    );
  }

  /** Unknown until latency has been seen to rise. */
  get rps(): number | undefined {
    return this.#state.rps > 0 ? this.#state.rps : undefined;
  }

  /** Whether `rps` is what overrun pods completed, and not an inference. */
  get measured(): boolean {
    return this.#state.overrun > 0;
  }

  /** The highest rate that a pod has carried; 0 at first. */
  get carriedRps(): number {
    return this.#state.carriedRps;
  }

  /** Latency before it started to rise; 0 before the first trial. */
  get baselineSeconds(): number {
    return this.#state.baselineSeconds;
  }

  /** The fewest pods that may be tried next for this rate: a short stride into the unknown, or one pod. */
  fewestToTry(rps: number): number {
    const { carriedRps } = this.#state;
    if (carriedRps === 0) return Infinity;
    return Math.min(Math.ceil(rps / (carriedRps * STRIDE)), Math.ceil(rps / carriedRps - STEP_SLACK_PODS) - 1);
  }

  record(load: LoadSecond, serviceTime: ServiceTime): void {
    const state = this.#state;
    const pods = load.pods - load.basicPods;
    if (++state.ageSeconds > MEMORY_SECONDS) {
      this.#forget();
      state.carriedRps = state.comfortableRps;
    }
    // Pods complete what they began a request's time ago, so until then any rise in load looks like a pile.
    const isPiling = serviceTime.pilingSeconds >= Math.max(PILING_SECONDS, serviceTime.seconds ?? 0);
    const isOverrun = isPiling || this.#isShrunkTooFar(load, pods, serviceTime.variability);
    if (isOverrun && pods > 0) this.#noteOverrun(load.completed / pods, load.rps / load.pods);
    if (
      serviceTime.congested ||
      pods <= 0 ||
      Math.abs(pods - state.trialPods) > SAME_FLEET.share * pods + SAME_FLEET.pods
    ) {
      this.#startTrial(pods);
      return;
    }
    state.trialSeconds++;
    state.trialRequests += load.completed;
    state.trialServiceSeconds += load.serviceSeconds;
    // Only a step down has to last a whole trial to count, since the next step would follow from it.
    if (!state.trialShrank && state.trialSeconds >= CARRIED_SECONDS) {
      state.carriedRps = Math.max(state.carriedRps, state.trialRequests / state.trialSeconds / state.trialPods);
    }
    if (state.trialSeconds < (state.trialRequests < TRIAL.requests ? this.#mostSeconds : TRIAL.leastSeconds)) return;
    if (state.trialServiceSeconds > 0 && state.trialRequests > 0) this.#judgeTrial(serviceTime.variability);
    this.#startTrial(pods);
  }

  save(): Part {
    return { ...this.#state };
  }

  /** The fleet is smaller than in the last trial, and latency has leapt by more than the same clients could cause. */
  #isShrunkTooFar({ completed, serviceSeconds }: LoadSecond, pods: number, variability: number): boolean {
    const { priorPods, priorSeconds } = this.#state;
    if (pods <= 0 || Math.round(priorPods - pods) < 1 || completed === 0) return false;
    const leap = (LEAP.ratio * priorPods) / pods + LEAP.errors * Math.sqrt(variability / completed);
    return serviceSeconds / completed > leap * priorSeconds;
  }

  #noteOverrun(completedRps: number, offeredRps: number): void {
    const state = this.#state;
    // Pods that fall behind at a rate they used to carry are waiting for something else.
    if (offeredRps <= state.comfortableRps || completedRps < RATE.farLess * state.comfortableRps) return;
    state.rps = this.measured ? Math.max(completedRps, KEPT_CAPACITY * state.rps) : completedRps;
    state.overrun = 1;
    state.ageSeconds = 0;
  }

  #judgeTrial(variability: number): void {
    const state = this.#state;
    const rps = state.trialRequests / state.trialSeconds / state.trialPods;
    const latency = state.trialServiceSeconds / state.trialRequests;
    state.carriedRps = Math.max(state.carriedRps, rps);
    if (state.rps > 0) state.rps = Math.max(state.rps, rps);
    // In a trial of only a few service times, latency tells which requests finished first, not how busy the pods were.
    if (state.trialSeconds < TRIAL.serviceTimes * latency) return;
    state.priorPods = state.trialPods;
    state.priorSeconds = latency;
    if (state.baselineSeconds === 0) {
      this.#startBaseline(latency, rps);
      return;
    }
    const rise = latency / state.baselineSeconds - 1;
    const doubt = CHANCE * Math.sqrt(variability * (1 / state.trialRequests + 1 / state.baselineRequests));
    if (rise < KNEE + doubt) {
      if (rise < doubt / CHANCE || rps < RATE.less * state.comfortableRps) this.#extendBaseline(latency, rps);
      state.comfortableRps = Math.max(state.comfortableRps, rps);
      if (state.rps > 0 && !this.measured) state.rps = Math.max(state.rps, rps * roomAt(Math.max(rise, KNEE)));
    } else if (
      rps < RATE.less * state.comfortableRps ||
      (rps < RATE.less * state.kneeRps && rise > RATE.less * state.kneeRise)
    ) {
      // As slow with less to do: the app or a dependency has changed, and more pods do not help.
      if (!this.measured) state.rps = 0;
      this.#startBaseline(latency, rps);
    } else if (
      rps > Math.max(RATE.more * state.comfortableRps, RATE.same * state.kneeRps) &&
      rise < PAST_KNEE &&
      !this.measured
    ) {
      state.rps = rps * roomAt(rise);
      state.kneeRps = rps;
      state.kneeRise = rise;
      state.ageSeconds = 0;
    }
  }

  #startBaseline(latency: number, rps: number): void {
    this.#state.baselineSeconds = latency;
    this.#state.baselineRequests = this.#state.trialRequests;
    this.#state.comfortableRps = rps;
    this.#state.kneeRps = 0;
  }

  #extendBaseline(latency: number, rps: number): void {
    const state = this.#state;
    // Faster with no less to do: what was learned of the slower app no longer holds.
    if (latency < FASTER * state.baselineSeconds && rps > RATE.farLess * state.comfortableRps) this.#forget();
    state.baselineRequests = state.baselineRequests * KEPT_BASELINE + state.trialRequests;
    state.baselineSeconds += ((latency - state.baselineSeconds) * state.trialRequests) / state.baselineRequests;
  }

  #startTrial(pods: number): void {
    const state = this.#state;
    state.trialShrank = Number(pods < state.trialPods);
    state.trialPods = pods;
    state.trialSeconds = state.trialRequests = state.trialServiceSeconds = 0;
  }

  #forget(): void {
    const state = this.#state;
    state.rps = state.overrun = state.ageSeconds = state.kneeRps = 0;
  }
}
