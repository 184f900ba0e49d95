// What is sent to which server. test/queues has the same clients against real ones.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { listen } from '@tidegate/runtime';
import { eventually, quietLog } from '@tidegate/testing';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { AllowedServers } from '../allowed-servers.ts';
import { awsRegionOf } from './sqs.ts';

const ONE = { status: 'success', data: { resultType: 'scalar', result: [0, '1'] } };

async function serve(answer = (_request, _response): unknown => ONE) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = { path: incoming.url, headers: incoming.headers, body: await text(incoming) };
    requests.push(request);
    response.end(JSON.stringify(await answer(request, response)));
  });
  const { port } = await listen(server, { host: '127.0.0.1', port: 0 }, 'a test');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${port}`, requests };
}

function allowing(...allow) {
  const servers = new AllowedServers(allow, { log: quietLog, timeoutMs: 30_000, natsFiles: {} });
  onTestFinished(() => servers.close());
  return servers;
}

const query = async (servers, server, promql = '1') => (await servers.queryReader(server, promql))();

describe('queries', () => {
  test("each entry's credentials go only to its own server and base path, and a new token is used at once", async () => {
    const folder = mkdtempSync(join(tmpdir(), 'tidegate-token-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const [{ url, requests }, other] = [await serve(), await serve()];
    const withUser = url.replace('//', '//me:secret@');
    const servers = allowing(`${url}/a?token-file=${folder}/token&tenant=shop`, `${withUser}/b/`, other.url);
    for (const token of ['first', 'second']) {
      writeFileSync(`${folder}/token`, `${token}\n`);
      await query(servers, `${url}/a`);
    }
    await query(servers, `${url}/a/../b`);
    await query(servers, other.url);
    const sent = ({ path, headers }) => [path, headers.authorization, headers['x-scope-orgid']];
    expect([...requests, ...other.requests].map(sent)).toEqual([
      ['/a/api/v1/query', 'Bearer first', 'shop'],
      ['/a/api/v1/query', 'Bearer second', 'shop'],
      ['/b/api/v1/query', `Basic ${btoa('me:secret')}`, undefined],
      ['/api/v1/query', undefined, undefined],
    ]);
  });

  test.each([
    '',
    '/select/2',
    '/select/12',
    '/select/1/more',
    '/select/1/../2',
    '/select/1/%2e%2e/2',
    '/select/1%2F..',
  ])('an entry for /select/1 does not allow "%s"', async (path) => {
    const { url, requests } = await serve();
    await expect(query(allowing(`${url}/select/1`), url + path)).rejects.toThrow('is not allowed');
    expect(requests).toEqual([]);
  });

  test('a redirect is not followed', async () => {
    const target = await serve();
    const { url } = await serve((_, response) => void response.writeHead(307, { location: target.url }));
    await expect(query(allowing(url, target.url), url)).rejects.toThrow('HTTP 307, and no redirect is followed');
    expect(target.requests).toEqual([]);
  });

  test.each([
    [{ ...ONE, isPartial: true }, /^the result is partial/],
    [{ private: 'text' }, /^HTTP 200 with no query result; query-server must be the URL that comes before \S+$/],
    [{ status: 'success', data: { resultType: 'vector', result: [{ histogram: [] }] } }, /is a histogram/],
  ])('the answer %j is unknown', async (answer, cause) => {
    const { url } = await serve(() => answer);
    await expect(query(allowing(url), url)).rejects.toThrow(cause);
  });

  test.each([
    [2000, 4, 0],
    [5000, 2, 2000],
  ])(
    'queries that took %i ms run %i at a time, and one that took %i ms does not wait',
    async (slowMs, atOnce, otherMs) => {
      let [nowMs, hang] = [0, false];
      const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
      onTestFinished(() => clock.mockRestore());
      const { url, requests } = await serve(({ body }) => {
        nowMs += body.includes('slow') ? slowMs : otherMs;
        return hang && body.includes('slow') ? new Promise(() => {}) : ONE;
      });
      const servers = allowing(url);
      const other = await servers.queryReader(url, 'other');
      const slow = await Promise.all(Array.from({ length: 30 }, () => servers.queryReader(url, 'slow')));
      for (const read of [other, ...slow]) await read();
      clock.mockRestore();

      hang = true;
      requests.length = 0;
      let ended = 0;
      for (const read of slow) read().catch(() => ended++);
      await eventually('the slow ones are asked', () => requests.length >= atOnce);
      expect(await other()).toBe(1);
      expect(requests.length).toBeLessThanOrEqual(atOnce + ended + 1);
      expect(ended).toBeLessThan(12);
    },
  );
});

describe('SQS', () => {
  let sqs;
  let cloudWatch;
  let inFlight;

  beforeEach(async () => {
    inFlight = 2;
    sqs = await serve(() => ({
      Attributes: { ApproximateNumberOfMessages: '500', ApproximateNumberOfMessagesNotVisible: `${inFlight}` },
    }));
    cloudWatch = await serve(() => ({ Datapoints: [{ Sum: 180 }], MetricDataResults: [{ Values: [360, 540] }] }));
    const env = {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ACCESS_KEY_ID: 'the-key-id',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_SESSION_TOKEN: 'the-session-token',
      AWS_ACCOUNT_ID: '111111111111',
      AWS_ENDPOINT_URL_SQS: sqs.url,
      AWS_ENDPOINT_URL_CLOUDWATCH: cloudWatch.url,
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  });

  afterEach(() => void vi.unstubAllEnvs());

  const readerOf = (origin, path) => allowing(origin).queueReader(`${origin}/${path}`);
  /** The rate is fetched in the background, and that call must not outlive the settings that keep it on this machine. */
  const rateOf = (read) => eventually('there is a rate', async () => (await read()).arrivalsPerSecond);

  test.each([
    ['sqs.eu-west-1.amazonaws.com', 'eu-west-1'],
    ['eu-west-2.queue.amazonaws.com', 'eu-west-2'],
    ['cn-north-1.queue.amazonaws.com.cn', 'cn-north-1'],
    ['queue.amazonaws.com', 'us-east-1'],
  ])('the host %s is in %s', (host, region) => {
    expect(awsRegionOf(host)).toBe(region);
  });

  test("the SDK's endpoint setting is used in place of the queue's host", async () => {
    const named = await serve();
    const read = await readerOf(named.url, '111111111111/mail');
    await rateOf(read);
    expect(await read()).toMatchObject({ ready: 500, inFlight: 2 });
    expect(JSON.parse(sqs.requests.at(-1).body).QueueUrl).toBe(`${named.url}/111111111111/mail`);
    expect(sqs.requests.at(-1).headers.authorization).toContain('the-key-id');
    expect(named.requests).toEqual([]);
  });

  test.each([
    ['111111111111', 1, { MetricName: 'NumberOfMessagesSent' }],
    ['222222222222', 5, { MetricDataQueries: [{ AccountId: '222222222222' }] }],
  ])('the send rate of a queue in account %s comes from that account', async (account, perSecond, asked) => {
    const read = await readerOf(sqs.url, `${account}/mail`);
    expect(await rateOf(read)).toBe(perSecond);
    expect(JSON.parse(cloudWatch.requests[0].body)).toMatchObject(asked);
  });

  test('a FIFO queue may have about twice as many workers as it lately had messages in flight', async () => {
    const read = await readerOf(sqs.url, '111111111111/mail.fifo');
    const limits = [];
    for (inFlight of [0, 1, 10, 3]) limits.push((await read()).state.mostWorkers);
    await rateOf(read);
    expect(limits).toEqual([1, 3, 21, 21]);
  });

  test("a query server that a queue-uri names gets none of AWS's credentials", async () => {
    vi.stubEnv('AWS_ENDPOINT_URL_SQS', undefined);
    const { url, requests } = await serve((_, response) => void response.writeHead(405));
    await expect((await readerOf(url, '111111111111/mail'))()).rejects.toThrow("an answer that is not SQS's");
    expect(requests).toHaveLength(1);
    expect(JSON.stringify(requests)).not.toMatch(/the-key-id|the-session-token/);
    await expect(allowing(`${url}?tenant=a`).queueReader(`${url}/1/mail`)).rejects.toThrow('it serves no queue');
  });
});
