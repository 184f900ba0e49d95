import { expect, test } from 'vitest';
import { PodCapacity } from './pod-capacity.ts';
import { ServiceTime } from './service-time.ts';
import { repeat, secondOf, served } from './test-support/loads.ts';

function startAt(load) {
  const capacity = new PodCapacity(20);
  const serviceTime = new ServiceTime(60);
  const run = (seconds, loadAt) =>
    repeat(seconds, (second) => {
      const each = typeof loadAt === 'function' ? loadAt(second) : loadAt;
      serviceTime.record(each, 100);
      capacity.record(each, serviceTime);
    });
  run(30, load);
  return { capacity, run };
}

const piling = (rps, completed, pods) => (second) => {
  const running = (rps - completed) * (second + 1);
  return secondOf({ rps, completed, pods, concurrency: running, serviceSeconds: running });
};

test('is unknown while latency stays flat', () => {
  const { capacity, run } = startAt(served(6000, 0.002, 8));
  run(30, served(6000, 0.002, 5));
  expect(capacity).toMatchObject({ rps: undefined, carriedRps: 1200 });
});

test('is inferred from latency that rises with the rate on each pod', () => {
  const { capacity, run } = startAt(served(6000, 0.002, 8));
  run(30, served(6000, 0.003, 4));
  expect(capacity.rps).toBeCloseTo(1740);
  expect(capacity.measured).toBe(false);
});

test('drops the inference when more pods do not bring latency down', () => {
  const { capacity, run } = startAt(served(6000, 0.002, 8));
  run(30, served(6000, 0.003, 4));
  run(30, served(6000, 0.003, 5));
  expect(capacity.rps).toBeUndefined();
});

test('is measured when pods are overrun, and outlasts the episode', () => {
  const { capacity, run } = startAt(served(3000, 0.002, 3));
  run(5, piling(6000, 5400, 3));
  run(1800, served(6000, 0.002, 5));
  expect(capacity).toMatchObject({ rps: 1800, measured: true });
});

test('is measured at once when a step down makes latency leap, far below the target', () => {
  const { capacity, run } = startAt(served(2000, 0.012, 5));
  run(1, served(2000, 0.05, 4));
  expect(capacity).toMatchObject({ rps: 500, measured: true });
});

test('does not blame the pods for a slow or stalled dependency', () => {
  const { capacity, run } = startAt(served(3000, 0.002, 3));
  run(60, served(3000, 0.004, 3));
  run(10, piling(3000, 30, 3));
  expect(capacity.rps).toBeUndefined();
});

test('is forgotten when the app becomes much faster, or after six hours', () => {
  for (const [seconds, latency] of [
    [10, 0.0005],
    [6 * 3600, 0.002],
  ]) {
    const { capacity, run } = startAt(served(3000, 0.002, 3));
    run(5, piling(6000, 5400, 3));
    run(seconds + 1, served(6000, latency, 5));
    expect(capacity.rps).toBeUndefined();
  }
});

test('allows a short stride into the unknown, and at least one pod', () => {
  expect(new PodCapacity(20).fewestToTry(100)).toBe(Infinity);
  const { capacity } = startAt(served(1000, 0.01, 10));
  expect([2600, 1000, 200].map((rps) => capacity.fewestToTry(rps))).toEqual([20, 8, 1]);
});
