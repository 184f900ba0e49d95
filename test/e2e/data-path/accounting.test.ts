// Whatever clients and apps do, every slot comes back: the count ends at exactly 0, and the limit can be filled again.
// And each arrival is reported once as completed, abandoned or rejected.
import { createServer as createHttp2Server } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, freePort } from '@tidegate/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { webSocketEcho } from './support/apps.ts';
import { http2Session, rawClient, webSocket } from './support/clients.ts';
import { HOST, total, useStack, WAYS } from './support/stack.ts';

const { newRevision } = useStack();

const LIMIT = 3;

const APP_HABITS = {
  reply: (response) => response.end('ok'),
  large: (response) => response.end(Buffer.alloc(1_000_000)),
  stall: () => {},
  trickle: (response) => response.write('some'),
  reset: (response) => response.destroy(new Error('reset')),
  'break-off': (response) => response.write('some', () => response.destroy(new Error('reset'))),
};
const app = (request, response) => APP_HABITS[request.url.slice(1)](response.on('error', () => {}));

const HTTP1_REQUESTS = {
  get: (path) => `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`,
  pipelined: (path) => HTTP1_REQUESTS.get(path).repeat(3),
  post: (path) => `POST ${path} HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nhi`,
  'half-post': (path) => `POST ${path} HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhi`,
  'half-upload': (path) => `PUT ${path} HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n`,
  'bad-chunk': (path) => `${HTTP1_REQUESTS['half-upload'](path)}zz\r\n`,
  upgrade: (path) =>
    `GET ${path} HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${'A'.repeat(22)}==\r\n\r\n`,
};

const visit = fc.record({
  kind: fc.constantFrom(...Object.keys(HTTP1_REQUESTS), 'h2-get', 'h2-post', 'h2-half-post', 'h2-half-post'),
  habit: fc.constantFrom(...Object.keys(APP_HABITS)),
  leaving: fc.constantFrom('close', 'reset', 'half-close'),
  startMs: fc.nat(60),
  stayMs: fc.constantFrom(0, 1, 5, 30, 220),
});

async function pay({ kind, habit, leaving, startMs, stayMs }, ports: number[]) {
  await sleep(startMs);
  if (kind in HTTP1_REQUESTS) {
    const { socket } = rawClient(ports[0], HTTP1_REQUESTS[kind](`/${habit}`));
    await sleep(stayMs);
    if (!socket.destroyed) socket[{ close: 'destroy', reset: 'resetAndDestroy', 'half-close': 'end' }[leaving]]();
    return;
  }
  const session = http2Session(ports[1]);
  const stream = session
    .request({ ':path': `/${habit}`, ':method': kind === 'h2-get' ? 'GET' : 'POST' })
    .on('error', () => {});
  if (kind !== 'h2-get') stream[kind === 'h2-post' ? 'end' : 'write']('hi');
  await sleep(stayMs);
  if (leaving === 'close') session.destroy();
  else stream.close(leaving === 'reset' ? 8 : 0);
}

test.each(WAYS)('after any mix of aborts, resets and timeouts through the %s, the count is exactly 0', async (way) => {
  const policy = {
    'concurrency-limit': LIMIT,
    'queue-depth': 8,
    'max-held-requests': 8,
    timeout: '150ms',
    'hold-timeout': '150ms',
  };
  const { port, addPod, addActivator, route, reports } = await newRevision(policy);
  const pod = await addPod([webSocketEcho(app).server, createHttp2Server(app)]);
  const podPorts = pod.addresses.map((address) => address.port);
  const routes = [
    { name: 'http', activatorPort: port },
    { name: 'h2', activatorPort: await freePort() },
  ];
  await route([], {
    routes,
    pods: [{ name: pod.name, ready: true, host: HOST, ports: { http: podPorts[0], h2: podPorts[1] }, problem: '' }],
  });
  const hops = way === 'sidecar' ? [pod] : [await addActivator(), pod];
  const ports = way === 'sidecar' ? podPorts : routes.map(({ activatorPort }) => activatorPort);
  const counts = () => Promise.all(hops.map((hop) => hop.metric('requests_in_flight')));
  const untilAll = (count: number) =>
    eventually(`each hop counts ${count}`, async () => (await counts()).every((each) => each === count));

  await fc.assert(
    fc.asyncProperty(fc.array(visit, { minLength: 10, maxLength: 30 }), async (visits) => {
      await Promise.all(visits.map((each) => pay(each, ports)));
      await untilAll(0);
    }),
    { seed: 20_261_225, numRuns: Number(process.env.TIDEGATE_TEST_RUNS ?? 12), endOnFailure: true },
  );

  const sources = way === 'sidecar' ? (['SIDECAR'] as const) : (['SIDECAR', 'ACTIVATOR'] as const);
  // By the time at which a report was made, as earlier ones may still be on their way. The sidecar is in this process.
  const settledAtSeconds = process.uptime() + 1;
  await eventually('all of it is reported', () => reports('SIDECAR').at(-1).processUptime > settledAtSeconds);
  const sum = (field) => total(reports('SIDECAR'), field);
  const ends = ['completedCount', 'abandonedCount', 'rejectedCount'].map(sum);
  // A request that is handed back after a report is taken off a later arrival, and the last few have none after them.
  const unexplained = sum('requestCount') - ends[0] - ends[1] - ends[2];
  expect(unexplained).toBeGreaterThanOrEqual(0);
  expect(unexplained).toBeLessThanOrEqual(way === 'sidecar' ? 0 : policy['queue-depth']);
  expect(Math.min(...ends.slice(0, 2))).toBeGreaterThan(0);
  for (const source of sources) expect(total(reports(source), 'failedCount')).toBeGreaterThan(0);

  for (let slot = 0; slot < LIMIT; slot++) await eventually('a slot is free', () => webSocket(ports[0]));
  await untilAll(LIMIT);
  expect(await pod.metric('requests_queued')).toBe(0);
});
