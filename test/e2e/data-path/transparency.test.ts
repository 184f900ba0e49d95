// Cases in which other proxies have been noticed by an app or its client.
import { once } from 'node:events';
import { createServer as createHttp2Server } from 'node:http2';
import { createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { heldApp, hello, mirror, webSocketEcho } from './support/apps.ts';
import { http2Session, keepAliveAgent, open, rawClient, send, sendHttp2, times, webSocket } from './support/clients.ts';
import { useStack, WAYS } from './support/stack.ts';

const { through } = useStack();

const EXPECTING = 'PUT / HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n';
const GRPC = { 'content-type': 'application/grpc', te: 'trailers' };

/** Answers whatever first arrives with exactly this. */
const rawApp = (reply: string, closes = false) =>
  createTcpServer((socket) =>
    socket.on('error', () => {}).once('data', () => socket.pause().write(reply, () => closes && socket.destroy())),
  );

function heldHttp2App() {
  const seen = [];
  const server = createHttp2Server().on('stream', (stream, headers) => {
    seen.push({ stream: stream.on('error', () => {}).resume(), headers });
  });
  return { server, seen, untilSeen: (count) => eventually(`the app has ${count}`, () => seen.length >= count) };
}

describe.each(WAYS)('through the %s', (way) => {
  test('a refusal reaches the client although the app closes without reading the upload', async () => {
    const { port } = await through(way, rawApp('HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno', true));
    const body = Buffer.alloc(8e6);
    for (let round = 0; round < 10; round++)
      expect(await send(port, { body })).toMatchObject({ status: 413, text: 'no' });
  });

  test('an app that refuses an Expect gets no body', async () => {
    const refusing = await through(way, rawApp('HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n'));
    expect(await rawClient(refusing.port, EXPECTING).until(/\r\n\r\n/)).toMatch(/^HTTP\/1.1 401 /);
  });

  test('an app that accepts an Expect asks for the body itself', async () => {
    const client = rawClient((await through(way, mirror)).port, EXPECTING);
    expect(await client.until(/\r\n\r\n/)).toBe('HTTP/1.1 100 Continue\r\n\r\n');
    client.socket.write('body');
    expect(await client.until(/"body"}/)).toContain('"expect":"100-continue"');
  });

  test.each([undefined, 'small', 'large'.repeat(10_000)])(
    'an unasked 100 Continue is passed over (%#)',
    async (body) => {
      const { port } = await through(
        way,
        rawApp('HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok'),
      );
      expect(await send(port, { body })).toMatchObject({ status: 200, text: 'ok' });
    },
  );

  test.each(['4\r\nbody\r\n', ''])('request trailers are passed on after %j', async (chunks) => {
    const { port } = await through(way, async (request, response) => {
      await text(request);
      response.end(`trailers: ${request.rawTrailers}.`);
    });
    const head = 'POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n';
    expect(await rawClient(port, `${head}${chunks}0\r\nX-Sum: 1\r\n\r\n`).until(/trailers:.*\./)).toContain('X-Sum,1.');
  });

  test.each(['Transfer-Encoding: chunked', 'Content-Length: 2'])(
    'a chunked reply that also has %s is framed afresh, or refused with the name of the header',
    async (header) => {
      const reply = `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n${header}\r\n\r\n2\r\nok\r\n0\r\n\r\n`;
      const { port } = await through(way, rawApp(reply, true));
      for (const body of [undefined, 'large'.repeat(10_000)]) {
        const { status, text } = await send(port, { body });
        expect(`${status} ${text}`).toMatch(/^(200 ok$|502 .*Transfer-Encoding)/);
      }
    },
  );

  test.each([
    ['GET /caf\xc3\xa9?q=\xc3\xa9', /^HTTP\/1.1 400 .*must be percent-encoded/s],
    ['BREW /', /^HTTP\/1.1 400 .*tidegate-error: bad-request.*the method is not one/s],
    [`GET / HTTP/1.1\r\nX-Large: ${'x'.repeat(70_000)}\r\nX:`, /^HTTP\/1.1 431 .*over 64 KiB/s],
  ])('what Node cannot read is refused with the cause (%#)', async (start, cause) => {
    const { port } = await through(way, hello);
    expect(await rawClient(port, `${start} HTTP/1.1\r\nHost: a\r\n\r\n`).closed).toMatch(cause);
  });

  test('an offer of TLS is declined on a connection that is kept', async () => {
    const sockets = new Set();
    const { port } = await through(way, (request, response) => {
      sockets.add(request.socket);
      response.end(String(request.headers.upgrade));
    });
    const options = { agent: keepAliveAgent(), headers: { connection: 'Upgrade', upgrade: 'TLS/1.2' } };
    for (let round = 0; round < 5; round++) expect((await send(port, options)).text).toBe('undefined');
    expect(sockets.size).toBe(1);
  });

  test('X-Forwarded-For can be left as it came', async () => {
    const { port } = await through(way, mirror, { 'forwarded-for': 'keep' });
    const seen = async (headers) => JSON.parse((await send(port, { headers })).text).headers['x-forwarded-for'];
    expect([await seen({ 'x-forwarded-for': '192.0.2.1' }), await seen({})]).toEqual(['192.0.2.1', undefined]);
  });

  test('a client cannot keep its address out of X-Forwarded-For by passing for an activator', async () => {
    const { port } = await through(way, mirror);
    const headers = { 'k-proxy-request': 'activator', 'proxy-authorization': 'Tidegate guess' };
    const seen = JSON.parse((await send(port, { headers })).text).headers;
    expect(seen).toEqual({ host: seen.host, connection: 'keep-alive', 'x-forwarded-for': '127.0.0.1' });
  });

  test('a gRPC call that waited has what is left of its time, and one whose time is up is not sent', async () => {
    const app = heldHttp2App();
    const { port, untilMetric } = await through(way, app.server, { 'concurrency-limit': 1 });
    const session = http2Session(port);
    const call = (timeout) => sendHttp2(session, { ...GRPC, 'grpc-timeout': timeout }, 'message');
    const first = call('1H');
    await app.untilSeen(1);
    const patient = call('100S');
    await untilMetric('requests_queued', 1);
    expect((await call('200m')).headers).toMatchObject({ 'grpc-status': '4', 'tidegate-error': 'queue-timeout' });

    app.seen[0].stream.respond({}, { endStream: true });
    await app.untilSeen(2);
    app.seen[1].stream.respond({}, { endStream: true });
    await Promise.all([first, patient]);
    expect(app.seen).toHaveLength(2);
    expect(Number(/^(\d+)m$/.exec(app.seen[1].headers['grpc-timeout'])[1])).toBeLessThanOrEqual(99_800);
  });

  test('a stream may be quiet for its own limit, while a reply that has not begun has the usual one', async () => {
    const app = heldHttp2App();
    const { port } = await through(way, app.server, { timeout: '1s', 'stream-timeout': '0s' });
    app.server.on('stream', (stream, headers) => headers[':path'] === '/watch' && stream.respond(GRPC));
    const session = http2Session(port);
    const watch = session.request({ ':method': 'POST', ':path': '/watch', ...GRPC }).end();
    await once(watch, 'response');
    expect((await sendHttp2(session, GRPC, 'message')).headers['grpc-status']).toBe('4');
    app.seen[0].stream.write('news');
    expect(String(await once(watch, 'data'))).toBe('news');
  });

  test('a stream that is quiet for longer than stream-timeout is cut', async () => {
    const events = (_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const { port } = await through(way, events, { 'stream-timeout': '100ms' });
    await expect(send(port)).rejects.toThrow('aborted');
  });

  describe('with when-client-leaves: wait', () => {
    const policy = { 'concurrency-limit': 1, 'when-client-leaves': 'wait' };

    test('a request keeps its slot until the app has replied, and counts as abandoned', async () => {
      const app = heldApp();
      const { port, pod, untilEmpty } = await through(way, app.handler, policy);
      const { outgoing } = open(port, { path: '/first' });
      outgoing.end();
      await app.untilSeen(1);
      outgoing.destroy();
      const second = send(port, { path: '/second' });
      await eventually('the second has met a full pod', async () => (await pod.metric('requests_queued')) === 1, {
        intervalMs: 5,
      });
      expect([app.paths(), app.seen[0].request.socket.destroyed]).toEqual([['/first'], false]);

      app.seen[0].response.end(Buffer.alloc(4e6));
      app.open();
      expect((await second).text).toBe('done');
      await untilEmpty();
      expect(await pod.metric('abandoned_requests_total')).toBe(1);
    });

    test('an endless reply keeps the slot for no longer than the timeout', async () => {
      const tail = (_, response) => {
        const timer = setInterval(() => response.write('line\n'), 10);
        response.on('close', () => clearInterval(timer));
      };
      const { port, pod } = await through(way, tail, { ...policy, timeout: '1s' });
      const { outgoing, reply } = open(port);
      outgoing.end();
      (await reply).destroy();
      await eventually('it is ended', async () => (await pod.metric('reason="timeout"')) === 1);
    });

    test('so does an HTTP/2 request, until its reply turns out to be a stream', async () => {
      const app = heldHttp2App();
      const { port, pod, untilEmpty } = await through(way, app.server, policy);
      const session = http2Session(port);
      const first = session.request().on('error', () => {});
      await app.untilSeen(1);
      first.close(8);
      const second = sendHttp2(session);
      await eventually('the second has met a full pod', async () => (await pod.metric('requests_queued')) === 1, {
        intervalMs: 5,
      });
      expect(app.seen.map(({ stream }) => stream.closed)).toEqual([false]);

      app.seen[0].stream.respond({ 'content-type': 'text/event-stream' });
      await app.untilSeen(2);
      app.seen[1].stream.respond({}, { endStream: true });
      expect((await second).status).toBe(200);
      await untilEmpty();
    });
  });

  test('when the proxy stops, both ends of a WebSocket are told that it is going away, between two frames', async () => {
    const { server, sockets } = webSocketEcho();
    const { port, front } = await through(way, server);
    const [client, [atApp]] = await Promise.all([webSocket(port), once(sockets, 'connection')]);
    const sizes = new Set();
    client.on('message', (message) => sizes.add(message.length));
    times(20, () => atApp.send(Buffer.alloc(300_000)));
    await once(client, 'message');
    const [[clientCode], [appCode]] = await Promise.all([once(client, 'close'), once(atApp, 'close'), front.close(0)]);
    expect([clientCode, appCode, ...sizes]).toEqual([1001, 1001, 300_000]);
  });

  test('the access log has the time that a request waited, and its trace, but not its query', async () => {
    const app = heldApp();
    const { port, logged, untilMetric } = await through(way, app.handler, {
      'concurrency-limit': 1,
      'access-log': 'json',
    });
    const first = send(port, { path: '/first' });
    await app.untilSeen(1);
    const headers = { traceparent: '00-abc-def-01', tracestate: 'a=1', b3: '1-2' };
    const second = send(port, { path: '/second?token=secret', headers });
    await untilMetric('requests_queued', 1);
    await sleep(50);
    app.open();
    await Promise.all([first, second]);

    expect(app.seen[1].request.headers).toMatchObject(headers);
    const line = logged.findLast(({ path }) => path === '/second');
    expect(line).toMatchObject({ message: 'request', method: 'GET', status: 200, traceparent: headers.traceparent });
    expect(line.waitedMs).toBeGreaterThanOrEqual(49);
    expect(JSON.stringify(logged)).not.toContain('secret');
  });
});

test("a WebSocket's client is told that a draining pod is going away, although its app just exits", async () => {
  const { server, sockets } = webSocketEcho();
  const { port, pod } = await through('sidecar', server, { 'drain-quiet-period': '0s' });
  const [client, [atApp]] = await Promise.all([webSocket(port), once(sockets, 'connection')]);
  const drained = pod.drain();
  atApp.terminate();
  expect((await once(client, 'close'))[0]).toBe(1001);
  await drained;
});
