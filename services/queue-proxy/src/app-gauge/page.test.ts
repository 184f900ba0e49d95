import { createServer } from 'node:http';
import { listen } from '@tidegate/runtime';
import { eventually, freePort, quietLog } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { AppGauge } from './app-gauge.ts';
import { locatePage, readPage } from './page.ts';

const host = '127.0.0.1';
const LONG_MS = 30_000;

async function startApp(answer) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    answer(response, request);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  const upstream = await listen(server, { host, port: 0 }, 'the app');
  const pageAt = (url?) => locatePage([{ listen: { host, port: 1 }, upstream }], url);
  return {
    ...upstream,
    asked,
    pageAt,
    read: (url?, timeoutMs = LONG_MS) => readPage(pageAt(url), 'waiting', timeoutMs),
  };
}

const giving = (value) => (response) => response.end(`waiting ${value}\n`);

test("the page is /metrics on the app's port, or a path there, or another port of the pod", async () => {
  const [app, other] = [await startApp(giving(1)), await startApp(giving(2))];
  const sums = [await app.read(), await app.read('/stats?a=b'), await app.read(`http://localhost:${other.port}/own`)];
  expect([sums, app.asked, other.asked]).toEqual([[1, 1, 2], ['/metrics', '/stats?a=b'], ['/own']]);
});

test("the sidecar's own port stands for the app behind it", async () => {
  const app = await startApp(giving(1));
  expect(app.pageAt('http://localhost:1/metrics')).toEqual({ host, port: app.port, path: '/metrics' });
});

test('a path that a URL parser would take for a host stays a path', async () => {
  const [app, other] = [await startApp(giving(1)), await startApp(giving(2))];
  expect(await app.read(`/\\${host}:${other.port}/metrics`)).toBe(1);
  expect(other.asked).toEqual([]);
});

test('a redirect is not followed, and the error says where it leads', async () => {
  const app = await startApp((response, { headers }) =>
    response.writeHead(307, { location: `http://${headers.host}/metrics/` }).end(),
  );
  await expect(app.read()).rejects.toThrow(/redirects to "\/metrics\/".*set app-metrics-url/);
  expect(app.asked).toEqual(['/metrics']);
});

test.each([
  [
    'a refusal',
    (response) => response.writeHead(401).end('waiting 1\n'),
    /:\d+\/metrics answers 401; set app-metrics-url/,
  ],
  ['a large page', (response) => response.end(`waiting 1\n${'other 1\n'.repeat(2 ** 19)}`), /larger than 4 MiB/],
  ['a page that breaks off', (response) => response.write('waiting 1\n', () => response.destroy()), /ECONNRESET/],
])('%s is unknown', async (_, answer, cause) => {
  await expect((await startApp(answer)).read('/metrics?token=secret')).rejects.toThrow(cause);
});

test.each([
  ['never comes', () => {}],
  ['never ends', (response) => response.write('waiting 1\n')],
  ['has no length and never ends', ({ socket }) => socket.write('HTTP/1.0 200 OK\r\n\r\nwaiting 1\n')],
])('a page that %s is given up', async (_, answer) => {
  await expect((await startApp(answer)).read(undefined, 200)).rejects.toThrow('takes more than 200ms');
});

test('a closed port is unknown', async () => {
  const page = { host: 'localhost', port: await freePort(), path: '/metrics' };
  await expect(readPage(page, 'waiting', LONG_MS)).rejects.toThrow('cannot be fetched (ECONNREFUSED)');
});

test('a reading is unknown before the first, and once it is stale', async () => {
  const gauge = new AppGauge((await startApp(giving(4))).pageAt(), 'waiting', quietLog);
  onTestFinished(() => gauge.close());
  expect(gauge.readingAt(0)).toEqual({ valueError: expect.stringContaining('not read the page yet') });
  await eventually('it is read', () => gauge.readingAt(0).value === 4);
  expect(gauge.readingAt(performance.now() + 5001)).toEqual({ valueError: expect.stringContaining('for 5s') });
});
