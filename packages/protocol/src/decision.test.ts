import { expect, test } from 'vitest';
import { decodeDecision, encodeDecision } from './decision.ts';

const blank = decodeDecision(Uint8Array.of(0x08, 0x01));
const throughWire = (fields) => decodeDecision(encodeDecision({ ...blank, ...fields }));
const goal = { objectiveMs: 300, percentile: 99.9 };

test('a decision with no objective has none when it is read', () => {
  expect(throughWire({ objective: undefined })).not.toHaveProperty('objective');
});

test.each([
  { ...goal, state: 'too-few-requests' },
  { ...goal, state: 'met', latencyMs: 12.5, slowShare: 0, budgetLeft: 0, learnedTarget: 7.25 },
  { ...goal, state: 'unreachable', latencyMs: 900, slowShare: 1, budgetLeft: -19, reachableMs: 850 },
])('an objective that is $state keeps unknown apart from zero', (objective) => {
  expect(throughWire({ objective: { latencyMs: undefined, ...objective } }).objective).toStrictEqual(objective);
});
