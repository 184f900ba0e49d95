// Thousands of connections at once. The proxies are processes here, so that each has its own memory and descriptors.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { heldApp, hello } from './support/apps.ts';
import { send, times } from './support/clients.ts';
import { activatorProcess, sidecarProcess } from './support/processes.ts';
import { HOST, serve, sumOf, useStack } from './support/stack.ts';

const { newRevision, natsUrl } = useStack();

/** A connection that costs the test little. Gives the status, or the error's code. */
const statusFrom = (port: number) =>
  new Promise<string>((resolve) => {
    const socket = connect(port, HOST).on('error', ({ code }) => resolve(code));
    socket.on('close', () => resolve('closed')).write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
    socket.once('data', (reply) => {
      resolve(reply.toString('latin1', 9, 12));
      socket.destroy();
    });
  });

/** Opens them in batches that any machine's listen backlog takes, and counts the outcomes as they come. */
async function flood(count: number, port: number, untilArrived: (count: number) => Promise<unknown>) {
  const outcomes: Record<string, number> = {};
  const note = (outcome: string) => {
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  };
  const replies = [];
  while (replies.length < count) {
    replies.push(...times(500, () => statusFrom(port).then(note)));
    await untilArrived(replies.length);
  }
  return { outcomes, finished: Promise.all(replies) };
}

const arrivedAt = (proxy) => (count: number) =>
  eventually(`${count} have arrived`, async () => {
    const text = await (await proxy.admin('/metrics')).text();
    return sumOf(text, 'requests_in_flight') + sumOf(text, 'duration_seconds_count') >= count;
  });

test('5,000 held requests are released at a pace, so later pods share them, and none is reset', async () => {
  const { port, route } = await newRevision();
  const apps = times(10, () => heldApp());
  const pods = await Promise.all(
    apps.map(async ({ handler }, index) => ({ name: `pod-${index}`, port: await serve(handler) })),
  );
  const activator = await activatorProcess(natsUrl());
  const { outcomes, finished } = await flood(5000, port, arrivedAt(activator));

  const readyMs = performance.now();
  await route(pods.slice(0, 1));
  await apps[0].untilSeen(100);
  const released = 5000 - (await activator.metric('requests_queued'));
  expect(released).toBeLessThanOrEqual(Math.ceil(100 * 2 ** ((performance.now() - readyMs) / 1000)));

  await route(pods);
  await Promise.all(apps.map((app) => app.untilSeen(100)));
  for (const app of apps) app.open();
  await finished;
  expect(outcomes).toEqual({ 200: 5000 });
});

test('past a hold cap of 500, 4,500 of 5,000 requests for a cold app get 503, and another app is unaffected', async () => {
  const [cold, warm] = [await newRevision({ 'max-held-requests': 500 }), await newRevision()];
  await warm.route([await warm.addPod(hello)]);
  const activator = await activatorProcess(natsUrl());
  const { outcomes, finished } = await flood(5000, cold.port, arrivedAt(activator));
  await eventually('the refusals are in', () => outcomes[503] === 4500);
  expect((await send(warm.port)).text).toBe('hello');
  expect(await activator.metric('requests_queued')).toBe(500);

  await cold.route([await cold.addPod(hello)]);
  await finished;
  expect(outcomes).toEqual({ 200: 500, 503: 4500 });
});

test('with no limit and a stalled app, the sidecar sheds past max-in-flight, inside its memory limit', async () => {
  const app = heldApp();
  const sidecar = await sidecarProcess(natsUrl(), await serve(app.handler));
  const { outcomes, finished } = await flood(6000, sidecar.port, arrivedAt(sidecar));
  await eventually('the refusals are in', () => outcomes[503] === 4000);
  expect((await send(sidecar.port)).text).toContain('max-in-flight 2000');
  if (process.platform === 'linux') {
    const peakKb = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${sidecar.child.pid}/status`, 'utf8'))[1]);
    expect(peakKb).toBeLessThan(256 * 1024);
  }
  app.open();
  await finished;
  expect(outcomes).toEqual({ 200: 2000, 503: 4000 });
});
