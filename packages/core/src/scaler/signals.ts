import { AppMetricGauge } from '../algorithms/gauges/app-metric.ts';
import { QueryGauge } from '../algorithms/gauges/query.ts';
import { ResourceGauge } from '../algorithms/gauges/resource.ts';
import type { LoadSecond } from '../load.ts';
import type { Policy } from '../policy/policy.ts';
import { countsRequests, queriesOf, queuesOf, resourcesOf, withLabel } from '../policy/signals.ts';
import type { Sections } from '../snapshot/saved.ts';
import { GaugeSignal } from './gauge-signal.ts';
import { QueueSignal } from './queue-signal.ts';
import { RequestSignal } from './request-signal.ts';
import type { Signal } from './signal.ts';

/** In the order of `signalNamesOf`. */
export function openSignals(policy: Policy, saved: Sections, onSecond?: (load: LoadSecond) => void): Signal[] {
  const gauges = [
    ...queriesOf(policy).map((query) => new QueryGauge(query, saved[withLabel('query', query.label)])),
    ...(policy.appMetric === undefined ? [] : [new AppMetricGauge(policy, saved['app-metric'])]),
    ...resourcesOf(policy).map((resource) => new ResourceGauge(resource, policy, saved[resource])),
  ];
  return [
    ...(countsRequests(policy) ? [new RequestSignal(policy, saved, onSecond)] : []),
    ...queuesOf(policy).map((queue) => new QueueSignal(queue, saved)),
    ...gauges.map((gauge) => new GaugeSignal(policy, gauge, saved)),
  ];
}
