// What the budget admits and refuses. The benchmark `proxy-memory` shows what that comes to in real memory.
import { once } from 'node:events';
import { createServer as createHttp2Server } from 'node:http2';
import { eventually } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { heldApp, hello, webSocketEcho } from './support/apps.ts';
import { echoOf, http2Session, rawClient, send, sendHttp2, times, webSocket } from './support/clients.ts';
import { HOST, useStack, WAYS } from './support/stack.ts';

const { through, newRevision } = useStack();

const LARGE = { 'x-large': 'x'.repeat(50_000) };
const SMALL_BUDGET = { 'memory-budget': '1Mi' };
const chargedBy = ({ metric }) => metric('memory_used_bytes');

test('past its budget a sidecar refuses, names the budget, and serves what it had let in', async () => {
  const app = heldApp();
  const { port, pod } = await through('sidecar', app.handler, SMALL_BUDGET);
  const replies = [];
  let refused;
  while (!refused) {
    const reply = send(port, { headers: LARGE });
    refused = await Promise.race([reply, app.untilSeen(replies.length + 1).then(() => void replies.push(reply))]);
  }
  expect(refused).toMatchObject({ status: 503, headers: { 'tidegate-error': 'memory-full', 'retry-after': '1' } });
  expect(refused.text).toContain('memory-budget 1Mi');
  expect(replies.length).toBeGreaterThan(5);
  expect(await chargedBy(pod)).toBeLessThanOrEqual(2 ** 20);
  app.open();
  for (const reply of replies) expect((await reply).status).toBe(200);
  expect((await send(port, { headers: LARGE })).status).toBe(200);
});

test('a flood for one revision leaves the activator room to hold and serve another', async () => {
  const [flooded, other] = [await newRevision(), await newRevision()];
  const activator = await other.addActivator(HOST, { memoryBudget: 2 * 2 ** 20 });
  const flood = times(30, () => send(flooded.port, { headers: LARGE }).catch(() => new Promise(() => {})));
  expect((await Promise.race(flood)).text).toContain("this revision's share of the activator's memory");

  const reply = send(other.port, { headers: LARGE });
  const held = `requests_queued{revision="test/${other.revision.name}"}`;
  await eventually('it is held', async () => (await activator.metric(held)) === 1);
  await other.route([await other.addPod(hello)]);
  expect((await reply).text).toBe('hello');
});

test('a waiting upload leaves its body in the socket, and all of it arrives in the end', async () => {
  const revision = await newRevision();
  const activator = await revision.addActivator();
  const replies = times(10, () => send(revision.port, { body: Buffer.alloc(1e6) }));
  await eventually('they are held', async () => (await activator.metric('requests_queued')) === 10);
  expect(await chargedBy(activator)).toBeLessThan(10 * 32 * 1024);

  const counter = async (request, response) => response.end(String(Buffer.concat(await request.toArray()).length));
  await revision.route([await revision.addPod(counter)]);
  expect((await Promise.all(replies)).map(({ text }) => text)).toEqual(times(10, () => '1000000'));
});

test('a long pipeline is read only as its turn comes, and every request of it is answered in order', async () => {
  const app = heldApp();
  const { port, pod } = await through('sidecar', app.handler, SMALL_BUDGET);
  const paths = times(2000, (index) => `/${index}`);
  const client = rawClient(port, paths.map((path) => `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`).join(''));
  await app.untilSeen(1);
  expect(await chargedBy(pod)).toBeLessThan(128 * 1024);
  app.open();
  await app.untilSeen(paths.length);
  expect(app.paths()).toEqual(paths);
  expect(client.socket.destroyed).toBe(false);
});

test('headers that never end are charged too', async () => {
  const { port } = await through('sidecar', hello, SMALL_BUDGET);
  const clients = times(25, () => rawClient(port, `GET / HTTP/1.1\r\nX-Large: ${LARGE['x-large']}`));
  await Promise.any(clients.map(async ({ closed }) => expect(await closed).toMatch(/^HTTP\/1.1 503 .*memory-budget/s)));
});

test('where replies pile up behind clients that have stopped reading, some are ended and the budget holds', async () => {
  const streams = [];
  const app = createHttp2Server().on('stream', (stream) => streams.push(stream.on('error', () => {})));
  const { port, pod } = await through('sidecar', app, { 'memory-budget': '2Mi' });
  const session = http2Session(port);
  times(80, () => session.request().on('error', () => {}));
  await eventually('the app has them all', () => streams.length === 80);
  for (const stream of streams) stream.end(Buffer.alloc(1e6));
  await eventually('some are ended', async () => (await pod.metric('reason="memory-full"')) > 0);
  await eventually('it is within the budget', async () => (await chargedBy(pod)) <= 1.2 * 2 * 2 ** 20);
});

test('of an HTTP/2 upload to a stalled app, little more is taken than the windows allow', async () => {
  const app = createHttp2Server().on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers[':method'] === 'GET') stream.respond({}, { endStream: true });
  });
  const { port } = await through('sidecar', app);
  const session = http2Session(port);
  session
    .request({ ':method': 'POST' })
    .on('error', () => {})
    .end(Buffer.alloc(1e6));
  // A request goes all the way and back, and so does any room for more of the upload.
  let sentBytes: number;
  do {
    sentBytes = session.socket.bytesWritten;
    for (let trip = 0; trip < 3; trip++) await sendHttp2(session);
  } while (session.socket.bytesWritten > sentBytes + 1024);
  // The app's window and the proxy's are 64 KiB each. With the buffers that Node 24 would choose, it comes to 256.
  expect(sentBytes / 1024).toBeGreaterThan(127);
  expect(sentBytes / 1024).toBeLessThan(200);
});

test('blank lines without end close their connection, and many tiny headers are charged for their number', async () => {
  const app = heldApp();
  const { port, pod } = await through('sidecar', app.handler);
  rawClient(port, `GET / HTTP/1.1\r\nHost: a\r\n${'a:\r\n'.repeat(15_000)}\r\n`);
  await app.untilSeen(1);
  expect(await chargedBy(pod)).toBeGreaterThan(15_000 * 32);
  expect(await rawClient(port, `GET / HTTP/1.1\r\nHost: a\r\n\r\n${'\r\n'.repeat(100_000)}`).closed).toBe('');
});

test('idle connections make room for requests', async () => {
  const { port } = await through('sidecar', createHttp2Server(hello), SMALL_BUDGET);
  await Promise.any(times(20, () => once(http2Session(port), 'goaway')));
  expect((await sendHttp2(http2Session(port))).text).toBe('hello');
});

test('an upload that does not wait for its 100 Continue is left in the socket too', async () => {
  const revision = await newRevision();
  const activator = await revision.addActivator();
  const reply = send(revision.port, {
    headers: { expect: '100-continue', 'content-length': 1e6 },
    body: Buffer.alloc(1e6),
  });
  await eventually('some of it is read', async () => (await chargedBy(activator)) > 14 * 1024);
  expect(await chargedBy(activator)).toBeLessThan(24 * 1024);
  await revision.route([await revision.addPod(hello)]);
  expect((await reply).text).toBe('hello');
});

test('a request that is handed back while memory is tight is sent again whole', async () => {
  const revision = await newRevision({ 'concurrency-limit': 1 });
  const activator = await revision.addActivator(HOST, { memoryBudget: 2 ** 20 });
  const waiting = [];
  const pod = await revision.addPod(
    createHttp2Server(async (request, response) => {
      if (request.url === '/first') waiting.push(response);
      else response.end(String(Buffer.concat(await request.toArray()).length));
    }),
  );
  const first = sendHttp2(http2Session(pod.port), { ':path': '/first' });
  const reply = sendHttp2(http2Session(revision.port), {}, Buffer.alloc(30_000));
  await eventually('it is held', async () => (await activator.metric('requests_queued')) === 1 && waiting.length > 0);
  times(3, () => rawClient(revision.port, `GET / HTTP/1.1\r\nX-Large: ${LARGE['x-large']}`));
  await eventually('memory is tight', async () => (await chargedBy(activator)) > 200 * 1024);

  await revision.route([pod]);
  for (const queued of [1, 0]) {
    await eventually(`${queued} wait at the pod`, async () => (await pod.metric('requests_queued')) === queued, {
      intervalMs: 2,
    });
  }
  waiting[0].end();
  await first;
  expect((await reply).text).toBe('30000');
});

// The smaller reply is under a socket's high-water mark in every release of Node, so no write of it asks for a pause.
test.each([10_000, 60_000])(
  'a client that pipelines for replies of %i bytes, and reads none, is not waited for',
  async (bytes) => {
    const { port, untilMetric } = await through('sidecar', (_, response) => response.end(Buffer.alloc(bytes)), {
      timeout: '1s',
    });
    const { socket } = rawClient(port, 'GET / HTTP/1.1\r\nHost: a\r\n\r\n'.repeat(60e6 / bytes));
    await once(socket, 'data');
    socket.pause();
    await untilMetric('memory_used_bytes', 0);
  },
);

describe.each(WAYS)('the %s gives back all that it has charged', (way) => {
  const untilNothingIsCharged = ({ untilMetric }) => untilMetric('memory_used_bytes', 0);

  test('for HTTP/1.1 requests, however they end', async () => {
    const stack = await through(way, webSocketEcho().server);
    const { port } = stack;
    await Promise.all([send(port), send(port, { body: 'small' }), send(port, { body: Buffer.alloc(1e6) })]);
    const broken = ['GET / HT', 'POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 99999\r\n\r\npart', 'nonsense\r\n\r\n'];
    await Promise.all(broken.map((text) => rawClient(port, text)).map(({ socket, closed }) => socket.end() && closed));
    const socket = await webSocket(port);
    await echoOf(socket, Buffer.alloc(1e6));
    expect(await chargedBy(stack.front)).toBeGreaterThan(0);
    socket.terminate();
    await untilNothingIsCharged(stack);
  });

  test('for HTTP/2 streams, taken or not', async () => {
    const app = createHttp2Server((request, response) =>
      request.resume().on('end', () => response.end(Buffer.alloc(100_000))),
    );
    const stack = await through(way, app);
    const session = http2Session(stack.port);
    await sendHttp2(session, {}, Buffer.alloc(1e6));
    await once(
      session.request().on('error', () => {}),
      'response',
    );
    expect(await chargedBy(stack.front)).toBeGreaterThan(0);
    session.destroy();
    await untilNothingIsCharged(stack);
  });
});
