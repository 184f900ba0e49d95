// What makes a change of scale wait: another writer, an HPA that has just gone, or a count that was wrong.
import { hasConstraint, isPaused, isShadowed, type Situation } from '../../action.ts';
import { isReady } from '../cluster/pods.ts';
import { handoverNotice, podsBypassed, recountNotice } from './constraints.ts';
import type { Facts } from './facts.ts';
import { foreignWritesAfter } from './memory.ts';

/** Nobody is in the way who scales a paused or shadowed workload, or starts one that was stopped. */
export function foreignWritesOf({ workload, state, memory, nowMs }: Facts, situation: Situation) {
  const isResuming = memory.replicas === 0 && state?.sleptAtGeneration === undefined;
  const followsLoad =
    situation.policy && !isPaused(situation) && !isShadowed(situation) && !hasConstraint(situation, 'HOLD');
  return followsLoad && !isResuming ? foreignWritesAfter(memory, workload, nowMs) : undefined;
}

/** An HPA's number is kept for a window after the HPA has gone. */
export function handoverOf({ assessment, state, memory, nowMs }: Facts) {
  const hasAutoscaler = assessment.findings.some(({ effect }) => effect === 'shadow');
  const unshadowedAtMs = state?.shadowed && !hasAutoscaler ? (memory.unshadowedAtMs ?? nowMs) : undefined;
  const windowMs = assessment.policy?.windowMs ?? 0;
  const endMs = (unshadowedAtMs ?? -Infinity) + windowMs;
  const notices = nowMs < endMs ? [handoverNotice(windowMs)] : [];
  return { endMs, notices, isShadowed: hasAutoscaler || nowMs < endMs, memory: { unshadowedAtMs } };
}

/** A window that began while requests went uncounted would take a busy workload for an idle one. */
export function recountOf(facts: Facts) {
  const { assessment, pods, memory, nowMs } = facts;
  const isHeld = assessment.findings.some(({ effect, code }) => effect === 'hold' && code !== 'invalid-policy');
  const isMiscounted = (isHeld && pods.some(isReady)) || podsBypassed(facts).length > 0;
  const windowMs = assessment.policy?.windowMs ?? 0;
  const endMs = isMiscounted ? Infinity : Math.min(memory.recountEndMs ?? -Infinity, nowMs + windowMs);
  const notices = !isMiscounted && nowMs < endMs ? [recountNotice(windowMs)] : [];
  return { endMs, notices, memory: { recountEndMs: endMs } };
}
