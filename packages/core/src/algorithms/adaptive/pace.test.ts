import { describe, expect, test } from 'vitest';
import { Pace } from './pace.ts';
import { policyOf } from './test-support/loads.ts';

/** The fleet after `untilMs`, where every recommendation is applied at once. */
function follow(settings, pods, wantedAt, everyMs, untilMs) {
  const pace = new Pace(policyOf(settings), {});
  for (let nowMs = 0; nowMs <= untilMs; nowMs += everyMs) {
    pods = pace.apply(wantedAt(nowMs), { replicas: pods, readyReplicas: pods }, nowMs).replicas;
  }
  return pods;
}

describe.each([20, 200, 1000])('deciding every %d ms', (everyMs) => {
  test('halves the fleet at most once in two seconds', () => {
    expect(follow({}, 64, () => 1, everyMs, 1999)).toBe(32);
    expect(follow({}, 64, () => 1, everyMs, 5000)).toBe(8);
  });

  test('grows by max-scale-up-rate at most once in two seconds', () => {
    expect(follow({ 'max-scale-up-rate': 3 }, 1, () => 500, everyMs, 1999)).toBe(3);
    expect(follow({ 'max-scale-up-rate': 3 }, 1, () => 500, everyMs, 5000)).toBe(27);
  });

  test('keeps the highest number for the scale-down-delay', () => {
    const wantedAt = (nowMs) => (nowMs === 0 ? 6 : 4);
    expect(follow({ 'scale-down-delay': '30s' }, 6, wantedAt, everyMs, 29_999)).toBe(6);
    expect(follow({ 'scale-down-delay': '30s' }, 6, wantedAt, everyMs, 30_000)).toBe(4);
  });
});

test('activation-scale applies only while pods are wanted', () => {
  expect([0, 1, 5].map((wanted) => follow({ 'activation-scale': 3 }, 0, () => wanted, 1000, 0))).toEqual([0, 3, 5]);
});

test('the limit on removals does not bring back pods that somebody else removed', () => {
  const pace = new Pace(policyOf(), {});
  pace.apply(40, { replicas: 40, readyReplicas: 40 }, 0);
  expect(pace.apply(2, { replicas: 3, readyReplicas: 3 }, 1000).replicas).toBe(3);
});
