// The autoscalers that can be converted, as they run today: with the defaults of their own projects filled in.
import { type Autoscaler, controllerOf, type KubernetesObject, type Labels, nameOf } from '../objects.ts';

export interface ScalingRules {
  stabilizationWindowMs: number;
  selectPolicy: 'Max' | 'Min' | 'Disabled';
  policies: { type: 'Pods' | 'Percent'; value: number; periodMs: number }[];
  tolerance: number;
}

export type Behavior = Record<'scaleUp' | 'scaleDown', ScalingRules>;

export type TargetType = 'Utilization' | 'AverageValue' | 'Value';

export interface SourceMetric {
  /** An HPA's `Resource`, `ContainerResource`, `Pods`, `Object` or `External`, or the type of a KEDA trigger. */
  type: string;
  /** Of an HPA's resource or metric. */
  name?: string;
  targetType: TargetType;
  /** A percentage, cores, bytes or the metric's own unit. Absent where it could not be read. */
  target?: number;
  /** KEDA wakes the workload above this. */
  activation?: number;
  /** The name of the signal that it became, such as `cpu`, `requests`, `queue.urgent` or `schedule`. */
  signal?: string;
}

interface Bounds {
  minReplicas: number;
  maxReplicas: number;
}

export interface HpaSource extends Bounds {
  source: 'hpa';
  metrics: SourceMetric[];
  behavior: Behavior;
}

export interface KedaSource extends Bounds {
  source: 'keda';
  idleReplicas?: number;
  pollingIntervalMs: number;
  cooldownMs: number;
  triggers: SourceMetric[];
  behavior: Behavior;
}

export interface KedaHttpSource extends Bounds {
  source: 'keda-http';
  metric: 'concurrency' | 'rps';
  target: number;
  /** Of a rate. */
  windowMs?: number;
  pollingIntervalMs: number;
  cooldownMs: number;
  behavior: Behavior;
}

/** A `maxReplicas` of 0 means no limit. */
export interface KnativeSource extends Bounds {
  source: 'knative';
  class: 'kpa' | 'hpa';
  /** Its settings as a policy, by bare key. For `kpa`, the algorithm `knative` then decides as Knative does. */
  settings: Labels;
}

export type SourceAutoscaler = HpaSource | KedaSource | KedaHttpSource | KnativeSource;

/** An earlier kind makes objects of a later one. */
export const AUTOSCALER_KINDS = ['HTTPScaledObject', 'ScaledObject', 'HorizontalPodAutoscaler'];

/** KEDA's objects may omit the kind, and their first versions had other names for the name. */
export function scaleTargetOf({ spec: { scaleTargetRef: target } }: Autoscaler): { kind: string; name: string } {
  return { kind: target.kind || 'Deployment', name: target.name ?? target.deploymentName ?? target.deployment ?? '' };
}

export function autoscalersOf(workload: KubernetesObject, autoscalers: readonly Autoscaler[]): Autoscaler[] {
  return autoscalers.filter((autoscaler) => {
    const { kind, name } = scaleTargetOf(autoscaler);
    return name === nameOf(workload) && kind === workload.kind;
  });
}

/** Without those that another of them has made, and would make again. */
export function withoutGenerated(autoscalers: readonly Autoscaler[]): Autoscaler[] {
  const isGenerated = ({ metadata }: Autoscaler) => {
    const owner = controllerOf(metadata);
    return autoscalers.some((other) => other.kind === owner?.kind && nameOf(other) === owner?.name);
  };
  const rank = ({ kind = '' }: Autoscaler) => AUTOSCALER_KINDS.indexOf(kind);
  return autoscalers.filter((each) => !isGenerated(each)).sort((a, b) => rank(a) - rank(b));
}
