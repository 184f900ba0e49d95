import { setTimeout as sleep } from 'node:timers/promises';
import type { Stat } from '@tidegate/core';
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { heldApp, hello } from './support/apps.ts';
import { send, times } from './support/clients.ts';
import { total, useStack } from './support/stack.ts';

const { through, newRevision } = useStack();

const isNothing = (stat: Stat) => stat.averageConcurrentRequests + stat.requestCount + stat.queuedRequests === 0;

test('each request is one arrival at each hop, and the sidecar tells which came through the activator', async () => {
  const { port, pod, reports } = await through('activator', hello);
  await Promise.all([...times(30, () => send(port)), ...times(12, () => send(pod.port))]);
  await eventually(
    'all is reported',
    () => total(reports('SIDECAR'), 'completedCount') === 42 && isNothing(reports('ACTIVATOR').at(-1)),
  );

  expect([total(reports('SIDECAR'), 'requestCount'), total(reports('SIDECAR'), 'proxiedRequestCount')]).toEqual([
    42, 30,
  ]);
  expect([total(reports('ACTIVATOR'), 'requestCount'), total(reports('ACTIVATOR'), 'completedCount')]).toEqual([30, 0]);
  expect(reports('SIDECAR').map(({ sequence }) => sequence)).toEqual(
    times(reports('SIDECAR').length, (index) => index + 1),
  );
});

test('a jump is reported at once, and the steady load after it exactly', async () => {
  const app = heldApp();
  const { port, pod, reports } = await through('sidecar', app.handler, { 'concurrency-limit': 3 });
  const replies = times(10, () => send(port));
  const steady = await eventually('a whole period has passed', () =>
    reports('SIDECAR').find((stat) => !stat.surge && stat.averageConcurrentRequests > 9.999),
  );
  expect(steady).toMatchObject({ podName: pod.name, runningRequests: 3, queuedRequests: 7, requestCount: 0 });
  expect(steady.averageQueuedRequests).toBeCloseTo(7);
  expect(reports('SIDECAR').some(({ surge }) => surge)).toBe(true);
  app.open();
  await Promise.all(replies);
});

test('a request held at zero is a surge, and the activator ends with one report of nothing', async () => {
  const { port, addActivator, addPod, route, reports } = await newRevision();
  await addActivator();
  const reply = send(port);
  const first = await eventually('it is reported', () => reports('ACTIVATOR')[0]);
  expect(first).toMatchObject({ surge: true, queuedRequests: 1, runningRequests: 0, sequence: 1 });
  expect(first.averageQueuedRequests).toBeCloseTo(1);

  await route([await addPod(hello)]);
  expect((await reply).status).toBe(200);
  await eventually('it has reported nothing', () => isNothing(reports('ACTIVATOR').at(-1)));
  const ticks = reports('SIDECAR').length;
  await eventually('two more seconds have passed', () => reports('SIDECAR').length >= ticks + 2);
  expect(reports('ACTIVATOR').filter(isNothing)).toHaveLength(1);
});

test("a load balancer's health checks keep nothing awake, and at zero get the configured reply and wake nothing", async () => {
  const policy = { 'ignore-paths': '/healthz', 'ignore-paths-status': 203, 'ignore-paths-body': 'asleep' };
  const { port, route, reports } = await through('activator', hello, policy);
  const check = () => send(port, { path: '/healthz' });
  while (reports('SIDECAR').length < 3) {
    expect((await check()).text).toBe('hello');
    await sleep(100);
  }
  await route([]);
  await eventually('it is at zero', async () => (await check()).status === 203);
  const ticks = reports('SIDECAR').length;
  while (reports('SIDECAR').length < ticks + 2) {
    expect((await check()).text).toBe('asleep');
    await sleep(100);
  }
  expect(reports('SIDECAR').every(isNothing)).toBe(true);
  expect(reports('ACTIVATOR')).toEqual([]);
});
