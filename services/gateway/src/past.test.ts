import { get } from 'node:http';
import { status } from '@grpc/grpc-js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { createClient } from '@tidegate/client';
import { MemoryPages, playHistory } from '@tidegate/history/testing';
import { eventually } from '@tidegate/testing';
import { beforeAll, expect, test, vi } from 'vitest';
import { cart, startSystem, web } from './test-support/fixture.ts';
import { asJson, call, withoutEmptyLists } from './test-support/grpc-client.ts';

const startMs = Math.floor(Date.now() / HOUR_MS) * HOUR_MS - 3 * HOUR_MS;
const minute = (minutes) => new Date(startMs + minutes * MINUTE_MS).toISOString();
const range = { since: minute(0), until: minute(30) };
const pages = new MemoryPages();

/** Idle, then busy, then unwatched, and then in shadow. */
beforeAll(() =>
  playHistory(pages, web, {
    sinceMs: startMs,
    untilMs: startMs + 30 * MINUTE_MS,
    sidecarShare: 0.1,
    at(timeMs) {
      const phase = Math.floor((timeMs - startMs) / (5 * MINUTE_MS));
      const policy = { target: 10, ...(phase > 3 && { mode: 'shadow' }) };
      return { concurrency: phase === 0 ? 0 : 50, unwatched: phase === 2, policy, replicas: phase > 3 ? 9 : undefined };
    },
  }),
);

/** The gateway shares the test's bus, so that a test can hold up its reading. */
async function setUp(options = {}) {
  const system = await startSystem();
  await pages.copyTo(system.bus.history);
  return { ...system, gateway: await system.addGateway({ bus: system.bus, ...options }) };
}

/** Holds every question at its first step until `release`. */
function holdQuestions({ history }) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const retentionMs = history.retentionMs.bind(history);
  const spy = vi.spyOn(history, 'retentionMs').mockImplementation(() => released.then(retentionMs));
  return { release, held: () => spy.mock.calls.length };
}

test('gRPC and JSON give the same answers, with what is unknown absent and what is zero there', async () => {
  const { client, grpc } = (await setUp()).gateway;
  const overGrpc = async (method, request) => withoutEmptyLists(asJson(await call(grpc, method, request)));

  const { keptSince, ...history } = await client.getHistory(web, range);
  const same = await overGrpc('GetHistory', { ...web, ...range });
  expect(same).toEqual({ ...withoutEmptyLists(history), keptSince: expect.any(String) });
  expect(same.steps[3]).toMatchObject({ known: true, concurrency: 0, desiredReplicas: 0 });
  expect(same.steps[12]).toEqual({ time: minute(12), known: false });
  expect(same.changes.flatMap(({ policyChanges = [] }) => policyChanges)).toEqual([{ key: 'mode', to: 'shadow' }]);

  const past = await client.getDecisionAt(web, minute(7));
  expect(past).toMatchObject({ abridged: true, observed: true, step: { peakConcurrency: 50 } });
  expect(await overGrpc('GetDecisionAt', { ...web, at: minute(7) })).toEqual(withoutEmptyLists(past));

  const savings = await client.getSavings(range);
  expect(savings.revisions).toMatchObject([{ ...web, shadow: { inChargePodHours: expect.closeTo(1.5, 1) } }]);
  expect(await overGrpc('GetSavings', range)).toEqual(savings);
});

test('a question that cannot be answered says why', async () => {
  const { client, grpc } = (await setUp()).gateway;
  const refusals = [
    [() => client.getHistory({ ...web, name: 'nobody' }), 'not-found', 'no history of it is kept'],
    [() => client.getHistory(web, { step: '90s' }), 'invalid-argument', 'try 2m'],
    [() => client.getHistory(web, { step: `${'9'.repeat(400)}d` }), 'invalid-argument', 'up to 400d'],
    [() => client.getHistory(web, { since: '2026-01-31T14:00:00 01:00' }), 'invalid-argument', '%2B'],
    [() => client.getDecisionAt(web, new Date(Number.NaN)), 'invalid-argument', 'at must be a time'],
    [() => call(grpc, 'GetDecisionAt', web), status.INVALID_ARGUMENT, 'at is required'],
    [() => call(grpc, 'GetSavings', { name: 'web' }), status.INVALID_ARGUMENT, 'a name needs a namespace'],
  ];
  for (const [ask, code, words] of refusals) {
    await expect(ask()).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
  }
});

test('both ends of a range count back from one moment', async () => {
  const { client } = (await setUp()).gateway;
  const { until, keptSince, stepMs } = await client.getHistory(web, { since: '7h', until: '1h' });
  expect([stepMs, Date.parse(until) - Date.parse(keptSince)]).toEqual([MINUTE_MS, 35 * DAY_MS - HOUR_MS]);
});

test('identical questions share an answer, and one past the limit is refused at once', async () => {
  const { bus, gateway } = await setUp({ maxQuestions: 2 });
  const { release, held } = holdQuestions(bus);
  const same = Array.from({ length: 5 }, () => call(gateway.grpc, 'GetHistory', { ...web, since: '1d' }));
  const other = call(gateway.grpc, 'GetHistory', cart);
  await eventually('two are under way', () => held() === 2);

  const message = expect.stringContaining('limit of 2 questions about the past at once (--max-questions)');
  await expect(call(gateway.grpc, 'GetSavings', {})).rejects.toMatchObject({
    code: status.RESOURCE_EXHAUSTED,
    message,
  });
  await expect(gateway.client.getSavings()).rejects.toMatchObject({ code: 'too-many-questions', message });
  expect(await gateway.client.listRevisions()).toHaveLength(3);

  release();
  await Promise.all([...same, other]);
  expect(held()).toBe(2);
  expect((await gateway.client.getSavings()).revisions).toHaveLength(1);
});

test('NATS failing under a question makes it unavailable, and gives its place back', async () => {
  const { nats, bus, gateway } = await setUp({ maxQuestions: 3 });
  const { client, grpc } = gateway;
  const { release, held } = holdQuestions(bus);
  const codes = [client.getHistory(web), client.getSavings(), call(grpc, 'GetHistory', cart)].map((answer) =>
    answer.catch(({ code }) => code),
  );
  await eventually('all are under way', () => held() === 3);
  await nats.kill();
  release();
  expect(await Promise.all(codes)).toEqual(['unavailable', 'unavailable', status.UNAVAILABLE]);
  await expect(client.getDecisionAt(web, '1h')).rejects.toMatchObject({ code: 'unavailable' });
  await nats.restart();
  await eventually('it answers again', () => client.getHistory(web));
});

test('the past needs the token', async () => {
  const { gateway } = await setUp({ token: 'secret' });
  const stranger = createClient({ url: gateway.url });
  for (const ask of [
    () => stranger.getHistory(web),
    () => stranger.getDecisionAt(web, '1h'),
    () => stranger.getSavings(),
  ]) {
    await expect(ask()).rejects.toMatchObject({ code: 'unauthenticated' });
  }
  for (const method of ['GetHistory', 'GetDecisionAt', 'GetSavings']) {
    await expect(call(gateway.grpc, method, web)).rejects.toMatchObject({ code: status.UNAUTHENTICATED });
  }
  expect((await gateway.client.getSavings()).revisions).toHaveLength(1);
});

test.each([
  ['gzip, deflate', 'gzip'],
  ['br, gzip;q=0.5', 'gzip'],
  ['gzip;q=0, identity', undefined],
  ['', undefined],
])('a large reply to a caller that accepts %j is encoded as %s', async (accepted, encoding) => {
  const { gateway } = await setUp();
  const url = `${gateway.url}v1/revisions/shop/web/history?step=1m`;
  const reply = await new Promise((resolve) => get(url, { headers: { 'accept-encoding': accepted } }, resolve));
  expect(reply.destroy().headers['content-encoding']).toBe(encoding);
  expect((await gateway.client.getHistory(web, { step: '1m' })).steps.length).toBeGreaterThanOrEqual(1440);
});
