import { count, formatDuration } from '@tidegate/base';
import type { SavedState } from '../algorithms/algorithm.ts';
import type { Constraint, Fleet } from '../fleet.ts';
import type { Policy } from '../policy/policy.ts';
import { cooldownMs } from '../policy/targets.ts';
import type { Sizing } from '../scaler/signal.ts';
import { DisruptionBudget } from './disruption-budget.ts';
import { type Route, Router } from './router.ts';
import { Trust } from './trust.ts';
import { type Ruling, Wish } from './wish.ts';

/** What a protobuf uint32 and a Kubernetes int32 can both hold. */
const MOST_REPLICAS = 2 ** 31 - 1;

/** A pod can be ready this long before its first report. That holds scale too, but is no cause for alarm. */
const FIRST_REPORT_MS = 2000;

export interface Guarded {
  desiredReplicas: number;
  /** In order. The last one settled the number. */
  rulings: Ruling[];
  route: Route;
}

export const constraintOf = ({ constraints }: Fleet, kind: Constraint['kind']): Constraint | undefined =>
  constraints?.find((constraint) => constraint.kind === kind);

/** The rules that every algorithm's recommendation passes through. Each is per unit of time, never per decision. */
export class Guard {
  readonly #policy: Policy;
  readonly #trust: Trust;
  readonly #budget: DisruptionBudget;
  readonly #router: Router;
  /** The fleet's size at the last decision; -1 before the first. */
  #replicas: number;
  #scaledAtMs: number;
  /** Infinity while pods are wanted. */
  #unwantedSinceMs: number;
  #awaitsInitialScale: boolean;

  /** @param hasHistory False where the algorithm starts afresh although the guard does not. */
  constructor(policy: Policy, historyMs: number, saved: SavedState = {}, hasHistory = true) {
    this.#policy = policy;
    this.#trust = new Trust(historyMs, hasHistory ? saved.trust : undefined);
    this.#budget = new DisruptionBudget(policy, saved.removals);
    this.#router = new Router(policy, saved.router);
    const [replicas = -1, scaledAtMs = -Infinity, unwantedSinceMs = Infinity, awaitsInitialScale] = saved.fleet ?? [];
    this.#replicas = replicas;
    this.#scaledAtMs = scaledAtMs;
    this.#unwantedSinceMs = unwantedSinceMs;
    this.#awaitsInitialScale = awaitsInitialScale === 1;
  }

  apply(sizing: Sizing, fleet: Fleet, nowMs: number): Guarded {
    this.#follow(fleet, nowMs);
    const wish = new Wish(Math.min(sizing.recommendation?.replicas ?? fleet.replicas, MOST_REPLICAS));
    this.#keepWhileUnknown(wish, sizing, fleet, nowMs);
    this.#paceRemovals(wish, fleet, nowMs);
    this.#bound(wish, fleet);
    this.#retainLastPod(wish, fleet, nowMs);
    const overridden = this.#override(wish, fleet);

    const route = this.#router.route(fleet, sizing.recommendation?.burstLoad ?? 0, wish.replicas === 0, nowMs);
    if (!overridden) this.#awaitActivator(wish, fleet, route);
    return { desiredReplicas: wish.replicas, rulings: wish.rulings, route };
  }

  /** Budgets go by what happened to the fleet, not by what was wished: a wish may never be applied. */
  #follow({ replicas, readyReplicas }: Fleet, nowMs: number): void {
    const first = this.#replicas < 0;
    if (first) this.#awaitsInitialScale = readyReplicas === 0;
    if (readyReplicas >= this.#policy.initialScale) this.#awaitsInitialScale = false;
    if (replicas === this.#replicas) return;
    // With no record of the last change, it may have been just now.
    this.#scaledAtMs = nowMs;
    if (replicas < this.#replicas) this.#budget.record(this.#replicas, replicas, nowMs);
    this.#replicas = replicas;
  }

  #keepWhileUnknown(wish: Wish, sizing: Sizing, fleet: Fleet, nowMs: number): void {
    const { blindness, recommendation } = sizing;
    const { replicas } = fleet;
    const untrustedForMs = this.#trust.update(sizing, fleet, nowMs);
    const worthSaying = !recommendation || this.#trust.blindForMs(nowMs) > FIRST_REPORT_MS;
    if (blindness?.fewSilentPods !== undefined) {
      const kept = Math.min(replicas, wish.replicas + blindness.fewSilentPods);
      wish.atLeast(kept, blindness.reason, () => `${blindness.describe()}, and a silent pod may be full`);
    } else if (blindness && (wish.replicas < replicas || (wish.replicas === replicas && worthSaying))) {
      wish.exactly(replicas, blindness.reason, () => `${blindness.describe()}, so scale may rise but not fall`);
    } else if (!recommendation && replicas > 0) {
      wish.exactly(replicas, 'missing-data', () => 'nothing has reported yet, so scale is kept');
    }
    if (untrustedForMs > 0) {
      const describe = () =>
        `there is too little history to remove a pod for another ${formatDuration(untrustedForMs)}`;
      wish.atLeast(replicas, 'short-history', describe);
    }
  }

  #paceRemovals(wish: Wish, { replicas }: Fleet, nowMs: number): void {
    const coolingForMs = this.#scaledAtMs + cooldownMs(this.#policy) - nowMs;
    if (coolingForMs > 0) {
      const describe = () =>
        `scale-down-delay-after-last-scale-activity removes no pod for another ${formatDuration(coolingForMs)}`;
      wish.atLeast(replicas, 'cooldown', describe);
    }
    const allowance = this.#budget.allowance(replicas, nowMs);
    if (!allowance) return;
    const { budget, removed, renewsInMs } = allowance;
    wish.atLeast(replicas - Math.max(0, budget - removed), 'max-disruption', () => {
      const used = removed > 0 ? `, ${removed} went, and the next may go in ${formatDuration(renewsInMs)}` : '';
      return `max-disruption lets ${count(budget, 'pod')} go in ${formatDuration(this.#policy.disruptionPeriodMs)}${used}`;
    });
  }

  #bound(wish: Wish, fleet: Fleet): void {
    const { minScale, maxScale, initialScale } = this.#policy;
    wish.atLeast(minScale, 'min-scale', () => `min-scale is ${minScale}`);
    if (this.#awaitsInitialScale) {
      wish.atLeast(initialScale, 'initial-scale', () => `initial-scale is ${initialScale} until that many are ready`);
    }
    const floor = constraintOf(fleet, 'FLOOR');
    if (floor) wish.atLeast(1, 'floor', () => floor.message);
    if (maxScale > 0) wish.atMost(maxScale, 'max-scale', () => `max-scale is ${maxScale}`);
  }

  #retainLastPod(wish: Wish, { replicas }: Fleet, nowMs: number): void {
    this.#unwantedSinceMs = wish.replicas === 0 ? Math.min(this.#unwantedSinceMs, nowMs) : Infinity;
    const retainedForMs = this.#unwantedSinceMs + this.#policy.scaleToZeroPodRetentionPeriodMs - nowMs;
    if (replicas === 0 || retainedForMs <= 0) return;
    const describe = () =>
      `scale-to-zero-pod-retention-period keeps the last pod for another ${formatDuration(retainedForMs)}`;
    wish.atLeast(1, 'last-pod', describe);
  }

  /** What a person or the actuator has ordered wins over every other rule. */
  #override(wish: Wish, fleet: Fleet): boolean {
    const { paused, pausedReplicas } = this.#policy;
    const hold = constraintOf(fleet, 'HOLD');
    if (pausedReplicas !== undefined)
      wish.exactly(pausedReplicas, 'paused', () => `paused-replicas is ${pausedReplicas}`);
    else if (paused) wish.exactly(fleet.replicas, 'paused', () => 'scaling is paused');
    else if (hold) wish.exactly(fleet.replicas, 'blocked', () => hold.message);
    else return false;
    return true;
  }

  /** Only where `routing` moves the traffic. Around a Service with a selector, the actuator times this itself. */
  #awaitActivator(wish: Wish, { replicas, routingControl = 'FULL' }: Fleet, { routing, proxiedForMs }: Route): void {
    const leftMs = this.#policy.scaleToZeroGracePeriodMs - proxiedForMs;
    if (replicas === 0 || routingControl !== 'FULL' || routing !== 'PROXY' || leftMs <= 0) return;
    wish.atLeast(
      1,
      'last-pod',
      () => `the last pod stays ${formatDuration(leftMs)} more while traffic moves to the activator`,
    );
  }

  save(): SavedState {
    return {
      fleet: [this.#replicas, this.#scaledAtMs, this.#unwantedSinceMs, +this.#awaitsInitialScale],
      trust: this.#trust.save(),
      removals: this.#budget.save(),
      router: this.#router.save(),
    };
  }
}
