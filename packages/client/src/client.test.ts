// Peers that misbehave. The gateway's own tests run this client against the real thing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from './index.ts';

const STREAM = { 'content-type': 'text/event-stream' };

/** Answers each request with the next of `replies`. */
async function serve(...replies) {
  const paths = [];
  const server = createServer((request, response) => replies[paths.push(request.url) - 1]?.(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, paths };
}

test('a watch resumes after a silent connection, half an event and a load balancer with no backend', async () => {
  const { url, paths } = await serve(
    (response) => response.writeHead(200, STREAM).write('data: {"sequence":1}\n\n'),
    (response) =>
      response.writeHead(200, STREAM).end('event: novelty\ndata: {}\n\ndata: {"sequence":2}\n\ndata: {"seq'),
    (response) => response.writeHead(502).end('<h1>Bad Gateway</h1>'),
    (response) => response.writeHead(200, STREAM).write('data: {"sequence":3}\n\n'),
  );
  const seen = [];
  const watch = createClient({ url: `${url}/prefix`, timeoutMs: 2000 }).watch({
    onEvent: ({ message }) => seen.push(message),
  });
  for await (const { sequence } of watch) if (seen.push(sequence) && sequence === 3) break;

  const saying = (text) => expect.stringContaining(text);
  expect(seen).toEqual([1, saying('no answer in 2000 ms'), 2, saying('closed the stream'), saying('status 502'), 3]);
  expect(paths.map((path) => path.replace(/.progress=true/, ''))).toEqual([
    '/prefix/v1/decisions',
    '/prefix/v1/decisions?afterSequence=1',
    '/prefix/v1/decisions?afterSequence=2',
    '/prefix/v1/decisions?afterSequence=2',
  ]);
});

test('another program at the address is named as the cause', async () => {
  const { url } = await serve((response) => response.end('hello'));
  await expect(createClient({ url }).listShards()).rejects.toThrow('did not answer as a Tidegate gateway does');
});

test('a call rejects with the reason of its signal', async () => {
  const stop = new AbortController();
  const { url } = await serve(() => stop.abort(new Error('enough')));
  await expect(createClient({ url }).listShards({ signal: stop.signal })).rejects.toThrow(/^enough$/);
});

test('a bad URL or token is refused at once, and is not repeated', () => {
  expect(() => createClient({ url: 'localhost:7070' })).toThrow('the URL must be like');
  expect(() => createClient({ url: 'http://me:hunter2@localhost' })).toThrow(/^(?!.*hunter2).*no credentials/);
  expect(() => createClient({ url: 'http://localhost', token: 'hunter2\n' })).toThrow(
    /^a token is printable ASCII, with no spaces$/,
  );
});

test('since may be how long ago, and means the same moment when the watch connects again', async () => {
  const { url, paths } = await serve(
    (response) => response.writeHead(502).end(),
    (response) => response.writeHead(200, STREAM).write('data: {"sequence":1}\n\n'),
  );
  const beforeMs = Date.now();
  for await (const _ of createClient({ url }).watch({ since: '10m' })) break;
  const sinceMs = Date.parse(new URL(paths[0], url).searchParams.get('since')) + 600_000;
  expect(sinceMs).toBeGreaterThanOrEqual(beforeMs);
  expect(sinceMs).toBeLessThanOrEqual(Date.now());
  expect(paths[1]).toBe(paths[0]);
});

test.each(['lately', '2026-02-30T00:00:00Z', new Date(Number.NaN), 600])('since %s is refused', async (since) => {
  const first = createClient({ url: 'http://localhost' }).watch({ since }).next();
  await expect(first).rejects.toMatchObject({
    code: 'invalid-argument',
    message: expect.stringMatching(/^since must be a time/),
  });
});

test('a watch with an end keeps to what the gateway first made of its times, and does not return after the end', async () => {
  const range = 'event: range\ndata: {"since":"A","until":"B"}\n\n';
  const { url, paths } = await serve(
    (response) => response.writeHead(200, STREAM).end(range),
    (response) => response.writeHead(200, STREAM).end(`${range}data: {"sequence":1}\n\n`),
    (response) => response.writeHead(200, STREAM).end('data: {"sequence":2}\n\nevent: end\ndata: {}\n\n'),
  );
  const seen = [];
  for await (const { sequence } of createClient({ url }).watch({ since: '3d', until: '2d' })) seen.push(sequence);
  expect(seen).toEqual([1, 2]);
  expect(paths.map((path) => /\?(.*)&progress/.exec(path)[1])).toEqual([
    'since=3d&until=2d',
    'since=A&until=B',
    'afterSequence=1&until=B',
  ]);
});

test('a gateway of the first release is named as the cause of what it cannot do', async () => {
  const refusing = (status, code, message) => (response) =>
    response.writeHead(status).end(JSON.stringify({ code, message }));
  const routes = '/v1/revisions, /v1/revisions/NAMESPACE/NAME, /v1/shards and /v1/decisions';
  const { url } = await serve(
    refusing(404, 'not-found', `there is nothing at "/v1/savings"; the API has ${routes}`),
    refusing(400, 'invalid-argument', 'unknown parameter "until"; /v1/decisions takes namespace, name'),
    refusing(404, 'not-found', 'there is nothing at "/wrong/v1/savings"; the API has /v1/savings'),
  );
  const client = createClient({ url });
  await expect(client.getSavings()).rejects.toMatchObject({
    code: 'not-found',
    message: `the gateway at ${url} is of an earlier release, which has no history; upgrade it`,
  });
  await expect(client.watch({ until: 'now' }).next()).rejects.toThrow('which cannot end a watch at a time');
  await expect(client.getSavings()).rejects.toThrow('there is nothing at "/wrong/v1/savings"');
});
