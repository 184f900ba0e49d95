import { SECOND_MS } from '@tidegate/base';
import type { ObjectiveStatus } from '../../decision.ts';
import type { LoadSecond } from '../../load.ts';
import type { Policy } from '../../policy/policy.ts';
import type { SavedState } from '../../snapshot/saved.ts';
import type { Algorithm, AlgorithmFactory, Recommendation, Situation } from '../algorithm.ts';
import { SecondWindow } from '../windows/second-window.ts';
import { accountFor } from './account.ts';
import { findingsOf } from './findings.ts';
import { NEVER } from './numbers.ts';
import { Pace, type Paced } from './pace.ts';
import { type Plan, Planner } from './planner.ts';
import { reasonFor } from './reason.ts';
import { savedInPods, Workload } from './workload.ts';

/** The workload learns, the planner decides, and the pace limits how fast. See docs/adaptive.md. */
class Adaptive implements Algorithm {
  readonly #policy: Policy;
  readonly #workload: Workload;
  readonly #planner: Planner;
  readonly #pace: Pace;
  /** Plain averages, for people to compare with what they see elsewhere. Nothing is decided on them. */
  readonly #concurrency: SecondWindow;
  readonly #rps: SecondWindow;

  constructor(policy: Policy, saved: SavedState) {
    this.#policy = policy;
    this.#workload = new Workload(policy, saved);
    this.#planner = new Planner(this.#workload, savedInPods(policy, saved));
    this.#pace = new Pace(policy, saved);
    this.#concurrency = new SecondWindow(this.#workload.memories.windowSeconds, saved.concurrency);
    this.#rps = new SecondWindow(this.#workload.memories.windowSeconds, saved.rps);
  }

  record(load: LoadSecond): void {
    this.#workload.record(load);
    this.#concurrency.record(load.second, load.concurrency);
    this.#rps.record(load.second, load.rps);
  }

  recommend(situation: Situation): Recommendation | undefined {
    const policy = this.#policy;
    const workload = this.#workload;
    const { fleet, present, nowMs } = situation;
    const second = Math.floor(nowMs / SECOND_MS);
    workload.startup.watch(fleet, nowMs);
    workload.pod.watchQueues(present, fleet.readyReplicas, second);
    workload.warmUp.watch(present, workload.serviceTime.variability, second);
    const plan = this.#planner.plan(situation);
    if (workload.second === NEVER && plan.pods === 0) return undefined;

    const paced = this.#pace.apply(plan.pods, fleet, nowMs);
    const findings = findingsOf(workload, plan, paced, situation);
    const settledSecond = situation.settledSecond ?? second;
    return {
      replicas: paced.replicas,
      neededReplicas: paced.neededReplicas,
      reason: reasonFor(findings),
      observedConcurrency: this.#concurrency.linearAverage(settledSecond),
      observedRps: this.#rps.linearAverage(settledSecond),
      burstLoad: policy.metric === 'rps' ? present.rps : present.concurrency,
      podTarget: workload.pod.podLoad,
      panic: false,
      isNotHelping: workload.experiment.isNotHelping,
      isSteady: this.#isSteady(plan, paced),
      account: () => accountFor(findings, policy),
    };
  }

  objectiveAt(nowMs: number): ObjectiveStatus | undefined {
    return this.#workload.objectiveAt(Math.floor(nowMs / SECOND_MS));
  }

  /** Nothing is on the move, on trial or due at a certain time. */
  #isSteady({ claims, forecast }: Plan, { rule }: Paced): boolean {
    const { trend, rhythm, slowdown, experiment, objective } = this.#workload;
    const isUrgent = claims.surge + claims.backlog + claims.trouble > 0;
    const isMoving = trend.slope > 0 || rhythm.isProven || slowdown.isActive || experiment.isWary || objective?.target;
    // A delay runs from the last decision that wanted the pods, so it would be cut short by any that are left out.
    return forecast.rps > 0 && !isUrgent && !isMoving && !rule && this.#policy.scaleDownDelayMs === 0;
  }

  save(): SavedState {
    return {
      ...this.#workload.save(),
      ...this.#planner.save(),
      ...this.#pace.save(),
      concurrency: this.#concurrency.save(),
      rps: this.#rps.save(),
    };
  }
}

export const createAdaptive: AlgorithmFactory = (policy, saved = {}) => new Adaptive(policy, saved);
