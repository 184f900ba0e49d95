import { expect, test } from 'vitest';
import { Slowdown } from './slowdown.ts';
import { repeat, secondOf, served } from './test-support/loads.ts';

const SURE = { isWary: false, isWarmingUp: false };

/** A healthy minute at 100 ms, and then `load(second)`, which the service time follows at once. */
function after(seconds, load, doubts = SURE) {
  const slowdown = new Slowdown();
  const record = (second, each) =>
    slowdown.record(second, { seconds: second.serviceSeconds / second.completed || 0.1, variability: 0.2 }, each);
  repeat(60, () => record(served(200, 0.1, 3), SURE));
  repeat(seconds, (second) => record(load(second), doubts));
  return slowdown;
}

const fallingBehind = (second) => ({
  ...served(60, 0.5, 3),
  rps: 200,
  queued: 140 * second,
  concurrency: 30 + 140 * second,
});

test('an app that falls behind is slow, and its healthy time is remembered', () => {
  const slowdown = after(60, fallingBehind);
  expect(slowdown.isActive).toBe(true);
  expect(slowdown.seconds).toBeLessThan(0.11);
});

test('an app that completes nothing is slow', () => {
  expect(after(3, () => secondOf({ rps: 200, concurrency: 400, pods: 3 })).isActive).toBe(true);
});

test('more load at the same pace is no slowdown', () => {
  expect(after(60, () => served(900, 0.1, 3)).isActive).toBe(false);
});

test('an app that keeps up at a slower pace is healthy at that pace', () => {
  const slowdown = after(45, () => served(200, 0.5, 12));
  expect([slowdown.isActive, slowdown.seconds]).toEqual([false, 0.5]);
});

test('that is not accepted where more pods have failed to help', () => {
  const slowdown = after(45, () => served(200, 0.5, 12), { ...SURE, isWary: true });
  expect(slowdown.isActive).toBe(true);
  expect(slowdown.seconds).toBeLessThan(0.12);
});

test('it ends when the app has been quick for a while', () => {
  const recovering = (second) => (second < 30 ? fallingBehind(second) : served(200, 0.1, 3));
  expect([35, 50].map((seconds) => after(seconds, recovering).isActive)).toEqual([true, false]);
});

test('sidecars that count no completions are never taken for a stalled app', () => {
  expect(after(30, () => secondOf({ rps: 200, concurrency: 20, pods: 3, basicPods: 3 })).isActive).toBe(false);
});
