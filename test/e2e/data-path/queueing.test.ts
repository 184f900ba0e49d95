import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, freePort } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { heldApp, hello, webSocketEcho } from './support/apps.ts';
import { echoOf, keepAliveAgent, open, send, times, webSocket } from './support/clients.ts';
import { serve, useStack, WAYS } from './support/stack.ts';

const { through, newRevision } = useStack();

describe.each(WAYS)('through the %s', (way) => {
  test('requests past the limit wait in order, and those past the queue get a 503 that names the bound', async () => {
    const app = heldApp();
    const policy = { 'concurrency-limit': 2, 'queue-depth': 3, 'max-held-requests': 3 };
    const { port, front, untilMetric, untilEmpty } = await through(way, app.handler, policy);
    const replies = [];
    for (const index of [1, 2, 3, 4, 5]) {
      replies.push(send(port, { path: `/${index}`, body: index % 2 ? 'posted' : undefined }));
      await untilMetric('requests_in_flight', index);
      await app.untilSeen(Math.min(2, index));
    }
    expect(await send(port)).toMatchObject({
      status: 503,
      headers: { 'tidegate-error': 'queue-full', 'retry-after': '1' },
      text: expect.stringContaining(way === 'sidecar' ? 'queue-depth 3' : 'max-held-requests 3'),
    });
    for (const index of [0, 1, 2]) {
      expect(app.seen).toHaveLength(index + 2);
      app.seen[index].response.end();
      await app.untilSeen(index + 3);
    }
    app.open();
    expect((await Promise.all(replies)).map(({ status }) => status)).toEqual(times(5, () => 200));
    expect(app.paths()).toEqual(['/1', '/2', '/3', '/4', '/5']);

    await untilEmpty();
    const totals = ['code="200"', 'code="503"', 'reason="queue-full"', 'duration_seconds_count'];
    expect(await Promise.all(totals.map((text) => front.metric(text)))).toEqual([5, 1, 1, 6]);
  });

  test('a client that leaves the queue is never sent on, and one that leaves later is cancelled at the app', async () => {
    const app = heldApp();
    const { port, untilMetric, untilEmpty } = await through(way, app.handler, { 'concurrency-limit': 1 });
    const running = open(port, { path: '/running' }).outgoing.end();
    await app.untilSeen(1);
    const queued = open(port, { path: '/queued', method: 'POST' }).outgoing.end('body');
    await untilMetric('requests_queued', 1);
    queued.destroy();
    await untilMetric('requests_queued', 0);
    running.destroy();
    await once(app.seen[0].response, 'close');
    await untilEmpty();
    await untilMetric('code="499"', 2);
    expect(app.paths()).toEqual(['/running']);
  });

  test('a silent app gives 504, and is cancelled', async () => {
    const app = heldApp();
    const { port, untilEmpty } = await through(way, app.handler, { timeout: '1s' });
    expect(await send(port)).toMatchObject({ status: 504, headers: { 'tidegate-error': 'timeout' } });
    await eventually('the app has lost its client', () => app.seen[0].response.destroyed);
    await untilEmpty();
  });

  test('a long wait for a slot gives 504', async () => {
    const policy = { 'concurrency-limit': 1, [way === 'sidecar' ? 'timeout' : 'hold-timeout']: '1s' };
    const { port } = await through(way, webSocketEcho().server, policy);
    await webSocket(port);
    expect(await send(port)).toMatchObject({ status: 504, headers: { 'tidegate-error': 'queue-timeout' } });
  });

  test('a busy WebSocket and event stream outlive the timeout, and the stream is cut once it falls silent', async () => {
    const events = (_, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 0\n\n');
    const { server } = webSocketEcho(events);
    const { port } = await through(way, server, { timeout: '3s' });
    const socket = await webSocket(port);
    const { outgoing, reply } = open(port);
    outgoing.end();
    const [[, source], stream] = await Promise.all([once(server, 'request'), reply]);
    const cut = once(stream.resume(), 'error');
    for (let index = 0; index < 45; index++) {
      source.write(`data: ${index}\n\n`);
      await Promise.all([echoOf(socket, 'ping'), sleep(100)]);
    }
    expect(stream.destroyed).toBe(false);
    expect((await cut)[0].code).toBe('ECONNRESET');
    expect(String(await echoOf(socket, 'silence is no fault here'))).toBe('silence is no fault here');
  });

  test('no header hides a request from the count or the limit', async () => {
    const app = heldApp();
    const { port, pod, untilMetric } = await through(way, app.handler, {
      'concurrency-limit': 1,
      'ignore-paths': '/healthz',
    });
    const disguises = [
      { headers: { 'k-kubelet-probe': 'queue', 'k-network-probe': 'queue', 'user-agent': 'kube-probe/1.34' } },
      { headers: { 'k-proxy-request': 'activator' } },
      { headers: { 'x-original-url': '/healthz' }, path: '/healthz/../api' },
    ];
    const replies = disguises.map((disguise) => send(port, disguise));
    await untilMetric('requests_in_flight', 3);
    await app.untilSeen(1);
    expect([app.seen.length, await pod.metric('ignored_requests_total')]).toEqual([1, 0]);
    app.open();
    await Promise.all(replies);
  });

  test('an ignored path reaches a full pod, and is not counted', async () => {
    const app = heldApp();
    const handler = (request, response) =>
      request.url === '/' ? app.handler(request, response) : response.end('healthy');
    const { port, front, untilMetric } = await through(way, handler, {
      'concurrency-limit': 1,
      'ignore-paths': '/healthz,/metrics',
    });
    open(port).outgoing.end();
    await app.untilSeen(1);
    for (const path of ['/healthz', '/metrics?format=text']) expect((await send(port, { path })).text).toBe('healthy');
    await untilMetric('ignored_requests_total', 2);
    expect(await front.metric('duration_seconds_count')).toBe(0);
  });

  test('when the app closes idle connections after 100 ms, no request fails and no POST runs twice', async () => {
    const posts = [];
    const app = createServer((request, response) => {
      clearTimeout(request.socket.closer);
      if (request.method === 'POST') posts.push(request.url);
      response.end();
      request.socket.closer = setTimeout(() => request.socket.destroy(), 100);
    });
    const { port } = await through(way, app);
    const agent = keepAliveAgent();
    const gapsMs = times(21, (index) => 90 + index);
    for (const gapMs of gapsMs) {
      expect((await send(port, { agent })).status).toBe(200);
      await sleep(gapMs);
      if (gapMs % 3 === 0) expect((await send(port, { agent, path: `/${gapMs}`, body: 'x' })).status).toBe(200);
    }
    expect(posts).toEqual(gapsMs.filter((gapMs) => gapMs % 3 === 0).map((gapMs) => `/${gapMs}`));
  });

  test('when a used connection closes on a request, a GET is sent again and a POST is not', async () => {
    const seen = [];
    // It answers only the first request of each connection.
    const app = createTcpServer((socket) => {
      let requests = 0;
      socket.on('data', (data) => {
        seen.push(String(data).split(' HTTP')[0]);
        if (++requests > 1) socket.destroy();
        else socket.write('HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n');
      });
    });
    const { port } = await through(way, app);
    for (const path of ['/1', '/2']) expect((await send(port, { path })).status).toBe(200);
    expect(seen).toEqual(['GET /1', 'GET /2', 'GET /2']);
    let posts = 0;
    await eventually(
      'a POST takes a used connection',
      async () => (await send(port, { method: 'POST', path: `/${++posts}` })).status === 502,
    );
    expect(seen.slice(3)).toEqual(times(posts, (index) => `POST /${index + 1}`));
  });

  test('requests for an app that refuses connections for a moment are served, bodies and all, once it listens', async () => {
    const appPort = await freePort();
    const { port, untilMetric } = await through(way, appPort);
    const bodies = [undefined, 'small', 'x'.repeat(200_000)];
    const replies = bodies.map((body) => send(port, { body }));
    await untilMetric('requests_in_flight', 3);
    await sleep(300);
    await serve((request, response) => request.pipe(response), appPort);
    expect((await Promise.all(replies)).map(({ status, text }) => [status, text.length])).toEqual([
      [200, 0],
      [200, 5],
      [200, 200_000],
    ]);
  });
});

test('a sidecar whose app never listens gives 502, and is ready only while every port accepts connections', async () => {
  const appPort = await freePort();
  const pod = await (await newRevision()).addPod([hello, appPort]);
  expect(await pod.whyNotReady()).toBe(`the app does not accept connections on 127.0.0.1:${appPort}`);
  const refused = send(pod.addresses[1].port);
  expect((await send(pod.port)).status).toBe(200);
  expect(await refused).toMatchObject({ status: 502, headers: { 'tidegate-error': 'upstream-unreachable' } });
  await serve(hello, appPort);
  expect(await pod.whyNotReady()).toBeUndefined();
});

test("a pod's ports share one limit and one count", async () => {
  const [first, second] = [heldApp(), heldApp()];
  const pod = await (await newRevision({ 'concurrency-limit': 1 })).addPod([first.handler, second.handler]);
  const replies = [send(pod.addresses[0].port)];
  await first.untilSeen(1);
  replies.push(send(pod.addresses[1].port));
  await eventually('it waits', async () => (await pod.metric('requests_queued')) === 1);
  expect([second.seen.length, await pod.metric('requests_in_flight')]).toEqual([0, 2]);
  first.open();
  second.open();
  await Promise.all(replies);
  expect(second.seen).toHaveLength(1);
});
