// Workloads that are scaled on something besides requests, or by a schedule.
import { injectSidecar } from '@tidegate/workload-rules';
import { expect, it } from 'vitest';
import { createScene } from '../test-support/scene.ts';

const QUEUE = { 'queue-uri.mail': 'redis://jobs:6379/0/mail', 'target-messages-per-worker.mail': '5' };
const UNCOUNTED = { 'count-requests': 'false' };

it.each([
  ['a labelled queue', QUEUE],
  ['a schedule', { ...UNCOUNTED, schedule: '08:00-18:00 min-scale=3' }],
  ['CPU', { ...UNCOUNTED, 'cpu-target': '1' }],
])('one on %s alone needs no sidecar, goes to zero at once and comes back, with its Service untouched', (_, keys) => {
  const scene = createScene({ replicas: 2, keys });
  scene.setReadyPods(2, { sidecars: false });
  scene.decide(0, { reason: 'schedule' });
  expect(scene.settle()).toMatchObject({ troubles: [], record: { routingControl: 'NEVER_PROXY' } });
  scene.setReadyPods(0);
  scene.settle();
  expect([scene.replicas, scene.targets()]).toEqual([0, []]);
  scene.decide(3, { reason: 'schedule' });
  scene.settle();
  expect([scene.replicas, scene.targets()]).toEqual([3, []]);
});

it.each([
  ['a worker whose requests are counted', { ...QUEUE, 'count-requests': 'true' }, 'idle'],
  ["a schedule's paused-replicas", { schedule: '00:00-06:00 paused-replicas=0' }, 'schedule'],
])('the zero of %s waits for the activators', (_, keys, reason) => {
  const scene = createScene({ replicas: 2, keys });
  scene.decide(0, { reason });
  scene.settle();
  expect([scene.replicas, scene.targets()]).toEqual([1, ['one']]);
  scene.sleep();
  expect([scene.replicas, scene.targets()]).toEqual([0, ['one']]);
});

it('fallback-replicas raises one from zero, with a warning', () => {
  const scene = createScene({ replicas: 0, keys: { ...QUEUE, 'fallback-replicas': '2' } });
  scene.decide(2, { reason: 'fallback', held: true });
  expect(scene.settle().troubles).toMatchObject([{ code: 'fallback' }]);
  expect(scene.replicas).toBe(2);
});

it('one that stops counting requests while it is at zero loses the activators', () => {
  const scene = createScene();
  scene.sleep();
  scene.annotate(QUEUE);
  scene.settle();
  expect([scene.replicas, scene.targets()]).toEqual([0, []]);
});

it('a schedule does not start one that somebody has stopped', () => {
  const scene = createScene({ keys: { ...UNCOUNTED, schedule: '08:00-18:00 min-scale=3' } });
  scene.setReplicas(0);
  scene.decide(3, { reason: 'schedule' });
  expect(scene.settle().record.constraints).toMatchObject([{ code: 'stopped' }]);
  expect(scene.replicas).toBe(0);
});

it.each([true, false])('one whose pods only read a gauge is held once requests count (selector: %s)', (selector) => {
  const scene = createScene({ selector });
  const template = {
    ...scene.workload.spec.template,
    metadata: { annotations: { 'tidegate.dev/app-metric': 'jobs' } },
  };
  const options = { workloadName: 'web', sidecar: { image: 'tidegate', nats: [] }, defaults: {}, role: 'reader' };
  scene.pods[0].spec = injectSidecar(template, options).pod.spec;
  expect(scene.insist(0, 35).record.constraints).toMatchObject([{ code: 'pods-bypassed' }]);
  expect(scene.replicas).toBe(1);
});
