import { bucketOf } from '@tidegate/core/latency-buckets';
import { expect, test } from 'vitest';
import { atMinute, decisionOf, requestsIn, START_MS, setUp } from '../test-support/scene.ts';

const claim = (signal, replicas, load, known = true) => ({ signal, known, replicas, load, target: 1, won: false });

async function recordedBy(play) {
  const scene = setUp();
  const shard = scene.shard();
  await play(shard, scene.clock);
  await shard.stop();
  return (await scene.history()).steps;
}

test('a minute keeps the peak of a burst as well as the mean', async () => {
  const [step] = await recordedBy(async (shard) => {
    await shard.watch(57, { pods: 2, rps: 10 });
    await shard.watch(3, { pods: 2, desiredReplicas: 22, rps: 410, load: { queued: 30, failed: 20, rejected: 40 } });
  });
  expect(step).toMatchObject({ known: true, knownSeconds: 60, rps: 30, peakRps: 410, concurrency: 3, peakQueued: 30 });
  expect(step).toMatchObject({ failedRps: 1, peakFailedRps: 20, refusedRps: 2, peakRefusedRps: 40 });
  expect(step).toMatchObject({ readyReplicas: 2, desiredReplicas: 22, meanDesiredReplicas: 3 });
});

test('time with no decision is unknown, and does not thin the mean of its minute', async () => {
  const steps = await recordedBy(async (shard, clock) => {
    await shard.watch(60, { rps: 10 });
    clock.nowMs = atMinute(3.5);
    await shard.watch(30, { rps: 20 });
  });
  expect(steps.map(({ known, rps, knownSeconds }) => [known, rps, knownSeconds])).toEqual([
    [true, 10, 60],
    [false, undefined, undefined],
    [false, undefined, undefined],
    [true, 20, 30],
  ]);
  expect(steps[2]).toEqual({ time: '2026-03-02T00:02:00.000Z', known: false });
});

test('silent pods leave the load unknown, but with no pod there is none', async () => {
  const [silent, asleep] = await recordedBy(async (shard) => {
    await shard.watch(60, { pods: 3, held: true, conditions: ['signal-unknown'] });
    await shard.watch(60, { pods: 0 });
  });
  expect(silent).toMatchObject({ known: false, readyReplicas: 3, conditions: ['signal-unknown'], states: ['held'] });
  expect(silent).not.toHaveProperty('concurrency');
  expect(asleep).toMatchObject({ known: true, concurrency: 0, rps: 0, readyReplicas: 0 });
});

test('a shard that stalls does not record the load that it reads afterwards, which its successor has', async () => {
  const steps = await recordedBy(async (shard, clock) => {
    await shard.watch(10, { rps: 10 });
    clock.nowMs += 40_000;
    shard.recorder.decided(decisionOf(1), {}, clock.nowMs);
    for (let second = 20; second <= 50; second++) shard.recorder.sawSecond({ rps: 10 }, START_MS + second * 1000);
  });
  expect(requestsIn(steps)).toBe(100);
});

test('a second that closes after its minute was last saved does not replace that minute', async () => {
  const [first] = await recordedBy(async (shard) => {
    await shard.watch(120, { rps: 10 });
    shard.recorder.sawSecond({ concurrency: 99, rps: 990 }, atMinute(1));
  });
  expect(first).toMatchObject({ knownSeconds: 60, peakRps: 10 });
});

test("latency is the percentile of all the minute's requests, however often it was saved", async () => {
  const countsOf = (latencyMs, count) => [...Array(bucketOf(latencyMs)).fill(0), count];
  const [step] = await recordedBy(async (shard, clock) => {
    await shard.watch(30, { rps: 10 });
    shard.recorder.sawLatencies(countsOf(100, 970), clock.nowMs);
    await shard.save();
    shard.recorder.sawLatencies(countsOf(2000, 30), clock.nowMs);
    await shard.watch(30, { rps: 10 });
  });
  const buckets = step.latency.map(({ percentile, meanMs }) => [percentile, bucketOf(meanMs * 0.97)]);
  expect(buckets).toEqual([
    [50, bucketOf(100)],
    [95, bucketOf(100)],
    [99, bucketOf(2000)],
  ]);
});

test('the failures of sidecars that cannot count them are unknown', async () => {
  const [step] = await recordedBy((shard) => shard.watch(60, { rps: 10, load: { completed: 10 } }));
  expect(step).toMatchObject({ known: true, rps: 10 });
  expect(step).not.toHaveProperty('failedRps');
  expect(step).not.toHaveProperty('latency');
});

test("a queue's load is its messages, and is unknown while it cannot be read", async () => {
  const queue = { metric: 'messages', currentConcurrency: 80, currentRps: 4 };
  const [read, unread] = await recordedBy(async (shard) => {
    await shard.watch(60, { ...queue, claims: [claim('queue', 4, 80)] });
    await shard.watch(60, { ...queue, claims: [claim('queue', 4, 80, false)] });
  });
  expect(read).toMatchObject({ known: true, concurrency: 80, rps: 4, claims: [{ signal: 'queue', replicas: 4 }] });
  expect(unread).toMatchObject({ known: false, claims: [] });
});

test('a revision with only gauges is known, with each claim and no load', async () => {
  const claims = [claim('query.lag', 2, -40), claim('cpu', 5, 3.5)];
  const [step] = await recordedBy((shard) => shard.watch(60, { pods: 5, claims, loadKnown: false }));
  expect(step).toMatchObject({ known: true, knownSeconds: 60, states: [] });
  expect(step).not.toHaveProperty('concurrency');
  expect(step.claims).toEqual([
    { signal: 'query.lag', replicas: 2, meanReplicas: 2, load: -40, peakLoad: -40 },
    { signal: 'cpu', replicas: 5, meanReplicas: 5, load: 3.5, peakLoad: 3.5 },
  ]);
});

test('a clock that is set back records no minute as longer than a minute', async () => {
  const steps = await recordedBy(async (shard, clock) => {
    await shard.watch(180, { rps: 10 });
    clock.nowMs -= 150_000;
    await shard.watch(210, { rps: 10 });
  });
  expect(steps.map(({ rps, knownSeconds }) => [rps, knownSeconds])).toEqual(Array(4).fill([10, 60]));
});
