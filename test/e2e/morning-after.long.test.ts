import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { createClient } from '@tidegate/client';
import { eventually, jsonLines, startNats, startTidegate, tidegate } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { asJson, call, grpcClient, withoutEmptyLists } from '../../services/gateway/src/test-support/grpc-client.ts';
import { startRun } from './support/run.ts';

const web = { namespace: 'shop', name: 'web' };
const CLIENTS = 20;
const minuteOf = (timeMs) => Math.floor(timeMs / MINUTE_MS) * MINUTE_MS;
const iso = (timeMs) => new Date(timeMs).toISOString();
const until = (timeMs) => eventually(`it is ${iso(timeMs)}`, () => Date.now() > timeMs, { timeoutMs: 3 * MINUTE_MS });

async function burst(run) {
  let [isOver, answered] = [false, 0];
  const clients = Array.from({ length: CLIENTS }, async () => {
    for (; !isOver; answered++) await run.get('/?ms=200');
  });
  await run.decided('it has grown', ({ readyReplicas }) => readyReplicas >= 3);
  await eventually('it has lasted some seconds', () => answered >= 25 * CLIENTS);
  isOver = true;
  await Promise.all(clients);
  await run.decided('it has shrunk', ({ replicas }) => replicas <= 1);
}

test('a burst under run is found and explained after everything has been restarted, with the time between unknown', async () => {
  const nats = await startNats();
  onTestFinished(nats.close);
  const flags = ['--nats', nats.url, '--name', 'shop/web', '--target', '5', '--window', '6s', '--max-scale', '4'];
  const startedMs = Date.now();
  const first = await startRun(flags);
  await burst(first);
  await first.stop();
  const decided = first.decisions();
  const largest = decided.find(({ desiredReplicas }) =>
    decided.every((each) => each.desiredReplicas <= desiredReplicas),
  );

  // A whole minute passes with nothing running. A decision stands for some seconds, so it begins after those.
  const gapMs = minuteOf(Date.now() + 10 * SECOND_MS) + MINUTE_MS;
  await nats.kill('SIGTERM');
  await until(gapMs + MINUTE_MS);
  await nats.restart();

  const output = async (...args) => {
    const { code, stdout, stderr } = await tidegate(args);
    expect([code, stderr]).toEqual([0, '']);
    return stdout;
  };
  const direct = ['--nats', nats.url];
  const explained = JSON.parse(await output('explain', 'shop/web', '--at', largest.time, '--json', ...direct));
  expect(explained, 'with no aggregator, and no longer registered').toMatchObject({ ...largest, observed: true });

  const second = await startRun(flags);
  const viaRun = ['--gateway', await second.addressOf('api')];
  const gateway = startTidegate(['gateway', ...direct, '--api', '127.0.0.1:0', '--grpc', '127.0.0.1:0']);
  const [url, grpc] = [`http://${await gateway.addressOf('api')}`, grpcClient(await gateway.addressOf('grpc'))];
  onTestFinished(async () => {
    grpc.close();
    await gateway.stop();
  });
  const client = createClient({ url });
  await eventually('the second run is in the history', async () =>
    (await client.getHistory(web, { since: iso(gapMs) })).steps.some(({ known }) => known),
  );

  const range = { since: iso(minuteOf(startedMs)), until: iso(gapMs + MINUTE_MS) };
  const rangeFlags = ['--since', range.since, '--until', range.until];
  const overHttp = async (path, query) => (await fetch(`${url}/v1/${path}?${new URLSearchParams(query)}`)).json();
  const overGrpc = async (method, request) => withoutEmptyLists(asJson(await call(grpc, method, request)));

  const { steps } = await client.getHistory(web, range);
  expect(Math.max(...steps.map(({ peakConcurrency = 0 }) => peakConcurrency))).toBeGreaterThan(CLIENTS * 0.75);
  expect(Math.max(...steps.map(({ desiredReplicas = 0 }) => desiredReplicas))).toBe(largest.desiredReplicas);
  expect(steps.at(-1)).toEqual({ time: iso(gapMs), known: false });
  expect((await overHttp('revisions/shop/web/history', range)).steps).toEqual(steps);
  expect((await overGrpc('GetHistory', { ...web, ...range })).steps).toEqual(withoutEmptyLists(steps));

  const past = await client.getDecisionAt(web, largest.time);
  expect(past).toMatchObject({ decision: largest, abridged: false });
  expect(await overHttp('revisions/shop/web/decision', { at: largest.time })).toEqual(past);
  expect(await overGrpc('GetDecisionAt', { ...web, at: largest.time })).toEqual(withoutEmptyLists(past));
  const inGap = new Date(gapMs + 25 * SECOND_MS);
  await eventually('the new run has saved', async () => !(await client.getDecisionAt(web, inGap)).observed);

  const savings = await client.getSavings({ ...web, ...range });
  expect(savings.knownShare).toBeLessThan(1 - 1 / steps.length);
  expect(savings.podHours).toBeGreaterThan(0);
  expect(savings.podHours).toBeLessThan(savings.peakPodHours);
  expect(await overGrpc('GetSavings', { ...web, ...range })).toEqual(savings);

  for (const source of [direct, viaRun]) {
    expect(jsonLines(await output('history', 'shop/web', ...rangeFlags, '--json', ...source))).toEqual(steps);
    expect(JSON.parse(await output('savings', 'shop/web', ...rangeFlags, '--json', ...source))).toEqual(savings);
    const watched = jsonLines(await output('watch', 'shop/web', ...rangeFlags, '--json', ...source));
    expect(watched).toEqual(expect.arrayContaining(decided));

    // As a person would: no range, and then the time that the chart gives.
    const chart = await output('history', 'shop/web', ...source);
    expect(chart).toMatch(/^ +[\d.]+ ┤.*█.*·/m);
    const [, at] = /To explain the peak\n.*\s+--at (\S+)/.exec(chart.replaceAll('\\', ''));
    const peak = JSON.parse(await output('explain', 'shop/web', '--at', at, '--json', ...source));
    expect(peak.desiredReplicas).toBeGreaterThan(1);
    expect(decided.map(({ explanation }) => explanation)).toContain(peak.explanation);
  }
  await second.stop();
}, 360_000);
