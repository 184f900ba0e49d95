import { SECOND_MS } from '@tidegate/base';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import type { Situation } from '../algorithm.ts';
import { SlidingMaximum } from '../windows/sliding-maximum.ts';
import { podsToDrain, podsToProbe } from './backlog.ts';
import { DeadBand } from './dead-band.ts';
import { NEVER, SAFE_RUNNING, wholePods } from './numbers.ts';
import { CAUTIOUS_UTILIZATION } from './pod-model.ts';
import type { Forecast, Workload } from './workload.ts';

/** An urgent claim lasts this long, by when the finished seconds have caught up with it. */
const URGENT_SECONDS = 3;
/** A surge was real if the finished seconds then need this share of its pods. The first of them is only partly new. */
const BORNE_OUT_SHARE = 0.5;
/** Waiting requests are a backlog once they would fill this share of the ready pods. */
const BACKLOG_SHARE = 0.5;
/** A reserve lapses after this many windows with no use. */
const RESERVE_WINDOWS = { once: 3, recurring: 6 };
/** After this many spells of bursts a reserve lasts longer, and after this many it is kept through idleness. */
const SPELLS = { recurring: 2, throughIdleness: 3 };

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
  /** The pods there are, while requests are being lost or new pods are cold. */
  trouble: number;
}

export interface Plan {
  pods: number;
  /** A whole window has passed with no request. Only bursts that recur keep pods then. */
  idle: boolean;
  claims: Claims;
  /** What holds `pods` under the largest claim. */
  limit: 'experiment' | 'in-flight' | undefined;
  /** The most requests that the finished seconds, or the latest reports, have had in flight lately. */
  mostInFlight: number;
  forecast: Forecast;
  /** What the count of requests alone asks for, and what it may have while the app is stalled. */
  countedPods: number;
  mostCountedPods: number;
  /** The most that the forecast or the count asked for lately. */
  heldPods: number;
  waiting: number;
  /** What the surge claim was made for. */
  surge: { rps: number; running: number };
}

/** Weighs what has been learned against the present moment. */
export class Planner {
  readonly #workload: Workload;
  readonly #recentCounts: SlidingMaximum;
  readonly #deadBand: DeadBand;
  readonly #surges: SlidingMaximum;
  readonly #reportedInFlight: SlidingMaximum;
  readonly #state;

  /** @param saved Only what still holds under the present policy. */
  constructor(workload: Workload, saved: SavedState) {
    this.#workload = workload;
    this.#recentCounts = new SlidingMaximum(workload.memories.holdSeconds, saved.recentCounts);
    this.#deadBand = new DeadBand(workload.memories.windowSeconds, saved.deadBand);
    this.#surges = new SlidingMaximum(URGENT_SECONDS, saved.surges);
    this.#reportedInFlight = new SlidingMaximum(URGENT_SECONDS, saved.reportedInFlight);
    const surge = { surgeRps: 0, surgeRunning: 0, surgePods: 0 };
    this.#state = restore({ backlogPods: 0, backlogSecond: NEVER, reserveEndedAt: NEVER, ...surge }, saved.planner);
  }

  plan(situation: Situation): Plan {
    const { fleet, present, nowMs } = situation;
    const workload = this.#workload;
    const { pod, countedPods, mostCountedPods } = workload;
    const { ceiling, isNotHelping } = workload.experiment;
    const second = Math.floor(nowMs / SECOND_MS);
    const forecast = workload.forecast(second);
    const surgePods = this.#surgePods(situation, second);
    const seenPods = Math.max(Math.min(countedPods, mostCountedPods), this.#podsLeftBySurge(surgePods, forecast));
    const heldCount = this.#recentCounts.record(second, Math.min(seenPods, ceiling));
    const heldPods = Math.max(workload.heldPods, heldCount);
    const steadyPods = Math.max(forecast.pods, Math.min(countedPods, mostCountedPods), heldPods);
    const settledPods = this.#deadBand.settle(Math.min(steadyPods, ceiling), second);
    const waiting = present.queued + workload.waitingInApp(present.running, fleet.readyReplicas);
    const claims: Claims = {
      steady: Math.max(wholePods(steadyPods), pod.utilization ? 0 : settledPods),
      surge: surgePods,
      backlog: this.#backlogPods(situation, waiting, second),
      reserve: this.#reservePods(second),
      descent: this.#descentPods(fleet.replicas),
      trouble: workload.slowdown.isLosing || workload.warmUp.isUnderWay ? fleet.replicas : 0,
    };

    const isQuiet = present.concurrency + present.rps + present.running + present.queued === 0;
    const idle = isQuiet && second - workload.busySecond >= workload.memories.windowSeconds;
    if (idle) {
      claims.steady = forecast.source === 'rhythm' ? wholePods(forecast.pods) : 0;
      if (this.#spells(second) < SPELLS.throughIdleness) [claims.reserve, this.#state.reserveEndedAt] = [0, second];
      claims.surge = claims.backlog = claims.descent = claims.trouble = 0;
    }
    const { steady, surge, backlog, reserve, descent, trouble } = claims;
    const largest = Math.max(idle ? 0 : 1, steady, surge, backlog, reserve, descent, trouble);
    const allowed = idle ? Infinity : isNotHelping ? ceiling : Math.max(ceiling, reserve, trouble);
    const inFlight = this.#inFlightByReports(situation, second);
    const useful = Math.max(this.#usefulPods(inFlight, forecast), reserve, descent, trouble);
    const pods = Math.min(largest, allowed, useful);
    const limit = pods === largest ? undefined : pods === allowed ? 'experiment' : 'in-flight';
    return {
      pods,
      idle,
      claims,
      limit,
      mostInFlight: Math.max(workload.mostInFlight, inFlight),
      forecast,
      countedPods,
      mostCountedPods,
      heldPods,
      waiting,
      surge: { rps: this.#state.surgeRps, running: this.#state.surgeRunning },
    };
  }

  save(): SavedState {
    return {
      planner: { ...this.#state },
      recentCounts: this.#recentCounts.save(),
      deadBand: this.#deadBand.save(),
      surges: this.#surges.save(),
      reportedInFlight: this.#reportedInFlight.save(),
    };
  }

  /** It lasts as an urgent claim does, since a request that has just left the activator is in nobody's latest report. */
  #inFlightByReports({ fleet, present }: Situation, second: number): number {
    // Pods report in turn, so each may have seen the same client.
    return this.#reportedInFlight.record(second, Math.max(present.queued, present.running - fleet.readyReplicas));
  }

  /** Load that is yet to come is not bound by what has been in flight. */
  #usefulPods(inFlight: number, { source }: Forecast): number {
    return source === 'trend' || source === 'rhythm' ? Infinity : this.#workload.mostUsefulPods(inFlight);
  }

  #surgePods({ fleet, present }: Situation, second: number): number {
    const { pod, arrivals, buildUpSeconds, crowd } = this.#workload;
    // What is being lost may be coming back as retries. The finished seconds will tell.
    const rps = present.rps - (present.lostRps ?? 0);
    let pods = 0;
    if (!pod.podRps) pods = podsToProbe(pod.podsForCount(present.running, present.running), fleet.readyReplicas);
    else if (
      arrivals.wouldJumpTo(rps) &&
      !(crowd.clients > 0 && fleet.readyReplicas * pod.podSlots >= present.running)
    ) {
      pods = wholePods(pod.podsForRate(arrivals.mean + (rps - arrivals.mean) / buildUpSeconds));
    }
    const most = this.#surges.record(second, pods);
    if (pods === most) [this.#state.surgeRps, this.#state.surgeRunning] = [pod.podRps ? rps : 0, present.running];
    return most;
  }

  /** The pods of a real surge that has just lapsed. They go as any others do, once a fall has lasted. */
  #podsLeftBySurge(surgePods: number, forecast: Forecast): number {
    const before = this.#state.surgePods;
    this.#state.surgePods = surgePods;
    return surgePods < before && forecast.pods >= BORNE_OUT_SHARE * before ? before : 0;
  }

  /** Pods asked for to drain a backlog stay until it is gone: to cancel them as it shrinks would waste their start. */
  #backlogPods({ fleet, present, nowMs }: Situation, waiting: number, second: number): number {
    const state = this.#state;
    const { pod, startup, arrivals, memories, experiment, isNew } = this.#workload;
    const { podRps, podSlots } = pod;
    const readyPods = fleet.readyReplicas;
    const keptSeconds = fleet.replicas > readyPods ? memories.holdSeconds : URGENT_SECONDS;
    // What an experiment did not allow must not be granted later, when its cause has gone.
    state.backlogPods =
      second - state.backlogSecond >= keptSeconds ? 0 : Math.min(state.backlogPods, experiment.ceiling);
    if (waiting === 0 || waiting <= BACKLOG_SHARE * readyPods * podSlots) return state.backlogPods;

    const waitedSeconds = startup.waitedSeconds(nowMs);
    const startupSeconds = startup.measured ? startup.seconds : Math.max(startup.seconds, waitedSeconds);
    const reliefSeconds = Math.max(0, startupSeconds - waitedSeconds);
    const trust = isNew ? CAUTIOUS_UTILIZATION : 1;
    const pods = podRps
      ? podsToDrain({ waiting, rps: arrivals.mean, podRps, podSlots, readyPods, startupSeconds, reliefSeconds, trust })
      : podsToProbe((waiting + present.running) / podSlots, readyPods);
    state.backlogPods = Math.max(state.backlogPods, pods);
    state.backlogSecond = second;
    return state.backlogPods;
  }

  #reservePods(second: number): number {
    const { hindsight, memories } = this.#workload;
    // A reserve that idleness has ended does not come back for the next lone request.
    if (hindsight.reserveUsedAt <= this.#state.reserveEndedAt) return 0;
    const windows = this.#spells(second) >= SPELLS.recurring ? RESERVE_WINDOWS.recurring : RESERVE_WINDOWS.once;
    return second - hindsight.reserveUsedAt < windows * memories.windowSeconds ? hindsight.reservePods : 0;
  }

  /** The spells of bursts, a window or more apart, that have come lately. */
  #spells(second: number): number {
    return this.#workload.rhythm.spellsSince(second - this.#workload.memories.recurrenceSeconds);
  }

  #descentPods(replicas: number): number {
    const { arrivals, serviceTime, capacity, objective } = this.#workload;
    // A learned target takes careful steps of its own.
    if (objective?.target) return 0;
    const safePods = wholePods((arrivals.mean * (serviceTime.seconds ?? 0)) / SAFE_RUNNING);
    return Math.max(0, Math.min(replicas, safePods, capacity.fewestToTry(arrivals.mean)));
  }
}
