import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { parsePolicy } from '@tidegate/core';
import { revisionRecord } from '@tidegate/protocol';
import { listen, Metrics } from '@tidegate/runtime';
import { eventually, quietLog } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { AllowedServers, allowingServersOf, serverOf } from './allowed-servers.ts';
import { allowedServer } from './read-entry.ts';
import { statOf } from './stat-of.ts';
import { startQueueWatcher } from './watcher.ts';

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
  expect(() => serverOf('kafka://queues/mail')).toThrow('the schemes are redis, rediss');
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

test('a change is told once, and only between two readings', () => {
  const reading = (changesTotal) => ({ ready: 0, inFlight: 0, changesTotal, state: { inFlightHidden: true } });
  const changed = (previous) => statOf(reading(4), previous, 1000).queueState.changed;
  expect([undefined, reading(3), reading(4)].map(changed)).toEqual([false, true, false]);
});

test('a queue-uri whose scheme no watcher reads is refused', () => {
  const parse = () => parsePolicy({ 'tidegate.dev/queue-uri.mail': 'stomp://broker:61613/mail' });
  expect(parse).toThrow('no queue watcher reads stomp://; the schemes are redis, rediss');
});

test.each([
  ['redis://:hunter2@queues/0', 'takes no path; the path belongs in the queue-uri'],
  ['redis://:hunter2@queues?ca-file=/ca.pem', 'redis:// has no setting "ca-file"; it takes none'],
  ['https://metrics?token=hunter2', 'its settings are token-file, tenant, ca-file'],
  ['https://metrics?tenant=', 'the setting tenant needs a value'],
  ['https://metrics?token-file=/no/such/file', 'cannot read the token-file'],
  ['https://me:hunter2@metrics?token-file=/token', 'give a token-file or a password, not both'],
  ['https://me:hunter2%@metrics', 'must be written as %25'],
  ['rediss://queues?cert-file=/cert.pem', 'cert-file and key-file go together'],
  ['amqp://queues?management=http://me:hunter2@queues:15672', 'an http or https URL with no credentials'],
])('the entry %s is refused: %s', (entry, cause) => {
  expect(allowedServer.read(entry)).toBeUndefined();
  expect(allowedServer.mistakeIn(entry)).toContain(cause);
  expect(allowedServer.mistakeIn(entry)).not.toContain('hunter2');
});

const annotated = (keys) =>
  Object.fromEntries(Object.entries(keys).map(([key, text]) => [`tidegate.dev/${key}`, text]));

test("a policy's own servers are allowed beside the entries given, which keep their credentials", () => {
  const queues = { 'queue-uri': 'redis://queues/0/mail', 'queue-uri.b': 'amqp://queues/%2F/mail' };
  const targets = { 'target-messages-per-worker': '1', 'target-messages-per-worker.b': '1', 'query-target': '1' };
  const policy = parsePolicy(annotated({ ...queues, ...targets, query: '1', 'query-server': 'http://metrics/a/' }));
  expect(allowingServersOf(policy, ['redis://:secret@queues:6379'])).toEqual([
    'redis://:secret@queues:6379',
    'amqp://queues:5672',
    'http://metrics:80/a',
  ]);
});

/** A watcher of one revision, with a query server that gives whatever `answer` does. */
async function watching(answer) {
  const server = createHttpServer((_, response) => response.end(JSON.stringify(answer())));
  const url = `http://127.0.0.1:${(await listen(server, { host: '127.0.0.1', port: 0 }, 'a test')).port}`;
  const [stats, warnings] = [[], []];
  let listener;
  function watch(given) {
    listener = given;
    return { close() {} };
  }
  const watcher = startQueueWatcher({
    bus: { report: (_, stat) => stats.push(stat), registry: { watch } },
    log: { info() {}, warn: (fields) => warnings.push(fields) },
    allow: [url],
    metrics: new Metrics(),
    queryIntervalMs: 5,
  });
  onTestFinished(() => watcher.close().then(() => void server.close()));
  function set(queries) {
    const keys = Object.entries(queries).flatMap(([label, query]) => [
      [`query.${label}`, query],
      [`query-target.${label}`, '1'],
    ]);
    const annotations = annotated({ 'query-server': url, ...Object.fromEntries(keys) });
    listener.changed(revisionRecord({ namespace: 'shop', name: 'cart', annotations }));
  }
  return { stats, warnings, set };
}

test('a change of policy starts and stops only the readings that it changes', async () => {
  const { stats, set } = await watching(() => ({
    status: 'success',
    data: { resultType: 'scalar', result: [0, '7'] },
  }));
  const instances = (label, from = 0) =>
    new Set(stats.slice(from).flatMap((stat) => (stat.label === label ? stat.instanceId : []))).size;
  set({ kept: '1', changed: '1', removed: '1' });
  await eventually('all are read', () => ['kept', 'changed', 'removed'].every((label) => instances(label)));
  set({ kept: '1', changed: '2' });
  const from = stats.length;
  await eventually('they are read again', () => stats.length > from + 10 && instances('kept', from) > 0);
  await eventually('the changed one is read anew', () => instances('changed') === 2);
  expect([instances('kept'), instances('removed', from)]).toEqual([1, 0]);
  expect(stats[0]).toMatchObject({ source: 'QUERY', value: 7, valueKnown: true, periodMs: 5 });
});

test('a source that fails in new words each time is reported each time, and does not flood the log', async () => {
  let failures = 0;
  const { stats, warnings, set } = await watching(() => ({ status: 'error', error: `failure ${++failures}` }));
  set({ lag: '1' });
  await eventually('it has failed often', () => stats.length >= 10);
  expect(stats[9].valueError).toBe('the server says: failure 10');
  expect(warnings).toEqual([{ revision: 'shop/cart', signal: 'query.lag', error: 'the server says: failure 1' }]);
});
