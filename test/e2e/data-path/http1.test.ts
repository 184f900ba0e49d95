import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createTcpServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { heldApp, hello, mirror, webSocketEcho } from './support/apps.ts';
import { echoOf, keepAliveAgent, open, rawClient, send, webSocket } from './support/clients.ts';
import { useStack, WAYS } from './support/stack.ts';

const { through } = useStack();

const MEGABYTE = Buffer.alloc(1024 * 1024, 'x');
const digest = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');
const jsonOf = (reply: string) => JSON.parse(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1));

/** An app that gives every request the same bytes. */
const rawApp = (reply: string, { close = false } = {}) =>
  createTcpServer((socket) =>
    socket.on('error', () => {}).on('data', () => socket[close ? 'end' : 'write'](reply, 'latin1')),
  );

/** Writes until nothing has been taken for a while, or 512 MB have, and gives the megabytes. */
async function fill(stream): Promise<number> {
  let megabytes = 0;
  while (++megabytes < 512) {
    if (!stream.write(MEGABYTE) && !(await Promise.race([once(stream, 'drain'), sleep(300)]))) break;
  }
  return megabytes;
}

describe.each(WAYS)('HTTP/1.1 through the %s', (way) => {
  test('the method, the raw target, Host, and the case, order and bytes of headers are untouched', async () => {
    const { port } = await through(way, mirror);
    const target = '//a/../b%2f%zz;x?q=%20+&q=2&';
    const lines = ['Host: Shop.Example:81', 'X-b: 1', 'x-A: caf\xe9', 'X-b: 2', 'X-Empty: ', 'Connection: close'];
    const seen = jsonOf(
      Buffer.from(
        await rawClient(port, `PURGE ${target} HTTP/1.1\r\n${lines.join('\r\n')}\r\n\r\n`).closed,
        'latin1',
      ).toString(),
    );
    expect(seen).toMatchObject({ method: 'PURGE', url: target, headers: { host: 'Shop.Example:81' } });
    expect(seen.rawHeaders.slice(4)).toEqual([
      'X-b',
      '1',
      'x-A',
      'caf\xe9',
      'X-b',
      '2',
      'X-Empty',
      '',
      'X-Forwarded-For',
      '127.0.0.1',
    ]);
  });

  test("hop-by-hop headers and Tidegate's own are removed, and X-Forwarded-For is appended to", async () => {
    const { port } = await through(way, mirror);
    const { text } = await send(port, {
      body: 'kept',
      headers: {
        host: 'shop',
        connection: 'X-Hop, Host, Content-Length, X-Forwarded-For',
        'x-hop': '1',
        'keep-alive': 'timeout=5',
        'proxy-authorization': 'secret',
        te: 'gzip',
        'k-proxy-request': 'activator',
        'tidegate-patience': '5',
        'x-forwarded-for': ['10.0.0.1', '10.0.0.2'],
      },
    });
    const { headers, body } = JSON.parse(text);
    expect(body).toBe('kept');
    expect(headers).toEqual({
      host: 'shop',
      connection: 'keep-alive',
      'content-length': '4',
      'x-forwarded-for': '10.0.0.1, 10.0.0.2, 127.0.0.1',
    });
  });

  test("a reply's status text, repeated headers and bytes come back as they were, and nothing is added", async () => {
    const disposition = 'attachment; filename="\xe2\x82\xac \xe9.txt"';
    const lines = ['Content-Length: 2', 'Set-Cookie: a=1', 'set-cookie: b=2', `Content-Disposition: ${disposition}`];
    const hop = ['Connection: keep-alive, X-Hop', 'X-Hop: 1', 'Keep-Alive: timeout=9'];
    const { port } = await through(
      way,
      rawApp(`HTTP/1.1 299 All Fine\r\n${[...lines, ...hop].join('\r\n')}\r\n\r\n\xff\x00`),
    );
    const reply = await send(port);
    expect([reply.status, reply.statusMessage, [...reply.bytes]]).toEqual([299, 'All Fine', [255, 0]]);
    expect(reply.rawHeaders).toEqual([
      ...['Set-Cookie', 'a=1', 'set-cookie', 'b=2', 'Content-Disposition', disposition],
      ...['Content-Length', '2', 'Connection', 'close'],
    ]);
  });

  test.each([
    ['no repeats', ['X-b', 'caf\xe9', 'x-A', '', '__proto__', '1', 'Constructor', '2']],
    ['numbers for names', ['X-b', '1', '20', '2', '10', '3']],
    ['repeats that lie apart', ['X-b', '1', 'x-A', '2', 'X-B', '3']],
  ])("a reply's headers and trailers keep their case and order, with %s", async (_, raw) => {
    const lines = raw.map((part, index) => part + (index % 2 === 0 ? ': ' : '\r\n')).join('');
    const { port } = await through(
      way,
      rawApp(`HTTP/1.1 200 OK\r\n${lines}Transfer-Encoding: chunked\r\n\r\n0\r\n${lines}\r\n`),
    );
    const received = await rawClient(port, 'GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n').closed;
    expect(received).toBe(
      `HTTP/1.1 200 OK\r\n${lines}Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n${lines}\r\n`,
    );
  });

  test.each([
    ['HEAD', 200, '12'],
    ['GET', 204, undefined],
    ['GET', 304, undefined],
    ['GET', 304, '12'],
  ])('%s with %i and length %s has no body, and leaves the connection usable', async (method, status, length) => {
    const head = `HTTP/1.1 ${status} X\r\n${length ? `Content-Length: ${length}\r\n` : ''}\r\n`;
    const { port, untilEmpty } = await through(way, rawApp(head));
    const agent = keepAliveAgent();
    for (const _ of [1, 2]) {
      const reply = await send(port, { method, agent });
      expect([reply.status, reply.headers['content-length'], reply.text]).toEqual([status, length, '']);
    }
    await untilEmpty();
  });

  test.each([0, 1, 16_384, 16_385, 3_000_000])(
    'a body of %i bytes goes both ways, with a length and chunked',
    async (size) => {
      const { port } = await through(way, (request, response) => request.pipe(response));
      const body = randomBytes(size);
      for (const headers of [{ 'content-length': size }, { 'transfer-encoding': 'chunked' }]) {
        expect(digest((await send(port, { body, headers })).bytes)).toBe(digest(body));
      }
    },
  );

  test('the headers of a stream, and each event, arrive before the next is written', async () => {
    const app = heldApp();
    const { port } = await through(way, app.handler);
    const { outgoing, reply } = open(port);
    outgoing.end();
    await app.untilSeen(1);
    const { response } = app.seen[0];
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const events = await reply;
    for (const event of ['data: 1\n\n', 'data: 2\n\n']) {
      response.write(event);
      expect(String((await once(events, 'data'))[0])).toBe(event);
    }
  });

  test('trailers, early hints and a reply that ends by closing all arrive', async () => {
    const hints = 'HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n';
    const chunked =
      'HTTP/1.1 200 OK\r\nTrailer: Sum\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\nSum: 7\r\n\r\n';
    const { port } = await through(way, rawApp(hints + chunked));
    const received = await rawClient(port, 'GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n').closed;
    expect(received.startsWith(`${hints}HTTP/1.1 200 OK\r\nTrailer: Sum\r\n`)).toBe(true);
    expect(received.endsWith('2\r\nhi\r\n0\r\nSum: 7\r\n\r\n')).toBe(true);
    expect(await rawClient(port, 'GET / HTTP/1.0\r\n\r\n').closed).toBe(
      'HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nhi',
    );

    const old = await through('sidecar', rawApp('HTTP/1.0 200 OK\r\n\r\nuntil the end', { close: true }));
    expect((await send(old.port)).text).toBe('until the end');
  });

  test('an upload to an app that does not read is held back, and then arrives whole', async () => {
    const app = heldApp();
    const { port } = await through(way, app.handler);
    const { outgoing } = open(port, { method: 'PUT' });
    const megabytes = await fill(outgoing);
    expect(megabytes).toBeLessThan(128);
    outgoing.end();
    await app.untilSeen(1);
    expect((await buffer(app.seen[0].request)).length).toBe(megabytes * MEGABYTE.length);
  });

  test('a download to a client that does not read is held back, and then arrives whole', async () => {
    const app = heldApp();
    const { port } = await through(way, app.handler);
    const { outgoing, reply } = open(port);
    outgoing.end();
    await app.untilSeen(1);
    const megabytes = await fill(app.seen[0].response);
    expect(megabytes).toBeLessThan(128);
    app.seen[0].response.end();
    expect((await buffer(await reply)).length).toBe(megabytes * MEGABYTE.length);
  });

  test('an app may refuse an upload before it ends, and the connection goes on', async () => {
    const { port, untilEmpty } = await through(way, (request, response) =>
      response.writeHead(request.method === 'PUT' ? 413 : 200).end(),
    );
    const client = rawClient(port, 'PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 200000\r\n\r\nstart');
    await client.until(/413/);
    await untilEmpty();
    client.socket.write(`${'x'.repeat(199_995)}GET / HTTP/1.1\r\nHost: a\r\n\r\n`);
    await client.until(/200 OK/);
  });

  test.each([5, 100_000])('Expect: 100-continue is answered, and %i bytes follow', async (size) => {
    const { port } = await through(way, mirror);
    const { outgoing, reply } = open(port, {
      method: 'PUT',
      headers: { expect: '100-continue', 'content-length': size },
    });
    await once(outgoing, 'continue');
    outgoing.end('x'.repeat(size));
    expect(JSON.parse(String(await buffer(await reply))).body).toHaveLength(size);
  });

  test('pipelined requests run one at a time and in order', async () => {
    const { port } = await through(
      way,
      (request, response) => request.resume().on('end', () => response.end(`<${request.url}>`)),
      { 'concurrency-limit': 1 },
    );
    const post = 'POST /1 HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi';
    const rest = 'GET /2 HTTP/1.1\r\nHost: a\r\n\r\nGET /3 HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n';
    expect((await rawClient(port, post + rest).closed).match(/<.*?>/g)).toEqual(['</1>', '</2>', '</3>']);
  });

  test('a request pipelined behind the last reply of a connection does not run', async () => {
    const app = heldApp();
    const { port } = await through(way, app.handler, { 'max-connection-age': '1ms' });
    const client = rawClient(port, 'GET /1 HTTP/1.1\r\nHost: a\r\n\r\nPOST /2 HTTP/1.1\r\nHost: a\r\n\r\n');
    await app.untilSeen(1);
    await sleep(10);
    app.open();
    expect(await client.closed).toMatch(/Connection: close\r\n\r\ndone$/);
    await send(port, { path: '/3' });
    expect(app.paths()).toEqual(['/1', '/3']);
  });

  test.each(['OPTIONS *', 'GET /'])('an upgrade pipelined behind %s ends only that connection', async (first) => {
    const { port, untilEmpty } = await through(way, hello);
    const upgrade = 'GET / HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n';
    await rawClient(port, `${first} HTTP/1.1\r\nHost: a\r\n\r\n${upgrade}`).closed;
    expect((await send(port)).text).toBe('hello');
    await untilEmpty();
  });

  test('OPTIONS * is answered, and CONNECT is refused', async () => {
    const { port } = await through(way, hello);
    expect((await send(port, { method: 'OPTIONS', path: '*' })).status).toBe(200);
    expect(await rawClient(port, 'CONNECT a:1 HTTP/1.1\r\nHost: a\r\n\r\n').closed).toMatch(/^HTTP\/1.1 501 /);
  });

  test('an offer of h2c is declined, and the body of its request is kept', async () => {
    const { port } = await through(way, mirror);
    const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABk' };
    for (const body of [undefined, 'posted']) {
      const seen = JSON.parse((await send(port, { headers, body })).text);
      expect([seen.body, seen.headers.upgrade, seen.headers['http2-settings']]).toEqual([
        body ?? '',
        undefined,
        undefined,
      ]);
    }
  });

  test('a WebSocket carries messages and its close code, and counts as one request while it is open', async () => {
    const { server, sockets } = webSocketEcho();
    const { port, untilMetric, untilEmpty } = await through(way, server);
    const connected = once(sockets, 'connection');
    const client = await webSocket(port);
    const [peer, request] = await connected;
    expect([request.url, client.protocol]).toEqual(['/chat?room=1', 'chat']);
    const large = randomBytes(2_000_000);
    expect(digest(await echoOf(client, large))).toBe(digest(large));
    await untilMetric('requests_in_flight', 1);
    peer.close(4001);
    expect((await once(client, 'close'))[0]).toBe(4001);
    await untilEmpty();
  });

  test("an app's refusal of a WebSocket reaches the client", async () => {
    const { port, untilEmpty } = await through(way, (_, response) => response.writeHead(403).end(MEGABYTE));
    const reply = await send(port, { headers: { connection: 'upgrade', upgrade: 'websocket' } });
    expect([reply.status, reply.bytes.length]).toEqual([403, MEGABYTE.length]);
    await untilEmpty();
  });

  test.each([
    ['a length and chunking', 'Content-Length: 4\r\nTransfer-Encoding: chunked', 400],
    ['two lengths', 'Content-Length: 4\r\nContent-Length: 5', 400],
    ['a negative length', 'Content-Length: -1', 400],
    ['two hosts', 'Host: b', 400],
    ['a coding that would be lost', 'Transfer-Encoding: gzip, chunked', 501],
    ['an unknown expectation', 'Expect: more', 417],
    ['oversized headers', `X-Large: ${'x'.repeat(66_000)}`, 431],
  ])('a request with %s is refused, and costs no slot', async (_, header, status) => {
    const app = heldApp();
    const { port, untilEmpty } = await through(way, app.handler, { 'concurrency-limit': 1 });
    app.open();
    await rawClient(port, `POST /bad HTTP/1.1\r\nHost: a\r\n${header}\r\n\r\n`).until(
      new RegExp(`^HTTP/1.1 ${status} `),
    );
    expect((await send(port, { path: '/good', headers: { cookie: 'x'.repeat(40_000) } })).status).toBe(200);
    expect(app.paths()).toEqual(['/good']);
    await untilEmpty();
  });

  test('clients that stall hold no slot', async () => {
    const { port, front } = await through(way, hello, { 'concurrency-limit': 1 });
    for (const start of [
      'Host',
      'Host: a\r\nContent-Length: 9\r\n\r\nhalf',
      'Host: a\r\nContent-Length: 999999\r\n\r\n',
    ]) {
      rawClient(port, `POST / HTTP/1.1\r\n${start}`);
    }
    for (const _ of [1, 2, 3]) expect((await send(port)).status).toBe(200);
    expect(await front.metric('requests_in_flight')).toBe(0);
  });

  test('clients that stall are sent away after the client-timeout', async () => {
    const { port, untilEmpty } = await through(way, hello, { 'client-timeout': '2s' });
    const post = 'POST / HTTP/1.1\r\nHost: a\r\nContent-Length';
    const starts = ['', 'P', post, `${post}: 9\r\n\r\nhalf`, `${post}: 999999\r\n\r\nsome`];
    const replies = await Promise.all(starts.map((start) => rawClient(port, start).closed));
    expect(replies.map((reply) => reply.slice(9, 12))).toEqual(['', '', '408', '408', '408']);
    await untilEmpty();
  });

  test.each([
    ['says nothing', ''],
    ['does not speak HTTP', 'SSH-2.0-OpenSSH\r\n'],
    ['sends a status that cannot be one', 'HTTP/1.1 099 X\r\n\r\n'],
    ['sends control characters in its status', 'HTTP/1.1 200 O\x01K\r\nContent-Length: 0\r\n\r\n'],
  ])('an app that %s gives 502', async (_, reply) => {
    const { port, untilEmpty } = await through(way, rawApp(reply, { close: true }));
    expect(await send(port)).toMatchObject({ status: 502, headers: { 'tidegate-error': 'upstream-failed' } });
    await untilEmpty();
  });

  test.each(['Content-Length: 9\r\n\r\nhalf', 'Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n'])(
    'a reply that the app breaks off does not pass for a whole one: %j',
    async (rest) => {
      const { port, untilEmpty } = await through(way, rawApp(`HTTP/1.1 200 OK\r\n${rest}`, { close: true }));
      const outcome = await send(port).then(
        ({ status }) => status,
        ({ code }) => code,
      );
      // The activator may lose its sidecar before the headers have reached it.
      expect(way === 'activator' ? ['ECONNRESET', 502] : ['ECONNRESET']).toContain(outcome);
      await untilEmpty();
    },
  );

  test('an upload that the client breaks off does not pass for a whole one', async () => {
    const app = heldApp();
    const { port, untilEmpty } = await through(way, app.handler);
    const { outgoing } = open(port, { method: 'PUT' });
    outgoing.write('half');
    await app.untilSeen(1);
    outgoing.destroy();
    await expect(buffer(app.seen[0].request)).rejects.toThrow('aborted');
    await untilEmpty();
  });

  test('a connection past its maximum age is closed after a whole reply', async () => {
    const { port } = await through(way, hello, { 'max-connection-age': '2s' });
    const agent = keepAliveAgent();
    expect((await send(port, { agent })).headers.connection).toBe('keep-alive');
    await eventually('it is too old', async () => {
      const { text, headers } = await send(port, { agent });
      return text === 'hello' && headers.connection === 'close';
    });
  });

  test('an idle connection is closed after the idle-timeout, and the client-timeout does not apply to it', async () => {
    const { port } = await through(way, hello, { 'idle-timeout': '2500ms', 'client-timeout': '1500ms' });
    const startMs = performance.now();
    expect(await rawClient(port, 'GET / HTTP/1.1\r\nHost: a\r\n\r\n').closed).toMatch(/hello$/);
    expect(performance.now() - startMs).toBeGreaterThanOrEqual(2500);
  });
});
