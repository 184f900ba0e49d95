import { expect, test } from 'vitest';
import { DeadBand } from './dead-band.ts';

/** One need every ten seconds. */
function settle(...needs) {
  const band = new DeadBand(60);
  return needs.map((needed, index) => band.settle(needed, 1000 + 10 * index));
}

test('rises at once, and falls only by a clear margin', () => {
  expect(settle(4.9, 5.01, 4.9, 4.7, 4.5)).toEqual([5, 6, 6, 6, 5]);
});

test('is wider for a while after a removal was undone', () => {
  expect(settle(5.1, 4.4, 5.1, 4.4)).toEqual([6, 5, 6, 6]);
  expect(settle(5.1, 4.4, 5.1, ...Array(18).fill(4.4)).at(-1)).toBe(5);
});
