import { testDecision } from '@tidegate/bus/testing';
import { expect, test } from 'vitest';
import { isWorthPublishing } from './cadence.ts';

const met = { objectiveMs: 300, percentile: 95, state: 'met', latencyMs: 280, slowShare: 0.03, learnedTarget: 7 };
const published = testDecision({ namespace: 'shop', name: 'web', replicas: 2, desiredReplicas: 2, objective: met });

test.each([
  ['figures that have moved', { objective: { ...met, latencyMs: 150, learnedTarget: 8 } }, 20_000, false],
  [
    'a crossing of the objective, just after the last decision',
    { objective: { ...met, state: 'missed' } },
    1000,
    false,
  ],
  ['a crossing of the objective, a little later', { objective: { ...met, state: 'missed' } }, 5000, true],
  ['any other change of state', { objective: { ...met, state: 'too-few-requests' } }, 20, true],
  ['a condition', { objective: { ...met, state: 'missed' }, conditions: ['objective-missed'] }, 20, true],
  ['the end of the objective', { objective: undefined }, 20, true],
])('whether to publish %s', (_, changes, agoMs, expected) => {
  expect(isWorthPublishing({ ...published, ...changes }, published, agoMs)).toBe(expected);
});
