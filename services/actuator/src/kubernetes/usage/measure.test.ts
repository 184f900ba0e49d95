import { parsePolicy } from '@tidegate/core';
import { expect, it } from 'vitest';
import { trimPod } from '../cluster/trim.ts';
import { measure } from './measure.ts';

const NOW_MS = Date.parse('2026-01-01T12:00:00Z');

const container = (name, cpu = undefined, more = {}) => ({ name, resources: cpu && { requests: { cpu } }, ...more });
const native = (name, cpu = undefined) => container(name, cpu, { restartPolicy: 'Always' });

const pod = (spec = {}, { name = 'web-1', version = 'old' } = {}) =>
  trimPod({
    metadata: { name, labels: { 'rollouts-pod-template-hash': version } },
    spec: { containers: [container('app', '500m')], ...spec },
    status: {
      phase: 'Running',
      startTime: '2026-01-01T11:58:00Z',
      conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: '2026-01-01T11:59:00Z' }],
    },
  });

const sample = (used, window = '15.2s') => ({
  timestamp: '2026-01-01T12:00:00Z',
  window,
  containers: Object.entries(used).map(([name, cpu]) => ({ name, usage: { cpu, memory: '1024Ki' } })),
});

function measured(pods, figures = sample({ app: '1' }), { resource = 'cpu', target = '50%', workload = {} } = {}) {
  const policy = parsePolicy({ [`tidegate.dev/${resource}-target`]: target });
  const metrics = new Map(pods.map(({ metadata }) => [metadata.name, figures]));
  return measure({ workload, assessment: { policy }, pods }, resource, metrics, NOW_MS);
}

it.each([
  ['an ordinary sidecar', { containers: [container('app', '500m'), container('tidegate-proxy', '50m')] }, 0.5],
  ['a native sidecar with no request', { initContainers: [native('tidegate-proxy')] }, 0.5],
  [
    "a mesh's native sidecar and an init container",
    { initContainers: [native('mesh', '100m'), container('job')] },
    0.6,
  ],
  ['a request of its own', { containers: [container('app')], resources: { requests: { cpu: '2' } } }, 2],
  ['that, and an overhead', { resources: { requests: { cpu: '2' } }, overhead: { cpu: '250m' } }, 2.25],
  [
    'a request of its own for memory alone',
    { containers: [container('app', '500m'), container('logs')], resources: { requests: { memory: '1Gi' } } },
    0.5,
  ],
])('reads the request of a pod with %s', (_, spec, cores) => {
  expect(measured([pod(spec)]).usage.measuredRequested).toBe(cores);
});

it("adds up the containers' use, each rounded up to a thousandth, without the sidecar's", () => {
  const figures = sample({ app: '100000001n', mesh: '20m', 'tidegate-proxy': '3' });
  expect(measured([pod()], figures).usage).toMatchObject({ used: 0.121, measuredPods: 1 });
});

it.each([
  ['only the sidecar has a figure', sample({ 'tidegate-proxy': '1' }), 'missingPods'],
  ['a container has none', sample({ app: '1', mesh: undefined }), 'missingPods'],
  ['there is no list of containers', { containers: null }, 'missingPods'],
  ['its figure is from before it was ready', sample({ app: '1' }, '1m0.5s'), 'unreadyPods'],
])('sets a pod aside where %s', (_, figures, group) => {
  expect(measured([pod()], figures).usage).toMatchObject({ used: 0, measuredPods: 0, [group]: 1 });
});

it('names the container without a request, which only a percentage needs', () => {
  const pods = [pod({ initContainers: [native('mesh')] })];
  expect(measured(pods)).toEqual({
    valueError: expect.stringMatching(/the container mesh requests no cpu; set its resources.requests.cpu, or/),
  });
  expect(measured(pods, undefined, { target: '500m' }).usage).toMatchObject({ used: 1, measuredRequested: 0 });
});

it("counts the CPU of a Rollout's extra pods, but not their memory", () => {
  const pods = [pod(), pod({}, { name: 'web-2', version: 'new' })];
  const workload = { custom: { versions: { whole: 'old' } } };
  expect(measured(pods, undefined, { workload }).usage.used).toBe(2);
  expect(measured(pods, undefined, { workload, resource: 'memory', target: '1Gi' }).usage.used).toBe(2 ** 20);
});
