import { MINUTE_MS } from '@tidegate/base';
import { expect, test } from 'vitest';
import { tellingMoment } from './telling-moment.ts';

const timeAt = (minutes) => new Date(minutes * MINUTE_MS).toISOString();
const scale = (minutes, desiredReplicas) => ({
  time: timeAt(minutes),
  kinds: ['scale'],
  conditions: [],
  desiredReplicas,
});

/** In minutes, for three minutes with these pods and peaks of load, with the pointer in the last. */
function momentOf({ pods = [2, 2, 2], peaks = [5, 5, 5], changes = [] }) {
  const steps = pods.map((desiredReplicas, index) => ({
    time: timeAt(index),
    desiredReplicas,
    concurrency: 1,
    peakConcurrency: peaks[index],
  }));
  const history = { steps, changes, stepMs: MINUTE_MS, metric: 'concurrency' };
  return tellingMoment(history, { fromMs: 0, toMs: 3 * MINUTE_MS }, 2.25 * MINUTE_MS) / MINUTE_MS;
}

test('a burst is told by the decision that asked for the most pods', () => {
  expect(momentOf({ pods: [2, 9, 2], changes: [scale(1.25, 5), scale(1.5, 9), scale(1.75, 2)] })).toBe(1.5);
});

test('the end of a burst is told by the decision that was in force as the period began', () => {
  expect(momentOf({ pods: [9, 2, 3], changes: [scale(0.5, 2), scale(2.5, 3)] })).toBe(0);
});

test('a burst that added no pod is told by its condition, or else by its minute', () => {
  const capped = { time: timeAt(0.75), kinds: ['conditions'], conditions: ['at-max-scale'] };
  expect(momentOf({ peaks: [5, 50, 5], changes: [capped] })).toBe(0.75);
  expect(momentOf({ peaks: [5, 50, 5] })).toBe(1.5);
});

test('where nothing stands out, the moment is the one that was pointed at', () => {
  expect(momentOf({})).toBe(2.25);
  expect(momentOf({ pods: [undefined, undefined, undefined] })).toBe(2.25);
});
