import { expect, test } from 'vitest';
import { Hindsight } from './hindsight.ts';
import { repeat } from './test-support/loads.ts';

/** The forecast is the latest need unless given, and its pods are ready ten seconds later. */
function after(seconds, needAt, forecastAt = needAt) {
  const hindsight = new Hindsight(1200);
  repeat(seconds, (second) => {
    const neededPods = needAt(second);
    const requests = 50 * neededPods;
    hindsight.record({ second: second + 1, requests, neededPods, forecastPods: forecastAt(second), leadSeconds: 10 });
  });
  return hindsight;
}

const bursts = (second) => (second % 100 >= 80 ? 10 : 2);

test('keeps nothing extra where the forecast is right', () => {
  expect(after(600, () => 20).reservePods).toBe(0);
});

test('keeps a reserve for bursts that come faster than pods start', () => {
  const hindsight = after(600, bursts);
  expect(hindsight.reservePods).toBe(10);
  expect(hindsight.waitedWithoutReserve).toBeCloseTo(0.28, 1);
});

test('keeps none for bursts that are foreseen', () => {
  expect(after(600, bursts, (second) => Math.max(bursts(second), bursts(second + 10))).reservePods).toBe(0);
});

test('keeps none where it would cost more than the waiting', () => {
  expect(after(1200, (second) => (second === 300 ? 100 : 10)).reservePods).toBeLessThanOrEqual(10);
});

test('lets the reserve go after long idleness, or when told that bursts are now foreseen', () => {
  for (const change of [(hindsight) => hindsight.recordIdleness(7200), (hindsight) => hindsight.forgetSurprises()]) {
    const hindsight = after(550, bursts);
    change(hindsight);
    hindsight.record({ second: 9000, requests: 1, neededPods: 0, forecastPods: 0.1, leadSeconds: 10 });
    expect(hindsight.reservePods).toBe(0);
  }
});
