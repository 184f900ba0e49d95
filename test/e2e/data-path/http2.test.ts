import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { constants, createServer } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Metadata, status } from '@grpc/grpc-js';
import { eventually } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { hello } from './support/apps.ts';
import { http2Session, sendHttp2, steadyLoad, times } from './support/clients.ts';
import { grpcApp, grpcClient, SERVICE } from './support/grpc.ts';
import { HOST, useStack, WAYS } from './support/stack.ts';

const { through, newRevision } = useStack();

const streamApp = (onStream, options = {}) =>
  createServer(options).on('stream', (stream, ...rest) =>
    onStream(
      stream.on('error', () => {}),
      ...rest,
    ),
  );

function echo(stream) {
  stream.respond();
  stream.pipe(stream);
}

describe.each(WAYS)('gRPC through the %s', (way) => {
  test('metadata, repeated and binary, goes both ways and into the trailers', async () => {
    const say = (call, reply) => {
      const metadata = new Metadata();
      for (const key of ['tag', 'id-bin']) for (const value of call.metadata.get(key)) metadata.add(key, value);
      call.sendMetadata(metadata);
      reply(null, `said ${call.request}`, metadata);
    };
    const { port, untilEmpty } = await through(way, await grpcApp({ say }));
    const metadata = new Metadata();
    for (const id of [[0, 255], [1]]) metadata.add('id-bin', Buffer.from(id));
    metadata.add('tag', 'a');
    const reply = {};
    const call = grpcClient(port).client.say('hi', metadata, (_, text) => {
      reply.text = text;
    });
    const [[headers], [end]] = await Promise.all([once(call, 'metadata'), once(call, 'status')]);
    expect([reply.text, end.code]).toEqual(['said hi', status.OK]);
    for (const received of [headers, end.metadata]) expect(received.toJSON()).toMatchObject(metadata.toJSON());
    await untilEmpty();
  });

  test("the app's error status arrives with its details", async () => {
    const say = (_, reply) => reply({ code: status.NOT_FOUND, details: 'no such café' });
    const { port, untilEmpty } = await through(way, await grpcApp({ say }));
    await expect(grpcClient(port).call('say', 'x')).rejects.toMatchObject({
      code: status.NOT_FOUND,
      details: 'no such café',
    });
    await untilEmpty();
  });

  test('a stream goes both ways message by message, with the app speaking first, and counts as one request', async () => {
    const chat = (call) => {
      call.write('welcome');
      call.on('data', (text) => call.write(text.toUpperCase())).on('end', () => call.end());
    };
    const { port, untilMetric, untilEmpty } = await through(way, await grpcApp({ chat }));
    const call = grpcClient(port).client.chat();
    expect(await once(call, 'data')).toEqual(['welcome']);
    for (const text of ['a', 'b'.repeat(1_000_000)]) {
      call.write(text);
      expect((await once(call, 'data'))[0] === text.toUpperCase()).toBe(true);
    }
    await untilMetric('requests_in_flight', 1);
    expect((await once(call.end(), 'status'))[0].code).toBe(status.OK);
    await untilEmpty();
  });

  test('the app may end a stream on which the client is still sending', async () => {
    const { port, untilEmpty } = await through(way, await grpcApp({ chat: (call) => call.end() }));
    const call = grpcClient(port).client.chat().resume();
    call.write('anyone?');
    expect((await once(call, 'status'))[0].code).toBe(status.OK);
    await untilEmpty();
  });

  test('cancelling a call cancels it at the app', async () => {
    const calls = [];
    const { port, untilEmpty } = await through(way, await grpcApp({ chat: (call) => calls.push(call) }));
    const call = grpcClient(port)
      .client.chat()
      .on('error', () => {});
    await eventually('the app has the call', () => calls.length === 1);
    call.cancel();
    await eventually('the app hears of it', () => calls[0].cancelled);
    await untilEmpty();
  });

  test('the limit applies to calls, not connections, and a refusal is a status that names its cause', async () => {
    const replies = [];
    const policy = { 'concurrency-limit': 1, 'queue-depth': 1, 'max-held-requests': 1 };
    const { port, untilMetric } = await through(way, await grpcApp({ say: (_, reply) => replies.push(reply) }), policy);
    const { call } = grpcClient(port);
    const admitted = [call('say', '1'), call('say', '2')];
    await untilMetric('requests_queued', 1);
    await expect(call('say', '3')).rejects.toMatchObject({
      code: status.UNAVAILABLE,
      details: expect.stringMatching(/queue-depth 1|max-held-requests 1/),
    });
    for (const index of [0, 1]) {
      await eventually('it is the only one at the app', () => replies.length === index + 1);
      replies[index](null, 'ok');
    }
    expect(await Promise.all(admitted)).toEqual(['ok', 'ok']);
  });

  test('no call fails while connections reach their maximum age', async () => {
    const say = (call, reply) => setTimeout(reply, 2, null, call.request);
    const { port } = await through(way, await grpcApp({ say }), { 'max-connection-age': '100ms' });
    const { call } = grpcClient(port);
    const load = steadyLoad(8, () => call('say', 'x').then(() => ({ status: 200 })));
    await sleep(1500);
    expect(Object.keys(await load.stop())).toEqual(['200']);
  });
});

describe.each(WAYS)('h2c through the %s', (way) => {
  test('the authority, the raw path, repeated headers and trailers go both ways', async () => {
    const app = streamApp(async (stream, headers, _, raw) => {
      const [[trailers]] = await Promise.all([once(stream, 'trailers'), stream.resume()]);
      stream.respond({ 'set-cookie': ['a=1', 'b=2'] }, { waitForTrailers: true, sendDate: false });
      stream.on('wantTrailers', () => stream.sendTrailers({ sum: trailers.sum }));
      stream.end(JSON.stringify({ headers, tags: raw.filter((_, index) => raw[index - 1] === 'tag') }));
    });
    const { port } = await through(way, app);
    const sent = { ':method': 'PUT', ':authority': 'shop.example', ':path': '//a/../%zz?q=%20' };
    const stream = http2Session(port).request(
      { ...sent, tag: ['a', 'b'], 'x-forwarded-for': '10.0.0.1' },
      { waitForTrailers: true },
    );
    stream.on('wantTrailers', () => stream.sendTrailers({ sum: '7' })).end('body');
    const [[reply], [trailers], body] = await Promise.all([
      once(stream, 'response'),
      once(stream, 'trailers'),
      buffer(stream),
    ]);

    const forwardedFor = `10.0.0.1, ${HOST}`;
    const headers = { ...sent, ':scheme': 'http', tag: 'a, b', 'x-forwarded-for': forwardedFor };
    expect(JSON.parse(String(body))).toEqual({ headers, tags: ['a', 'b'] });
    expect(Object.entries(reply)).toEqual([
      [':status', 200],
      ['set-cookie', ['a=1', 'b=2']],
    ]);
    expect(trailers.sum).toBe('7');
  });

  test.each([
    ['HEAD', 200],
    ['GET', 204],
    ['GET', 304],
  ])('%s with %i has no body', async (verb, code) => {
    const { port, untilEmpty } = await through(
      way,
      streamApp((stream) => stream.respond({ ':status': code })),
    );
    expect(await sendHttp2(http2Session(port), { ':method': verb })).toMatchObject({ status: code, text: '' });
    await untilEmpty();
  });

  test.each([0, 5, 1_500_000])('many bodies of %i bytes go both ways at once', async (size) => {
    const { port, untilEmpty } = await through(way, streamApp(echo));
    const session = http2Session(port);
    const bodies = times(4, () => randomBytes(size));
    const replies = await Promise.all(
      bodies.map((body, index) => sendHttp2(session, index % 2 ? { 'content-length': size } : {}, body)),
    );
    expect(replies.map(({ bytes }, index) => bytes.equals(bodies[index]))).toEqual([true, true, true, true]);
    await untilEmpty();
  });

  test('a stream that is not read is held back, and does not hold up the others', async () => {
    const { port } = await through(way, streamApp(echo));
    const session = http2Session(port);
    const unread = session.request({ ':method': 'POST' });
    let chunks = 0;
    while (++chunks < 1000) {
      if (!unread.write(Buffer.alloc(65_536)) && !(await Promise.race([once(unread, 'drain'), sleep(300)]))) break;
    }
    expect(chunks).toBeLessThan(100);
    expect((await sendHttp2(session, {}, 'other')).text).toBe('other');
    expect((await buffer(unread.end())).length).toBe(chunks * 65_536);
  });

  test('more streams than the app takes on one connection run at once, on more connections', async () => {
    const streams = [];
    const { port } = await through(
      way,
      streamApp((stream) => streams.push(stream), { settings: { maxConcurrentStreams: 2 } }),
    );
    const session = http2Session(port);
    const replies = times(7, () => sendHttp2(session));
    await eventually('all are at the app', () => streams.length === 7);
    for (const stream of streams) stream.respond({ ':status': 204 });
    expect((await Promise.all(replies)).map((reply) => reply.status)).toEqual(times(7, () => 204));
  });

  test('a stream that the app refuses is sent again with its body, and one that it resets is not', async () => {
    const seen = [];
    const app = streamApp((stream, { ':path': path }) => {
      seen.push(path);
      if (seen.length === 2) echo(stream);
      else stream.close(path === '/refused' ? constants.NGHTTP2_REFUSED_STREAM : constants.NGHTTP2_INTERNAL_ERROR);
    });
    const { port, untilEmpty } = await through(way, app);
    const session = http2Session(port);
    expect((await sendHttp2(session, { ':path': '/refused' }, 'kept')).text).toBe('kept');
    expect((await sendHttp2(session, { ':path': '/reset' }, 'once')).status).toBe(502);
    expect(seen).toEqual(['/refused', '/refused', '/reset']);
    await untilEmpty();
  });

  test('1,200 streams that are cancelled together do not cost another client its stream', async () => {
    let seen = 0;
    const app = streamApp((stream, { ':path': path }) => (path === '/bystander' ? echo(stream) : seen++));
    const { port, untilMetric, untilEmpty } = await through(way, app);
    const bystander = http2Session(port).request({ ':method': 'POST', ':path': '/bystander' });
    const reply = buffer(bystander).catch((error) => error);
    bystander.write('before ');
    await once(bystander, 'response');

    const sessions = times(4, () => http2Session(port));
    const streams = sessions.flatMap((session) => times(300, () => session.request().on('error', () => {})));
    await eventually('the app has them all', () => seen === streams.length);
    for (const stream of streams) stream.close(constants.NGHTTP2_CANCEL);
    await untilMetric('requests_in_flight', 1);
    bystander.end('and after');
    expect(String(await reply)).toBe('before and after');
    await untilEmpty();
  });

  test('a reply whose connection is lost does not pass for a whole one', async () => {
    let socket;
    const app = streamApp((stream) => {
      stream.respond();
      stream.write('half');
    }).on('connection', (accepted) => {
      socket = accepted;
    });
    const { port, untilEmpty } = await through(way, app);
    const stream = http2Session(port).request();
    await once(stream, 'data');
    socket.destroy();
    expect((await once(stream, 'error'))[0].message).toContain('INTERNAL_ERROR');
    await untilEmpty();
  });

  test('an upload whose connection is lost does not pass for a whole one', async () => {
    const streams = [];
    const { port, untilEmpty } = await through(
      way,
      streamApp((stream) => streams.push(stream.resume())),
    );
    const session = http2Session(port);
    session
      .request({ ':method': 'PUT' })
      .on('error', () => {})
      .write('half');
    const atApp = await eventually('it is at the app', () => streams[0]);
    const endedCleanly = new Promise((resolve) =>
      atApp.on('end', () => resolve(!atApp.closed)).on('close', () => resolve(false)),
    );
    session.destroy();
    expect([await endedCleanly, atApp.rstCode]).toEqual([false, constants.NGHTTP2_CANCEL]);
    await untilEmpty();
  });

  test('a silent app gives 504, and a stalled upload 408', async () => {
    const { port, untilEmpty } = await through(
      way,
      streamApp((stream) => stream.resume()),
      { timeout: '2500ms', 'client-timeout': '2s' },
    );
    const session = http2Session(port);
    const stalled = session.request({ ':method': 'PUT', 'content-length': 9 }).resume();
    const [silent, [reply]] = await Promise.all([sendHttp2(session), once(stalled, 'response')]);
    expect([silent.status, reply[':status']]).toEqual([504, 408]);
    await untilEmpty();
  });

  test('an app that speaks only HTTP/1.1 gives a 502 that says so', async () => {
    const { port } = await through(way, hello);
    expect(await sendHttp2(http2Session(port))).toMatchObject({
      status: 502,
      text: expect.stringContaining('does not speak HTTP/2'),
    });
  });

  test('a connection is not sent away before its first request, however old it is', async () => {
    const { port } = await through(way, streamApp(echo), { 'max-connection-age': '1ms' });
    const session = http2Session(port);
    await sleep(600);
    expect((await sendHttp2(session, {}, 'first')).text).toBe('first');
  });

  test('an old connection gets GOAWAY, and its stream goes on', async () => {
    const { port } = await through(way, streamApp(echo), { 'max-connection-age': '300ms' });
    const session = http2Session(port);
    const stream = session.request({ ':method': 'POST' });
    expect((await once(session, 'goaway'))[0]).toBe(constants.NGHTTP2_NO_ERROR);
    expect(String(await buffer(stream.end('still here')))).toBe('still here');
  });
});

test('at zero, an ignored gRPC health check is told SERVING, and another call waits for the first pod', async () => {
  const { port, addActivator, addPod, route } = await newRevision({ 'ignore-paths': SERVICE.check.path });
  const activator = await addActivator();
  const { call } = grpcClient(port);
  expect(await call('check', '')).toBe('\x08\x01');
  const held = call('say', 'woken');
  await eventually('it is held', async () => (await activator.metric('requests_queued')) === 1);
  await route([await addPod(await grpcApp({ say: ({ request }, reply) => reply(null, request) }))]);
  expect(await held).toBe('woken');
});
