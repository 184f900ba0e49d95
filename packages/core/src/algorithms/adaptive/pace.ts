import { SECOND_MS } from '@tidegate/base';
import type { Fleet } from '../../fleet.ts';
import type { Policy } from '../../policy/policy.ts';
import type { SavedState } from '../../snapshot/saved.ts';
import { SlidingMaximum } from '../windows/sliding-maximum.ts';

/** Knative's rates are for each of its steps, which take this long. */
const RATE_PERIOD_MS = 2 * SECOND_MS;

export interface Paced {
  replicas: number;
  /** Before the limit on the way down. */
  neededReplicas: number;
  /** The last of the policy's rules that changed the number. */
  rule: 'activation-scale' | 'scale-up-rate' | 'scale-down-rate' | 'scale-down-delay' | undefined;
}

/** The policy's limits on how fast a recommendation moves. Each is per unit of time, never per decision. */
export class Pace {
  readonly #policy: Policy;
  readonly #mostReady: SlidingMaximum;
  /** Of the negated count, which makes it a minimum. */
  readonly #fewestReady: SlidingMaximum;
  readonly #delayed: SlidingMaximum;

  constructor(policy: Policy, saved: SavedState) {
    this.#policy = policy;
    this.#mostReady = new SlidingMaximum(RATE_PERIOD_MS, saved.mostReady);
    this.#fewestReady = new SlidingMaximum(RATE_PERIOD_MS, saved.fewestReady);
    this.#delayed = new SlidingMaximum(policy.scaleDownDelayMs, saved.delayed);
  }

  apply(wanted: number, { replicas, readyReplicas }: Fleet, nowMs: number): Paced {
    const { activationScale, maxScaleUpRate, maxScaleDownRate } = this.#policy;
    const paced: Paced = { replicas: wanted, neededReplicas: wanted, rule: undefined };
    const fewestReady = Math.max(1, -this.#fewestReady.record(nowMs, -readyReplicas));
    // A limit on one direction never moves the fleet in the other.
    const most = Math.max(replicas, Math.ceil(fewestReady * maxScaleUpRate));
    const fewest = Math.min(replicas, Math.floor(this.#mostReady.record(nowMs, readyReplicas) / maxScaleDownRate));

    if (paced.replicas > most) set(paced, most, 'scale-up-rate');
    if (wanted > 0 && paced.replicas < activationScale) set(paced, activationScale, 'activation-scale');
    const delayed = this.#delayed.record(nowMs, paced.replicas);
    if (paced.replicas < delayed) set(paced, delayed, 'scale-down-delay');
    paced.neededReplicas = paced.replicas;
    if (paced.replicas < fewest) set(paced, fewest, 'scale-down-rate');
    return paced;
  }

  save(): SavedState {
    return { mostReady: this.#mostReady.save(), fewestReady: this.#fewestReady.save(), delayed: this.#delayed.save() };
  }
}

function set(paced: Paced, replicas: number, rule: Paced['rule']): void {
  paced.replicas = replicas;
  paced.rule = rule;
}
