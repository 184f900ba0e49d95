import { expect, it } from 'vitest';
import { usageOf } from './pod-usage.ts';

const NOW_MS = 1_000_000;
const ago = (seconds) => NOW_MS - seconds * 1000;

/** Each time is in seconds before now. */
const pod = ({ started = 900, changed = started - 10, isUnready = false, sampled = 15, ...fields } = {}) => ({
  isPending: false,
  startedAtMs: ago(started),
  readiness: { isUnready, sinceMs: ago(changed) },
  requested: 2,
  sample: { used: 1, fromMs: ago(sampled) },
  ...fields,
});

const groupOf = (given, resource) => {
  const usage = usageOf([given], resource, NOW_MS);
  return ['measured', 'missing', 'unready'].filter((group) => usage[`${group}Pods`] === 1).join();
};

it.each([
  ['has long been ready', {}, 'measured', 'measured'],
  ['is pending', { isPending: true }, 'unready', 'unready'],
  ['has no figure', { sample: undefined }, 'missing', 'missing'],
  ['is starting and has no figure', { started: 20, isUnready: true, sample: undefined }, 'missing', 'missing'],
  ['is young and unready', { started: 299, changed: 100, isUnready: true }, 'unready', 'measured'],
  ['is young, and was measured from before it was ready', { started: 60, changed: 14 }, 'unready', 'measured'],
  ['is young, and was measured from when it was ready', { started: 60, changed: 15 }, 'measured', 'measured'],
  ['is old and has never been ready', { changed: 871, isUnready: true }, 'unready', 'measured'],
  ['is old, and became unready after its start', { changed: 870, isUnready: true }, 'measured', 'measured'],
  ['is just old, and has just become ready', { started: 300, changed: 1 }, 'measured', 'measured'],
  ['has no Ready condition', { readiness: undefined }, 'unready', 'measured'],
  ['has no start time', { startedAtMs: undefined }, 'unready', 'measured'],
])('groups a pod that %s', (_, fields, forCpu, forMemory) => {
  expect([groupOf(pod(fields), 'cpu'), groupOf(pod(fields), 'memory')]).toEqual([forCpu, forMemory]);
});

it('adds up the use of measured pods alone, and the requests of each group', () => {
  const pods = [pod(), pod({ requested: 3 }), pod({ sample: undefined }), pod({ isPending: true, requested: 7 })];
  expect(usageOf(pods, 'cpu', NOW_MS)).toEqual({
    used: 2,
    measuredPods: 2,
    measuredRequested: 5,
    missingPods: 1,
    missingRequested: 2,
    unreadyPods: 1,
    unreadyRequested: 7,
  });
});
