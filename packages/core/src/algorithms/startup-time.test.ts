import { expect, test } from 'vitest';
import { StartupTime } from './startup-time.ts';

/** Each sighting is a second, the pods asked for, and the pods ready. */
function watching(...sightings) {
  const startup = new StartupTime();
  for (const [second, replicas, readyReplicas] of sightings) startup.watch({ replicas, readyReplicas }, second * 1000);
  return startup;
}

test('assumes ten seconds until it has timed a start', () => {
  expect(watching([0, 2, 2])).toMatchObject({ seconds: 10, measured: false });
});

test('times a scale-up until its last pod is ready, whatever is asked for meanwhile', () => {
  expect(watching([0, 2, 2], [10, 4, 2], [14, 9, 3], [17, 9, 4])).toMatchObject({ seconds: 7, measured: true });
});

test('does not time pods that were already starting', () => {
  expect(watching([0, 4, 2], [1, 4, 4]).measured).toBe(false);
  expect(watching([0, 2, 2], [10, 4, 2], [14, 9, 2], [17, 9, 4], [18, 9, 4], [21, 9, 9]).seconds).toBe(7);
});

test('does not time a scale-up that was called off', () => {
  expect(watching([0, 2, 2], [10, 4, 2], [11, 2, 2]).measured).toBe(false);
});

test('is not misled by one wait for nodes', () => {
  expect(watching([0, 1, 1], [1, 2, 1], [6, 2, 2], [10, 3, 2], [16, 3, 3], [20, 4, 3], [200, 4, 4]).seconds).toBe(6);
});

test('calls pods overdue only when none has become ready for a long time', () => {
  expect(watching([0, 1, 1], [100, 9, 1], [120, 9, 1]).isOverdue(120_000)).toBe(false);
  expect(watching([0, 1, 1], [100, 9, 1], [140, 9, 1]).isOverdue(140_000)).toBe(true);
  expect(watching([0, 1, 1], [100, 9, 1], [130, 9, 2], [140, 9, 2]).isOverdue(140_000)).toBe(false);
});
