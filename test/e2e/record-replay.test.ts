import { createReadStream, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectBus } from '@tidegate/bus';
import { eventually, jsonLines, PROJECT_ROOT, quietLog, startNats, startTidegate, tidegate } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { readRecording } from '../../packages/simulator/src/replay/recording.ts';

/** Too few to change a decision. */
const LOSSES = { failedCount: 0.25, meanFailedSeconds: 0.02, abandonedCount: 0.125 };
const latencyCounts = [0, 0, 7, 0, 300];

function scratchFile(name) {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, name);
}

test('replay of a live recording gives the reports and decisions that were made, across a change of shard', async () => {
  const nats = await startNats();
  onTestFinished(nats.close);
  const bus = connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog });
  const shardOf = (id) => startTidegate(['aggregator', '--nats', nats.url, '--id', id]);
  const shards = [shardOf('first')];
  const revision = { namespace: 'shop', name: 'cart' };
  let [load, sequence] = [5, 0];
  const reporting = setInterval(() => {
    const figures = {
      averageConcurrentRequests: load,
      runningRequests: load,
      requestCount: 10 * load,
      completedCount: 10 * load,
      ...LOSSES,
      latencyCounts,
    };
    bus.report(revision, { podName: 'pod', periodMs: 250, sequence: ++sequence, meanServiceSeconds: 0.1, ...figures });
  }, 250);
  onTestFinished(async () => {
    clearInterval(reporting);
    await Promise.all([bus.close(), ...shards.map((shard) => shard.stop())]);
  });
  await tidegate(['set', 'shop/cart', '--nats', nats.url, '--target', '10', '--window', '6s']);
  await eventually('the scaler has a history', async () => (await bus.explain(revision))?.observedConcurrency > 0);

  const file = scratchFile('cart.jsonl');
  const recorder = startTidegate(['record', 'shop/cart', '--nats', nats.url, '-o', file]);
  await recorder.waitFor(/from shard first/);
  const recordedUpTo = (pods) => () =>
    jsonLines(readFileSync(file, 'utf8')).some(({ verdict }) => verdict?.desiredReplicas >= pods);
  load = 60;
  await eventually('a scale-up is recorded', recordedUpTo(5));
  shards.push(shardOf('second'));
  await shards[0].stop();
  await recorder.waitFor(/from shard second/);
  load = 300;
  await eventually('another is recorded', recordedUpTo(20));
  expect((await recorder.stop('SIGINT')).code).toBe(0);

  const replayed = [];
  for await (const { event } of readRecording(createReadStream(file), () => {})) {
    if (event.kind === 'report') replayed.push(event.stat);
  }
  expect(replayed.length).toBeGreaterThan(0);
  expect(replayed).toMatchObject(replayed.map(() => ({ ...LOSSES, latencyCounts })));

  const live = jsonLines(readFileSync(file, 'utf8')).flatMap(({ verdict }) => verdict ?? []);
  expect(jsonLines((await tidegate(['replay', file, '--json'])).stdout)).toMatchObject(live);
  expect((await tidegate(['replay', file, '--max-scale', '3'])).stdout).toMatch(
    /max-scale is 3[\s\S]* [1-9]\d* with another number/,
  );
  expect(await tidegate(['record', 'shop/cart', '--nats', nats.url, '-o', file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('it exists, and is left as it is'),
  });
});

test("the replay command gives Knative's answers on a CSV of totals", async () => {
  const file = `${PROJECT_ROOT}packages/simulator/fixtures/knative/gaps-in-data.csv`;
  const { stdout } = await tidegate([
    'replay',
    file,
    '--json',
    '--algorithm',
    'knative',
    '-a',
    'autoscaling.knative.dev/target=20',
  ]);
  expect(jsonLines(stdout)[3]).toMatchObject({
    second: 6,
    recommendedReplicas: 9,
    excessBurstCapacity: -153,
    routing: 'PROXY',
  });
});

test('simulate compares three policies on a CSV from stdin, and writes a report', async () => {
  const report = scratchFile('report.html');
  const input = 'Traffic\nTime;RPS\n04.03.2026 10:00;20\n04.03.2026 10:01;150,5\n04.03.2026 10:02;20\n';
  const { stdout } = await tidegate(['simulate', '-', '--target', '5', '--json', '--html', report], { input });
  const results = jsonLines(stdout);
  expect(results.map(({ policy }) => policy)).toEqual(['adaptive', 'knative', 'hpa']);
  for (const { requests, peakPods } of results) expect([Math.round(requests / 1000), peakPods > 2]).toEqual([11, true]);
  expect(readFileSync(report, 'utf8')).toContain('Pods under adaptive');
});
