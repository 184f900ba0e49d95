import { SECOND_MS } from '@tidegate/base';
import { actionFor, hasConstraint, isShadowed, type Situation } from '../../action.ts';
import { planRouting } from '../routing/plan-routing.ts';
import type { Facts } from './facts.ts';

/** After our write of 0, a pod may look ready for a moment though it is about to be stopped. */
const STOPPING_MS = 3 * SECOND_MS;

/** Unlike the action itself, this stays true from the step down to one pod until the decision that has seen that step. */
function isHeadingForZero(situation: Situation): boolean {
  const assumed = situation.delivery?.decision.replicas ?? situation.replicas;
  const next = actionFor({ ...situation, replicas: Math.max(1, assumed) });
  return next.action === 'scale' && next.replicas === 0;
}

/** The way that requests take, and what that allows for the last pod. */
export function pathOf(facts: Facts, situation: Situation, isHandedBack: boolean) {
  const { workload, assessment, memory, nowMs } = facts;
  const { replicas, policy, isAsleep } = situation;
  const isStopped = replicas === 0 && !isAsleep && policy?.pausedReplicas === undefined;
  const mayProxy =
    assessment.routingControl !== 'NEVER_PROXY' &&
    !isShadowed(situation) &&
    !hasConstraint(situation, 'FLOOR') &&
    !isStopped;
  const isHeadingDown = replicas > 0 && isHeadingForZero(situation);
  const stoppingEndMs = (memory.sleptAtMs ?? -Infinity) + STOPPING_MS;
  const { writes, whyNotCovered } = planRouting({
    workloadName: workload.metadata.name,
    services: isHandedBack || facts.hasUnknownPods ? [] : facts.services,
    ourSlices: facts.ourSlices,
    activators: facts.activators,
    activatorPorts: facts.ports,
    mayProxy,
    isAroundZero: replicas === 0 || isHeadingDown || nowMs < stoppingEndMs,
    routing: facts.delivery?.decision.routing,
    isRefused: memory.sliceRefusal !== undefined,
  });

  const coveredSinceMs = isHeadingDown && mayProxy && !whyNotCovered ? (memory.coveredSinceMs ?? nowMs) : undefined;
  const graceEndMs = (coveredSinceMs ?? Infinity) + (policy?.scaleToZeroGracePeriodMs ?? 0);
  return {
    writes,
    mayProxy,
    whyLastPodStays: isHeadingDown ? whyNotCovered : undefined,
    lastPodMayGoAtMs: assessment.sidecarRole === 'proxy' ? graceEndMs : -Infinity,
    isHeadingDown,
    stoppingEndMs,
    memory: { coveredSinceMs },
  };
}
