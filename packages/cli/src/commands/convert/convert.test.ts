import { readFileSync } from 'node:fs';
import { service, workload } from '@tidegate/workload-rules/test-support';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { parseDocuments } from '../../manifests/documents.ts';
import { entriesOf, takeInventory } from '../../manifests/inventory.ts';
import { checkWorkloads } from '../check/check.ts';
import { convertSources } from './convert.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), 'utf8');
const convert = (text, options = {}) => convertSources([{ name: 'app.yaml', text }], options);
const check = (text) =>
  checkWorkloads(takeInventory(parseDocuments({ name: 'app.yaml', text }).flatMap(entriesOf), 'default'), {});
const objectsOf = (text) => parseAllDocuments(text).map((document) => document.toJS());
const bare = (annotations) =>
  Object.fromEntries(Object.entries(annotations).map(([name, text]) => [name.replace('tidegate.dev/', ''), text]));
const codes = ({ findings }) => findings.map(({ code }) => code);

const EXPECTED = {
  'keda-three-triggers': {
    'min-scale': '0',
    'max-scale': '30',
    'count-requests': 'true',
    query: 'sum(orders_open{shop="main"})',
    'query-target': '40',
    'query-server': 'http://prometheus.monitoring:9090',
    'queue-uri': 'redis://redis.shop:6379/0/orders:new',
    'target-messages-per-worker': '25',
    schedule: 'cron(0 7 * * 1-5)..cron(30 19 * * 1-5) min-scale=5',
    'schedule-time-zone': 'Europe/Lisbon',
    'fallback-replicas': '6',
    'fallback-after': '1m30s',
    'scale-down-delay': '5m',
    'scale-down-delay-after-last-scale-activity': '0s',
    'scale-to-zero-pod-retention-period': '2m',
  },
  'hpa-behavior': {
    'min-scale': '3',
    'max-scale': '24',
    'count-requests': 'true',
    'cpu-target': '65%',
    'scale-down-delay': '10m',
    'max-disruption': '2',
    'disruption-period': '1m30s',
  },
  'keda-http': {
    'min-scale': '0',
    'max-scale': '6',
    'count-requests': 'true',
    metric: 'rps',
    target: '30',
    'target-utilization-percentage': '100',
    window: '1m',
    'scale-down-delay': '5m',
    'scale-to-zero-pod-retention-period': '15m',
  },
  knative: {
    'min-scale': '0',
    'max-scale': '8',
    algorithm: 'knative',
    target: '10',
    'concurrency-limit': '20',
    timeout: '1m30s',
    'drain-timeout': '1m30s',
  },
};
const LOST = { 'keda-http': ['spec.hosts'], knative: ['the external URL'] };

describe.each(Object.keys(EXPECTED))('%s', (name) => {
  it('becomes a policy that check calls ready, and that a second run leaves alone', () => {
    const { reports, text } = convert(fixture(name));
    expect(reports.map(({ annotations }) => bare(annotations))).toEqual([EXPECTED[name]]);
    expect(reports[0].lost.map(({ what }) => what)).toEqual(LOST[name] ?? []);
    expect(objectsOf(text()).map(({ kind }) => kind)).toEqual(['Deployment', 'Service']);
    expect(check(text())).toMatchObject([{ enabled: true, verdict: 'ready', findings: [] }]);
    expect(convert(text()).text()).toBe(text());
  });

  it.each([
    ['a List', (items) => stringify({ apiVersion: 'v1', items, kind: 'List' }, { indentSeq: false })],
    ['an indented List', (items) => stringify({ kind: 'List', items })],
    ['a List in JSON', (items) => JSON.stringify({ kind: 'List', items }, null, 2)],
  ])('gives the same objects in %s', (_, listOf) => {
    const { items } = parse(convert(listOf(objectsOf(fixture(name)))).text());
    expect(items).toEqual(objectsOf(convert(fixture(name)).text()));
  });
});

it.each(['keda-three-triggers', 'hpa-behavior', 'keda-http'])(
  "check's steps for %s set the same policy, and compare before they delete",
  (name) => {
    const [{ steps }] = check(fixture(name));
    const written = steps.flatMap(({ change: { patch } = {} }) => [
      patch?.metadata?.annotations,
      patch?.spec?.template.metadata.annotations,
    ]);
    expect(bare(Object.assign({}, ...written))).toEqual(EXPECTED[name]);
    expect(steps.slice(-2)).toMatchObject([
      { description: expect.stringContaining('compare') },
      { change: { action: 'delete' } },
    ]);
  },
);

it('keeps comments, and untouched documents byte for byte', () => {
  expect(convert(fixture('knative')).text()).toMatch(
    /^# The shop's greeter\.\n[\s\S]*hello:1 # pinned by the release job\n/,
  );
  expect(convert(fixture('keda-http')).text()).toContain(fixture('keda-http').split('---')[1]);
});

it('leaves an autoscaler whose workload is missing, and says so', () => {
  const alone = fixture('hpa-behavior').split('---\n')[2];
  const { reports, text } = convert(alone);
  expect([text(), reports[0].lost[0].why]).toEqual([alone, expect.stringContaining('Deployment search is not among')]);
});

it('adds no sidecar unasked where a Service would have to change, and adds one with --capture', () => {
  const numeric = fixture('hpa-behavior').replace('targetPort: http', 'targetPort: 8080');
  expect(bare(convert(numeric).reports[0].annotations)['count-requests']).toBe('false');
  const asked = convert(numeric, { capture: 'redirect' }).text();
  expect(check(asked)).toMatchObject([{ verdict: 'ready', sidecar: { capture: 'redirect' } }]);
});

describe('check', () => {
  it('refuses a queue that no watcher reads', () => {
    const [report] = check(fixture('unknown-queue'));
    expect([report.enabled, report.verdict, report.findings[0].message]).toEqual([
      true,
      'needs-changes',
      expect.stringContaining('stomp://'),
    ]);
  });

  it("names count-requests as the fix for a worker's uncounted requests", () => {
    const [report] = check(fixture('http-and-queue'));
    expect([report.verdict, codes(report)]).toEqual(['needs-changes', ['uncounted-requests']]);
    expect(report.steps[0].commands[0]).toContain('"tidegate.dev/count-requests":"true"');
  });

  it.each([
    ['apiVersion: v1\nkind: LimitRange.', /did you mean LimitRange of v1/],
    ['apiVersion: apps/v1\nkind: Ｄｅｐｌｏｙｍｅｎｔ', /did you mean Deployment/],
    ['apiVersion: keda.sh/v1alpha1\nkind: ScaledObjects', /did you mean ScaledObject of the group keda\.sh/],
    ['apiVersion: keda.io/v1alpha1\nkind: ScaledObject', /did you mean ScaledObject of the group keda\.sh/],
    ['apiVersion: keda.sh/v1alpha1\nKind: ScaledObject', /app\.yaml:1: this object has no kind/],
  ])('names the slip in %j', (type, message) => {
    expect(() => check(`${type}\nmetadata: { name: web }\nspec: {}\n`)).toThrow(message);
  });

  it('parses a List item by item, and judges each workload among its own objects alone', () => {
    const items = Array.from({ length: 30 }, (_, index) => `app-${index}`).flatMap((name) => [
      workload(name, { podLabels: { team: 'shop' } }),
      service(undefined, { selector: { team: 'shop', app: name } }, { name }),
    ]);
    const documents = parseDocuments({
      name: 'all.yaml',
      text: stringify({ kind: 'List', items }, { aliasDuplicateObjects: false }),
    });
    const inventory = takeInventory(documents.flatMap(entriesOf), 'default');
    const { services, workloads } = inventory.situate(inventory.workloads[7]).surroundings;
    expect(documents.filter(({ value }) => value)).toHaveLength(60);
    expect([...services, ...workloads].map(({ metadata }) => metadata.name)).toEqual(['app-7', 'app-7']);
  });
});
