import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectBus } from '@tidegate/bus';
import { connectTestBus } from '@tidegate/bus/testing';
import { decodeStat, revisionRecord } from '@tidegate/protocol';
import { eventually, freePort, quietLog, startNats, startProcess, TIDEGATE, tidegate } from '@tidegate/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { heldApp, hello, webSocketEcho } from './support/apps.ts';
import { echoOf, keepAliveAgent, open, send, times, webSocket } from './support/clients.ts';
import { activatorProcess, sidecarProcess } from './support/processes.ts';
import { HOST, serve, useStack, WAYS } from './support/stack.ts';

const { newRevision, natsUrl } = useStack();

describe.each(WAYS)('SIGTERM for the %s', (way) => {
  async function processInFrontOf(app, flags: string) {
    const { revision, port, addPod, route, reports } = await newRevision();
    const lastReport = () => reports(way === 'sidecar' ? 'SIDECAR' : 'ACTIVATOR').at(-1);
    if (way === 'sidecar') {
      const sidecar = await sidecarProcess(natsUrl(), await serve(app), `--revision test/${revision.name} ${flags}`);
      // It serves before it has reached NATS, and until then its last report would be dropped.
      await sidecar.untilMetric('nats_connected', 1);
      return { ...sidecar, lastReport };
    }
    await route([await addPod(app)]);
    return { ...(await activatorProcess(natsUrl(), flags)), port, lastReport };
  }

  test('a long request gets its whole reply, late ones are served, and the last report says draining', async () => {
    const app = heldApp();
    const proxy = await processInFrontOf(
      (request, response) => (request.url === '/long' ? app.handler : hello)(request, response),
      '--drain-quiet-period 100ms',
    );
    const { outgoing, reply } = open(proxy.port, { path: '/long' });
    outgoing.end();
    await app.untilSeen(1);
    const exited = proxy.stop();
    await eventually('it is not ready', async () => (await proxy.admin('/readyz')).status === 503);
    await sleep(300);
    expect(await send(proxy.port, { agent: keepAliveAgent() })).toMatchObject({
      text: 'hello',
      headers: { connection: 'close' },
    });

    app.seen[0].response.end(Buffer.alloc(8_000_000));
    const incoming = await reply;
    await sleep(300);
    expect((await buffer(incoming)).length).toBe(8_000_000);
    expect((await exited).code).toBe(0);
    await eventually(
      'the last report is in',
      () => proxy.lastReport().draining && proxy.lastReport().runningRequests === 0,
    );
  });

  test('100 WebSockets live until they are closed or the drain-timeout passes, and the count returns to 0', async () => {
    const proxy = await processInFrontOf(webSocketEcho().server, '--drain-quiet-period 0s --drain-timeout 6s');
    const sockets = await Promise.all(times(100, () => webSocket(proxy.port)));
    const stoppedMs = performance.now();
    const exited = proxy.stop();
    await proxy.waitFor(/draining/);
    await Promise.all(sockets.map((socket) => echoOf(socket, 'still open')));
    for (const socket of sockets.slice(40)) socket.close();
    await proxy.untilMetric('requests_in_flight', 40);

    await Promise.all(sockets.slice(0, 40).map((socket) => once(socket, 'close')));
    expect(performance.now() - stoppedMs).toBeGreaterThanOrEqual(6000);
    expect((await exited).code).toBe(0);
    await eventually(
      'the last report is in',
      () => proxy.lastReport().draining && proxy.lastReport().runningRequests === 0,
    );
  });
});

test('an activator that is told to stop still serves what it holds', async () => {
  const { port, addPod, route, revision } = await newRevision();
  const activator = await activatorProcess(natsUrl(), '--drain-quiet-period 0s');
  expect(await (await activator.admin('/routes')).json()).toEqual({
    connected: true,
    routes: [{ ...revision, route: 'http', port }],
  });
  const held = send(port);
  await activator.untilMetric('requests_queued', 1);
  const exited = activator.stop();
  await activator.waitFor(/draining/);
  await route([await addPod(hello)]);
  expect([(await held).text, (await exited).code]).toEqual(['hello', 0]);
});

test('the preStop hooks answer when the drain is done, and the sidecar serves on until SIGTERM', async () => {
  const app = heldApp();
  const sidecar = await sidecarProcess(natsUrl(), await serve(app.handler), '--drain-quiet-period 200ms');
  const reply = send(sidecar.port);
  await app.untilSeen(1);
  const hooks = ['/drain', '/wait-for-drain'].map((path) => sidecar.admin(path));
  await sidecar.waitFor(/draining/);
  expect(await Promise.race([...hooks, sleep(600, 'waiting')])).toBe('waiting');
  app.open();
  expect((await Promise.all([reply, ...hooks])).map(({ status }) => status)).toEqual([200, 200, 200]);
  expect([(await send(sidecar.port)).status, (await sidecar.admin('/readyz')).status]).toEqual([200, 200]);
  expect((await sidecar.stop()).code).toBe(0);
});

test('with NATS away both start or go on serving, and afterwards replay no report', async () => {
  const nats = await startNats();
  const bus = connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog });
  const listener = await connectTestBus(nats.url);
  onTestFinished(async () => void (await Promise.all([bus.close(), listener.close(), nats.close()])));
  const heard = [];
  await listener.onReport(({ stat }) => heard.push(stat));
  const [port, podPort] = [await freePort(), await freePort()];
  const pods = [{ name: 'pod-1', ready: true, host: HOST, ports: { http: podPort }, problem: '' }];
  const routes = [{ name: 'http', activatorPort: port }];
  await bus.registry.put(revisionRecord({ namespace: 'test', name: 'app', manager: 'KUBERNETES', routes, pods }));
  const activator = await activatorProcess(nats.url);

  await nats.kill();
  const appPort = await serve(hello);
  const sidecar = await sidecarProcess(nats.url, appPort, `--listen ${podPort} --upstream ${appPort}`);
  for (const _ of times(5, () => {})) expect((await send(port)).text).toBe('hello');
  expect([(await sidecar.admin('/readyz')).status, (await activator.admin('/readyz')).status]).toEqual([200, 200]);
  await eventually('reports are dropped', async () => (await sidecar.metric('dropped_reports_total')) >= 2);

  await nats.restart({ emptyStorage: true });
  const first = await eventually('the sidecar reports again', () => heard.find(({ source }) => source === 'SIDECAR'));
  expect(first.sequence).toBeGreaterThan(await sidecar.metric('dropped_reports_total'));
  await activator.untilMetric('nats_connected', 1);
  expect((await send(port)).text).toBe('hello');

  const response = await sidecar.admin('/stat');
  expect(response.headers.get('content-type')).toBe('application/protobuf');
  expect(decodeStat(new Uint8Array(await response.arrayBuffer()))).toMatchObject({
    podName: 'pod-1',
    instanceId: first.instanceId,
  });
});

test('the sidecar also runs as `node tidegate.js`, and [::] takes IPv4 clients', async () => {
  const flags = `--listen [::]:0 --upstream ${await serve(hello)} --nats ${natsUrl()} --revision app --drain-quiet-period 0s`;
  const sidecar = startProcess(process.execPath, [TIDEGATE, 'queue-proxy', ...flags.split(' ')]);
  const port = Number((await sidecar.addressOf('proxy')).split(':').at(-1));
  await sidecar.addressOf('admin');
  expect((await send(port)).text).toBe('hello');
  expect((await sidecar.stop()).code).toBe(0);
});

test.each([
  ['--listen 0', 2, 'each --listen needs one --upstream, but there are 1 and 0'],
  ['--listen [::]:8080 --upstream 8080', 2, "--upstream 127.0.0.1:8080 is the sidecar's own --listen"],
  ['--listen 0 --upstream 1 --timeout 5', 2, '--timeout must be a duration'],
  ['--listen BUSY --upstream 1', 1, '(--listen): the port is already in use'],
])('queue-proxy %s exits %i and names the cause', async (flags, code, cause) => {
  const args = `--nats ${natsUrl()} --revision app ${flags.replace('BUSY', String(await serve(hello)))}`;
  expect(await tidegate(['queue-proxy', ...args.split(' ')])).toMatchObject({
    code,
    stderr: expect.stringContaining(cause),
  });
});
