import { expect, test } from 'vitest';
import { Retries } from './retries.ts';
import { repeat, secondOf } from './test-support/loads.ts';

const failing = (rps) => secondOf({ rps, completed: rps, failed: rps });

function retriesAfter(...stretches) {
  const retries = new Retries();
  for (const [seconds, load] of stretches) repeat(seconds, () => retries.record(load, 100));
  return retries.rps;
}

test('arrivals that triple as the app begins to fail are retries', () => {
  expect(retriesAfter([30, failing(300)])).toBeCloseTo(200);
});

test('clients that do not ask again are not discounted', () => {
  expect(retriesAfter([30, failing(100)])).toBe(0);
});

test('a rise that comes later in the same incident is real', () => {
  expect(retriesAfter([30, failing(100)], [30, failing(200)])).toBe(0);
  // Twice the clients, each asking three times.
  expect(600 - retriesAfter([30, failing(300)], [30, failing(600)])).toBeCloseTo(200);
});

test('an app that serves what it did before, and sheds the rest, has a real rise', () => {
  expect(retriesAfter([30, secondOf({ rps: 300, completed: 100, rejected: 200 })])).toBe(0);
});

test('nothing is discounted once requests succeed again', () => {
  expect(retriesAfter([30, failing(300)], [1, secondOf({ rps: 300, completed: 300 })])).toBe(0);
});
