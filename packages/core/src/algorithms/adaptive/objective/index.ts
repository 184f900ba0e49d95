import { SECOND_MS } from '@tidegate/base';
import type { ObjectiveStatus } from '../../../decision.ts';
import type { LoadSecond } from '../../../load.ts';
import type { Objective } from '../../../policy/targets.ts';
import { restore, type SavedState } from '../../../snapshot/saved.ts';
import { clamp, NEVER } from '../numbers.ts';
import { BestLatency } from './best-latency.ts';
import { Budget } from './budget.ts';
import { countFrom } from './histogram.ts';
import { LearnedTarget, type Marks } from './learned-target.ts';
import { Overrun } from './overrun.ts';
import { RecentLatency } from './recent-latency.ts';
import { type TimedSecond, type Trial, Trials } from './trials.ts';

/**
 * The share of the slack, from idle pods' latency up to the objective, that a trial may use: `usual` with the budget just
 * spent, and `perLeft` more or less by the budget. It may pass 1, since pods are at their target only now and then.
 */
const AIM = { usual: 0.6, perLeft: 2, least: 0.3 };
/** A growing queue shows that pods are full once it uses this share of the slack, and they are this near their target. */
const FULL = { use: 0.2, ofTarget: 0.75 };
/** With less than this share left, the budget is short. */
const SHORT_LEFT = 0.15;
/** However near the objective is to the best latency, a rise of less than this share is noise. */
const LEAST_SLACK_SHARE = 0.05;
/** Until the best latency is known, it is taken to be this share of the objective. */
const ASSUMED_BEST_SHARE = 0.5;
/** A queue is a threat once waiting in it takes this share of the slack, beyond so many standard deviations of chance. */
const THREAT = { ofSlack: 0.5, deviations: 3 };
/** Reports that come bunched after a stall put several seconds' counts in one, so this much is still believed. */
const ABSURD = { ratio: 10, requests: 100 };
/** Requests that waited for the first pod are answered within this long of its start, beyond the objective itself. */
const WAKING_SECONDS = 5;

type Learned = Pick<LearnedTarget, 'podRps' | 'mostRps' | 'healthyRps' | 'healthySeconds'>;

export interface Circumstances {
  /** How long it takes for a need to become ready pods. */
  leadSeconds: number;
  /** A request's time at the app, or 0. */
  requestSeconds: number;
  /** Pods are cold, or fail most requests, so their latency says nothing of what they can carry. */
  isUnusual: boolean;
  /** More pods have been found not to complete more. */
  isNotHelping: boolean;
}

/** Learns what a pod can carry within a latency objective. See docs/latency-objective.md. */
export class LatencyObjective {
  readonly #objective: Objective;
  readonly #hasLimit: boolean;
  readonly #allowedShare: number;
  readonly #recent: RecentLatency;
  readonly #budget: Budget;
  readonly #trials: Trials;
  readonly #overrun: Overrun;
  readonly #best: BestLatency;
  readonly #target: LearnedTarget;
  readonly #state;

  /** @param hasLimit There is a concurrency limit, so requests do not queue inside the app. */
  constructor(objective: Objective, hasLimit: boolean, saved: SavedState = {}) {
    const allowedShare = (100 - objective.percentile) / 100;
    const { objectiveMs, percentile } = saved.objective ?? {};
    // Under a new objective the old target is still the best guess, but what was judged by the old one is void.
    const judged = objectiveMs === objective.objectiveMs && percentile === objective.percentile ? saved : {};
    this.#objective = objective;
    this.#hasLimit = hasLimit;
    this.#allowedShare = allowedShare;
    this.#recent = new RecentLatency(allowedShare, saved.recentLatency);
    this.#target = new LearnedTarget(saved.learnedTarget);
    this.#budget = new Budget(allowedShare, judged.budget);
    this.#trials = new Trials(allowedShare, judged.trials);
    this.#overrun = new Overrun(allowedShare, judged.overrun);
    this.#best = new BestLatency(objective.objectiveMs, judged.bestLatency);
    this.#state = restore({ second: NEVER, podlessSecond: NEVER, inFlight: 0, isNotHelping: false }, saved.objective);
  }

  get isOutOfReach(): boolean {
    return this.#best.isOverObjective;
  }

  /** What has been learned. It is absent while the objective has no say: the percentile is unknown, or out of reach. */
  get target(): Learned | undefined {
    const { second, isNotHelping } = this.#state;
    const hasSay = !this.#recent.lackAt(second) && !this.#best.isOverObjective && !isNotHelping;
    return hasSay && this.#target.podRps > 0 ? this.#target : undefined;
  }

  /**
   * The running requests that the arrivals do not account for, once they are enough to threaten the objective. Latency
   * would tell of them only when they are answered, and so too late.
   */
  threateningQueue(running: number, rps: number): number {
    const expected = rps * (this.target?.healthySeconds ?? Infinity);
    const tolerated = (THREAT.ofSlack * rps * this.#slackMs) / SECOND_MS + THREAT.deviations * Math.sqrt(expected);
    return running > expected + tolerated ? running - expected : 0;
  }

  /** See `Hindsight`. Absent where the objective has no say in it. */
  get priceOfWaiting(): number | undefined {
    return this.target && this.#budget.priceOfWaiting;
  }

  /** See `Budget.headroomRps`. */
  headroomRps(rps: number): number {
    return this.#budget.headroomRps(rps, this.#slackMs / SECOND_MS);
  }

  /** Leaves out `learnedTarget`, whose unit is the policy's. */
  statusAt(second: number): ObjectiveStatus {
    const { objectiveMs, percentile } = this.#objective;
    const lack = this.#recent.lackAt(second);
    if (lack) return { objectiveMs, percentile, state: lack };
    const { histogram } = this.#recent;
    const latencyMs = histogram.latencyMsExceededBy(this.#allowedShare);
    const seen = { objectiveMs, percentile, latencyMs, slowShare: histogram.countOver(objectiveMs) / histogram.total };
    if (latencyMs <= objectiveMs) return { ...seen, state: 'met', budgetLeft: this.#budget.left };
    if (this.#state.isNotHelping) return { ...seen, state: 'unreachable', reachableMs: latencyMs };
    const { outOfReachMs } = this.#best;
    if (!outOfReachMs) return { ...seen, state: 'missed', budgetLeft: this.#budget.left };
    return { ...seen, state: 'unreachable', reachableMs: Math.min(latencyMs, outOfReachMs) };
  }

  record(load: LoadSecond, { leadSeconds, requestSeconds, isUnusual, isNotHelping }: Circumstances): void {
    const state = this.#state;
    const isAbsurd = this.#isAbsurd(load);
    [state.second, state.inFlight, state.isNotHelping] = [load.second, load.concurrency, isNotHelping];
    if (isAbsurd) return;
    if (load.pods === 0) state.podlessSecond = load.second;
    this.#recent.record(load);
    const lack = this.#recent.lackAt(load.second);
    const second = this.#judge(load);
    if (lack !== 'not-reported') this.#budget.record(second.judged, second.slow, leadSeconds);
    if (isNotHelping || this.#best.isOverObjective) {
      // No number of pods would have done better, so neither the budget nor the target is to suffer for it.
      this.#budget.forget();
      this.#target.undoOverrun();
    }

    const isWaking = load.second - state.podlessSecond <= WAKING_SECONDS + this.#objective.objectiveMs / SECOND_MS;
    if (lack || isWaking || isNotHelping) this.#trials.startAgain();
    else if (!isUnusual) this.#learnFrom(second, requestSeconds);
  }

  save(): SavedState {
    return {
      objective: { ...this.#objective, ...this.#state },
      recentLatency: this.#recent.save(),
      budget: this.#budget.save(),
      trials: this.#trials.save(),
      overrun: this.#overrun.save(),
      bestLatency: this.#best.save(),
      learnedTarget: this.#target.save(),
    };
  }

  get #bestMs(): number {
    return this.#best.ms ?? ASSUMED_BEST_SHARE * this.#objective.objectiveMs;
  }

  /** How long a request may wait. */
  get #slackMs(): number {
    return Math.max(this.#objective.objectiveMs - this.#bestMs, LEAST_SLACK_SHARE * this.#bestMs);
  }

  #judge(load: LoadSecond): TimedSecond {
    const { latencyCounts = [], completed, abandoned, rejected } = load;
    const timed = countFrom(latencyCounts, 0);
    const stayed = Math.max(0, timed - abandoned);
    // A client that leaves a queue is both timed and rejected.
    const left = clamp(stayed - completed, 0, rejected);
    const refused = rejected - left;
    const slow = this.#recent.histogram.countOver(this.#objective.objectiveMs, latencyCounts) + refused;
    return { load, judged: timed + refused, slow, answered: stayed - left };
  }

  /** More requests cannot end in a second than came in it or were there before. Such a report is wrong. */
  #isAbsurd({ latencyCounts = [], rejected, rps, completed }: LoadSecond): boolean {
    const possible = rps + completed + this.#state.inFlight;
    return countFrom(latencyCounts, 0) + rejected > ABSURD.ratio * possible + ABSURD.requests;
  }

  #learnFrom(second: TimedSecond, requestSeconds: number): void {
    const overrun = this.#overrun;
    const wasOverrun = overrun.isActive;
    overrun.record(second);
    // A trial that was partly overrun would put the latency of one load down to another.
    if (overrun.isActive !== wasOverrun) this.#trials.startAgain();
    if (overrun.isActive && !wasOverrun) this.#target.beginOverrun();
    if (overrun.isActive && !this.#best.isOverObjective) this.#target.noteOverrun(overrun.podRps);

    const trial = this.#trials.record(second, requestSeconds, overrun.isActive);
    if (trial) this.#weigh(trial);
  }

  #weigh(trial: Trial): void {
    const [best, target] = [this.#best, this.#target];
    const isAsIdle = best.isAsIdle(trial);
    const wasOutOfReach = best.isOverObjective;
    if (best.follow(trial)) target.forgetCeiling();
    if (wasOutOfReach) target.keepUpWith(trial);
    if (wasOutOfReach || best.isOverObjective) return;

    const marks = this.#marksFor(trial);
    const aimMs = marks.bestMs + marks.aim * marks.slackMs;
    if (this.#isAboutToBeOverrun(trial, marks)) {
      target.noteFull(trial);
    } else if (trial.latencyMs <= aimMs) {
      target.noteGood(trial, marks);
      best.forgetSlowTrial();
    } else if (trial.queue !== 'draining') {
      target.noteSlow(trial, marks, this.#overrun.isActive ? 'sure' : isAsIdle ? 'doubtful' : 'likely');
      if (best.raise(trial, aimMs)) target.undoCuts();
    }
  }

  /** It is worth a false alarm only while an overrun cannot be afforded. Under a limit, a pod's slots tell when it is full. */
  #isAboutToBeOverrun({ queue, podRps, latencyMs }: Trial, { bestMs, slackMs, plenty }: Marks): boolean {
    if (plenty === 1 || this.#hasLimit || this.#overrun.isActive) return false;
    return (
      queue === 'growing' && podRps > FULL.ofTarget * this.#target.podRps && latencyMs > bestMs + FULL.use * slackMs
    );
  }

  #marksFor({ podRps, pods, latencyMs }: Trial): Marks {
    const { left, plenty } = this.#budget;
    const aim = Math.max(AIM.least, AIM.usual + AIM.perLeft * left * (left > 0 ? plenty : 1));
    // Pods that have never been idle make the slack look small and unused, so go by the objective itself too.
    const mostStride = left < SHORT_LEFT ? Math.max(0, 1 - latencyMs / this.#objective.objectiveMs) : Infinity;
    const rps = podRps * pods;
    const headroomRatio = 1 + this.headroomRps(rps) / rps;
    return { bestMs: this.#bestMs, slackMs: this.#slackMs, aim, mostStride, left, plenty, headroomRatio };
  }
}
