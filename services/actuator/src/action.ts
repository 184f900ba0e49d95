// Every check that stands between a decision and the pods. How many pods there should be is core's to decide: these
// rest on what only an actuator knows, or knows first. docs/kubernetes-scaling.md lists them.
import type { Constraint, Policy } from '@tidegate/core';
import type { Delivery } from './backend.ts';

/** A workload as its backend sees it at this moment. */
export interface Situation {
  /** The pods asked for. */
  replicas: number;
  /** `undefined` where its annotations make no valid policy. */
  policy: Policy | undefined;
  constraints?: readonly Constraint[];
  /** Its latest decision, if one has come. */
  delivery: Delivery | undefined;
  /** It is at zero for a request to wake, and not because somebody stopped it. */
  isAsleep?: boolean;
  /** For one that is asleep: we removed its pods, and did not just find it at zero. */
  hasRun?: boolean;
  isClusterPaused?: boolean;
  /** It has opted out, and is being handed back. */
  isLeaving?: boolean;
}

type WhyKept =
  | 'settled'
  | 'shadow'
  | 'paused'
  | 'invalid-policy'
  | 'no-decision'
  | 'constrained'
  /** The decision is old. The aggregator repeats one that is not yet applied, so waiting is enough. */
  | 'stale'
  /** The decision was made for another number of pods. The next will be made for this one. */
  | 'outdated';

export type ScaleAction =
  | { action: 'scale'; replicas: number; cause: 'decision' | 'paused-replicas' }
  | { action: 'scale'; replicas: 1; cause: 'cannot-sleep'; obstacle: string };

type WaitAction = { action: 'wait'; untilMs: number };

/** What an actuator does about a decision, or why it does nothing. */
export type Action = ScaleAction | WaitAction | { action: 'keep'; why: WhyKept };

/** The times before which a Kubernetes workload may not be changed in some way. Local processes have none. */
export interface Waits {
  /** Another writer is being backed off from until then. */
  noWriteUntilMs: number;
  /** An HPA's number, or one from a wrong count, is kept until then. Infinite while our view may be out of date. */
  noRemovalUntilMs: number;
  /** When the activators will have been in the path for the grace period. Infinite while they are not in it. */
  lastPodMayGoAtMs: number;
}

const keep = (why: WhyKept): Action => ({ action: 'keep', why });

export const hasConstraint = ({ constraints = [] }: Pick<Situation, 'constraints'>, kind: Constraint['kind']) =>
  constraints.some((each) => each.kind === kind);

export const isShadowed = (situation: Pick<Situation, 'policy' | 'constraints'>): boolean =>
  situation.policy?.mode === 'shadow' || hasConstraint(situation, 'SHADOW');

export const isPaused = ({ policy }: Situation): boolean => !!policy?.paused || policy?.pausedReplicas !== undefined;

/** Why no request could wake it, though nobody has asked for it to be left alone. */
function whyItCannotSleep(situation: Situation): string | undefined {
  const { policy, constraints, hasRun, isClusterPaused, isLeaving } = situation;
  if (isLeaving) return 'Tidegate no longer manages it.';
  if (!hasRun || isClusterPaused || isPaused(situation)) return undefined;
  if (policy?.mode === 'shadow') return 'It is in shadow mode.';
  const obstacle = constraints?.find(({ kind }) => kind !== 'NOTICE');
  return obstacle?.message ?? (policy ? undefined : 'Its policy is invalid.');
}

/**
 * The pause, the mode and the constraints are read from the backend's own copy, although the guard has applied them
 * too, so that they hold with NATS down, and before the aggregator has heard of them.
 */
export function actionFor(situation: Situation): Action {
  const { replicas, policy, delivery, isAsleep } = situation;
  const obstacle = isAsleep && whyItCannotSleep(situation);
  if (obstacle) return { action: 'scale', replicas: 1, cause: 'cannot-sleep', obstacle };
  if (!policy) return keep('invalid-policy');
  if (isShadowed(situation)) return keep('shadow');
  if (policy.pausedReplicas !== undefined && policy.pausedReplicas !== replicas) {
    return { action: 'scale', replicas: policy.pausedReplicas, cause: 'paused-replicas' };
  }
  if (isPaused(situation)) return keep('paused');
  if (!delivery) return keep('no-decision');

  const { desiredReplicas, replicas: assumed, shadow, reason } = delivery.decision;
  if (shadow) return keep('shadow');
  // The pause has been lifted since, so its number no longer speaks for anybody.
  if (reason === 'paused') return keep('outdated');
  if (desiredReplicas === replicas) return keep('settled');
  if (hasConstraint(situation, 'HOLD')) return keep('constrained');

  if (desiredReplicas < replicas) {
    if (desiredReplicas === 0 && hasConstraint(situation, 'FLOOR')) return keep('constrained');
    if (!delivery.isFresh()) return keep('stale');
    if (assumed !== replicas) return keep('outdated');
  } else if (assumed !== replicas) {
    // A rise need not wait for the registry to catch up with the last one, but "stay as you are" is no rise.
    if (desiredReplicas <= assumed) return keep('outdated');
    if (!delivery.isFresh()) return keep('stale');
  }
  return { action: 'scale', replicas: desiredReplicas, cause: 'decision' };
}

/** As much of a change from `replicas` as may be made now. Until the last pod may go, all the others do. */
export function afterWaits(
  wanted: ScaleAction,
  replicas: number,
  waits: Waits,
  nowMs: number,
): ScaleAction | WaitAction {
  const { noWriteUntilMs, noRemovalUntilMs, lastPodMayGoAtMs } = waits;
  // A number from paused-replicas is an order. No request would end its zero, so it need not wait for the activators.
  const isDecidedRemoval = wanted.cause === 'decision' && wanted.replicas < replicas;
  const untilMs = Math.max(noWriteUntilMs, isDecidedRemoval ? noRemovalUntilMs : -Infinity);
  if (nowMs < untilMs) return { action: 'wait', untilMs };
  if (!isDecidedRemoval || wanted.replicas > 0 || nowMs >= lastPodMayGoAtMs) return wanted;
  return replicas > 1 ? { ...wanted, replicas: 1 } : { action: 'wait', untilMs: lastPodMayGoAtMs };
}
