import { expect, test } from 'vitest';
import { describePolicyChange, lacksTime } from './past.ts';
import { formatCost, formatKnownShare } from './savings.ts';

test('a step may lack 5 seconds or a hundredth, whichever is more', () => {
  expect([55, 54].map((seconds) => lacksTime(seconds, 60_000))).toEqual([false, true]);
  expect([3564, 3563].map((seconds) => lacksTime(seconds, 3_600_000))).toEqual([false, true]);
});

test('a change of policy names its keys, or else what became of the whole', () => {
  const policyChanges = [
    { key: 'max-scale', from: '5', to: '10' },
    { key: 'target', from: '2' },
    { key: 'window', to: '6s' },
  ];
  expect(describePolicyChange({ policyChanges })).toBe('max-scale 5 → 10, target removed (it was 2), window set to 6s');
  expect(describePolicyChange({ policyChanges: [], reason: 'invalid-policy' })).toBe('became invalid');
  expect(describePolicyChange({ policyChanges: [], reason: 'stable' })).toBe('became valid again');
});

test('neither a small cost nor a small gap is rounded away', () => {
  expect([1234.5, -0.004, 0].map(formatCost)).toEqual(['1,234.50', '−0.004', '0.00']);
  expect([1, 0.9999, 0.5, 0.0001, 0].map(formatKnownShare)).toEqual(['100%', '99.9%', '50%', 'under 0.1%', '0%']);
});
