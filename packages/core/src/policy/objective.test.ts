import { expect, test } from 'vitest';
import { policyOf } from '../test-support/stories.ts';
import { parsePolicy } from './policy.ts';
import { objectiveOf } from './targets.ts';

const QUEUE = { 'queue-uri': 'beanstalk://jobs:11300/mail', 'target-messages-per-worker': 10 };

test('the percentile is 95 unless it is set', () => {
  expect(objectiveOf(policyOf())).toBeUndefined();
  expect(objectiveOf(policyOf({ 'latency-objective': '300ms' }))).toEqual({ objectiveMs: 300, percentile: 95 });
  expect(objectiveOf(policyOf({ 'latency-objective': '2s', 'latency-percentile': 99.9 }))).toEqual({
    objectiveMs: 2000,
    percentile: 99.9,
  });
});

test.each([
  [{ 'latency-objective': '300ms', algorithm: 'knative' }, 'latency-objective needs algorithm adaptive'],
  [{ 'latency-objective': '300ms', ...QUEUE }, 'latency-objective needs count-requests to be true'],
  [{ 'latency-percentile': 99 }, 'latency-percentile needs latency-objective'],
  [{ 'latency-objective': '0s' }, 'tidegate.dev/latency-objective'],
  [{ 'latency-objective': '1h' }, 'tidegate.dev/latency-objective'],
  [{ 'latency-objective': '300ms', 'latency-percentile': 0.95 }, 'from 50 to 99.99'],
  [{ 'latency-objective': '300ms', 'latency-percentile': 100 }, 'from 50 to 99.99'],
])('%j is refused', (keys, problem) => {
  expect(() => policyOf(keys)).toThrow(problem);
});

test("an operator's objective is passed over for a revision that cannot follow it", () => {
  const defaults = { 'latency-objective': '1s', 'latency-percentile': '99' };
  expect(objectiveOf(parsePolicy({}, { defaults }))).toEqual({ objectiveMs: 1000, percentile: 99 });
  expect(objectiveOf(parsePolicy({ 'tidegate.dev/algorithm': 'knative' }, { defaults }))).toBeUndefined();
});
