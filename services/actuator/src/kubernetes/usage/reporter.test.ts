import { apiError } from '@tidegate/kubernetes';
import { quietLog } from '@tidegate/testing';
import { assess } from '@tidegate/workload-rules';
import { workload } from '@tidegate/workload-rules/test-support';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { reportUsage } from './reporter.ts';

beforeEach(() => {
  vi.useFakeTimers();
  // With a phase near 0, a namespace's second list would come at the same moment as its first.
  vi.spyOn(Math, 'random').mockReturnValue(0.5);
});
afterEach(() => void vi.useRealTimers().restoreAllMocks());

const MEMORY = { 'memory-target': '1Gi' };
const NOTHING_AROUND = { services: [], workloads: [], autoscalers: [], networkPolicies: [] };

function observed(id, policy, { pods = 1, enabled = true } = {}) {
  const [namespace, name] = id.split('/');
  const given = workload(name, { policy, enabled });
  given.metadata.namespace = namespace;
  const pod = { metadata: { name }, spec: given.spec.template.spec };
  return { workload: given, assessment: assess(given, NOTHING_AROUND), pods: Array(pods).fill(pod) };
}

function start(observations, answer = async () => []) {
  const [lists, reports] = [[], []];
  const list = (_, { namespace }) => {
    lists.push(namespace);
    return answer(namespace);
  };
  const report = ({ namespace, name }, stat) => reports.push({ id: `${namespace}/${name}`, ...stat });
  const options = { client: { list }, reporter: { report }, intervalMs: 15_000, id: 'one', log: quietLog };
  return { lists, reports, ...reportUsage({ ...options, observations: () => observations }) };
}

it('makes one list for each namespace with a target and a pod, and one report for each resource', async () => {
  const figures = { metadata: { name: 'cart' }, containers: [{ name: 'app', usage: { memory: '1Ki' } }] };
  const { lists, reports } = start(
    [
      observed('shop/cart', MEMORY),
      observed('shop/web', { ...MEMORY, 'cpu-target': '1', mode: 'shadow' }, { pods: 30 }),
      observed('plain/web', {}),
      observed('asleep/web', MEMORY, { pods: 0 }),
      observed('left/web', MEMORY, { enabled: false }),
    ],
    async () => [figures],
  );
  await vi.advanceTimersToNextTimerAsync();
  expect(lists).toEqual(['shop']);
  expect(reports.map(({ id, label }) => `${id} ${label}`).sort()).toEqual([
    'asleep/web memory',
    'shop/cart memory',
    'shop/web cpu',
    'shop/web memory',
  ]);
  expect(reports.find(({ id }) => id === 'shop/cart')).toMatchObject({
    source: 'RESOURCE',
    periodMs: 15_000,
    usage: { used: 1024, measuredPods: 1 },
  });
});

it('keeps its pace beside a namespace that hangs, until the target goes or it is closed', async () => {
  const observations = [observed('hung/web', MEMORY), observed('shop/web', MEMORY), observed('brief/web', MEMORY)];
  const hanging = new Promise(() => {});
  const { lists, close } = start(observations, async (namespace) => (namespace === 'hung' ? hanging : []));
  const tally = () => ['hung', 'shop', 'brief'].map((namespace) => lists.filter((each) => each === namespace).length);
  await vi.advanceTimersByTimeAsync(1000);
  observations.pop();
  await vi.advanceTimersByTimeAsync(30_000);
  const [, shop, brief] = tally();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(tally()).toEqual([1, shop + 4, brief]);
  close();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(tally()).toEqual([1, shop + 4, brief]);
});

it.each([
  [404, /no resource metrics API; install metrics-server/],
  [403, /may not list pods.metrics.k8s.io; upgrade the chart/],
  [503, /answered 503: it is down; check the metrics server/],
])('reports the cause and the fix of a %i, and no figures', async (status, message) => {
  const { reports } = start([observed('shop/web', MEMORY)], () => Promise.reject(apiError(status, 'it is down')));
  await vi.advanceTimersToNextTimerAsync();
  expect(reports[0].valueError).toMatch(message);
  expect(reports[0].usage).toBeUndefined();
});
