import { SECOND_MS } from '@tidegate/base';
import type { ObjectiveStatus } from '../../../decision.ts';
import type { LoadSecond } from '../../../load.ts';
import type { Objective } from '../../../policy/targets.ts';
import { restore, type SavedState } from '../../../snapshot/saved.ts';
import { NEVER } from '../numbers.ts';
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
/** Where the objective is out of reach, this many times the best latency stands in for it. It keeps queues short. */
const STAND_IN = { ratio: 1.3, aim: 0.7 };
/** However near the objective is to the best latency, a rise of less than this share is noise. */
const LEAST_SLACK_SHARE = 0.05;
/** Until the best latency is known, it is taken to be this share of the objective. */
const ASSUMED_BEST_SHARE = 0.5;
/** Requests that waited for the first pod are answered within this long of its start, beyond the objective itself. */
const WAKING_SECONDS = 5;

export interface Circumstances {
  /** How long it takes for a need to become ready pods. */
  leadSeconds: number;
  /** A request's time at the app, or 0. */
  requestSeconds: number;
  /** Pods are failing or cold, so their latency says nothing of what they can carry. */
  isUnusual: boolean;
  /** More pods have been found not to complete more. */
  isNotHelping: boolean;
}

/** Learns what a pod can carry within a latency objective. See docs/latency-objective.md. */
export class LatencyObjective {
  readonly #objective: Objective;
  readonly #allowedShare: number;
  readonly #recent: RecentLatency;
  readonly #budget: Budget;
  readonly #trials: Trials;
  readonly #overrun: Overrun;
  readonly #best: BestLatency;
  readonly #target: LearnedTarget;
  readonly #state;

  constructor(objective: Objective, saved: SavedState = {}) {
    const allowedShare = (100 - objective.percentile) / 100;
    const { objectiveMs, percentile } = saved.objective ?? {};
    // Under a new objective the old target is still the best guess, but what was judged by the old one is void.
    const judged = objectiveMs === objective.objectiveMs && percentile === objective.percentile ? saved : {};
    this.#objective = objective;
    this.#allowedShare = allowedShare;
    this.#recent = new RecentLatency(allowedShare, saved.recentLatency);
    this.#target = new LearnedTarget(saved.learnedTarget);
    this.#budget = new Budget(allowedShare, judged.budget);
    this.#trials = new Trials(allowedShare, judged.trials);
    this.#overrun = new Overrun(allowedShare, judged.overrun);
    this.#best = new BestLatency(objective.objectiveMs, judged.bestLatency);
    this.#state = restore({ second: NEVER, podlessSecond: NEVER, isNotHelping: false }, saved.objective);
  }

  /** What has been learned. It is absent while the percentile is unknown, and the objective then has no say. */
  get target(): (Pick<LearnedTarget, 'healthySeconds'> & { podRps: number; healthyRps: number }) | undefined {
    const { podRps, healthyRps, healthySeconds } = this.#target;
    if (!podRps || !healthyRps || this.#recent.lackAt(this.#state.second)) return undefined;
    return { podRps, healthyRps, healthySeconds };
  }

  /** See `Hindsight`. Absent where the objective has no say in it. */
  get priceOfWaiting(): number | undefined {
    return this.target && !this.#best.isOverObjective ? this.#budget.priceOfWaiting : undefined;
  }

  /** See `Budget.headroomRps`. */
  headroomRps(rps: number): number {
    return this.#best.isOverObjective ? 0 : this.#budget.headroomRps(rps);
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
    if (!this.#best.isOverObjective) return { ...seen, state: 'missed', budgetLeft: this.#budget.left };
    return { ...seen, state: 'unreachable', reachableMs: Math.min(latencyMs, this.#best.ms ?? Infinity) };
  }

  record(load: LoadSecond, { leadSeconds, requestSeconds, isUnusual, isNotHelping }: Circumstances): void {
    const state = this.#state;
    const target = this.#target;
    [state.second, state.isNotHelping] = [load.second, isNotHelping];
    if (load.pods === 0) state.podlessSecond = load.second;
    this.#recent.record(load);
    const lack = this.#recent.lackAt(load.second);
    const second = this.#judge(load);
    // The budget is for choosing the number of pods, so it does not pay for what no number would cure.
    if (!isNotHelping && lack !== 'not-reported')
      this.#budget.record(second.timed + load.rejected, second.slow, leadSeconds);
    if (isNotHelping) target.goBackTo(target.healthyRps ?? 0);

    const isWaking = load.second - state.podlessSecond <= WAKING_SECONDS + this.#objective.objectiveMs / SECOND_MS;
    if (lack || isWaking || isUnusual || isNotHelping) this.#trials.startAgain();
    else this.#learnFrom(second, requestSeconds);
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

  /** The objective, or what stands in for it. */
  get #limitMs(): number {
    const best = this.#best;
    return best.ms && best.isOverObjective ? STAND_IN.ratio * best.ms : this.#objective.objectiveMs;
  }

  #judge(load: LoadSecond): TimedSecond {
    const counts = load.latencyCounts ?? [];
    const timed = countFrom(counts, 0);
    const slow = this.#recent.histogram.countOver(this.#limitMs, counts) + load.rejected;
    return { load, timed, slow, answered: Math.max(0, timed - load.abandoned) };
  }

  #learnFrom(second: TimedSecond, requestSeconds: number): void {
    const overrun = this.#overrun;
    const wasOverrun = overrun.isActive;
    overrun.record(second);
    // A trial that was partly overrun would put the latency of one load down to another.
    if (overrun.isActive !== wasOverrun) this.#trials.startAgain();
    if (overrun.isActive && !wasOverrun) this.#target.beginOverrun();
    if (overrun.isActive) this.#target.noteOverrun(overrun.podRps);

    const trial = this.#trials.record(second, requestSeconds, overrun.isActive);
    if (!trial) return;
    const wasOutOfReach = this.#best.isOverObjective;
    this.#weigh(trial);
    if (this.#best.isOverObjective !== wasOutOfReach) this.#budget.forget();
  }

  #weigh(trial: Trial): void {
    const [best, target] = [this.#best, this.#target];
    if (best.lower(trial)) target.forgetCeiling();
    const marks = this.#marksFor(trial);
    const aimMs = marks.bestMs + marks.aim * marks.slackMs;
    if (trial.latencyMs <= aimMs) {
      target.noteGood(trial, marks);
      best.forgetSlowTrial();
    } else if (trial.queue !== 'draining') {
      target.noteSlow(trial, marks, this.#overrun.isActive);
      const carriedRps = best.raise(trial, aimMs);
      if (carriedRps) target.goBackTo(carriedRps);
    }
  }

  #marksFor({ podRps, pods }: Trial): Marks {
    const bestMs = this.#best.ms ?? ASSUMED_BEST_SHARE * this.#objective.objectiveMs;
    const slackMs = Math.max(this.#limitMs - bestMs, LEAST_SLACK_SHARE * bestMs);
    if (this.#best.isOverObjective) return { bestMs, slackMs, aim: STAND_IN.aim, plenty: 1, headroomRatio: 1 };
    const { left, plenty } = this.#budget;
    const aim = Math.max(AIM.least, AIM.usual + AIM.perLeft * left * (left > 0 ? plenty : 1));
    const rps = podRps * pods;
    return { bestMs, slackMs, aim, plenty, headroomRatio: 1 + this.headroomRps(rps) / rps };
  }
}
