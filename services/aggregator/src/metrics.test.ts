import { Metrics } from '@tidegate/runtime';
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { registerMetrics } from './metrics.ts';
import { setUp } from './test-support/fixture.ts';

test('a condition has a series only while it holds', async () => {
  const { register, aggregator, decided } = await setUp();
  await register({ annotations: { 'tidegate.dev/window': 'soon' } });
  const { metric } = await aggregator('a');
  const series = 'condition{revision="shop/web",condition="invalid-policy"}';
  await eventually('it is there', async () => (await metric(series)) === 1);
  await register();
  await decided({ held: false });
  expect(await metric(series)).toBeUndefined();
});

test('each of several signals has its claim, and one that is unknown has no number', async () => {
  const { register, aggregator, bus } = await setUp();
  const keys = { query: 'lag', 'query-target': '10', 'query-server': 'http://prometheus' };
  await register({ defaults: keys });
  const { metric } = await aggregator('a');
  const ofQuery = (name) => metric(`claim_${name}{revision="shop/web",signal="query"}`);
  await eventually('it is unknown', async () => (await ofQuery('known')) === 0);
  expect([await ofQuery('replicas'), await ofQuery('load')]).toEqual([undefined, undefined]);

  await eventually('it has won', async () => {
    const result = { source: 'QUERY', podName: 'watcher', periodMs: 60_000, value: 42, valueKnown: true };
    bus.report({ namespace: 'shop', name: 'web' }, result);
    return (await ofQuery('won')) === 1;
  });
  expect([await ofQuery('replicas'), await ofQuery('load'), await ofQuery('known')]).toEqual([5, 42, 1]);
  expect(await metric('claim_won{revision="shop/web",signal="requests"}')).toBe(0);
});

test('an objective has a series for each figure that is known, and other revisions have none', async () => {
  const goal = { objectiveMs: 300, percentile: 95 };
  const figures = { latencyMs: 900, slowShare: 0, budgetLeft: -2, learnedTarget: 7.5, reachableMs: 850 };
  const objectives = { plain: undefined, quiet: goal, busy: { ...goal, ...figures } };
  const owned = Object.entries(objectives).map(([id, objective]) => ({ id, latest: { objective } }));
  const metrics = new Metrics();
  registerMetrics(metrics, { owned }, () => true);
  const names = metrics
    .getMetricsAsArray()
    .map(({ name }) => name)
    .filter((name) => name.includes('_objective_'));
  const texts = await Promise.all(names.map((name) => metrics.getSingleMetricAsString(name)));
  expect(texts.join('\n').match(/(?<=^tidegate_aggregator_objective_).*/gm)).toEqual([
    'seconds{revision="quiet"} 0.3',
    'seconds{revision="busy"} 0.3',
    'allowed_slow_ratio{revision="quiet"} 0.05',
    'allowed_slow_ratio{revision="busy"} 0.05',
    'latency_seconds{revision="busy"} 0.9',
    'slow_ratio{revision="busy"} 0',
    'budget_left_ratio{revision="busy"} -2',
    'learned_target{revision="busy"} 7.5',
    'reachable_seconds{revision="busy"} 0.85',
  ]);
});
