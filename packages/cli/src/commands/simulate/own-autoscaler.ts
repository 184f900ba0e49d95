import { MINUTE_MS } from '@tidegate/base';
import type { Policy } from '@tidegate/core';
import { POLICY_PREFIX, queriesOf, withLabel } from '@tidegate/core/policy';
import { Timetable } from '@tidegate/core/timetable';
import {
  type BehaviorRules,
  type Contender,
  DEFAULT_BEHAVIOR,
  requestRateWindowMs,
  type Trigger,
} from '@tidegate/simulator';
import type { Behavior, KnativeSource, SourceAutoscaler, SourceMetric } from '@tidegate/workload-rules';

/** Only a metrics adapter knows the window of an HPA's rate. */
const ASSUMED_WINDOW_MS = MINUTE_MS;
const LABELS = { hpa: 'your HPA', keda: 'your KEDA', 'keda-http': 'your HTTP add-on', knative: 'your Knative' };

export interface Setting {
  /** The converted policy, which has a trigger's query and its times in the form that the model reads. */
  policy: Policy;
  requestedCores: number;
}

function rulesOf({ scaleUp, scaleDown }: Behavior): BehaviorRules {
  const [up, down] = [scaleUp, scaleDown].map(({ stabilizationWindowMs, selectPolicy, policies }) => ({
    stabilizationMs: stabilizationWindowMs,
    select: selectPolicy,
    policies,
  }));
  return { up, down } as BehaviorRules;
}

const cpuTrigger = (amount: number, isPercentage: boolean, { requestedCores }: Setting): Trigger => ({
  kind: 'cpu',
  coresPerPod: isPercentage ? (amount / 100) * requestedCores : amount,
});

function triggerOf(
  { signal, target, targetType, activation = 0 }: SourceMetric,
  setting: Setting,
): Trigger | undefined {
  if (signal === 'schedule') {
    const timetable = new Timetable({ ...setting.policy, minScale: 0 });
    return { kind: 'cron', replicasAt: (nowMs) => timetable.boundsAt(nowMs).minScale };
  }
  if (!target) return undefined;
  if (signal === 'cpu') return cpuTrigger(target, targetType === 'Utilization', setting);
  const query = queriesOf(setting.policy).find(({ label }) => withLabel('query', label) === signal)?.policy.query;
  const windowMs = signal === 'requests' ? ASSUMED_WINDOW_MS : requestRateWindowMs(query ?? '');
  return windowMs ? { kind: 'rps', windowMs, target, perPod: targetType !== 'Value', activation } : undefined;
}

function ownKnative(
  { class: kind, settings, minReplicas, maxReplicas }: KnativeSource,
  setting: Setting,
): Contender['own'] {
  if (kind === 'kpa') {
    return {
      annotations: Object.fromEntries(Object.entries(settings).map(([key, text]) => [POLICY_PREFIX + key, text])),
    };
  }
  const { cpuTarget, scaleDownDelayMs = 0 } = setting.policy;
  const behavior = { ...DEFAULT_BEHAVIOR, down: { ...DEFAULT_BEHAVIOR.down, stabilizationMs: scaleDownDelayMs } };
  const triggers = cpuTarget ? [cpuTrigger(cpuTarget.amount, cpuTarget.isPercentage, setting)] : [];
  return { settings: { minReplicas, maxReplicas: maxReplicas || Infinity, behavior, triggers } };
}

/** The autoscaler as the model runs it, and the names of its signals that the model lacks. */
export function ownAutoscaler(source: SourceAutoscaler, setting: Setting): { contender: Contender; leftOut: string[] } {
  const entry = { label: LABELS[source.source], kind: 'knative', changes: {} } as const;
  if (source.source === 'knative') return { contender: { ...entry, own: ownKnative(source, setting) }, leftOut: [] };

  const triggers: Trigger[] = [];
  const leftOut: string[] = [];
  if (source.source === 'keda-http') {
    const { metric: kind, target, windowMs = ASSUMED_WINDOW_MS } = source;
    triggers.push({ kind, windowMs, target, perPod: true, activation: 0 } as Trigger);
  } else {
    for (const metric of source.source === 'hpa' ? source.metrics : source.triggers) {
      const trigger = triggerOf(metric, setting);
      if (trigger) triggers.push(trigger);
      else leftOut.push(metric.name ?? metric.type);
    }
  }

  const { minReplicas, maxReplicas } = source;
  const idleReplicas =
    (source.source === 'keda' ? source.idleReplicas : undefined) ?? (minReplicas === 0 ? 0 : undefined);
  // With nothing in the model to wake it, it would never leave zero.
  const sleeps = source.source !== 'hpa' && idleReplicas !== undefined && triggers.some(({ kind }) => kind !== 'cpu');
  const settings = {
    minReplicas,
    maxReplicas: maxReplicas || Infinity,
    behavior: rulesOf(source.behavior),
    triggers,
    // A pause with no number leaves the pods that the simulation starts with.
    pausedReplicas: setting.policy.pausedReplicas ?? (setting.policy.paused ? Math.max(1, minReplicas) : undefined),
    sleep: sleeps ? { idleReplicas, pollingMs: source.pollingIntervalMs, cooldownMs: source.cooldownMs } : undefined,
    intercepts: source.source === 'keda-http',
  };
  return { contender: { ...entry, own: { settings } }, leftOut };
}
