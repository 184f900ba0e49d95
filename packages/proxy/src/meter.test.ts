import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Meter } from './meter.ts';

test('requests are weighted by time, with waiting and proxied shares told apart', () => {
  const meter = new Meter(0);
  meter.arrived(false);
  meter.move(0, 1, false, 0);
  meter.arrived(true);
  meter.move(1, 0, true, 100);
  meter.move(0, -1, false, 200);
  meter.ended('completed', 200);
  meter.move(-1, 1, true, 200);

  expect(meter.take(500)).toEqual({
    periodMs: 500,
    averageConcurrentRequests: (200 + 400) / 500,
    averageProxiedConcurrentRequests: 400 / 500,
    averageQueuedRequests: 100 / 500,
    requestCount: 4,
    proxiedRequestCount: 2,
    runningRequests: 1,
    queuedRequests: 0,
    completedCount: 2,
    meanServiceSeconds: 0.2,
    rejectedCount: 0,
    failedCount: 0,
    meanFailedSeconds: 0,
    abandonedCount: 0,
    latencyCounts: [],
  });
  expect(meter.take(1500)).toMatchObject({ periodMs: 1000, averageConcurrentRequests: 1, requestCount: 0 });
});

test('a failure is a completion with its time, and an abandoned or rejected request is neither', () => {
  const meter = new Meter(0);
  meter.ended('completed', 280);
  meter.ended('failed', 5);
  meter.ended('failed', 15);
  meter.ended('abandoned', 9000);
  meter.ended('rejected', 2000);
  expect(meter.take(500)).toMatchObject({
    completedCount: 6,
    meanServiceSeconds: 0.1,
    failedCount: 4,
    meanFailedSeconds: 0.01,
    abandonedCount: 2,
    rejectedCount: 2,
  });
});

test('latencies are counts by bucket, each in one period, with no zeros at the end', () => {
  const meter = new Meter(0);
  for (const latencyMs of [0, 1, 1.1, 2, 2, 2.01]) meter.waited(latencyMs);
  const first = meter.take(100);
  meter.waited(1.3);
  expect([first.latencyCounts, meter.take(5000).latencyCounts]).toEqual([
    [2, 1, 0, 0, 2, 1],
    [0, 0, 1],
  ]);
  expect(meter.take(6000).latencyCounts).toEqual([]);
  meter.waited(86_400_000);
  expect(meter.take(7000).latencyCounts).toEqual([...Array(79).fill(0), 1]);
});

test('a period is never given as 0, which would mean a second', () => {
  const meter = new Meter(7);
  meter.move(1, 0, false, 7);
  expect(meter.take(7)).toMatchObject({ periodMs: 1, averageQueuedRequests: 1 });
});

test('a request that is handed back is no arrival, and takes nothing from direct ones', () => {
  const meter = new Meter(0);
  meter.arrived(true);
  meter.arrived(false);
  meter.handedBack();
  meter.handedBack();
  expect(meter.take(1000)).toMatchObject({ requestCount: 1, proxiedRequestCount: 0 });
});

test('a request that is handed back after its arrival was reported is taken off a later period', () => {
  const meter = new Meter(0);
  meter.arrived(true);
  meter.take(1000);
  meter.handedBack();
  for (const proxied of [false, true, true]) meter.arrived(proxied);
  expect(meter.take(2000)).toMatchObject({ requestCount: 2, proxiedRequestCount: 1 });
});

test('however the time is cut into periods, they add up to the time that requests spent', () => {
  const requests = fc.array(fc.record({ startMs: fc.nat(5000), lengthMs: fc.nat(3000) }));
  fc.assert(
    fc.property(requests, fc.uniqueArray(fc.integer({ min: 1, max: 8999 })), (all, cuts) => {
      const meter = new Meter(0);
      const events = [
        ...all.map(({ startMs }) => ({ atMs: startMs, step: 1 })),
        ...all.map(({ startMs, lengthMs }) => ({ atMs: startMs + lengthMs, step: -1 })),
        ...[...cuts, 9000].map((atMs) => ({ atMs, step: 0 })),
      ].sort((one, other) => one.atMs - other.atMs);
      let reportedMs = 0;
      for (const { atMs, step } of events) {
        if (step !== 0) meter.move(0, step, false, atMs);
        else {
          const { averageConcurrentRequests, periodMs } = meter.take(atMs);
          reportedMs += averageConcurrentRequests * periodMs;
        }
      }
      expect(reportedMs).toBeCloseTo(all.reduce((sum, { lengthMs }) => sum + lengthMs, 0));
    }),
    { seed: 5 },
  );
});
