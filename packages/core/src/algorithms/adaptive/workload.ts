import { SECOND_MS } from '@tidegate/base';
import type { LoadSecond } from '../../load.ts';
import type { Policy } from '../../policy/policy.ts';
import { podTotal } from '../../policy/targets.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import { StartupTime } from '../startup-time.ts';
import { SlidingMaximum } from '../windows/sliding-maximum.ts';
import { StandingQueue } from './backlog.ts';
import { Hindsight } from './hindsight.ts';
import { InFlight } from './in-flight.ts';
import { Level } from './level.ts';
import { NEVER } from './numbers.ts';
import { PodCapacity } from './pod-capacity.ts';
import { PodModel } from './pod-model.ts';
import { Rhythm } from './rhythm.ts';
import { MOST_GROWTH, ServiceTime } from './service-time.ts';
import { Trend } from './trend.ts';

/** From a change in load to pods being asked for, and from their being ready to having caught up. */
const REACTION_SECONDS = 4;
/** A straight line says little about what comes later than this, or about more than a doubling. */
const TREND_REACH = { seconds: 60, ratio: 2 };
/** Requests count as waiting where a rate lasts for about this long, or a growing queue is this share of them. */
const PRESSING = { serviceTimes: 0.75, leastSeconds: 2.5, queuedShare: 0.25 };
/** A slope is known only as it was a few seconds ago, and a load that has begun to rise tends to steepen. */
const TREND_LAG_SECONDS = 10;
/** After this long with no request, the load that comes is treated as new. */
const ESTRANGED_SECONDS = 60;
/** Bursts recur if they come within this many windows. */
const RECURRENCE_WINDOWS = 20;

/** Every memory follows the policy's window, but a short window does not make them too short to be of use. */
function memoriesFor(windowSeconds: number) {
  const least = Math.min(windowSeconds, 10);
  return {
    levelSeconds: Math.max(least, windowSeconds / 3),
    holdSeconds: Math.max(least, Math.round(windowSeconds / 6)),
    hindsightSeconds: Math.max(600, RECURRENCE_WINDOWS * windowSeconds),
  };
}

export interface Forecast {
  source: 'arrivals' | 'trend' | 'rhythm';
  rps: number;
  /** The pods for that rate: fractional, with room for chance but no margin. */
  pods: number;
}

/** Everything that has been learned about a revision: feeds each second to the estimators, and joins their answers. */
export class Workload {
  readonly arrivals: Level;
  readonly inFlight: InFlight;
  readonly standingQueue: StandingQueue;
  readonly trend: Trend;
  readonly serviceTime: ServiceTime;
  readonly capacity: PodCapacity;
  readonly startup: StartupTime;
  readonly rhythm: Rhythm;
  readonly hindsight: Hindsight;
  readonly pod: PodModel;
  readonly windowSeconds: number;
  readonly holdSeconds: number;
  readonly #policy: Policy;
  readonly #recentForecasts: SlidingMaximum;
  readonly #state;
  #heldPods: number;

  constructor(policy: Policy, saved: SavedState) {
    this.#policy = policy;
    this.windowSeconds = policy.windowMs / SECOND_MS;
    const { levelSeconds, holdSeconds, hindsightSeconds } = memoriesFor(this.windowSeconds);
    this.holdSeconds = holdSeconds;
    const counts = { memorySeconds: levelSeconds, leastNoise: 1, mostSurprise: Infinity };
    this.arrivals = new Level(counts, saved.arrivals);
    this.inFlight = new InFlight(counts, saved);
    this.standingQueue = new StandingQueue(saved.standingQueue);
    this.trend = new Trend(saved.trend);
    this.serviceTime = new ServiceTime(this.windowSeconds, saved);
    this.capacity = new PodCapacity(levelSeconds, saved.capacity);
    this.startup = new StartupTime(saved.startup);
    this.rhythm = new Rhythm(this.windowSeconds, saved.rhythm);
    this.pod = new PodModel(policy, this.serviceTime, this.capacity, saved.pod);
    const inPods = savedInPods(policy, saved);
    this.hindsight = new Hindsight(hindsightSeconds, inPods);
    this.#recentForecasts = new SlidingMaximum(holdSeconds, inPods.recentForecasts);
    this.#heldPods = restore({ pods: 0 }, inPods.heldPods).pods;
    this.#state = restore(
      { second: NEVER, busySecond: NEVER, busySeconds: 0, pressingRps: 0, pods: 0, queued: 0 },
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
    return this.#state.busySeconds < this.windowSeconds;
  }

  /** The highest forecast of the last `holdSeconds`: a fall must last before pods go. */
  get heldPods(): number {
    return this.#heldPods;
  }

  /** How long a rate must last to count in full. Long requests add up slowly: ten at once are not ten every second. */
  get buildUpSeconds(): number {
    const seconds = this.serviceTime.seconds ?? 0;
    return Math.max(1, seconds / 2, seconds - 5);
  }

  /** The load as it is, with no forecast in it, in the unit of the metric. */
  get countedLoad(): number {
    const offered = this.pod.loadOf(this.arrivals.mean);
    return this.#policy.metric === 'rps' ? offered : this.inFlight.demand(offered);
  }

  /** The pods for `countedLoad`, so that the target holds whatever the forecast says. */
  get countedPods(): number {
    const lingering = this.#policy.metric === 'rps' ? 0 : this.inFlight.lingering;
    const pods = this.pod.podsForCount(this.countedLoad, this.isNew ? this.countedLoad : lingering);
    // An app that has stalled piles up requests without end.
    return this.serviceTime.strained ? Math.min(pods, MOST_GROWTH * Math.max(1, this.#state.pods)) : pods;
  }

  get #leadSeconds(): number {
    return this.startup.seconds + REACTION_SECONDS;
  }

  record(load: LoadSecond): void {
    const { serviceTime, arrivals, rhythm, pod } = this;
    this.#keepTime(load);
    serviceTime.record(load, pod.podSlots);
    this.capacity.record(load, serviceTime);
    this.standingQueue.record(load);
    this.inFlight.record(load, serviceTime, this.standingQueue.inFlight);
    arrivals.add(load.rps, 1, 1, this.buildUpSeconds, this.buildUpSeconds);
    this.trend.add(load.rps, arrivals.noise);

    const wasProven = rhythm.isProven;
    rhythm.record(load.second, arrivals.mean, pod.podRps ?? Infinity);
    if (rhythm.isProven && !wasProven) this.hindsight.forgetSurprises();

    const { source, pods } = this.forecast(load.second);
    // The end of a burst on a timer is known, so there is nothing to wait and see.
    this.#heldPods = this.#recentForecasts.record(load.second, source === 'rhythm' ? 0 : pods);
    // Before a pod has run there is no forecast, and so nothing to judge.
    if (load.pods > 0 || pod.podRps) this.#review(load, Math.max(pods, this.#heldPods, this.countedPods));
  }

  /** At least this many spells of bursts (three at most), a window or more apart, have come lately. */
  burstsRecur(second: number, spells: number): boolean {
    return this.rhythm.spellsSince(second - RECURRENCE_WINDOWS * this.windowSeconds) >= spells;
  }

  /** The arrivals to be ready for, by the time that a pod asked for at `second` has started. */
  forecast(second: number): Forecast {
    const { arrivals, trend } = this;
    const { slope } = trend;
    let source: Forecast['source'] = 'arrivals';
    let rps = slope < 0 ? Math.min(arrivals.mean, trend.rateIn(0)) : arrivals.mean;
    if (slope > 0) {
      const reach = Math.min(this.#leadSeconds + TREND_LAG_SECONDS, TREND_REACH.seconds);
      const ahead = Math.min(trend.rateIn(reach), TREND_REACH.ratio * trend.rateIn(0));
      if (ahead > rps) [source, rps] = ['trend', ahead];
    }
    const burstRps = this.rhythm.expectedRps(second, this.#leadSeconds);
    if (burstRps > rps) [source, rps] = ['rhythm', burstRps];
    return { source, rps, pods: this.pod.podsForRate(rps) };
  }

  save(): SavedState {
    return {
      workload: { ...this.#state },
      podMeaning: { values: podMeaningOf(this.#policy) },
      recentForecasts: this.#recentForecasts.save(),
      heldPods: { pods: this.#heldPods },
      arrivals: this.arrivals.save(),
      standingQueue: this.standingQueue.save(),
      trend: this.trend.save(),
      capacity: this.capacity.save(),
      startup: this.startup.save(),
      rhythm: this.rhythm.save(),
      pod: this.pod.save(),
      ...this.inFlight.save(),
      ...this.serviceTime.save(),
      ...this.hindsight.save(),
    };
  }

  #keepTime(load: LoadSecond): void {
    const state = this.#state;
    // Nobody reports at zero pods. A gap in the middle of load is unknown, and teaches nothing.
    const gap = load.second - state.second - 1 - (load.missedSeconds ?? 0);
    if (state.second > NEVER && gap > 0 && (state.busySecond < state.second || gap >= this.windowSeconds)) {
      this.arrivals.restartAt(0);
      this.inFlight.recordIdleness();
      this.rhythm.recordIdleness();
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

  /** Tells hindsight what this second needed. */
  #review({ second, rps, pods, concurrency, queued }: LoadSecond, forecastPods: number): void {
    const state = this.#state;
    const { podRps, podSlots } = this.pod;
    const pressingSeconds = Math.max(PRESSING.leastSeconds, PRESSING.serviceTimes * (this.serviceTime.seconds ?? 0));
    state.pressingRps += (rps - state.pressingRps) / pressingSeconds;
    const needed = podRps ? state.pressingRps / podRps : this.inFlight.latest / podSlots;
    // Arrivals are not all: a run of large requests makes a queue too.
    const fellBehind = queued > state.queued && queued > PRESSING.queuedShare * concurrency;
    state.queued = queued;
    const neededPods = Math.min(Math.max(needed, fellBehind ? pods + 0.5 : 0), this.#policy.maxScale || Infinity);
    this.hindsight.record({ second, requests: rps, neededPods, forecastPods, leadSeconds: this.#leadSeconds });
  }
}

function podMeaningOf(policy: Policy): number[] {
  return [podTotal(policy), Number(policy.metric === 'rps'), policy.targetUtilizationPercentage ?? 0];
}

/** For state that is counted in pods, which is void once a new policy makes a pod mean something else. */
export function savedInPods(policy: Policy, saved: SavedState): SavedState {
  return String(saved.podMeaning?.values) === String(podMeaningOf(policy)) ? saved : {};
}
