// Why some of the bus is not left to the `nats` package. Each test shows what the package does against a real server,
// so one that fails after an upgrade means that the code which names it can go.
import { connect as connectSocket, createServer, type Socket } from 'node:net';
import { listen } from '@tidegate/runtime';
import { eventually } from '@tidegate/testing';
import { type ConnectionOptions, connect } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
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
