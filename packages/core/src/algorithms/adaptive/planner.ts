import { SECOND_MS } from '@tidegate/base';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import type { Situation } from '../algorithm.ts';
import { SlidingMaximum } from '../windows/sliding-maximum.ts';
import { podsToDrain, podsToProbe } from './backlog.ts';
import { DeadBand } from './dead-band.ts';
import { NEVER, wholePods } from './numbers.ts';
import { CAUTIOUS_UTILIZATION } from './pod-model.ts';
import type { Forecast, Workload } from './workload.ts';

/** An urgent claim lasts this long, by when the finished seconds have caught up with it. */
const URGENT_SECONDS = 3;
/** Waiting requests are a backlog once they would fill this share of the ready pods. */
const BACKLOG_SHARE = 0.5;
/** A reserve lapses after this many windows with no use. */
const RESERVE_WINDOWS = { once: 3, recurring: 6 };
/** With less than this running on each pod on average, none can be near its capacity. */
const SAFE_RUNNING = 0.7;

/** The pods that each concern asks for, or 0. The largest claim wins. */
export interface Claims {
  /** The larger of the forecast and the count, with headroom; or a recent higher one. */
  steady: number;
  /** A jump that the latest reports show and no finished second does yet. */
  surge: number;
  backlog: number;
  reserve: number;
  /** The next careful step down. */
  descent: number;
}

export interface Plan {
  pods: number;
  /** A whole window has passed with no request. Only bursts that recur keep pods then. */
  idle: boolean;
  claims: Claims;
  forecast: Forecast;
  /** What the forecast alone asks for, headroom included. */
  forecastPods: number;
  /** What the count of requests alone asks for. */
  countedPods: number;
  /** The most that either asked for lately. */
  heldPods: number;
  waiting: number;
  /** The backlog claim is for a standing queue. */
  queueStands: boolean;
}

/** Weighs what has been learned against the present moment. */
export class Planner {
  readonly #workload: Workload;
  readonly #recentCounts: SlidingMaximum;
  readonly #deadBand: DeadBand;
  readonly #surges: SlidingMaximum;
  readonly #state;

  /** @param saved Only what still holds under the present policy. */
  constructor(workload: Workload, saved: SavedState) {
    this.#workload = workload;
    this.#recentCounts = new SlidingMaximum(workload.holdSeconds, saved.recentCounts);
    this.#deadBand = new DeadBand(workload.windowSeconds, saved.deadBand);
    this.#surges = new SlidingMaximum(URGENT_SECONDS, saved.surges);
    this.#state = restore(
      { backlogPods: 0, backlogSecond: NEVER, backlogStands: 0, reserveEndedAt: NEVER },
      saved.planner,
    );
  }

  plan(situation: Situation): Plan {
    const { fleet, present, nowMs } = situation;
    const workload = this.#workload;
    const { pod } = workload;
    const second = Math.floor(nowMs / SECOND_MS);
    const forecast = workload.forecast(second);
    const scale = pod.utilization ? 1 : 1 + workload.hindsight.margin;
    const forecastPods = forecast.pods * scale;
    const { countedPods } = workload;
    const heldPods = Math.max(workload.heldPods * scale, this.#recentCounts.record(second, countedPods));
    const steadyPods = Math.max(forecastPods, heldPods);
    const inApp = workload.serviceTime.congested ? present.running - fleet.readyReplicas * pod.podSlots : 0;
    const waiting = present.queued + Math.max(0, inApp);
    const claims: Claims = {
      steady: pod.utilization ? wholePods(steadyPods) : this.#deadBand.settle(steadyPods, second),
      surge: this.#surges.record(second, this.#surgePods(situation)),
      backlog: this.#backlogPods(situation, waiting, second),
      reserve: this.#reservePods(second),
      descent: this.#descentPods(fleet.replicas),
    };

    const isQuiet = present.concurrency + present.rps + present.running + present.queued === 0;
    let pods = Math.max(1, claims.steady, claims.surge, claims.backlog, claims.reserve, claims.descent);
    const idle = isQuiet && second - workload.busySecond >= workload.windowSeconds;
    if (idle) {
      claims.steady = forecast.source === 'rhythm' ? wholePods(forecastPods) : 0;
      if (!workload.burstsRecur(second, 3)) [claims.reserve, this.#state.reserveEndedAt] = [0, second];
      claims.surge = claims.backlog = claims.descent = 0;
      pods = Math.max(claims.steady, claims.reserve);
    }
    return {
      pods,
      idle,
      claims,
      forecast,
      forecastPods,
      countedPods,
      heldPods,
      waiting,
      queueStands: this.#state.backlogStands > 0,
    };
  }

  save(): SavedState {
    return {
      planner: { ...this.#state },
      recentCounts: this.#recentCounts.save(),
      deadBand: this.#deadBand.save(),
      surges: this.#surges.save(),
    };
  }

  #surgePods({ fleet, present }: Situation): number {
    const { pod, arrivals, buildUpSeconds } = this.#workload;
    if (!pod.podRps) return podsToProbe(pod.podsForCount(present.running, present.running), fleet.readyReplicas);
    if (!arrivals.wouldJumpTo(present.rps)) return 0;
    return wholePods(pod.podsForRate(arrivals.mean + (present.rps - arrivals.mean) / buildUpSeconds));
  }

  /** Pods asked for to drain a backlog stay until it is gone: to cancel them as it shrinks would waste their start. */
  #backlogPods({ fleet, present, nowMs }: Situation, waiting: number, second: number): number {
    const state = this.#state;
    const { pod, startup, arrivals, standingQueue, holdSeconds } = this.#workload;
    const { podRps, podSlots } = pod;
    const readyPods = fleet.readyReplicas;
    const keptSeconds = fleet.replicas > readyPods ? holdSeconds : URGENT_SECONDS;
    if (second - state.backlogSecond >= keptSeconds) state.backlogPods = 0;
    if (waiting === 0 || waiting <= BACKLOG_SHARE * readyPods * podSlots) return state.backlogPods;

    const trust = this.#workload.isNew ? CAUTIOUS_UTILIZATION : 1;
    const startupSeconds = startup.seconds;
    const reliefSeconds = Math.max(0, startupSeconds - startup.waitedSeconds(nowMs));
    const pods = podRps
      ? podsToDrain({ waiting, rps: arrivals.mean, podRps, podSlots, readyPods, startupSeconds, reliefSeconds, trust })
      : podsToProbe((waiting + present.running) / podSlots, readyPods);
    const standing = fleet.replicas > readyPods ? 0 : standingQueue.inFlight;
    const standingPods = podsToProbe(standing / podSlots, readyPods);
    if (Math.max(pods, standingPods) > state.backlogPods) state.backlogStands = Number(standingPods > pods);
    state.backlogPods = Math.max(state.backlogPods, pods, standingPods);
    state.backlogSecond = second;
    return state.backlogPods;
  }

  #reservePods(second: number): number {
    const workload = this.#workload;
    const { hindsight } = workload;
    // A reserve that idleness has ended does not come back for the next lone request.
    if (hindsight.reserveUsedAt <= this.#state.reserveEndedAt) return 0;
    const windows = workload.burstsRecur(second, 2) ? RESERVE_WINDOWS.recurring : RESERVE_WINDOWS.once;
    return second - hindsight.reserveUsedAt < windows * workload.windowSeconds ? hindsight.reservePods : 0;
  }

  #descentPods(replicas: number): number {
    const { arrivals, serviceTime, capacity } = this.#workload;
    const safePods = wholePods((arrivals.mean * (serviceTime.seconds ?? 0)) / SAFE_RUNNING);
    return Math.max(0, Math.min(replicas, safePods, capacity.fewestToTry(arrivals.mean)));
  }
}
