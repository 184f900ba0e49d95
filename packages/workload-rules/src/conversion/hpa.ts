// A HorizontalPodAutoscaler of any version. v2beta1 spells a metric flat, and v1 keeps that spelling in annotations.
import type { Autoscaler } from '../objects.ts';
import { convertBehavior } from './behavior.ts';
import type { Draft } from './draft.ts';
import type { Field } from './field.ts';
import { amountOf, convertResourceTarget, isResource } from './resource-target.ts';
import type { HpaSource, SourceMetric, TargetType } from './sources.ts';

const V1_PREFIX = 'autoscaling.alpha.kubernetes.io/';
const DEFAULT_CPU_PERCENTAGE = 80;
const REQUEST_RATE = /requests?[_-]per[_-]sec(ond)?$|(^|[_-])[rq]ps$/i;

/** The names of each type of target, in v2 and in v2beta1. */
const TARGETS = [
  ['Utilization', 'averageUtilization', ['targetAverageUtilization']],
  ['AverageValue', 'averageValue', ['targetAverageValue', 'averageValue']],
  ['Value', 'value', ['targetValue']],
] as const;

/** The controller goes by which value is given, whatever `type` says. */
function targetOf(source: Field): { targetType: TargetType; value: Field } {
  const target = source.at('target');
  const candidates = TARGETS.flatMap(([targetType, name, [flat, ...more]]) =>
    [target.at(name), source.at(flat, ...more)].map((value) => ({ targetType, value })),
  );
  const given = candidates.filter(({ value }) => value.isGiven);
  // For a resource, an averageValue wins over a utilization.
  const chosen = given.find(({ targetType }) => targetType === 'AverageValue') ?? given[0];
  target.at('type').loseUnless([chosen?.targetType.toLowerCase() ?? ''], 'It does not match the value beside it.');
  return chosen ?? { targetType: 'Value', value: target };
}

function byHand({ type, name, targetType, target = 0 }: SourceMetric): string {
  const cause = 'Only the metrics adapter knows where this number comes from.';
  const query = `set query to the PromQL for its total, query-target to ${targetType === 'Value' ? 'what one pod is for' : target}, and query-server`;
  return type === 'Pods'
    ? `${cause} If the app exposes it as a gauge, set app-metric: ${name} on the pod template and app-metric-target: ${target}. If Prometheus has it, ${query}.`
    : `${cause} If it is a queue's backlog, set queue-uri and target-messages-per-worker. If Prometheus has it, ${query}.`;
}

function convertMetric(field: Field, draft: Draft): SourceMetric {
  const type = field.at('type').text() ?? '';
  const source = field.at(type.replace(/^./, (letter) => letter.toLowerCase()));
  const name = source.at('metric').at('name').text() ?? source.at('name', 'metricName').text();
  const { targetType, value } = targetOf(source);
  if (type.endsWith('Resource') && isResource(name)) {
    const container = source.at('container');
    return { type, name, targetType, ...convertResourceTarget(name, { targetType, value, container }, draft) };
  }
  const metric = { type, name, targetType, target: amountOf(value) };
  if (type === 'Pods' && REQUEST_RATE.test(name ?? '') && metric.target) {
    draft.needsRequests = true;
    draft.notes.add(`The metric ${name} is taken for each pod's requests a second, which the sidecar will count.`);
    draft.carry(value, { metric: 'rps', target: metric.target, 'target-utilization-percentage': 100 });
    return { ...metric, signal: 'requests' };
  }
  draft.hasLostWaker = true;
  field.lose(byHand(metric), [type, name].filter(Boolean).join(' '));
  return metric;
}

export function convertHpa({ metadata, spec: given }: Autoscaler, draft: Draft): HpaSource {
  const spec = draft.open(given, 'spec');
  // The other two of v1's annotations hold its status. Zalando's adapter is configured in annotations too.
  const annotations = draft.openAnnotations(
    metadata,
    /^(autoscaling\.alpha\.kubernetes\.io\/(?!conditions|current-metrics)|metric-config\.)/,
  );
  spec.at('scaleTargetRef').take();
  const minReplicas = spec.at('minReplicas').count() ?? 1;
  const maxReplicas = spec.at('maxReplicas').count(1) ?? 0;
  if (!spec.at('maxReplicas').isGiven)
    spec.at('maxReplicas').lose('It is missing, so there is no limit. Set max-scale.');
  draft.carry(spec.at('minReplicas'), { 'min-scale': minReplicas });
  draft.carry(spec.at('maxReplicas'), { 'max-scale': maxReplicas });

  const listed = [spec.at('metrics'), annotations.at(`${V1_PREFIX}metrics`).json()].flatMap((list) => list.items());
  const metrics = listed.map((metric) => convertMetric(metric, draft));
  const cpu = spec.at('targetCPUUtilizationPercentage');
  if (cpu.isGiven || metrics.length === 0) {
    const target = cpu.count(1) ?? DEFAULT_CPU_PERCENTAGE;
    draft.carry(cpu, { 'cpu-target': `${target}%` });
    metrics.push({ type: 'Resource', name: 'cpu', targetType: 'Utilization', target, signal: 'cpu' });
  }
  const rules = spec.at('behavior').isGiven ? spec.at('behavior') : annotations.at(`${V1_PREFIX}behavior`).json();
  return { source: 'hpa', minReplicas, maxReplicas, metrics, behavior: convertBehavior(rules, maxReplicas, draft) };
}
