import { parsePolicy } from '@tidegate/core';
import { describe, expect, it } from 'vitest';
import { actionFor } from './action.ts';

const policy = (keys = {}) =>
  parsePolicy(Object.fromEntries(Object.entries(keys).map(([key, text]) => [`tidegate.dev/${key}`, text])));

function outcome({ now, assumed = now, desired, fresh = true, keys, kinds = [], ...fields }) {
  const result = actionFor({
    replicas: now,
    policy: policy(keys),
    constraints: kinds.map((kind) => ({ kind, code: 'test', message: '' })),
    delivery: { decision: { replicas: assumed, desiredReplicas: desired, ...fields }, isFresh: () => fresh },
  });
  return result.action === 'scale' ? result.replicas : result.why;
}

describe('actionFor', () => {
  it.each([
    ['removes pods on a fresh decision for the present number', { now: 5, desired: 2 }, 2],
    ['removes none on an old decision', { now: 5, desired: 2, fresh: false }, 'stale'],
    ['removes none on a decision for another number', { now: 5, assumed: 3, desired: 4 }, 'outdated'],
    ['removes none under a hold', { now: 5, desired: 2, kinds: ['HOLD'] }, 'constrained'],
    ['adds none under a hold', { now: 2, desired: 5, kinds: ['HOLD'] }, 'constrained'],
    ['keeps the last pod above a floor', { now: 1, desired: 0, kinds: ['FLOOR'] }, 'constrained'],
    ['goes down to a floor', { now: 3, desired: 1, kinds: ['FLOOR'] }, 1],
    ['adds pods on an old decision for the present number', { now: 0, desired: 1, fresh: false }, 1],
    ['adds pods before the registry has caught up', { now: 3, assumed: 1, desired: 8 }, 8],
    ['adds none on an old decision for another number', { now: 0, assumed: 1, desired: 8, fresh: false }, 'stale'],
    ['does not undo a removal on a decision to stay', { now: 2, assumed: 5, desired: 5 }, 'outdated'],
    ['changes nothing that is right', { now: 4, desired: 4 }, 'settled'],
    ['never applies a shadow decision', { now: 1, desired: 4, shadow: true }, 'shadow'],
    ['obeys shadow mode before the aggregator does', { now: 1, desired: 4, keys: { mode: 'shadow' } }, 'shadow'],
    ['obeys a shadow constraint', { now: 1, desired: 4, kinds: ['SHADOW'] }, 'shadow'],
    ['obeys a pause before the aggregator does', { now: 1, desired: 4, keys: { paused: 'true' } }, 'paused'],
    ['holds paused-replicas against a decision', { now: 2, desired: 4, keys: { 'paused-replicas': '2' } }, 'paused'],
    ['forgets a pause that was lifted', { now: 3, desired: 0, reason: 'paused' }, 'outdated'],
  ])('%s', (_, situation, expected) => {
    expect(outcome(situation)).toBe(expected);
  });

  it('goes to paused-replicas with no decision at all', () => {
    expect(actionFor({ replicas: 4, policy: policy({ 'paused-replicas': '0' }), delivery: undefined })).toEqual({
      action: 'scale',
      replicas: 0,
      cause: 'paused-replicas',
    });
  });

  it('leaves a workload with an invalid policy alone', () => {
    const delivery = { decision: { replicas: 4, desiredReplicas: 0 }, isFresh: () => true };
    expect(actionFor({ replicas: 4, policy: undefined, delivery })).toEqual({ action: 'keep', why: 'invalid-policy' });
  });
});
