import { SECOND_MS } from '@tidegate/base';
import type { ObjectiveStatus } from '../../decision.ts';
import type { LoadSecond } from '../../load.ts';
import type { Policy } from '../../policy/policy.ts';
import { mostPods, objectiveOf, podTotal } from '../../policy/targets.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import { StartupTime } from '../startup-time.ts';
import { SlidingMaximum } from '../windows/sliding-maximum.ts';
import { Crowd } from './crowd.ts';
import { Experiment } from './experiment.ts';
import { Hindsight } from './hindsight.ts';
import { InFlight } from './in-flight.ts';
import { Level } from './level.ts';
import { type Memories, memoriesFor } from './memories.ts';
import { NEVER, wholePods } from './numbers.ts';
import { LatencyObjective } from './objective/index.ts';
import { PodCapacity } from './pod-capacity.ts';
import { PodModel } from './pod-model.ts';
import { Retries } from './retries.ts';
import { Rhythm } from './rhythm.ts';
import { MOST_GROWTH, ServiceTime } from './service-time.ts';
import { Slowdown } from './slowdown.ts';
import { Trend } from './trend.ts';
import { WarmUp } from './warm-up.ts';

/** From a change in load to pods being asked for, and from their being ready to having caught up. */
const REACTION_SECONDS = 4;
/** A straight line says little about what comes later than this, or about more than a doubling. */
const TREND_REACH = { seconds: 60, ratio: 2 };
/** A slope is known only as it was a few seconds ago, and a load that has begun to rise tends to steepen. */
const TREND_LAG_SECONDS = 10;
/** Requests count as waiting where a rate lasts for about this long, or a growing queue is this share of them. */
const PRESSING = { serviceTimes: 0.75, leastSeconds: 2.5, queuedShare: 0.25 };
/** A rate counts in full once it has lasted for this share of a request's time, or to within this much of it. */
const BUILD_UP = { share: 0.5, shortOfSeconds: 5 };
/** After this long with no request, the load that comes is treated as new. */
const ESTRANGED_SECONDS = 60;
/** Load of this many times the fleet teaches nothing until it has outlasted what one wrong report can cover. */
const FREAK = { ratio: 10, seconds: 2 };
/** One client can read as a little over one request, since it is counted in an activator and a sidecar in turn. */
const OVERLAP_REQUESTS = 0.25;
/** Pods that fail more than this share of their requests say nothing about what a pod can carry. */
const MOST_FAILED_SHARE = 0.1;

export interface Forecast {
  source: 'arrivals' | 'trend' | 'rhythm' | 'crowd';
  rps: number;
  /** The pods for that rate: fractional, with room for chance. */
  pods: number;
}

/** Everything that has been learned about a revision: feeds each second to the estimators, and joins their answers. */
export class Workload {
  readonly arrivals: Level;
  readonly retries: Retries;
  readonly trend: Trend;
  readonly rhythm: Rhythm;
  readonly inFlight: InFlight;
  readonly crowd: Crowd;
  readonly serviceTime: ServiceTime;
  readonly capacity: PodCapacity;
  readonly startup: StartupTime;
  readonly warmUp: WarmUp;
  readonly slowdown: Slowdown;
  readonly experiment: Experiment;
  readonly hindsight: Hindsight;
  readonly objective: LatencyObjective | undefined;
  readonly pod: PodModel;
  readonly memories: Memories;
  readonly #policy: Policy;
  readonly #recentForecasts: SlidingMaximum;
  readonly #recentInFlight: SlidingMaximum;
  readonly #state;
  #heldPods: number;

  constructor(policy: Policy, saved: SavedState) {
    this.#policy = policy;
    this.memories = memoriesFor(policy.windowMs / SECOND_MS);
    const { windowSeconds, levelSeconds, holdSeconds, hindsightSeconds } = this.memories;
    const counts = { memorySeconds: levelSeconds, leastNoise: 1, mostSurprise: Infinity };
    this.arrivals = new Level(counts, saved.arrivals);
    this.retries = new Retries(saved.retries);
    this.trend = new Trend(saved.trend);
    this.rhythm = new Rhythm(windowSeconds, saved.rhythm);
    this.inFlight = new InFlight(counts, saved);
    this.crowd = new Crowd(saved.crowd);
    this.serviceTime = new ServiceTime(windowSeconds, saved);
    this.capacity = new PodCapacity(levelSeconds, saved.capacity);
    this.startup = new StartupTime(saved.startup);
    this.warmUp = new WarmUp(saved.warmUp);
    this.slowdown = new Slowdown(saved.slowdown);
    this.experiment = new Experiment(saved);
    const objective = objectiveOf(policy);
    this.objective = objective && new LatencyObjective(objective, policy.concurrencyLimit > 0, saved);
    this.pod = new PodModel(policy, this, saved.pod);
    this.#recentInFlight = new SlidingMaximum(windowSeconds, saved.recentInFlight);
    const inPods = savedInPods(policy, saved);
    this.hindsight = new Hindsight(hindsightSeconds, inPods);
    this.#recentForecasts = new SlidingMaximum(holdSeconds, inPods.recentForecasts);
    this.#heldPods = restore({ pods: 0 }, inPods.heldPods).pods;
    this.#state = restore(
      {
        second: NEVER,
        busySecond: NEVER,
        busySeconds: 0,
        freakSeconds: 0,
        isFreak: false,
        pressingRps: 0,
        pods: 0,
        queued: 0,
        // History from before this was kept must not read as an idle one.
        mostInFlight: saved.workload ? Infinity : 0,
      },
      saved.workload,
    );
  }

  /** The latest second recorded, or `NEVER`. */
  get second(): number {
    return this.#state.second;
  }

  /** The latest second with a request in it, or `NEVER`. */
  get busySecond(): number {
    return this.#state.busySecond;
  }

  /** Less than a window of this load has been seen. */
  get isNew(): boolean {
    return this.#state.busySeconds < this.memories.windowSeconds;
  }

  /** The highest forecast of the last `holdSeconds`: a fall must last before pods go. */
  get heldPods(): number {
    return this.#heldPods;
  }

  /** The most requests in flight, over a second, within the window. */
  get mostInFlight(): number {
    return this.#state.mostInFlight;
  }

  /** A pod for each of those, or of `inFlight` if that is more. Headroom for chance is of no use beyond it. */
  mostUsefulPods(inFlight = 0): number {
    const { pod, slowdown } = this;
    if (slowdown.isLosing || pod.utilization || this.objective?.target || this.#policy.metric === 'rps')
      return Infinity;
    return wholePods(Math.max(1, this.mostInFlight - OVERLAP_REQUESTS, inFlight) / Math.min(1, pod.target));
  }

  /** How many of the running requests are queueing inside the app. */
  waitingInApp(running: number, readyPods: number): number {
    const overfull = this.serviceTime.congested ? running - readyPods * this.pod.podSlots : 0;
    return Math.max(0, overfull, this.objective?.threateningQueue(running, this.arrivals.mean) ?? 0);
  }

  /** How long a rate must last to count in full. Long requests add up slowly: ten at once are not ten every second. */
  get buildUpSeconds(): number {
    const seconds = this.serviceTime.seconds ?? 0;
    return Math.max(1, seconds * BUILD_UP.share, seconds - BUILD_UP.shortOfSeconds);
  }

  /** The load as it is, with no forecast in it, in the unit of the metric. */
  get countedLoad(): number {
    // Latency says nothing of what a pod can hold open, so those requests alone still go by the default target.
    if (!this.pod.hasTarget) return this.#lingering;
    const offered = this.pod.loadOf(this.arrivals.mean);
    if (this.#policy.metric === 'rps') return offered;
    // In a freak second, whether requests are piling up in the app has not been judged.
    if (this.#state.isFreak) return Math.min(offered, this.inFlight.latest);
    return Math.max(this.inFlight.demand(offered), this.#waitingClients);
  }

  /** The pods for `countedLoad`, so that the target holds whatever the forecast says. */
  get countedPods(): number {
    const { countedLoad } = this;
    return this.pod.podsForCount(countedLoad, this.isNew ? countedLoad : Math.min(countedLoad, this.#lingering));
  }

  /** An app that has stalled piles up requests without end, so it gets no more than this until they have been tried. */
  get mostCountedPods(): number {
    return this.serviceTime.strained ? MOST_GROWTH * Math.max(1, this.#state.pods) : Infinity;
  }

  get #lingering(): number {
    return this.#policy.metric === 'rps' || this.crowd.clients > 0 ? 0 : this.inFlight.lingering;
  }

  get #waitingClients(): number {
    // In case they only look like a crowd, the fleet grows toward their number by steps.
    return Math.min(this.crowd.clients, MOST_GROWTH * Math.max(1, this.#state.pods) * this.pod.podSlots);
  }

  get #leadSeconds(): number {
    return this.startup.seconds + REACTION_SECONDS;
  }

  record(reported: LoadSecond): void {
    const { arrivals, rhythm, pod, experiment } = this;
    this.#keepTime(reported);
    this.retries.record(reported, arrivals.mean);
    const load = demandOf(reported, this.retries.rps);
    const isFreak = this.#noteFreak(load);
    if (!isFreak) this.#learnOfApp(load);
    this.#state.mostInFlight = this.#recentInFlight.record(load.second, load.concurrency);
    this.inFlight.record(load, this.serviceTime);
    arrivals.add(load.rps, 1, 1, this.buildUpSeconds, this.buildUpSeconds);
    if (this.crowd.clients > 0) this.trend.forget();
    this.trend.add(load.rps, arrivals.noise);
    this.crowd.record(load, this.serviceTime.seconds, this.trend.slope);

    const wasProven = rhythm.isProven;
    rhythm.record(load.second, arrivals.mean, pod.podRps ?? Infinity);
    this.#runExperiment(load);
    // The forecast will foresee those bursts now; and behind a shared bottleneck, requests wait whatever the reserve.
    if ((rhythm.isProven && !wasProven) || experiment.isNotHelping) this.hindsight.forgetSurprises();

    const { source, pods } = this.forecast(load.second);
    // The end of a burst on a timer is known, so there is nothing to wait and see.
    this.#heldPods = this.#recentForecasts.record(
      load.second,
      source === 'rhythm' ? 0 : Math.min(pods, experiment.ceiling),
    );
    // Before a pod has run there is no forecast, and so nothing to judge.
    if ((load.pods === 0 && !pod.podRps) || isFreak || experiment.isWary) return;
    this.#review(load, Math.max(pods, this.#heldPods, Math.min(this.countedPods, this.mostCountedPods)));
  }

  /** The arrivals to be ready for, by the time that a pod asked for at `second` has started. */
  forecast(second: number): Forecast {
    const { arrivals, trend } = this;
    const serviceSeconds = this.serviceTime.seconds ?? 0;
    if (this.crowd.clients > 0 && serviceSeconds > 0 && this.#policy.metric === 'concurrency') {
      const rps = this.#waitingClients / serviceSeconds;
      return { source: 'crowd', rps, pods: Math.max(this.pod.podsByTarget(rps), this.pod.podsByObjective(rps)) };
    }
    const slope = this.crowd.hidesTrend ? Math.min(0, trend.slope) : trend.slope;
    let source: Forecast['source'] = 'arrivals';
    let rps = slope < 0 ? Math.min(arrivals.mean, trend.rateIn(0)) : arrivals.mean;
    if (slope > 0) {
      const reach = Math.min(this.#leadSeconds + TREND_LAG_SECONDS, TREND_REACH.seconds);
      const ahead = Math.min(trend.rateIn(reach), TREND_REACH.ratio * trend.rateIn(0));
      // Long requests add up slowly: by then, only this share of those in flight will have come at the new rate.
      const share = Math.min(1, reach / serviceSeconds);
      if (ahead > rps) [source, rps] = ['trend', rps + (ahead - rps) * share];
    }
    const burstRps = this.rhythm.expectedRps(second, this.#leadSeconds);
    if (burstRps > rps) [source, rps] = ['rhythm', burstRps];
    const unseenRps = slope < 0 ? 0 : arrivals.mean + (this.objective?.headroomRps(arrivals.mean) ?? 0);
    return { source, rps, pods: Math.max(this.pod.podsForRate(rps), this.pod.podsByObjective(unseenRps)) };
  }

  objectiveAt(second: number): ObjectiveStatus | undefined {
    const status = this.objective?.statusAt(second);
    const learnedTarget = status?.budgetLeft === undefined ? undefined : this.pod.learnedTarget;
    return status && learnedTarget ? { ...status, learnedTarget } : status;
  }

  save(): SavedState {
    return {
      workload: { ...this.#state },
      podMeaning: { values: podMeaningOf(this.#policy) },
      recentForecasts: this.#recentForecasts.save(),
      recentInFlight: this.#recentInFlight.save(),
      heldPods: { pods: this.#heldPods },
      arrivals: this.arrivals.save(),
      retries: this.retries.save(),
      trend: this.trend.save(),
      rhythm: this.rhythm.save(),
      crowd: this.crowd.save(),
      capacity: this.capacity.save(),
      startup: this.startup.save(),
      warmUp: this.warmUp.save(),
      slowdown: this.slowdown.save(),
      pod: this.pod.save(),
      ...this.inFlight.save(),
      ...this.serviceTime.save(),
      ...this.experiment.save(),
      ...this.hindsight.save(),
      ...this.objective?.save(),
    };
  }

  #keepTime(load: LoadSecond): void {
    const state = this.#state;
    // Nobody reports at zero pods. A gap in the middle of load is unknown, and teaches nothing.
    const gap = load.second - state.second - 1 - (load.missedSeconds ?? 0);
    if (state.second > NEVER && gap > 0 && (state.busySecond < state.second || gap >= this.memories.windowSeconds)) {
      this.arrivals.restartAt(0);
      this.inFlight.recordIdleness();
      this.rhythm.recordIdleness();
      this.slowdown.recordIdleness();
      this.hindsight.recordIdleness(gap);
      state.pressingRps = 0;
    }
    state.second = load.second;
    state.pods = load.pods;
    if (load.concurrency > 0 || load.rps > 0) {
      const idleSeconds = load.second - state.busySecond - (load.missedSeconds ?? 0);
      state.busySeconds = idleSeconds > ESTRANGED_SECONDS ? 1 : state.busySeconds + 1;
      state.busySecond = load.second;
    }
  }

  #noteFreak({ rps, pods }: LoadSecond): boolean {
    const { podRps = Infinity } = this.pod;
    const isHuge = pods > 0 && rps / podRps > FREAK.ratio * Math.max(1, pods);
    this.#state.freakSeconds = isHuge ? this.#state.freakSeconds + 1 : 0;
    this.#state.isFreak = isHuge && this.#state.freakSeconds <= FREAK.seconds;
    return this.#state.isFreak;
  }

  #learnOfApp(load: LoadSecond): void {
    const { serviceTime, experiment, warmUp } = this;
    this.slowdown.record(load, serviceTime, { isWary: experiment.isWary, isWarmingUp: warmUp.isUnderWay });
    serviceTime.record(load, this.pod.podSlots);
    // Pods that are cold, failing or waiting for something that they share would teach too low a capacity.
    const isFailing = load.failed > MOST_FAILED_SHARE * load.rps;
    if (!experiment.isWary && !warmUp.isUnderWay && !isFailing) this.capacity.record(load, serviceTime);
    this.#followObjective(load);
  }

  #followObjective(load: LoadSecond): void {
    const { objective, slowdown, experiment, warmUp } = this;
    if (!objective) return;
    const wasOutOfReach = objective.isOutOfReach;
    const isUnusual = warmUp.isUnderWay || load.failed > load.completed;
    const requestSeconds = slowdown.seconds ?? 0;
    objective.record(load, {
      leadSeconds: this.#leadSeconds,
      requestSeconds,
      isUnusual,
      isNotHelping: experiment.isWary,
    });
    // The need that they were measured by was for pods that did not help.
    if (objective.isOutOfReach && !wasOutOfReach) this.hindsight.forgetSurprises();
  }

  #runExperiment(load: LoadSecond): void {
    const { arrivals, trend, slowdown } = this;
    const { isActive: isSlow, isThrottled } = slowdown;
    // On a ramp the mean lags behind.
    const rps = isSlow ? Math.max(arrivals.mean, trend.slope > 0 ? trend.rateIn(0) : 0) : 0;
    const neededPods = wholePods(this.pod.podsInHealth(rps, slowdown.seconds));
    this.experiment.record(load, { isSlow, isThrottled, awaitsPods: this.startup.isAwaiting, neededPods });
  }

  /** Tells hindsight what this second needed. */
  #review({ second, rps, pods, concurrency, queued }: LoadSecond, forecastPods: number): void {
    const state = this.#state;
    const { slowdown, serviceTime } = this;
    // A reserve is for bursts of load, and not for what a slow app needs.
    const podRps = this.pod.mostRpsAt(slowdown.isActive ? slowdown.seconds : serviceTime.seconds);
    const pressingSeconds = Math.max(PRESSING.leastSeconds, PRESSING.serviceTimes * (serviceTime.seconds ?? 0));
    state.pressingRps += (rps - state.pressingRps) / pressingSeconds;
    const inFlight = this.#waitingClients || (podRps ? 0 : this.inFlight.latest);
    const needed = podRps && inFlight === 0 ? state.pressingRps / podRps : inFlight / this.pod.podSlots;
    // Arrivals are not all: a run of large requests makes a queue too. An objective says how much of one is fine.
    const fellBehind =
      !slowdown.isActive &&
      !this.objective?.target &&
      queued > state.queued &&
      queued > PRESSING.queuedShare * concurrency;
    state.queued = queued;
    const ceiling = Math.min(this.mostUsefulPods(), mostPods(this.#policy));
    const neededPods = Math.min(Math.max(needed, fellBehind ? pods + 0.5 : 0), ceiling);
    const priceOfWaiting = this.objective?.priceOfWaiting;
    this.hindsight.record({
      second,
      requests: rps,
      neededPods,
      forecastPods,
      leadSeconds: this.#leadSeconds,
      priceOfWaiting,
    });
  }
}

/** A failed request is load at the time that a good one takes, so only good ones count as completed, and teach that time. */
function demandOf(load: LoadSecond, retriesRps: number): LoadSecond {
  if (load.failed + retriesRps === 0) return load;
  const [completed, serviceSeconds] = [load.completed - load.failed, load.serviceSeconds - load.failedSeconds];
  return { ...load, rps: load.rps - retriesRps, completed, serviceSeconds };
}

function podMeaningOf(policy: Policy): number[] {
  return [podTotal(policy), Number(policy.metric === 'rps'), policy.targetUtilizationPercentage ?? 0];
}

/** For state that is counted in pods, which is void once a new policy makes a pod mean something else. */
export function savedInPods(policy: Policy, saved: SavedState): SavedState {
  return String(saved.podMeaning?.values) === String(podMeaningOf(policy)) ? saved : {};
}
