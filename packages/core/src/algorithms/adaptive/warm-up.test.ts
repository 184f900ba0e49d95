import { expect, test } from 'vitest';
import { repeat } from './test-support/loads.ts';
import { WarmUp } from './warm-up.ts';

/** Half of the requests go to old pods, which take 100 ms. */
function after(seconds, rps, newSecondsAt) {
  const warmUp = new WarmUp();
  repeat(seconds, (second) => {
    const newSeconds = (rps / 2) * newSecondsAt(second);
    const work = { completed: rps, seconds: (rps / 2) * 0.1 + newSeconds, newCompleted: rps / 2, newSeconds };
    warmUp.watch({ work }, 1, second);
  });
  return warmUp;
}

test('new pods that take three times as long are cold', () => {
  const warmUp = after(3, 200, () => 0.3);
  expect(warmUp.isUnderWay).toBe(true);
  expect(warmUp.ratio).toBeCloseTo(3);
});

test('the same difference in a few requests may be chance', () => {
  expect(after(60, 2, () => 0.3).isUnderWay).toBe(false);
});

test('it ends soon after they catch up', () => {
  const warming = (second) => (second < 30 ? 0.3 : 0.1);
  expect([35, 55].map((seconds) => after(seconds, 200, warming).isUnderWay)).toEqual([true, false]);
});
