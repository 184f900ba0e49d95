import { expect, test } from 'vitest';
import { ServiceTime } from './service-time.ts';
import { repeat, secondOf, served } from './test-support/loads.ts';

const SLOTS = 10;

function usedTo(load) {
  const serviceTime = new ServiceTime(60);
  repeat(120, () => serviceTime.record(load, SLOTS));
  return serviceTime;
}

/** Four pods that complete 800 requests a second, with this many inside them. */
const overrun = (running, rps) =>
  secondOf({ rps, completed: 800, concurrency: running, serviceSeconds: running, pods: 4 });

test('is unknown while nothing completes', () => {
  expect(usedTo(secondOf({ concurrency: 50 })).seconds).toBeUndefined();
});

test('leaves out time spent waiting in sidecars and activators', () => {
  expect(usedTo({ ...served(100, 0.1), concurrency: 500, queued: 490 }).seconds).toBeCloseTo(0.1);
});

test('does not take a queue that grows inside the app for slower requests', () => {
  const serviceTime = usedTo(served(600, 0.02, 4));
  repeat(20, (second) => serviceTime.record(overrun(200 * (second + 1), 1000), SLOTS));
  expect(serviceTime).toMatchObject({ congested: true, pilingSeconds: 20 });
  // 1,000 a second × 50 ms ÷ 10 is the five pods that it takes.
  expect(serviceTime.seconds).toBeCloseTo(0.05);
});

test('nor one that drains on the old pods after new ones have come', () => {
  const serviceTime = usedTo(served(600, 0.02, 4));
  repeat(5, (second) => serviceTime.record(overrun(200 * (second + 1), 1000), SLOTS));
  repeat(4, (second) => serviceTime.record({ ...overrun(800 - 200 * second, 600), pods: 100 }, SLOTS));
  expect(serviceTime.congested).toBe(true);
  expect(serviceTime.seconds).toBeCloseTo(0.05);
});

test('follows a dependency that slows down, and recovers, within seconds', () => {
  const serviceTime = usedTo(served(300, 0.1, 4));
  repeat(6, () => serviceTime.record(served(300, 0.4, 4), SLOTS));
  expect(serviceTime.congested).toBe(false);
  expect(serviceTime.seconds).toBeCloseTo(0.4);
  repeat(3, () => serviceTime.record(served(300, 0.1, 14), SLOTS));
  expect(serviceTime.seconds).toBeCloseTo(0.1);
});

test('lets a stall ask for only four times the pods there are', () => {
  const serviceTime = usedTo(served(300, 0.1, 4));
  repeat(60, () => serviceTime.record(served(300, 30, 4), SLOTS));
  expect((300 * serviceTime.seconds) / SLOTS).toBeCloseTo(16);
});

test('is not thrown by one huge request', () => {
  const serviceTime = usedTo(served(50, 0.1));
  serviceTime.record({ ...served(50, 0.1), serviceSeconds: 30 }, SLOTS);
  expect(serviceTime.seconds).toBeLessThan(0.115);
});
