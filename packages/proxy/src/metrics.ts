import { Counter, Gauge, type Metrics } from '@tidegate/runtime';
import type { Gate } from './gate.ts';
import type { MemoryBudget } from './memory.ts';
import { DURATION_BOUNDS_SECONDS } from './tally.ts';

type Labels = Record<string, string | number>;
type Reading = [value: number, labels?: Labels];

export interface GateMetricsOptions {
  metrics: Metrics;
  /** Such as `tidegate_activator`. */
  prefix: string;
  labelNames: string[];
  budget: MemoryBudget;
  gates(): [Gate, Labels][];
}

/** Shows the gates' own totals through prom-client, at the time of each scrape. */
export function registerGateMetrics({ metrics, prefix, labelNames, budget, gates }: GateMetricsOptions): void {
  function define(kind: typeof Counter | typeof Gauge, name: string, help: string, label: string[], read: Reader) {
    const metric: Counter | Gauge = new kind({
      name: `${prefix}_${name}`,
      help,
      labelNames: [...labelNames, ...label],
      registers: [metrics],
      collect() {
        metric.reset();
        for (const [gate, labels] of gates()) {
          for (const [value, more] of read(gate)) metric.inc({ ...labels, ...more }, value);
        }
      },
    });
  }
  type Reader = (gate: Gate) => Reading[];

  define(Counter, 'requests_total', 'Finished requests by status; 499 is a client that left.', ['code'], ({ tally }) =>
    [...tally.byStatus].map(([code, count]) => [count, { code }]),
  );
  define(Counter, 'rejected_requests_total', 'Requests that the proxy ended itself.', ['reason'], ({ tally }) => [
    [0, { reason: 'queue-full' }],
    ...[...tally.byRefusal].map(([reason, count]): Reading => [count, { reason }]),
  ]);
  define(Counter, 'failed_requests_total', 'Server errors and broken replies.', [], ({ tally }) => [[tally.failed]]);
  define(Counter, 'failed_request_seconds_total', 'Time that failed requests ran for.', [], ({ tally }) => [
    [tally.failedSeconds],
  ]);
  define(Counter, 'abandoned_requests_total', 'Running requests whose client gave up.', [], ({ tally }) => [
    [tally.abandoned],
  ]);
  define(Counter, 'ignored_requests_total', 'Requests for ignored paths.', [], ({ tally }) => [[tally.ignored]]);
  define(Counter, 'dropped_reports_total', 'Reports lost while NATS was away.', [], (gate) => [[gate.reports.dropped]]);
  define(Gauge, 'requests_in_flight', 'Requests here now, queued ones included.', [], ({ meter }) => [
    [meter.inFlight],
  ]);
  define(
    Gauge,
    'memory_used_bytes',
    'What its connections and requests hold of the memory budget.',
    [],
    ({ memory }) => [[memory.usedBytes]],
  );
  define(Gauge, 'requests_queued', 'Requests that wait for a slot.', [], ({ meter }) => [[meter.queued]]);

  const help = 'What connections and requests may hold in all.';
  new Gauge({ name: `${prefix}_memory_budget_bytes`, help, registers: [metrics] }).set(budget.bytes);

  // prom-client's Histogram cannot be given ready counts, but its registry takes anything that has `get`.
  const name = `${prefix}_request_duration_seconds`;
  const histogram = { name, help: 'From arrival to the end of the reply.', type: 'histogram', aggregator: 'sum' };
  const get = () => ({ ...histogram, values: gates().flatMap(([gate, labels]) => durationSeries(name, gate, labels)) });
  metrics.registerMetric({ ...histogram, get, reset() {} } as unknown as Counter);
}

function durationSeries(name: string, { tally }: Gate, labels: Labels) {
  let count = 0;
  const buckets = [...tally.byDuration].map((inBucket, index) => {
    count += inBucket;
    const le = DURATION_BOUNDS_SECONDS[index] ?? '+Inf';
    return { metricName: `${name}_bucket`, labels: { ...labels, le }, value: count };
  });
  if (count === 0 && Object.keys(labels).length > 0) return [];
  return [
    ...buckets,
    { metricName: `${name}_sum`, labels, value: tally.durationSeconds },
    { metricName: `${name}_count`, labels, value: count },
  ];
}
