import { expect, test } from 'vitest';
import { revisionRecord } from './registry.ts';
import { settingsOf } from './settings.ts';

test("a URL's query is not shown, and a question mark in PromQL is", () => {
  const policy = {
    'app-metric': 'waiting',
    'app-metric-target': '5',
    'app-metrics-url': '/metrics?token=hunter2',
    query: 'sum(up{job=~"webs?"})',
    'query-target': '1',
    'query-server': 'http://prometheus:9090',
  };
  const annotations = Object.fromEntries(Object.entries(policy).map(([key, value]) => [`tidegate.dev/${key}`, value]));
  const { settings } = settingsOf(revisionRecord({ namespace: 'shop', name: 'web', annotations }));
  expect(Object.fromEntries(settings.map(({ key, value }) => [key, value]))).toEqual({
    ...policy,
    'app-metrics-url': '/metrics?***',
  });
});
