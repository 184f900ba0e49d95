import { count, formatDuration } from '@tidegate/base';
import type { Constraint, Fleet } from '../fleet.ts';
import type { Policy } from '../policy/policy.ts';
import type { Span } from '../policy/schedule.ts';
import { cooldownMs } from '../policy/targets.ts';
import { restore, type SavedState } from '../snapshot/saved.ts';
import { DisruptionBudget } from './disruption-budget.ts';
import type { DraftDecision, Limits } from './draft.ts';
import { type Route, Router } from './router.ts';
import { Trust } from './trust.ts';

/** A pod can be ready this long before its first report. That holds scale too, but is no cause for alarm. */
const FIRST_REPORT_MS = 2000;

export const constraintOf = ({ constraints }: Fleet, kind: Constraint['kind']): Constraint | undefined =>
  constraints?.find((constraint) => constraint.kind === kind);

const during = (span: Span | undefined): string => (span ? ` in the schedule's span ${span.text}` : '');

function keepFloor(draft: DraftDecision): void {
  const floor = constraintOf(draft.fleet, 'FLOOR');
  if (floor) draft.atLeast(1, 'floor', () => floor.message);
}

/** The rules that every algorithm's recommendation passes through. Each is per unit of time, never per decision. */
export class Guard {
  readonly #policy: Policy;
  readonly #trust: Trust;
  readonly #budget: DisruptionBudget;
  readonly #router: Router;
  readonly #state;

  /** @param hasHistory False where the algorithm starts afresh although the guard does not. */
  constructor(policy: Policy, historyMs: number, saved: SavedState = {}, hasHistory = true) {
    this.#policy = policy;
    this.#trust = new Trust(historyMs, hasHistory ? saved.trust : undefined);
    this.#budget = new DisruptionBudget(policy, saved.removals);
    this.#router = new Router(policy, saved.router);
    // `replicas` is the fleet's size at the last decision. Each time "since" is Infinity while that is not so.
    this.#state = restore(
      {
        replicas: -1,
        scaledAtMs: -Infinity,
        unwantedSinceMs: Infinity,
        unknownSinceMs: Infinity,
        awaitsInitialScale: false,
      },
      saved.fleet,
    );
  }

  apply(draft: DraftDecision): void {
    const { fleet, nowMs, recommendation } = draft;
    this.#follow(fleet, draft.limits, nowMs);
    this.#keepWhileUnknown(draft);
    this.#fallBack(draft);
    this.#paceRemovals(draft, fleet);
    this.#bound(draft);
    this.#retainLastPod(draft);
    this.#pauseOnSchedule(draft);
    this.#startEarly(draft);
    const overridden = this.#override(draft, fleet);

    draft.route = this.#router.route(fleet, recommendation?.burstLoad ?? 0, draft.replicas === 0, nowMs);
    if (!overridden) this.#awaitActivator(draft, fleet, draft.route);
  }

  /** Budgets go by what happened to the fleet, not by what was decided: a decision may never be applied. */
  #follow({ replicas, readyReplicas, hasRun }: Fleet, { maxScale }: Limits, nowMs: number): void {
    const state = this.#state;
    const { initialScale } = this.#policy;
    if (state.replicas < 0) state.awaitsInitialScale = readyReplicas === 0 && !hasRun;
    if (readyReplicas >= Math.min(initialScale, maxScale || Infinity)) state.awaitsInitialScale = false;
    if (replicas === state.replicas) return;
    // With no record of the last change, it may have been just now.
    state.scaledAtMs = nowMs;
    if (replicas < state.replicas) this.#budget.record(state.replicas, replicas, nowMs);
    state.replicas = replicas;
  }

  #keepWhileUnknown(draft: DraftDecision): void {
    const { observation, recommendation, fleet, nowMs } = draft;
    const { blindness } = observation;
    const { replicas } = fleet;
    const untrustedForMs = this.#trust.update(draft);
    // At zero nothing is kept by it, but a signal that cannot be read cannot wake the revision either.
    const hindersWaking = replicas === 0 && blindness?.reason !== 'missing-data';
    const worthSaying = !recommendation || hindersWaking || this.#trust.blindForMs(nowMs) > FIRST_REPORT_MS;
    if (blindness?.fewSilentPods !== undefined) {
      const kept = Math.min(replicas, draft.replicas + blindness.fewSilentPods);
      draft.atLeast(kept, blindness.reason, () => `${blindness.describe()}, and a silent pod may be full`);
    } else if (blindness && (draft.replicas < replicas || (draft.replicas === replicas && worthSaying))) {
      draft.exactly(replicas, blindness.reason, () => `${blindness.describe()}, so scale may rise but not fall`);
    } else if (!recommendation && replicas > 0) {
      draft.exactly(replicas, 'missing-data', () => 'nothing has reported yet, so scale is kept');
    }
    if (untrustedForMs > 0) {
      const describe = () =>
        `there is too little history to remove a pod for another ${formatDuration(untrustedForMs)}`;
      draft.atLeast(replicas, 'short-history', describe);
    }
  }

  #fallBack(draft: DraftDecision): void {
    const { fallbackReplicas = 0, fallbackAfterMs } = this.#policy;
    const { blindness } = draft.observation;
    const isUnknown = blindness && !blindness.isExpected && blindness.fewSilentPods === undefined;
    this.#state.unknownSinceMs = isUnknown ? Math.min(this.#state.unknownSinceMs, draft.nowMs) : Infinity;
    if (!isUnknown || fallbackReplicas === 0 || draft.nowMs - this.#state.unknownSinceMs < fallbackAfterMs) return;
    const describe = () => `${blindness.describe()}, and fallback-replicas is ${fallbackReplicas}`;
    if (draft.replicas <= fallbackReplicas) draft.exactly(fallbackReplicas, 'fallback', describe);
  }

  #paceRemovals(draft: DraftDecision, { replicas }: Fleet): void {
    const { nowMs } = draft;
    const coolingForMs = this.#state.scaledAtMs + cooldownMs(this.#policy) - nowMs;
    if (coolingForMs > 0) {
      const describe = () =>
        `scale-down-delay-after-last-scale-activity removes no pod for another ${formatDuration(coolingForMs)}`;
      draft.atLeast(replicas, 'cooldown', describe);
    }
    const allowance = this.#budget.allowance(replicas, nowMs);
    if (!allowance) return;
    const { budget, removed, renewsInMs } = allowance;
    draft.atLeast(replicas - Math.max(0, budget - removed), 'max-disruption', () => {
      const used = removed > 0 ? `, ${removed} went, and the next may go in ${formatDuration(renewsInMs)}` : '';
      return `max-disruption lets ${count(budget, 'pod')} go in ${formatDuration(this.#policy.disruptionPeriodMs)}${used}`;
    });
  }

  #bound(draft: DraftDecision): void {
    const { initialScale } = this.#policy;
    const { minScale, maxScale, spans, cannotWake } = draft.limits;
    draft.atLeast(
      minScale,
      spans.minScale ? 'schedule' : 'min-scale',
      () => `min-scale is ${minScale}${during(spans.minScale)}`,
    );
    if (this.#state.awaitsInitialScale) {
      draft.atLeast(initialScale, 'initial-scale', () => `initial-scale is ${initialScale} until that many are ready`);
    }
    keepFloor(draft);
    if (cannotWake) draft.atLeast(1, 'floor', () => 'none of its signals could wake it from zero');
    if (maxScale === 0) return;
    draft.atMost(
      maxScale,
      spans.maxScale ? 'schedule' : 'max-scale',
      () => `max-scale is ${maxScale}${during(spans.maxScale)}`,
    );
  }

  #retainLastPod(draft: DraftDecision): void {
    const { fleet, nowMs } = draft;
    this.#state.unwantedSinceMs = draft.replicas === 0 ? Math.min(this.#state.unwantedSinceMs, nowMs) : Infinity;
    const retainedForMs = this.#state.unwantedSinceMs + this.#policy.scaleToZeroPodRetentionPeriodMs - nowMs;
    if (fleet.replicas === 0 || retainedForMs <= 0) return;
    const describe = () =>
      `scale-to-zero-pod-retention-period keeps the last pod for another ${formatDuration(retainedForMs)}`;
    draft.atLeast(1, 'last-pod', describe);
  }

  /** Unlike the key of that name it is a decision like any other, so a zero waits for the activator. */
  #pauseOnSchedule(draft: DraftDecision): void {
    const { pausedReplicas, spans } = draft.limits;
    if (pausedReplicas === undefined) return;
    const describe = () => `paused-replicas is ${pausedReplicas}${during(spans.pausedReplicas)}`;
    draft.exactly(pausedReplicas, 'schedule', describe);
    keepFloor(draft);
  }

  /** After the present bounds, since the span that is ending must not make the next one's pods late. */
  #startEarly(draft: DraftDecision): void {
    const { early } = draft.limits;
    if (!early) return;
    const describe = () =>
      `the schedule asks for ${count(early.replicas, 'pod')} in ${formatDuration(early.inMs)}, which have to start now`;
    draft.atLeast(early.replicas, 'schedule', describe);
  }

  /** What a person or the actuator has ordered wins over every other rule. */
  #override(draft: DraftDecision, fleet: Fleet): boolean {
    const { paused, pausedReplicas } = this.#policy;
    const hold = constraintOf(fleet, 'HOLD');
    if (pausedReplicas !== undefined)
      draft.exactly(pausedReplicas, 'paused', () => `paused-replicas is ${pausedReplicas}`);
    else if (paused) draft.exactly(fleet.replicas, 'paused', () => 'scaling is paused');
    else if (hold) draft.exactly(fleet.replicas, 'blocked', () => hold.message);
    else return false;
    return true;
  }

  /** Only where `routing` moves the traffic. Around a Service with a selector, the actuator times this itself. */
  #awaitActivator(
    draft: DraftDecision,
    { replicas, routingControl = 'FULL' }: Fleet,
    { routing, proxiedForMs }: Route,
  ): void {
    const leftMs = this.#policy.scaleToZeroGracePeriodMs - proxiedForMs;
    if (replicas === 0 || routingControl !== 'FULL' || routing !== 'PROXY' || leftMs <= 0) return;
    draft.atLeast(
      1,
      'last-pod',
      () => `the last pod stays ${formatDuration(leftMs)} more while traffic moves to the activator`,
    );
  }

  save(): SavedState {
    return {
      fleet: { ...this.#state },
      trust: this.#trust.save(),
      removals: this.#budget.save(),
      router: this.#router.save(),
    };
  }
}
