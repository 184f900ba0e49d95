import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { jsonLines, PROJECT_ROOT, tidegate } from '@tidegate/testing';
import { afterAll, test } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'tidegate-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const log = readFileSync(`${PROJECT_ROOT}packages/simulator/fixtures/traffic/nginx.log`, 'utf8');

test.concurrent('simulate reads a log with its rotated parts as one, and says how', async ({ expect }) => {
  const lines = log.split('\n');
  const parts = [
    write('access.log', ['oops', ...lines.slice(100)].join('\n')),
    write('access.log.1.gz', gzipSync(lines.slice(0, 100).join('\n'))),
  ];
  const { stdout } = await tidegate(['simulate', ...parts, '--compare', 'hpa']);
  expect(stdout.split('\n').slice(0, 3)).toEqual([
    "access.log: 240 requests with their durations over 1m1s in 2 files, read as an nginx or Apache log, with the time in brackets as a request's end and field 10 (s) as its duration.",
    '1 line could not be read:',
    '  access.log, line 1: "oops"',
  ]);
});

test.concurrent('gzip is read from stdin, and refused if it is cut short', async ({ expect }) => {
  const simulate = (input) => tidegate(['simulate', '-', '--compare', 'hpa', '--json'], { input });
  const [whole, cut] = await Promise.all([simulate(gzipSync(log)), simulate(gzipSync(log).subarray(0, -50))]);
  expect(jsonLines(whole.stdout)).toMatchObject([{ requests: 240, unreadLines: 0 }]);
  expect(cut).toMatchObject({ code: 2, stderr: expect.stringContaining('the gzip is cut short') });
});

test.concurrent('a CSV is streamed, in a heap that could not hold its rows', async ({ expect }) => {
  const rows = Array.from({ length: 400_000 }, (_, at) => `${at / 1000},1\n`);
  const file = write('many.csv', `time,duration_ms\n${rows.join('')}`);
  const env = { NODE_OPTIONS: '--max-old-space-size=48' };
  const { stdout } = await tidegate(['simulate', file, '--compare', 'hpa', '--json'], { env });
  expect(jsonLines(stdout)).toMatchObject([{ requests: 400_000 }]);
});

const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'shop' },
  spec: {
    selector: { matchLabels: { app: 'shop' } },
    template: {
      metadata: { labels: { app: 'shop' } },
      spec: { containers: [{ name: 'app', image: 'shop', resources: { requests: { cpu: '250m' } } }] },
    },
  },
};
const scaledBy = (apiVersion, kind, spec) => [
  deployment,
  {
    apiVersion,
    kind,
    metadata: { name: 'shop' },
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'shop' }, ...spec },
  },
];
const query = { serverAddress: 'http://prometheus', query: 'sum(rate(http_requests_total[1m]))', threshold: '12' };
const knativeTemplate = {
  metadata: { annotations: { 'autoscaling.knative.dev/max-scale': '2', 'autoscaling.knative.dev/target': '1' } },
  spec: { containers: [{ image: 'shop' }] },
};

// 40 requests a second, at 5 ms of CPU each, are a fifth of a core.
test.concurrent.for([
  [
    'your HPA',
    3,
    scaledBy('autoscaling/v1', 'HorizontalPodAutoscaler', { maxReplicas: 9, targetCPUUtilizationPercentage: 32 }),
  ],
  [
    'your KEDA',
    4,
    scaledBy('keda.sh/v1alpha1', 'ScaledObject', {
      triggers: [
        { type: 'prometheus', metadata: query },
        { type: 'kafka', metadata: {} },
      ],
    }),
  ],
  [
    'your HTTP add-on',
    3,
    scaledBy('http.keda.sh/v1alpha1', 'HTTPScaledObject', { scalingMetric: { requestRate: { targetValue: 16 } } }),
  ],
  [
    'your Knative',
    2,
    [
      {
        apiVersion: 'serving.knative.dev/v1',
        kind: 'Service',
        metadata: { name: 'shop' },
        spec: { template: knativeTemplate },
      },
    ],
  ],
])('with manifests, %s is run beside the converted policy', async ([label, pods, items], { expect }) => {
  const manifests = write(`${label}.json`, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const args = ['simulate', '-', '-f', manifests, '--max-scale', '1', '--json'];
  const { stdout, stderr } = await tidegate(args, { input: 'time,rps\n0,40\n60,40\n' });
  expect(jsonLines(stdout)).toMatchObject([
    { policy: label, peakPods: pods },
    { policy: 'tidegate', peakPods: 1 },
  ]);
  expect(/cannot simulate .*: kafka/.test(stderr)).toBe(label === 'your KEDA');
});

const steady = { input: 'time,rps\n0,40\n120,40\n' };

test.concurrent('every policy is judged against an objective, which only adaptive follows', async ({ expect }) => {
  const args = ['simulate', '-', '--latency-objective', '1s', '--latency-percentile', '90'];
  const [text, json] = await Promise.all([tidegate(args, steady), tidegate([...args, '--json'], steady)]);
  expect(text.stdout).toMatch(/^knative +p90 1s +\d+ms +0% +met /m);
  expect(text.stdout).toContain('Only adaptive can follow an objective.');
  const objective = { objectiveMs: 1000, percentile: 90, state: 'met', slowShare: 0, latencyMs: expect.any(Number) };
  expect(jsonLines(json.stdout)).toMatchObject(
    [true, false, false].map((followed) => ({ objective: { ...objective, followed } })),
  );
});

test.concurrent('several objectives are compared, and a bad one is named', async ({ expect }) => {
  const simulate = (list) => tidegate(['simulate', '-', '--compare-objectives', list, '--json'], steady);
  const [good, bad] = await Promise.all([simulate('20ms,1s'), simulate('1s,soon')]);
  expect(jsonLines(good.stdout)).toMatchObject([
    { policy: 'adaptive at 20ms', objective: { state: 'unreachable', reachableMs: expect.any(Number) } },
    { policy: 'adaptive at 1s', objective: { state: 'met' } },
  ]);
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining('--compare-objectives') });
});

test.concurrent('an objective applies to a converted Knative Service, and not to Knative itself', async ({
  expect,
}) => {
  const service = { apiVersion: 'serving.knative.dev/v1', kind: 'Service', metadata: { name: 'shop' } };
  const manifest = write('objective.json', JSON.stringify({ ...service, spec: { template: knativeTemplate } }));
  const { stdout } = await tidegate(['simulate', '-', '-f', manifest, '--latency-objective', '1s', '--json'], steady);
  expect(jsonLines(stdout)).toMatchObject([
    { policy: 'your Knative', objective: { followed: false } },
    { policy: 'tidegate', objective: { followed: true } },
  ]);
});
