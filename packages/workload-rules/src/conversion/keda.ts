// KEDA's ScaledObject. KEDA itself goes between zero and one pod, and makes an HPA for the rest.
import { SECOND_MS } from '@tidegate/base';
import type { Autoscaler } from '../objects.ts';
import { convertBehavior } from './behavior.ts';
import { type Draft, inSeconds } from './draft.ts';
import type { Field } from './field.ts';
import { convertCron } from './keda-cron.ts';
import { CREDENTIALS_ADVICE, SERVER_TRIGGERS } from './keda-servers.ts';
import { convertResourceTarget, isResource } from './resource-target.ts';
import type { KedaSource, SourceMetric } from './sources.ts';

export const KEDA_DEFAULTS = { maxReplicas: 100, pollingSeconds: 30, cooldownSeconds: 300 };

const PREFIX = 'autoscaling.keda.sh/';
const AS_QUERY = 'If Prometheus has the number, set query, query-target and query-server.';

function adviceFor(type: string): string {
  if (/kafka/.test(type))
    return `Tidegate does not read Kafka. Run kafka_exporter, and scale on the lag with query, query-target and query-server.`;
  if (/^redis-(cluster|sentinel)/.test(type))
    return 'The queue watcher follows no redirect and asks no Sentinel. Set queue-uri to the node that has the key.';
  if (type === 'external-push')
    return `If this is the HTTP add-on's scaler, set count-requests and target, and send requests straight to the Service. ${AS_QUERY}`;
  return `Tidegate has no such signal. ${AS_QUERY}`;
}

function convertTrigger(field: Field, draft: Draft): SourceMetric {
  const [type = '', name, metadata] = [field.at('type').text(), field.at('name').text(), field.at('metadata')];
  // Older versions have the type of a resource's target among its metadata, and a name for every metric.
  const typeField = field.at('metricType').isGiven || !isResource(type) ? field.at('metricType') : metadata.at('type');
  const given = typeField.text() ?? 'AverageValue';
  const targetType = (['Utilization', 'AverageValue'] as const).find((each) => each === given) ?? 'Value';
  metadata.at('metricName').take();
  field.at('useCachedMetrics').loseUnless([false], 'The queue watcher reads at its own intervals, and caches nothing.');
  if (type === 'cron') return { type, targetType };
  if (isResource(type)) {
    // KEDA refuses a trigger with no type, and a bare number can only have been meant as a percentage.
    const isPercentage = !typeField.isGiven && /^\d+$/.test(metadata.at('value').text() ?? '');
    const target = { targetType: isPercentage ? 'Utilization' : targetType } as const;
    const fields = { value: metadata.at('value'), container: metadata.at('containerName') };
    return { type, ...target, ...convertResourceTarget(type, { ...target, ...fields }, draft) };
  }
  if (type === 'external-push' && draft.needsRequests && metadata.at('httpScaledObject').isGiven) {
    field.take();
    return { type, targetType, signal: 'requests' };
  }

  const convert = SERVER_TRIGGERS.get(type);
  if (!convert || targetType !== 'AverageValue') {
    const notPerPod = `With metricType ${targetType} its target is for the whole workload, and Tidegate's are for one pod. Use a query for a total that grows with the load, and set query-target to one pod's share.`;
    field.lose(convert ? notPerPod : adviceFor(type), type);
    return { type, targetType };
  }
  const carried = convert({ field, metadata, name }, draft);
  if (!carried) {
    field.take();
    return { type, targetType };
  }
  const threshold = metadata.at(metadata.names().find((each) => each.startsWith('activation')) ?? 'activationValue');
  threshold.loseUnless([0], 'Any load above 0 wakes the workload. In a query, write (QUERY > N) or vector(0).');
  field.at('authenticationRef').loseIfGiven(`${CREDENTIALS_ADVICE} If it turns on TLS, use the scheme for that.`);
  return { type, targetType, activation: threshold.number() ?? 0, ...carried };
}

function convertFallback(fallback: Field, pollingSeconds: number, draft: Draft): void {
  if (!fallback.isGiven) return;
  const behavior = fallback.at('behavior');
  if (behavior.text() === 'currentReplicas') {
    fallback.take();
    draft.notes.add('No pod is removed while a signal is unknown, which is the fallback currentReplicas.');
  } else if (!['static', 'currentReplicasIfHigher'].includes(behavior.text() ?? 'static')) {
    fallback.lose('While a signal is unknown, scale never falls. fallback-replicas can only raise it.');
  } else {
    const failures = fallback.at('failureThreshold').count();
    draft.carry(fallback, {
      'fallback-replicas': fallback.at('replicas').count(),
      'fallback-after': failures === undefined ? undefined : inSeconds(failures * pollingSeconds),
    });
    if (behavior.text() !== 'currentReplicasIfHigher')
      draft.notes.add("Unlike KEDA's, the fallback never lowers scale.");
  }
}

function convertPauses(annotations: Field, draft: Draft): void {
  // KEDA takes any value that it cannot read for true.
  const isOn = (field: Field) => field.isGiven && !/^(0|f|false)$/i.test(field.text() ?? '');
  const [replicas, paused, scaleIn] = [
    annotations.at(`${PREFIX}paused-replicas`),
    annotations.at(`${PREFIX}paused`),
    annotations.at(`${PREFIX}paused-scale-in`),
  ];
  draft.carry(replicas, { 'paused-replicas': replicas.count() });
  if (isOn(paused) && !replicas.isGiven) draft.carry(paused, { paused: 'true' });
  if (isOn(scaleIn)) draft.carry(scaleIn, { 'max-disruption': 0 });
  annotations.at(`${PREFIX}paused-scale-out`).loseUnless([false], 'Lower max-scale to the present number of pods.');
  annotations.at(`${PREFIX}force-activation`).loseUnless([false], 'Raise min-scale for as long as you need that.');
}

/** How long the last pod outlives the load. Gives the time in milliseconds. */
export function convertCooldown(spec: Field, name: string, reachesZero: boolean, draft: Draft): number {
  const period = spec.at(name);
  const seconds = period.count() ?? KEDA_DEFAULTS.cooldownSeconds;
  if (reachesZero || period.isGiven) draft.carry(period, { 'scale-to-zero-pod-retention-period': inSeconds(seconds) });
  if (reachesZero) {
    draft.notes.add(
      `The ${name} begins when scale-down-delay has passed, so zero comes later than under KEDA. Shorten either to bring it forward.`,
    );
  }
  spec
    .at('initialCooldownPeriod')
    .loseUnless([0], 'A new workload may go to zero as soon as it is idle. initial-scale makes it start once.');
  return seconds * SECOND_MS;
}

export function convertScaledObject({ metadata, spec: given }: Autoscaler, draft: Draft): KedaSource {
  const spec = draft.open(given, 'spec');
  spec.at('scaleTargetRef').take();
  convertPauses(draft.openAnnotations(metadata, /^autoscaling\.keda\.sh\//), draft);

  const [least, most, idle] = [spec.at('minReplicaCount'), spec.at('maxReplicaCount'), spec.at('idleReplicaCount')];
  const [minReplicas, maxReplicas] = [least.count() ?? 0, most.count(1) ?? KEDA_DEFAULTS.maxReplicas];
  const idleReplicas = idle.count();
  const advanced = spec.at('advanced');
  const fields = spec.at('triggers').items();
  const triggers = fields.map((field) => convertTrigger(field, draft));
  const crons = fields.filter((_, index) => triggers[index]?.type === 'cron');
  for (const field of convertCron(crons, minReplicas, draft)) {
    Object.assign(triggers[fields.indexOf(field)] ?? {}, { signal: 'schedule' });
  }
  advanced
    .at('scalingModifiers')
    .loseIfGiven(
      'Signals are not combined: the largest claim wins. Write the formula as one query, and remove the signals that it replaces.',
    );

  // With CPU and memory alone, KEDA never goes below the one pod of its HPA.
  const wakers = triggers.filter(({ type }) => !isResource(type));
  const fewest = wakers.length > 0 ? (idleReplicas ?? minReplicas) : Math.max(minReplicas, 1);
  draft.hasLostWaker ||= wakers.some(({ signal }) => !signal);
  draft.carry(idle.isGiven ? idle : least, { 'min-scale': fewest });
  draft.carry(most, { 'max-scale': maxReplicas });
  if (minReplicas > Math.max(fewest, 1)) draft.carry(least, { 'activation-scale': minReplicas });

  const polling = spec.at('pollingInterval');
  const pollingSeconds = polling.count(1) ?? KEDA_DEFAULTS.pollingSeconds;
  polling.loseIfGiven(
    'The queue watcher has one interval for all workloads: its --poll-interval (1s) for queues, and --query-interval (5s) for queries.',
  );
  const cooldownMs = convertCooldown(spec, 'cooldownPeriod', fewest === 0, draft);
  convertFallback(spec.at('fallback'), pollingSeconds, draft);
  advanced
    .at('restoreToOriginalReplicaCount')
    .loseUnless([false], 'Tidegate keeps no original number. Set replicas when you stop using it.');
  const hpa = advanced.at('horizontalPodAutoscalerConfig');
  hpa.at('name').loseIfGiven('There will be no HPA. Change whatever refers to it by this name.');
  const behavior = convertBehavior(hpa.at('behavior'), maxReplicas, draft);
  // A queue would otherwise keep its workers for 10 minutes after each change, which KEDA does not.
  if (triggers.some(({ signal }) => signal?.startsWith('queue')))
    draft.suggest('scale-down-delay-after-last-scale-activity', '0s');

  const pollingIntervalMs = pollingSeconds * SECOND_MS;
  return { source: 'keda', minReplicas, maxReplicas, idleReplicas, pollingIntervalMs, cooldownMs, triggers, behavior };
}
