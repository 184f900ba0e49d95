// The HTTPScaledObject of KEDA's HTTP add-on, whose interceptor counts requests and makes a ScaledObject of them.
import { parseDurationMs, SECOND_MS } from '@tidegate/base';
import type { Autoscaler } from '../objects.ts';
import { convertBehavior, DEFAULT_BEHAVIOR } from './behavior.ts';
import type { Draft } from './draft.ts';
import type { Field } from './field.ts';
import { convertCooldown, KEDA_DEFAULTS } from './keda.ts';
import type { KedaHttpSource } from './sources.ts';

const DEFAULT_TARGET = 100;
const DEFAULT_WINDOW = '1m';
const POLLING_INTERVAL_MS = 15 * SECOND_MS;
const SKIPS_SCALED_OBJECT = 'httpscaledobject.keda.sh/skip-scaledobject-creation';

function convertMetric(spec: Field, draft: Draft): Pick<KedaHttpSource, 'metric' | 'target' | 'windowMs'> {
  const chosen = spec.at('scalingMetric').at('concurrency', 'requestRate');
  const isRate = chosen === spec.at('scalingMetric').at('requestRate');
  const value = chosen.isGiven ? chosen.at('targetValue') : spec.at('targetPendingRequests');
  const [metric, target] = [isRate ? 'rps' : 'concurrency', value.number() ?? DEFAULT_TARGET] as const;
  // The add-on fills its pods to the target, where Tidegate would add some before that.
  draft.carry(value, { metric, target, 'target-utilization-percentage': 100 });
  if (!isRate) return { metric, target };
  const window = chosen.at('window').text() ?? DEFAULT_WINDOW;
  draft.carry(chosen.at('window'), { window });
  chosen.at('granularity').loseUnless(['1s'], 'Requests are always counted by the second.');
  return { metric, target, windowMs: parseDurationMs(window) };
}

function loseRouting(spec: Field): void {
  const service = spec.at('scaleTargetRef').at('service').text() ?? "the workload's";
  const why = `Tidegate does not route. Point your Ingress or Gateway at Service ${service}, and no longer at the add-on's interceptor, before the HTTPScaledObject is deleted.`;
  spec.at('hosts', 'host').lose(why);
  for (const name of ['pathPrefixes', 'headers']) spec.at(name).loseIfGiven('Match these in your Ingress or Gateway.');
  spec
    .at('coldStartTimeoutFailoverRef')
    .loseIfGiven('A request that outwaits hold-timeout gets 504. Let your Gateway fail over on that.');
}

export function convertHttpScaledObject({ metadata, spec: given }: Autoscaler, draft: Draft): KedaHttpSource {
  const spec = draft.open(given, 'spec');
  draft.needsRequests = true;
  spec.at('scaleTargetRef').take();
  loseRouting(spec);
  const metric = convertMetric(spec, draft);
  const timeouts = spec.at('timeouts');
  draft.carry(timeouts.at('conditionWait'), { 'hold-timeout': timeouts.at('conditionWait').text() });
  draft.carry(timeouts.at('responseHeader'), { timeout: timeouts.at('responseHeader').text() });

  const [least, most] = [spec.at('replicas').at('min'), spec.at('replicas').at('max')];
  const [minReplicas, maxReplicas] = [least.count() ?? 0, most.count(1) ?? KEDA_DEFAULTS.maxReplicas];
  const source = {
    source: 'keda-http',
    minReplicas,
    maxReplicas,
    ...metric,
    pollingIntervalMs: POLLING_INTERVAL_MS,
  } as const;
  if (metadata.annotations?.[SKIPS_SCALED_OBJECT] === 'true') {
    const why = 'It has no effect where the ScaledObject is your own. Convert the two together.';
    for (const name of ['replicas', 'scaledownPeriod']) spec.at(name).loseIfGiven(why);
    return { ...source, cooldownMs: KEDA_DEFAULTS.cooldownSeconds * SECOND_MS, behavior: DEFAULT_BEHAVIOR };
  }
  draft.carry(least, { 'min-scale': minReplicas });
  draft.carry(most, { 'max-scale': maxReplicas });
  const cooldownMs = convertCooldown(spec, 'scaledownPeriod', minReplicas === 0, draft);
  return { ...source, cooldownMs, behavior: convertBehavior(draft.open(undefined, 'spec'), maxReplicas, draft) };
}
