import { constraintsOf } from '@tidegate/workload-rules';
import { hasConstraint, isShadowed, type Situation } from '../../action.ts';
import { isOptedIn, replicasOf } from '../cluster/workload.ts';
import { ADOPTED_AT_ZERO } from '../state/state.ts';
import {
  clusterPaused,
  PODS_NOT_FOUND,
  podsBypassed,
  portsExhausted,
  RELEASED,
  STOPPED,
  UPDATING,
} from './constraints.ts';
import type { Facts } from './facts.ts';

/** The facts as `actionFor` takes them: every constraint on the workload, and whose its zero is. */
export function situationOf(facts: Facts): Required<Situation> {
  const { workload, assessment, ports, state, delivery, clusterPause } = facts;
  const replicas = replicasOf(workload);
  const isLeaving = !isOptedIn(workload);
  const portless = assessment.routes.map(({ name }) => name).filter((name) => ports[name] === undefined);
  const isRefused = assessment.findings.some(({ effect }) => effect === 'refuse');
  const policy = isRefused ? undefined : assessment.policy;
  const constraints = constraintsOf(assessment.findings);
  if (!hasConstraint({ constraints }, 'HOLD')) constraints.push(...podsBypassed(facts));
  if (facts.hasUnknownPods) constraints.push(PODS_NOT_FOUND);
  if (workload.custom?.versions?.isUpdating) constraints.push(UPDATING);
  if (portless.length > 0) constraints.push(portsExhausted(portless));

  // Whoever labels a workload that is at zero wants requests to wake it, if they can.
  const adoptsZero = !isRefused && !isShadowed({ policy, constraints });
  const isOurZero = replicas === 0 && (state ? state.sleptAtGeneration !== undefined : adoptsZero);
  // One that was ordered to zero is handed back at zero.
  const isAsleep = isOurZero && !(isLeaving && policy?.pausedReplicas === 0);
  const hasRun = (state?.sleptAtGeneration ?? ADOPTED_AT_ZERO) !== ADOPTED_AT_ZERO;
  if (replicas === 0 && !isAsleep && !isShadowed({ policy, constraints }) && policy?.pausedReplicas === undefined) {
    constraints.push(STOPPED);
  }
  if (clusterPause) constraints.unshift(clusterPaused(clusterPause.reason));
  const isClusterPaused = clusterPause !== undefined;
  return {
    replicas,
    policy,
    constraints: isLeaving ? [RELEASED] : constraints,
    delivery,
    isAsleep,
    hasRun,
    isClusterPaused,
    isLeaving,
  };
}

/** It is set before the zero is written, and cleared only by a later generation, which a stale view never shows. */
export function sleptAtGeneration({ workload, state }: Facts, { isAsleep }: Situation, isGoingToSleep: boolean) {
  const generation = workload.metadata.generation ?? 0;
  if (isGoingToSleep) return generation;
  const marked = state?.sleptAtGeneration;
  if (isAsleep) return marked ?? ADOPTED_AT_ZERO;
  return marked !== undefined && generation <= marked ? marked : undefined;
}
