// Why some of the bus is not left to the `nats` package. Each test shows what the package does against a real server,
// so one that fails after an upgrade means that the code which names it can go.
import { connect as connectSocket, createServer, type Socket } from 'node:net';
import { listen } from '@tidegate/runtime';
import { eventually, quietLog } from '@tidegate/testing';
import { type ConnectionOptions, connect, headers } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { append } from './connection/jetstream/append.ts';
import { serverFor } from './test-support/fixture.ts';

/** Stands in front of a real server, and holds each connection in silence until it is let through. */
async function startGate() {
  const server = await serverFor();
  const sockets: Socket[] = [];
  const gate = createServer((socket) => sockets.push(socket.on('error', () => {})));
  onTestFinished(() => {
    gate.close();
    for (const socket of sockets) socket.destroy();
  });
  const { port } = await listen(gate, { host: '127.0.0.1', port: 0 }, 'the gate');
  const held = (index: number) => eventually('a client is at the gate', () => sockets[index]);
  const letThrough = (socket: Socket) =>
    socket.pipe(connectSocket(server.port, '127.0.0.1').on('error', () => {})).pipe(socket);
  return { server, url: `127.0.0.1:${port}`, held, letThrough };
}

async function clientOf(url: string, options: ConnectionOptions = {}) {
  const nats = await connect({ servers: url, ...options });
  onTestFinished(() => nats.close());
  return nats;
}

async function withStream(server?: { url: string }) {
  const nats = await clientOf((server ?? (await serverFor())).url);
  const { streams } = await nats.jetstreamManager();
  await streams.add({ name: 'NEWS', subjects: ['news'] });
  return { nats, streams, jetstream: nats.jetstream() };
}

test('it leaves its socket open when it gives up on a silent server', async () => {
  const { url, held, letThrough } = await startGate();
  await expect(clientOf(url, { timeout: 200, reconnect: false })).rejects.toThrow('TIMEOUT');

  // Had the client closed it, that would be heard before the server has had time to greet it.
  const socket = await held(0);
  let wasClosedByClient = false;
  socket.on('end', () => {
    wasClosedByClient = true;
  });
  letThrough(socket);
  await eventually('the greeting is passed on', () => wasClosedByClient || socket.bytesWritten > 0);
  expect(wasClosedByClient).toBe(false);
});

test('when it reconnects, it sends what was published while the server was away', async () => {
  const { server, url, held, letThrough } = await startGate();
  const listener = await clientOf(server.url);
  const heard = listener.subscribe('report', { max: 1 });
  await listener.flush();
  void held(0).then(letThrough);
  const nats = await clientOf(url, { reconnectTimeWait: 10, ignoreClusterUpdates: true });

  (await held(0)).destroy();
  const second = await held(1);
  nats.publish('report', 'stale');
  letThrough(second);
  expect((await heard[Symbol.asyncIterator]().next()).value.string()).toBe('stale');
});

test('after a stall it reports a timeout for a write that was stored and answered, and we do not', async () => {
  const { nats, streams, jetstream } = await withStream();
  const session = { nats, ended: new AbortController().signal, log: quietLog };
  let writes: Promise<PromiseSettledResult<unknown>[]>;
  // From here the loop's next steps are the stall and then the timers, with no reading of sockets before them.
  await new Promise<void>((resolve) =>
    setImmediate(async () => {
      writes = Promise.allSettled([
        jetstream.publish('news', '', { timeout: 4500 }),
        append(session, 'news', new Uint8Array()),
      ]);
      // The library writes to its socket in a microtask.
      await Promise.resolve();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
      resolve();
    }),
  );
  expect(await writes).toMatchObject([{ reason: { code: 'TIMEOUT' } }, { value: 2 }]);
  expect((await streams.info('NEWS')).state.messages).toBe(2);
});

test('its ordered consumer reads ahead without bound', async () => {
  const { jetstream } = await withStream();
  await Promise.all(Array.from({ length: 1000 }, () => jetstream.publish('news')));
  const unread = await (await jetstream.consumers.get('NEWS')).consume({ max_messages: 10 });
  onTestFinished(() => unread.stop());
  await eventually('it holds the whole stream', () => unread.getPending() >= 1000);
  expect(unread.getProcessed()).toBe(0);
});

test('its ordered consumer goes on in a stream that was lost and made again, as if nothing were missing', async () => {
  const { server, url, held, letThrough } = await startGate();
  const { streams, jetstream } = await withStream(server);
  await jetstream.publish('news', 'old 1');
  void held(0).then(letThrough);
  const reader = await clientOf(url);
  const messages = await (await reader.jetstream().consumers.get('NEWS')).consume({ expires: 1000 });
  const texts = [];
  for await (const message of messages) {
    if (texts.push(message.string()) === 2) break;
    // The reader must not ask before the new stream is filled: a start beyond a stream's end is moved back to it.
    const fromReader = (await held(0)).pause();
    await streams.delete('NEWS');
    await streams.add({ name: 'NEWS', subjects: ['news'] });
    for (const text of ['new 1', 'new 2']) await jetstream.publish('news', text);
    fromReader.resume();
  }
  expect(texts).toEqual(['old 1', 'new 2']);
});

test("its key-value bucket hides an entry's headers", async () => {
  const { jetstream } = await withStream();
  const bucket = await jetstream.views.kv('registry');
  const sent = headers();
  sent.set('Tidegate-Registered', '1');
  await jetstream.publish('$KV.registry.web', 'record', { headers: sent });
  const watched = (await (await bucket.watch())[Symbol.asyncIterator]().next()).value;
  for (const entry of [await bucket.get('web'), watched]) {
    expect(entry.string()).toBe('record');
    expect(['header', 'headers'].filter((name) => name in entry)).toEqual([]);
  }
});
