// How each kind of ending is counted, in reports and in metrics.
import { once } from 'node:events';
import { constants, createServer as createHttp2Server } from 'node:http2';
import { status } from '@grpc/grpc-js';
import { eventually, freePort } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { heldApp, webSocketEcho } from './support/apps.ts';
import { http2Session, open, rawClient, send, sendHttp2, times, webSocket } from './support/clients.ts';
import { grpcApp, grpcClient } from './support/grpc.ts';
import { type App, total, useStack, WAYS } from './support/stack.ts';

const { through } = useStack();

const SLOW_MS = 100;
const ignore = () => {};

/** What the app does, by path. Any other path is the status of a plain reply. */
const HABITS = {
  stall: ignore,
  reset: (response) => response.destroy(new Error('reset')),
  'break-off': (response) => response.write('some', () => response.destroy(new Error('reset'))),
  page: (response) => response.write('some'),
  events: (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n'),
  flood: (response) => response.end(Buffer.alloc(32_000_000)),
  'slow-500': (response) => setTimeout(() => response.writeHead(500).end(), SLOW_MS),
};

function app(request, response) {
  const name = request.url.slice(1);
  if (name in HABITS) HABITS[name](response.on('error', ignore));
  else response.writeHead(Number(name)).end();
}

describe.each(WAYS)('through the %s', (way) => {
  async function setUp(served: App, policy = {}) {
    const stack = await through(way, served, policy);
    const { pod, front, reports } = stack;

    /** Each case is checked against the metrics of every hop, so that two mistakes cannot make up for each other. */
    async function expectToAdd(expected: { failed?: number; abandoned?: number }, act: () => Promise<unknown>) {
      const read = (name: string) => Promise.all([pod, front].map((hop) => hop.metric(name)));
      const counts = () => Promise.all(['failed_requests_total', 'abandoned_requests_total'].map(read));
      const [failed, abandoned] = await counts();
      await act();
      await stack.untilEmpty();
      expect(await counts(), String(act)).toEqual([
        failed.map((count) => count + (expected.failed ?? 0)),
        abandoned.map((count) => count + (expected.abandoned ?? 0)),
      ]);
    }

    /** Closing sends the last report, so that no period has to be waited for. */
    async function reported() {
      await stack.untilEmpty();
      await pod.close();
      await eventually('the last report has come', () => reports('SIDECAR').at(-1)?.draining);
      const sum = (field) => total(reports('SIDECAR'), field);
      return {
        arrived: sum('requestCount'),
        completed: sum('completedCount'),
        failed: sum('failedCount'),
        abandoned: sum('abandonedCount'),
        rejected: sum('rejectedCount'),
      };
    }
    return { ...stack, expectToAdd, reported };
  }

  test('HTTP/1.1 replies, broken replies and clients that leave', async () => {
    const { server, sockets } = webSocketEcho(app);
    const { port, pod, expectToAdd, reported } = await setUp(server, { 'ignore-paths': '/502' });
    const get = (path: string) => send(port, { path }).catch(ignore);
    async function leave(path: string, awaited: RegExp) {
      const client = rawClient(port, `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`);
      await eventually('the app has it', async () => (await pod.metric('requests_in_flight')) === 1);
      await client.until(awaited);
      client.socket.destroy();
    }

    await expectToAdd({}, () => Promise.all(['/200', '/404', '/429', '/502'].map(get)));
    await expectToAdd({ failed: 2 }, () => Promise.all(['/500', '/503'].map(get)));
    await expectToAdd({ failed: 1 }, () => send(port, { path: '/reset', body: 'x' }));
    await expectToAdd({ failed: 1 }, () => get('/break-off'));
    await expectToAdd({ abandoned: 1 }, () => leave('/stall', /^/));
    await expectToAdd({ abandoned: 1 }, () => leave('/page', /some/));
    await expectToAdd({}, () => leave('/events', /data: 1/));
    await expectToAdd({}, async () => (await webSocket(port)).close());
    await expectToAdd({}, async () => (await webSocket(port)).terminate());
    sockets.once('connection', (socket, request) =>
      socket.removeAllListeners('message').on('message', () => request.socket.resetAndDestroy()),
    );
    (await webSocket(port)).send('crash');
    expect(await reported()).toEqual({ arrived: 13, completed: 11, failed: 5, abandoned: 2, rejected: 0 });
  });

  test('HTTP/2 replies, broken replies and clients that leave', async () => {
    const { port, pod, expectToAdd, reported } = await setUp(createHttp2Server(app));
    const session = http2Session(port);
    const post = (path: string) => sendHttp2(session, { ':path': path }, 'x').catch(ignore);
    async function leave(path: string, awaitsReply: boolean) {
      const stream = session.request({ ':path': path }).on('error', ignore);
      if (awaitsReply) await once(stream, 'data');
      else await eventually('the app has it', async () => (await pod.metric('requests_in_flight')) === 1);
      stream.close(constants.NGHTTP2_CANCEL);
    }

    await expectToAdd({}, () => Promise.all(times(30, (index) => post(['/200', '/204', '/404'][index % 3]))));
    await expectToAdd({ failed: 1 }, () => post('/500'));
    await expectToAdd({ failed: 1 }, () => post('/reset'));
    await expectToAdd({ failed: 1 }, () => post('/break-off'));
    expect(await pod.metric('reason="upstream-failed"')).toBe(2);
    await expectToAdd({ abandoned: 1 }, () => leave('/stall', false));
    await expectToAdd({ abandoned: 1 }, () => leave('/page', true));
    await expectToAdd({}, () => leave('/events', true));
    expect(await reported()).toEqual({ arrived: 36, completed: 34, failed: 3, abandoned: 2, rejected: 0 });
  });

  test('gRPC statuses, in trailers and alone, and calls that are cancelled', async () => {
    let silentCalls = 0;
    const say = (call, reply) => {
      const [code, withHeaders] = call.request.split(' ');
      if (withHeaders) call.sendMetadata(call.metadata);
      if (code === 'silent') silentCalls++;
      else reply(code === '0' ? null : { code: Number(code) }, 'ok');
    };
    const chat = (call) => call.write('welcome');
    const { port, expectToAdd, reported } = await setUp(await grpcApp({ say, chat }));
    const { client, call } = grpcClient(port);

    const { UNKNOWN, DEADLINE_EXCEEDED, UNIMPLEMENTED, INTERNAL, UNAVAILABLE, DATA_LOSS, UNAUTHENTICATED } = status;
    const serverErrors = [UNKNOWN, DEADLINE_EXCEEDED, UNIMPLEMENTED, INTERNAL, UNAVAILABLE, DATA_LOSS];
    for (let code = 0; code <= UNAUTHENTICATED; code++) {
      const both = () => Promise.allSettled([call('say', `${code}`), call('say', `${code} headers`)]);
      await expectToAdd({ failed: serverErrors.includes(code) ? 2 : 0 }, both);
    }
    await expectToAdd({ abandoned: 1 }, async () => {
      const unary = client.say('silent', ignore);
      await eventually('the app has it', () => silentCalls === 1);
      unary.cancel();
    });
    await expectToAdd({}, async () => {
      const stream = client.chat().on('error', ignore);
      await once(stream, 'data');
      stream.cancel();
    });
    expect(await reported()).toEqual({ arrived: 36, completed: 35, failed: 12, abandoned: 1, rejected: 0 });
  });

  test('a failure has its time, and is reported by each hop', async () => {
    const { port, front, reports } = await setUp(app);
    await send(port, { path: '/slow-500' });
    const source = way === 'sidecar' ? 'SIDECAR' : 'ACTIVATOR';
    const stat = await eventually('it is reported', () => reports(source).find(({ failedCount }) => failedCount > 0));
    expect(stat.meanFailedSeconds).toBeGreaterThan((0.9 * SLOW_MS) / 1000);
    expect(await front.metric('failed_request_seconds_total')).toBeCloseTo(stat.meanFailedSeconds);
    expect(stat).toMatchObject(
      way === 'sidecar'
        ? { completedCount: stat.failedCount, meanServiceSeconds: stat.meanFailedSeconds }
        : { completedCount: 0, meanServiceSeconds: 0 },
    );
  });

  test('a client that leaves the queue is rejected, and one that leaves the app adds no service time', async () => {
    const held = heldApp();
    const policy = { 'concurrency-limit': 1 };
    const { port, front, reports, untilMetric, untilEmpty, reported } = await setUp(held.handler, policy);
    const running = open(port).outgoing.end();
    await held.untilSeen(1);
    const waiting = open(port).outgoing.end();
    await untilMetric('requests_queued', 1);
    waiting.destroy();
    await untilMetric('requests_queued', 0);
    running.destroy();
    await untilEmpty();
    // Before any wait for NATS: an activator that has been idle for a period is silent, and sends no last report.
    if (way === 'activator') await front.close(0);
    const here = Number(way === 'sidecar');
    expect(await reported()).toEqual({ arrived: 1 + here, completed: 0, failed: 0, abandoned: 1, rejected: here });
    expect(reports('SIDECAR').filter(({ meanServiceSeconds }) => meanServiceSeconds > 0)).toEqual([]);
    if (way === 'sidecar') return;
    await eventually('the last report has come', () => reports('ACTIVATOR').at(-1)?.draining);
    const fields = ['requestCount', 'abandonedCount', 'rejectedCount'] as const;
    expect(fields.map((field) => total(reports('ACTIVATOR'), field))).toEqual([2, 1, 1]);
  });

  if (way === 'activator') return;

  test('a timeout is a failure if the app is silent, and an abandonment if the client is', async () => {
    const { port, pod, expectToAdd } = await setUp(app, { timeout: '3s', 'client-timeout': '2s' });
    const untilEnded = (count: number) =>
      eventually('it has ended', async () => (await pod.metric('duration_seconds_count')) === count);
    await expectToAdd({ failed: 2 }, () => Promise.allSettled(['/stall', '/page'].map((path) => send(port, { path }))));
    await expectToAdd({ abandoned: 2 }, () => {
      rawClient(port, 'PUT /stall HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n');
      rawClient(port, 'GET /flood HTTP/1.1\r\nHost: a\r\n\r\n').socket.pause();
      return untilEnded(4);
    });
  });

  test('a gRPC reply that ends with no status has failed', async () => {
    const broken = createHttp2Server((_, response) =>
      response.writeHead(200, { 'content-type': 'application/grpc' }).end(Buffer.alloc(5)),
    );
    const { port, reported } = await setUp(broken);
    await expect(grpcClient(port).call('say', 'x')).rejects.toThrow();
    expect(await reported()).toMatchObject({ completed: 1, failed: 1 });
  });

  test('a request that the app would not accept a connection for is rejected', async () => {
    const { port, reported } = await setUp(await freePort());
    expect((await send(port)).status).toBe(502);
    expect(await reported()).toEqual({ arrived: 1, completed: 0, failed: 0, abandoned: 0, rejected: 1 });
  });
});
