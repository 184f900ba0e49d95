import { once } from 'node:events';
import { createServer } from 'node:http2';
import { connect } from 'node:net';
import { listen } from '@tidegate/runtime';
import { expect, onTestFinished, test } from 'vitest';
import { GracefulEnd } from './graceful-end.ts';

const frame = (type, flags, streamId, payload = []) =>
  Buffer.from([0, 0, payload.length, type, flags, 0, 0, 0, streamId, ...payload]);
const PREFACE = Buffer.concat([Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'), frame(4, 0, 0)]);
const goaway = (lastStreamId) => frame(7, 0, 0, [0, 0, 0, lastStreamId, 0, 0, 0, 0]);
/** `GET http://a/`, with no body. */
const request = (streamId) => frame(1, 5, streamId, [0x82, 0x86, 0x84, 0x01, 1, 0x61]);

/** A session with one stream open, and a client that writes its own frames. */
async function setUp() {
  const server = createServer();
  const { port } = await listen(server, { host: '127.0.0.1', port: 0 }, 'the proxy');
  const received = [];
  const client = connect(port, '127.0.0.1').on('data', (bytes) => received.push(bytes));
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  const [session] = await once(server, 'session');
  const streams = [];
  const end = new GracefulEnd(session, () => streams[0].closed);
  session.on('stream', (stream) => streams.push(stream.on('error', () => {})));
  client.write(Buffer.concat([PREFACE, request(1)]));
  await once(session, 'stream');
  return { client, session, streams, end, received };
}

test.each([
  ["the client's", ({ client }) => client.write(Buffer.concat([goaway(0), request(3)]))],
  [
    'our',
    ({ client, session, end }) => {
      session.on('ping', () => end.begin());
      client.write(Buffer.concat([frame(6, 0, 0, Array(8).fill(0)), request(3)]));
    },
  ],
])('a request that is read straight after %s GOAWAY does not meet a closed session, and is refused', async (_, act) => {
  const connection = await setUp();
  const { client, session, streams, end, received } = connection;
  act(connection);
  const [late] = await once(session, 'stream');
  expect(streams.map((stream) => end.refuses(stream))).toEqual([false, true]);
  await new Promise((resolve) => late.on('close', resolve));
  expect(session.closed).toBe(false);

  streams[0].on('close', () => end.closeIfIdle()).respond({}, { endStream: true });
  await once(client, 'end');
  const bytes = Buffer.concat(received);
  expect([bytes.includes(goaway(1)), bytes.includes(goaway(3))]).toEqual([true, false]);
});
