import { createServer } from 'node:net';
import { parsePolicy } from '@tidegate/core';
import { listen } from '@tidegate/runtime';
import { quietLog } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { AllowedServers, serverOf } from './allowed-servers.ts';
import { allowedServer } from './read-entry.ts';
import { statOf } from './stat-of.ts';

async function readerAgainst(reply, path = 'mail') {
  const server = createServer((socket) => socket.on('error', () => {}).on('data', () => socket.write(reply)));
  const { port } = await listen(server, { host: '127.0.0.1', port: 0 }, 'a test');
  const servers = new AllowedServers([`beanstalk://127.0.0.1:${port}`], {
    log: quietLog,
    timeoutMs: 30_000,
    natsFiles: {},
  });
  onTestFinished(() => servers.close().then(() => void server.close()));
  return servers.queueReader(`beanstalk://127.0.0.1:${port}/${path}`);
}

test.each(['HTTP/1.1 400 a private page\r\n', 'x'.repeat(20_000)])(
  "another service's answer is refused and not repeated (%#)",
  async (reply) => {
    const read = await readerAgainst(reply);
    await expect(read()).rejects.toThrow(/^beanstalkd at [\d.:]+: an unexpected answer$/);
  },
);

test("a tube's name cannot carry a second command", async () => {
  await expect(readerAgainst('', 'mail%0D%0Akick%201')).rejects.toThrow('is not a name that a tube can have');
});

test('servers are compared by scheme, host and port, however they are spelled', () => {
  const uris = ['beanstalk://Queues/mail', 'https://sqs.example.com:443/1/mail', 'nats://[::1]:4223/A/b'];
  expect(uris.map(serverOf)).toEqual(['beanstalk://queues:11300', 'https://sqs.example.com:443', 'nats://[::1]:4223']);
  expect(() => serverOf('kafka://queues/mail')).toThrow('the schemes are beanstalk, nats');
  expect(['beanstalk://queues/mail', 'queues:11300'].map(allowedServer.read)).toEqual([undefined, undefined]);
});

test('a queue-uri with a credential is refused without repeating it', () => {
  const parse = () => parsePolicy({ 'tidegate.dev/queue-uri': 'nats://user:hunter2@queues/A/b' });
  expect(parse).toThrow('with no credentials');
  expect(parse).not.toThrow('hunter2');
});

test('rates are unknown on a first reading and after a counter starts again', () => {
  const reading = (arrivedTotal) => ({ ready: 1, inFlight: 0, arrivedTotal });
  expect([undefined, reading(10), reading(90)].map((previous) => statOf(reading(30), previous, 2000))).toMatchObject([
    { queueArrivalsKnown: false },
    { queueArrivalsKnown: true, requestCount: 10, queueCompletionsKnown: false },
    { queueArrivalsKnown: false },
  ]);
});
