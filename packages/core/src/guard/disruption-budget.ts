import type { Policy } from '../policy/policy.ts';
import { type Part, restoreRows, saveRows } from '../snapshot/saved.ts';

/** Removals within this share of the period are kept as one, dated by the latest, which bounds the list. */
const MERGED_SHARE = 1 / 64;

const noRemoval = () => ({ firstMs: 0, lastMs: 0, pods: 0, fromReplicas: 0 });

export interface Allowance {
  budget: number;
  /** The part of the budget that is used. */
  removed: number;
  /** Until the oldest removal leaves the period. */
  renewsInMs: number;
}

/** Counts the pods that went in the last `disruption-period`, whoever removed them. */
export class DisruptionBudget {
  readonly #policy: Policy;
  readonly #removals: ReturnType<typeof noRemoval>[];

  constructor(policy: Policy, saved?: Part) {
    this.#policy = policy;
    this.#removals = restoreRows(noRemoval, saved);
  }

  record(fromReplicas: number, toReplicas: number, nowMs: number): void {
    const pods = fromReplicas - toReplicas;
    const latest = this.#removals.at(-1);
    if (latest && nowMs - latest.firstMs < this.#policy.disruptionPeriodMs * MERGED_SHARE) {
      latest.lastMs = nowMs;
      latest.pods += pods;
      latest.fromReplicas = Math.max(latest.fromReplicas, fromReplicas);
    } else {
      this.#removals.push({ firstMs: nowMs, lastMs: nowMs, pods, fromReplicas });
    }
  }

  /** `undefined` where the policy sets no limit. A percentage is of the most pods that the period has seen. */
  allowance(replicas: number, nowMs: number): Allowance | undefined {
    const { maxDisruption, disruptionPeriodMs } = this.#policy;
    const removals = this.#removals;
    while (removals[0] && nowMs - removals[0].lastMs >= disruptionPeriodMs) removals.shift();
    if (maxDisruption.unit === 'percent' && maxDisruption.amount === 100) return undefined;

    const most = Math.max(replicas, ...removals.map(({ fromReplicas }) => fromReplicas));
    return {
      budget: maxDisruption.unit === 'pods' ? maxDisruption.amount : Math.ceil((most * maxDisruption.amount) / 100),
      removed: removals.reduce((sum, { pods }) => sum + pods, 0),
      renewsInMs: (removals[0]?.lastMs ?? nowMs) + disruptionPeriodMs - nowMs,
    };
  }

  save(): Part {
    return saveRows(this.#removals, noRemoval());
  }
}
