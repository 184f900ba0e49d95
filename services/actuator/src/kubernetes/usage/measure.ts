// From a workload's pods, and what the resource metrics API says of them, to the figures of one report.
import { parseDurationMs } from '@tidegate/base';
import type { Stat } from '@tidegate/core';
import { type Resource, resourceTargetOf } from '@tidegate/core/policy';
import { type PodUsage, usageOf } from '@tidegate/core/usage';
import {
  appRequestOf,
  isExtraPod,
  missingRequestMessage,
  type Pod,
  type PodMetrics,
  readQuantity,
  SIDECAR_CONTAINER,
} from '@tidegate/workload-rules';
import type { Observation } from '../cluster/observation.ts';
import { conditionOf } from '../cluster/pods.ts';

export type Measurement = Pick<Stat, 'usage' | 'valueError'>;

/** By the name of the pod. */
export type NamespaceMetrics = ReadonlyMap<string, PodMetrics>;

const fromThousandths = (amount: number): number => amount / 1000;

const timeMsOf = (time: string | undefined): number => (time ? Date.parse(time) : 0);

/** A pod with a container that lacks its figure has no figure. */
function sampleOf(metrics: PodMetrics | undefined, resource: Resource): PodUsage['sample'] {
  const { containers, timestamp, window } = metrics ?? {};
  const amounts = (containers ?? [])
    .filter(({ name }) => name !== SIDECAR_CONTAINER)
    .map(({ usage }) => readQuantity(usage?.[resource] ?? ''));
  if (amounts.length === 0 || !amounts.every((amount) => amount !== undefined)) return undefined;
  return {
    used: fromThousandths(amounts.reduce((sum, amount) => sum + amount)),
    fromMs: timeMsOf(timestamp) - (parseDurationMs(window ?? '') ?? 0),
  };
}

function lifeOf(pod: Pod): Pick<PodUsage, 'isPending' | 'startedAtMs' | 'readiness'> {
  const { phase, startTime } = pod.status ?? {};
  const ready = conditionOf(pod, 'Ready');
  return {
    isPending: phase === 'Pending',
    startedAtMs: startTime ? timeMsOf(startTime) : undefined,
    readiness: ready && { isUnready: ready.status === 'False', sinceMs: timeMsOf(ready.lastTransitionTime) },
  };
}

export function measure(
  { workload, assessment: { policy }, pods }: Pick<Observation, 'workload' | 'assessment' | 'pods'>,
  resource: Resource,
  metrics: NamespaceMetrics,
  nowMs: number,
): Measurement {
  const isPercentage = policy && resourceTargetOf(policy, resource)?.isPercentage;
  // An idle preview uses next to no CPU, but its memory would pass for as much load again.
  const counted = resource === 'memory' ? pods.filter((pod) => !isExtraPod(pod, workload)) : pods;
  const usages: PodUsage[] = [];
  for (const pod of counted) {
    const request = isPercentage ? appRequestOf(pod.spec, resource) : { amount: 0 };
    if ('missingIn' in request) return { valueError: missingRequestMessage(resource, request.missingIn) };
    const sample = sampleOf(metrics.get(pod.metadata.name), resource);
    usages.push({ ...lifeOf(pod), requested: fromThousandths(request.amount), sample });
  }
  return { usage: usageOf(usages, resource, nowMs) };
}
