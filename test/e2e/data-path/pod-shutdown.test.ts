// The sidecar, stopped as the kubelet stops it: a preStop hook, and then SIGTERM.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { heldApp, hello } from './support/apps.ts';
import { send } from './support/clients.ts';
import { sidecarProcess } from './support/processes.ts';
import { serve, useStack } from './support/stack.ts';

const { newRevision, natsUrl } = useStack();

test('a pod reports that it is draining from the start of its hook', async () => {
  const { revision, reports } = await newRevision();
  const app = heldApp();
  const flags = `--revision test/${revision.name} --drain-quiet-period 0s`;
  const sidecar = await sidecarProcess(natsUrl(), await serve(app.handler), flags);
  const reply = send(sidecar.port);
  await app.untilSeen(1);
  await eventually('it reports', () => reports('SIDECAR').at(-1)?.draining === false);

  const hook = sidecar.admin('/drain');
  await eventually('it says so', () => reports('SIDECAR').at(-1).draining);
  app.open();
  expect([(await reply).status, (await hook).status]).toEqual([200, 200]);
});

test('no readiness probe fails once the hook has let the app stop', async () => {
  const app = createServer(hello);
  const sidecar = await sidecarProcess(natsUrl(), await serve(app), '--drain-quiet-period 0s');
  await sidecar.admin('/drain');
  app.close();
  expect((await sidecar.admin('/readyz')).status).toBe(200);
});

test('with --outlive-app it serves after SIGTERM, and stays ready, until the app closes its port', async () => {
  const app = createServer(hello);
  const sidecar = await sidecarProcess(natsUrl(), await serve(app), '--drain-quiet-period 0s --outlive-app 5m');
  await sidecar.admin('/drain');
  const exited = sidecar.stop();
  expect(await Promise.race([exited, sleep(1000, 'running')])).toBe('running');
  expect([(await send(sidecar.port)).text, (await sidecar.admin('/readyz')).status]).toEqual(['hello', 200]);
  app.close();
  expect((await exited).code).toBe(0);
});
