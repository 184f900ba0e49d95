// From each pod's use of CPU or memory to the totals that are reported. Pods are grouped as the HPA groups them.
import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Usage } from '../../ledger/stat.ts';
import type { Resource } from '../../policy/signals.ts';

/** The controller manager's defaults: its `cpu-initialization-period` and its `initial-readiness-delay`. */
const STARTING_MS = 5 * MINUTE_MS;
const FIRST_READINESS_MS = 30 * SECOND_MS;

/** A pod that is not stopping and has not failed, without its sidecar. Amounts are in cores or bytes. */
export interface PodUsage {
  isPending: boolean;
  startedAtMs: number | undefined;
  /** Its `Ready` condition, and when that last changed. */
  readiness: { isUnready: boolean; sinceMs: number } | undefined;
  /** 0 where the target is not a percentage. */
  requested: number;
  /** `fromMs` is the start of the time that was measured. */
  sample: { used: number; fromMs: number } | undefined;
}

/** A start takes CPU that says nothing of the load. */
function isStarting({ startedAtMs, readiness }: PodUsage, sampleFromMs: number, nowMs: number): boolean {
  if (startedAtMs === undefined || !readiness) return true;
  if (nowMs < startedAtMs + STARTING_MS) return readiness.isUnready || sampleFromMs < readiness.sinceMs;
  // Later, only a pod that has never been ready.
  return readiness.isUnready && readiness.sinceMs < startedAtMs + FIRST_READINESS_MS;
}

export const noUsage = (): Usage => ({
  used: 0,
  measuredPods: 0,
  measuredRequested: 0,
  missingPods: 0,
  missingRequested: 0,
  unreadyPods: 0,
  unreadyRequested: 0,
});

export function usageOf(pods: readonly PodUsage[], resource: Resource, nowMs: number): Usage {
  const usage = noUsage();
  for (const pod of pods) {
    const { isPending, sample, requested } = pod;
    if (isPending || (sample && resource === 'cpu' && isStarting(pod, sample.fromMs, nowMs))) {
      usage.unreadyPods++;
      usage.unreadyRequested += requested;
    } else if (!sample) {
      usage.missingPods++;
      usage.missingRequested += requested;
    } else {
      usage.measuredPods++;
      usage.measuredRequested += requested;
      usage.used += sample.used;
    }
  }
  return usage;
}
