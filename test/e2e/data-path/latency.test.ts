// Which requests are in the reports' latency counts, and when. Times have only lower bounds: that a clock has stopped
// is shown by a count that arrives while its request is still open.
import { once } from 'node:events';
import { constants, createServer as createHttp2Server } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { Metadata, status } from '@grpc/grpc-js';
import { latencyMsAt } from '@tidegate/core/latency-buckets';
import { eventually } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { heldApp, hello, webSocketEcho } from './support/apps.ts';
import { http2Session, open, rawClient, send, sendHttp2, times, webSocket } from './support/clients.ts';
import { grpcApp, grpcClient } from './support/grpc.ts';
import { type App, useStack, WAYS } from './support/stack.ts';

const { through, newRevision } = useStack();

const HOLD_MS = 200;
const FORGED = { 'k-proxy-request': 'activator', 'proxy-authorization': 'Tidegate guess' };
const ignore = () => {};

/** A timer may fire a little early. */
const hold = () => sleep(HOLD_MS + 5);

/** For each request that is counted, the top of its bucket, from the quickest to the slowest. */
const latenciesMsIn = (stats): number[] =>
  stats
    .flatMap(({ latencyCounts }) => latencyCounts.flatMap((count, bucket) => times(count, () => latencyMsAt(bucket))))
    .sort((one, other) => one - other);

function expectAllHeld(latenciesMs: number[], count: number): void {
  expect(latenciesMs).toHaveLength(count);
  expect(Math.min(...latenciesMs)).toBeGreaterThanOrEqual(HOLD_MS);
}

/** Closing sends the last report, so that no period has to be waited for. */
async function lastLatenciesMs(proxy, reports: () => { draining: boolean }[]): Promise<number[]> {
  await proxy.close(0);
  await eventually('the last report has come', () => reports().at(-1)?.draining);
  return latenciesMsIn(reports());
}

describe.each(WAYS)('through the %s', (way) => {
  async function setUp(app: App, policy = {}) {
    const stack = await through(way, app, policy);
    const ofFront = () => stack.reports(way === 'sidecar' ? 'SIDECAR' : 'ACTIVATOR');
    return {
      ...stack,
      untilCounted: (count: number) =>
        eventually(`${count} are counted`, () => latenciesMsIn(ofFront()).length >= count),
      /** All that the first proxy has counted. A sidecar behind it must have counted nothing. */
      async counted() {
        await stack.untilEmpty();
        const latenciesMs = await lastLatenciesMs(stack.front, ofFront);
        if (way === 'activator') expect(await lastLatenciesMs(stack.pod, () => stack.reports('SIDECAR'))).toEqual([]);
        return latenciesMs;
      },
    };
  }

  describe.each(['HTTP/1.1', 'HTTP/2'])('over %s', (protocol) => {
    async function setUpHttp(handler, policy = {}) {
      const stack = await setUp(protocol === 'HTTP/2' ? createHttp2Server(handler) : handler, policy);
      const session = protocol === 'HTTP/2' && http2Session(stack.port);
      return {
        ...stack,
        ask: (path = '/', headers = {}) =>
          session ? sendHttp2(session, { ':path': path, ...headers }) : send(stack.port, { path, headers }),
        /** Gives the function with which its client leaves. */
        begin() {
          if (!session) {
            const outgoing = open(stack.port).outgoing.end();
            return () => outgoing.destroy();
          }
          const stream = session.request().on('error', ignore).resume();
          return () => stream.close(constants.NGHTTP2_CANCEL);
        },
      };
    }

    test('neither interim replies nor early headers stop the clock, whatever the body', async () => {
      const held = heldApp();
      const { ask, counted } = await setUpHttp(held.handler);
      const replies = [
        { headers: { 'content-length': 2 }, body: 'ok' },
        { headers: { 'content-length': 100_000 }, body: 'x'.repeat(100_000) },
        { headers: {}, body: 'of no stated length' },
        { headers: {}, body: '' },
      ];
      const asked = Promise.all(replies.map(() => ask()));
      await held.untilSeen(replies.length);
      for (const [index, { response }] of held.seen.entries()) {
        response.writeEarlyHints({ link: '</style.css>; rel=preload' });
        response.writeHead(200, replies[index].headers).flushHeaders();
      }
      await hold();
      for (const [index, { response }] of held.seen.entries()) response.end(replies[index].body);
      await asked;
      expectAllHeld(await counted(), replies.length);
    });

    test('a stream is counted once, while it is open, and stays counted if it then breaks', async () => {
      const held = heldApp();
      const { begin, untilCounted, counted } = await setUpHttp(held.handler);
      times(2, begin);
      await held.untilSeen(2);
      const [whole, broken] = held.seen.map(({ response }) => response.on('error', ignore));
      for (const response of [whole, broken]) response.write('first');
      await untilCounted(2);
      whole.end('last');
      broken.destroy(new Error('reset'));
      expect(await counted()).toHaveLength(2);
    });

    test('answers count, while failures and ignored paths do not', async () => {
      const app = ({ url }, response) => {
        if (url !== '/broken') return response.writeHead(Number(url.slice(1))).end('body');
        response.on('error', ignore).writeHead(200).flushHeaders();
        setImmediate(() => response.destroy(new Error('reset')));
      };
      const { ask, counted } = await setUpHttp(app, { 'ignore-paths': '/202' });
      const answers = ['/200', '/204', '/304', '/404', '/429'];
      await Promise.allSettled([...answers, '/500', '/503', '/broken', '/202'].map((path) => ask(path)));
      expect(await counted()).toHaveLength(answers.length);
    });

    test('waiting for a slot counts, also for a client that leaves, and a refusal does not', async () => {
      const held = heldApp();
      const policy = { 'concurrency-limit': 1, 'queue-depth': 2, 'max-held-requests': 2 };
      const { ask, begin, untilMetric, counted } = await setUpHttp(held.handler, policy);
      const leaveApp = begin();
      await held.untilSeen(1);
      const [leaveQueue, patient] = [begin(), ask()];
      await untilMetric('requests_queued', 2);
      expect((await ask()).status).toBe(503);
      await hold();
      leaveQueue();
      await untilMetric('requests_queued', 1);
      leaveApp();
      await held.untilSeen(2);
      held.seen[1].response.end();
      await patient;
      expectAllHeld(await counted(), 3);
    });

    test('a request that keeps its slot after its client has left is counted when the client leaves', async () => {
      const held = heldApp();
      const { begin, pod, untilCounted, counted } = await setUpHttp(held.handler, { 'when-client-leaves': 'wait' });
      const leave = begin();
      await held.untilSeen(1);
      await hold();
      leave();
      await untilCounted(1);
      expect(await pod.metric('requests_in_flight')).toBe(1);
      held.open();
      expectAllHeld(await counted(), 1);
    });

    test.each(['append', 'keep'])("an activator's mark hides no request (forwarded-for %s)", async (forwardedFor) => {
      const { ask, counted } = await setUpHttp(hello, { 'forwarded-for': forwardedFor });
      await Promise.all([ask(), ask('/', FORGED), ask('/', { 'k-proxy-request': 'activator' })]);
      expect(await counted()).toHaveLength(3);
    });
  });

  test('an upload is counted at its reply, and not at its 100 Continue', async () => {
    const held = heldApp();
    const { port, counted } = await setUp(held.handler);
    const { outgoing, reply } = open(port, { method: 'PUT', headers: { expect: '100-continue' } });
    await once(outgoing, 'continue');
    outgoing.end('body');
    await hold();
    held.open();
    (await reply).resume();
    expectAllHeld(await counted(), 1);
  });

  test('a client that stalls in its upload is refused, and not counted', async () => {
    const { port, counted } = await setUp(ignore, { 'client-timeout': '100ms' });
    await rawClient(port, 'PUT / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n').until(/ 408 /);
    expect(await counted()).toEqual([]);
  });

  test('a WebSocket is counted once, when it opens', async () => {
    const { port, untilCounted, counted } = await setUp(webSocketEcho().server);
    const socket = await webSocket(port);
    await untilCounted(1);
    socket.close();
    expect(await counted()).toHaveLength(1);
  });

  test('a gRPC call is counted at its message or its status, unless that is a server error', async () => {
    const calls = [];
    const say = (call, reply) => {
      const [code, withHeaders] = call.request.split(' ');
      if (withHeaders) call.sendMetadata(new Metadata());
      calls.push(() => reply(code === '0' ? null : { code: Number(code) }, 'ok'));
    };
    const { port, counted } = await setUp(await grpcApp({ say }));
    const { call } = grpcClient(port);
    const codes = [status.OK, status.NOT_FOUND, status.INTERNAL, status.UNAVAILABLE];
    const asked = Promise.allSettled(codes.flatMap((code) => [call('say', `${code}`), call('say', `${code} headers`)]));
    await eventually('the app has them', () => calls.length === 2 * codes.length);
    await hold();
    for (const answer of calls) answer();
    await asked;
    expectAllHeld(await counted(), 4);
  });

  test('a gRPC stream is counted once, at its first message, and stays counted if it then fails', async () => {
    const calls = [];
    const { port, untilCounted, counted } = await setUp(await grpcApp({ chat: (call) => calls.push(call) }));
    grpcClient(port).client.chat().on('error', ignore).resume();
    const call = await eventually('the app has it', () => calls[0]);
    call.sendMetadata(new Metadata());
    await hold();
    call.write('first');
    await untilCounted(1);
    call.write('second');
    call.emit('error', { code: status.INTERNAL });
    expectAllHeld(await counted(), 1);
  });
});

test('an activator counts the time for which it held a request with no pod', async () => {
  const { port, addPod, addActivator, route, reports } = await newRevision();
  const activator = await addActivator();
  const asked = send(port);
  await eventually('it is held', async () => (await activator.metric('requests_queued')) === 1);
  await hold();
  await route([await addPod(hello)]);
  await asked;
  expectAllHeld(await lastLatenciesMs(activator, () => reports('ACTIVATOR')), 1);
});

test('a request that is handed back counts once, at the activator, and a direct one at the sidecar', async () => {
  const held = heldApp();
  const policy = { 'concurrency-limit': 1, 'queue-depth': 0 };
  const { port, pod, front, reports, untilMetric, untilEmpty } = await through('activator', held.handler, policy);
  const direct = send(pod.port);
  await held.untilSeen(1);
  const carried = send(port);
  await untilMetric('requests_queued', 1);
  await hold();
  held.open();
  await Promise.all([direct, carried]);
  await untilEmpty();
  expectAllHeld(await lastLatenciesMs(front, () => reports('ACTIVATOR')), 1);
  expectAllHeld(await lastLatenciesMs(pod, () => reports('SIDECAR')), 1);
});

test('a sidecar with no key leaves a marked request to the activator', async () => {
  const { addPod, reports } = await newRevision();
  const pod = await addPod(hello, 0, { reportKey: undefined });
  await Promise.all([send(pod.port), send(pod.port, { headers: { 'k-proxy-request': 'activator' } })]);
  expect(await lastLatenciesMs(pod, () => reports('SIDECAR'))).toHaveLength(1);
});
