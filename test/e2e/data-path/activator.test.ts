import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { startActivator } from '@tidegate/activator';
import { Metrics } from '@tidegate/runtime';
import { eventually, freePort, quietLog } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { heldApp, hello } from './support/apps.ts';
import { keepAliveAgent, open, send, steadyLoad, times } from './support/clients.ts';
import { annotationsOf, HOST, serve, useStack } from './support/stack.ts';

const { newRevision, through, bus } = useStack();

const until = (proxy, text: string, value: number) =>
  eventually(`${text} is ${value}`, async () => (await proxy.metric(text)) === value);
const statusesOf = async (replies) => new Set((await Promise.all(replies)).map(({ status }) => status));

test('a request is bound to a pod only when a slot is free, so new pods take the backlog', async () => {
  const { port, addActivator, addPod, route } = await newRevision({ 'concurrency-limit': 2 });
  const apps = times(5, () => heldApp());
  const pods = await Promise.all(apps.map(({ handler }) => addPod(handler)));
  await route(pods.slice(0, 1));
  const activator = await addActivator();
  const replies = times(10, () => send(port));
  await until(activator, 'requests_queued', 8);
  await route(pods);
  await Promise.all(apps.map((app) => app.untilSeen(2)));
  for (const app of apps) app.open();
  expect(await statusesOf(replies)).toEqual(new Set([200]));
});

test('two activators use all five pods for five clients, and the limit of 1 holds', async () => {
  const { port, addActivator, addPod, route, reports } = await newRevision({ 'concurrency-limit': 1 });
  const apps = times(5, () => heldApp());
  await route(await Promise.all(apps.map(({ handler }) => addPod(handler))));
  const hosts = [HOST, '127.0.0.2'];
  for (const host of hosts) await addActivator(host);

  // Each round ends only when every pod runs one request, whichever pods the activators tried first.
  for (const round of [1, 2, 3, 4, 5, 6]) {
    const replies = times(5, (client) => send(port, { host: hosts[client % 2], body: `round ${round}` }));
    await Promise.all(apps.map((app) => app.untilSeen(round)));
    for (const { seen } of apps) seen.at(-1).response.end();
    expect(await statusesOf(replies)).toEqual(new Set([200]));
  }
  expect(apps.map(({ seen }) => seen.length)).toEqual([6, 6, 6, 6, 6]);
  expect(reports('SIDECAR').filter(({ rejectedCount }) => rejectedCount > 0)).toEqual([]);
});

test('a pod that is full of direct traffic hands the request back, and it runs on another', async () => {
  const busy = heldApp();
  const { port, pod, addPod, route, front } = await through('activator', busy.handler, { 'concurrency-limit': 1 });
  open(pod.port).outgoing.end();
  await busy.untilSeen(1);
  const reply = send(port, { body: 'once' });
  await until(front, 'requests_in_flight', 1);
  await route([pod, await addPod((request, response) => request.pipe(response))]);
  expect((await reply).text).toBe('once');
  expect(busy.seen).toHaveLength(1);
});

test('a pod marked ready whose port is still closed gets the request when it opens', async () => {
  const { port, addActivator, addPod, route } = await newRevision();
  const podPort = await freePort();
  await route([{ name: 'late', port: podPort }]);
  const activator = await addActivator();
  const reply = send(port, { body: 'x'.repeat(100_000) });
  await until(activator, 'requests_queued', 1);
  await sleep(800);
  await addPod(hello, podPort);
  expect((await reply).text).toBe('hello');
});

test('20 pods go to 5 under load, and routing learns of it late, with no error', async () => {
  const { port, addActivator, addPod, route } = await newRevision({ 'drain-quiet-period': '2500ms' });
  const app = await serve((request, response) => request.resume().on('end', () => setTimeout(() => response.end(), 5)));
  const pods = await Promise.all(times(20, () => addPod(app)));
  await route(pods);
  await addActivator();
  const agent = keepAliveAgent();
  const outcomeOf = ({ status, text }) => ({ status: status === 200 ? status : `${status} ${text}` });
  const load = steadyLoad(20, (client) => send(port, { agent, body: client % 2 ? 'x' : undefined }).then(outcomeOf));
  await eventually('load flows', () => load.outcomes[200] > 100);

  const stopped = pods.slice(5).map((pod) => pod.drain().then(pod.close));
  // Half of the reported 3 s, as the quiet period is half of its default.
  await sleep(1500);
  await route(pods.slice(0, 5));
  await Promise.all(stopped);
  expect(Object.keys(await load.stop())).toEqual(['200']);
});

test('pods that are gone but still listed are passed over', async () => {
  const { port, pod, route } = await through('activator', hello);
  const gone = await Promise.all(times(5, async (index) => ({ name: `gone-${index}`, port: await freePort() })));
  await route([...gone, pod]);
  const replies = [];
  for (let index = 0; index < 30; index++) replies.push(await send(port, { body: 'x' }));
  expect(await statusesOf(replies)).toEqual(new Set([200]));
});

test('a request at every offset around the step from one pod to none is served', async () => {
  const { port, pod, addPod, route, reports } = await through('activator', hello, {
    'drain-quiet-period': '0s',
    'ignore-paths': '/up',
  });
  const replies = times(24, (index) => sleep(50 * index).then(() => send(port, { body: index % 2 ? 'x' : undefined })));
  await sleep(400);
  await route([]);
  await eventually('the activator knows', async () => (await send(port, { path: '/up' })).text === '');
  await pod.drain().then(pod.close);
  replies.push(send(port));
  // However long the start takes, what is held keeps being reported, so the revision never looks idle.
  await eventually(
    'held requests are reported again and again',
    () => reports('ACTIVATOR').filter((stat) => !stat.surge && stat.queuedRequests > 0).length >= 2,
  );
  await route([await addPod(hello)]);
  expect(await statusesOf(replies)).toEqual(new Set([200]));
});

test('a request that no pod comes for gets 504 at the hold-timeout, and 503 if the revision is deleted', async () => {
  const { port, addActivator, route, revision } = await newRevision({ 'hold-timeout': '200ms' });
  const activator = await addActivator();
  expect(await send(port)).toMatchObject({
    status: 504,
    text: 'tidegate: no pod became ready in time (hold-timeout 200ms)\n',
  });

  await route([], { annotations: annotationsOf({ 'ignore-paths': '/new' }) });
  // A probe that arrives just before the new policy is held, and then under its long hold-timeout.
  const probe = () => send(port, { path: '/new', signal: AbortSignal.timeout(1000) });
  await eventually('the new policy applies', async () => (await probe()).status === 200);
  const held = send(port);
  await until(activator, 'requests_queued', 1);
  await bus().registry.delete(revision);
  expect((await held).status).toBe(503);
  await expect(send(port)).rejects.toThrow('ECONNREFUSED');
});

test('a request that pods keep handing back gets 504 at the hold-timeout', async () => {
  const { port, pod, addPod, route } = await through('activator', await freePort(), { 'hold-timeout': '500ms' });
  await route([pod, await addPod(await freePort())]);
  expect(await send(port)).toMatchObject({ status: 504, text: expect.stringContaining('no pod had room') });
});

test('an invalid policy leaves the last valid one in force, and pods are still followed', async () => {
  const { port, addActivator, addPod, route } = await newRevision({ 'ignore-paths': '/healthz' });
  const activator = await addActivator();
  await route([await addPod(hello)], { annotations: annotationsOf({ timeout: 'soon' }) });
  await eventually('the pod answers', async () => (await send(port, { path: '/healthz' })).text === 'hello');
  expect(await activator.metric('duration_seconds_count')).toBe(0);
});

test('each route reaches its own port of the pod, and one that no pod has yet holds up no other', async () => {
  const { port, addActivator, addPod, route } = await newRevision();
  const { addresses } = await addPod([hello, (_, response) => response.end('admin')]);
  const routes = [
    { name: 'http', activatorPort: port },
    { name: 'admin', activatorPort: await freePort() },
  ];
  const routeWith = (ports) =>
    route([], { routes, pods: [{ name: 'pod', ready: true, host: HOST, ports, problem: '' }] });
  await routeWith({ http: addresses[0].port });
  const activator = await addActivator();
  await eventually('it listens on both', () => activator.routes().length === 2);
  const held = send(routes[1].activatorPort);
  await until(activator, 'requests_queued', 1);
  expect((await send(port)).text).toBe('hello');
  await routeWith({ http: addresses[0].port, admin: addresses[1].port });
  expect((await held).text).toBe('admin');
});

test('it is ready only once it listens on every known route', async () => {
  const squatter = createServer();
  const { port } = await newRevision();
  await serve(squatter, port);
  const activator = await startActivator({ bus: bus(), id: 'a', host: HOST, log: quietLog, metrics: new Metrics() });
  onTestFinished(() => activator.close(0));
  expect(activator.whyNotReady()).toBe('the registry has not been read yet');
  await eventually('it names the cause', () => activator.whyNotReady()?.includes('the port is already in use'));
  squatter.close();
  await eventually('it is ready', () => activator.whyNotReady() === undefined);
  expect(activator.routes()).toMatchObject([{ route: 'http', port }]);
});

test('a dedicated activator serves its one revision, and on closing lets a running request finish', async () => {
  const { revision, addPod, route } = await newRevision();
  const app = heldApp();
  await route([await addPod(app.handler)], { manager: 'PROCESS' });
  const dedicated = { revision, address: { host: HOST, port: 0 } };
  const activator = await startActivator({
    bus: bus(),
    id: 'a',
    host: HOST,
    dedicated,
    log: quietLog,
    metrics: new Metrics(),
  });
  const reply = send(activator.address.port);
  await app.untilSeen(1);
  const closed = activator.close();
  await sleep(100);
  app.open();
  expect((await reply).text).toBe('done');
  await closed;
});
