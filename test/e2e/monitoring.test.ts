import { readFileSync } from 'node:fs';
import { PROJECT_ROOT } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { CONDITIONS } from '../../packages/core/src/decision.ts';
import { alerts, grafana, metricsOfEveryService, panelQueries } from './monitoring-support.ts';

/** Prometheus adds these: the first two to each target, and the last to a histogram's buckets. */
const ADDED_LABELS = ['instance', 'namespace', 'le'];

const manual = readFileSync(`${PROJECT_ROOT}docs/monitoring.md`, 'utf8');

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);

test('the Grafana dashboard and the alert rules use only metrics and labels that the services have', async () => {
  const metrics = await metricsOfEveryService();
  const uses = [
    ...panelQueries.map(({ expr, legendFormat = '' }) => ({ expr, shown: captures(legendFormat, /{{(\w+)}}/g) })),
    ...alerts.map(({ expr, annotations }) => ({
      expr: expr.replace(/ALERTS{.*?}/g, ''),
      shown: captures(JSON.stringify(annotations), /\$labels\.(\w+)/g),
    })),
    { expr: grafana.templating.list[1].query, shown: ['revision'] },
  ];

  const problems = uses.flatMap(({ expr, shown }) => {
    const names = captures(expr, /\b(tidegate_\w+)/g).map((name) => name.replace(/_seconds_bucket$/, '_seconds'));
    const grouped = captures(expr, /\bby \(([^)]*)\)/g).flatMap((list) => list.split(', '));
    const selectorsOf = (name) => captures(expr, new RegExp(`${name}\\w*{(.*?)}`, 'g')).join();
    expect(names, expr).not.toEqual([]);
    return names.flatMap((name) => {
      const metric = metrics.getSingleMetric(name);
      if (!metric) return [`no service has ${name}`];
      // The proxies' histograms are not prom-client's own, and have the labels of their gauges.
      const { labelNames } = metric.labelNames
        ? metric
        : metrics.getSingleMetric(name.replace(/request_duration_seconds$/, 'requests_in_flight'));
      const known = [...labelNames, ...ADDED_LABELS];
      const labels = [...shown, ...grouped, ...captures(selectorsOf(name), /(\w+)(?:=~?|!=)"/g)];
      return labels.filter((label) => !known.includes(label)).map((label) => `${name} has no label ${label}`);
    });
  });
  expect([...new Set(problems)]).toEqual([]);
});

test('the incident guide has a section on every condition', () => {
  expect(captures(readFileSync(`${PROJECT_ROOT}docs/incidents.md`, 'utf8'), /^### `(.+)`/gm)).toEqual(CONDITIONS);
});

test('the manual lists every alert', () => {
  expect(captures(manual, /^\| `(Tidegate\w+)`/gm)).toEqual(alerts.map(({ alert }) => alert));
});

test('the manual lists every metric, and no other', async () => {
  const listed = manual
    .split(/^### /m)
    .slice(1)
    .flatMap((section) =>
      captures(section, /`(tidegate_\w+_)`/g).flatMap((prefix) =>
        captures(section, /^\| `(\w+)/gm).map((name) => prefix + name),
      ),
    );
  const served = (await metricsOfEveryService()).getMetricsAsArray().map(({ name }) => name);
  expect(listed.sort()).toEqual(served.sort());
});
