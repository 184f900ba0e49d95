// What is wrong with keys that are each well formed.
import { quote } from '@tidegate/base';
import { countsRequests, type Labelled, signalNamesOf, viewsOf, withLabel } from './signals.ts';
import { OPERATOR_DEFAULT, type Policy } from './table.ts';

const isOperators = ({ settings }: Policy, key: string): boolean =>
  settings.some((setting) => setting.key === key && setting.origin === OPERATOR_DEFAULT);

function crossedBounds(policy: Policy): string[] {
  const { minScale, maxScale, maxScaleLimit, activationScale, pausedReplicas, fallbackReplicas, schedule } = policy;
  const named = (key: string, value: number) =>
    `${key} ${value}${isOperators(policy, key) ? ` (${OPERATOR_DEFAULT})` : ''}`;
  const notAbove = (key: string, value: number | undefined, ceilingKey: string, ceiling: number) =>
    ceiling > 0 && value && value > ceiling ? [`${named(key, value)} is above ${named(ceilingKey, ceiling)}`] : [];
  const withinLimit = (key: string, value: number | undefined) =>
    notAbove(key, value, 'max-scale-limit', maxScaleLimit);
  return [
    ...notAbove('min-scale', minScale, 'max-scale', maxScale),
    ...notAbove('activation-scale', activationScale, 'max-scale', maxScale),
    ...withinLimit('max-scale', maxScale),
    ...withinLimit('paused-replicas', pausedReplicas),
    ...withinLimit('fallback-replicas', fallbackReplicas),
    ...(schedule ?? []).flatMap((span) =>
      withinLimit(
        `in the schedule's span ${quote(span.text)},`,
        Math.max(span.minScale ?? 0, span.maxScale ?? 0, span.pausedReplicas ?? 0),
      ),
    ),
  ];
}

function missingCompanions({ label, policy }: Labelled): string[] {
  const { queueUri, targetMessagesPerWorker, secondsToProcessOneJob, query, queryTarget, queryServer } = policy;
  const name = (key: string) => withLabel(key, label);
  // An operator's default is there for the workloads that have a use for it.
  const isAsked = (key: string) =>
    policy.settings.some((each) => each.key === name(key)) && !isOperators(policy, name(key));
  const needs = (key: string, other: string) => `${name(key)} needs ${other}`;
  const problems: string[] = [];

  if (queueUri !== undefined && targetMessagesPerWorker === undefined && !secondsToProcessOneJob) {
    problems.push(needs('queue-uri', `${name('target-messages-per-worker')} or ${name('seconds-to-process-one-job')}`));
  }
  if (query !== undefined && queryTarget === undefined) problems.push(needs('query', name('query-target')));
  if (query !== undefined && queryServer === undefined) problems.push(needs('query', 'query-server'));
  if (query === undefined && isAsked('query-target')) problems.push(needs('query-target', name('query')));
  if (!label) return problems;

  if (query === undefined && isAsked('query-server')) problems.push(needs('query-server', name('query')));
  for (const key of queueUri === undefined ? ['target-messages-per-worker', 'seconds-to-process-one-job'] : []) {
    if (isAsked(key)) problems.push(needs(key, name('queue-uri')));
  }
  return problems;
}

function incompleteAppMetric(policy: Policy): string[] {
  const { appMetric, appMetricTarget, appMetricsUrl } = policy;
  if (appMetric !== undefined) return appMetricTarget === undefined ? ['app-metric needs app-metric-target'] : [];
  return Object.entries({ 'app-metric-target': appMetricTarget, 'app-metrics-url': appMetricsUrl })
    .filter(([key, value]) => value !== undefined && !isOperators(policy, key))
    .map(([key]) => `${key} needs app-metric`);
}

function unusableObjective(policy: Policy): string[] {
  const { latencyObjectiveMs, latencyPercentile, algorithm } = policy;
  if (latencyObjectiveMs === undefined) {
    const isAsked = latencyPercentile !== undefined && !isOperators(policy, 'latency-percentile');
    return isAsked ? ['latency-percentile needs latency-objective'] : [];
  }
  if (isOperators(policy, 'latency-objective')) return [];
  if (algorithm === 'knative')
    return ['latency-objective needs algorithm adaptive, since knative goes by target alone'];
  return countsRequests(policy) ? [] : ['latency-objective needs count-requests to be true, since it times requests'];
}

/** It would be held at zero for ever. */
function nothingToGoBy(policy: Policy): string[] {
  const { countRequests, schedule, minScale, paused, pausedReplicas } = policy;
  const isOrdered = Boolean(schedule?.length) || minScale > 0 || paused || pausedReplicas !== undefined;
  if (countRequests !== false || isOrdered || signalNamesOf(policy).length > 0) return [];
  return ['count-requests is false, so it needs another signal, a schedule or a min-scale'];
}

export function contradictions(policy: Policy): string[] {
  return [
    ...crossedBounds(policy),
    ...viewsOf(policy).flatMap(missingCompanions),
    ...incompleteAppMetric(policy),
    ...unusableObjective(policy),
    ...nothingToGoBy(policy),
  ];
}
