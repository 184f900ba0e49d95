import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Histogram } from './histogram.ts';
import { countsOf } from './test-support/service.ts';

test.each([0.5, 0.1, 0.05, 0.01, 0.001])('the time that %d of an exponential tail exceeds is found to 1%%', (share) => {
  const latencyMs = new Histogram(countsOf(1e6, 0, 100)).latencyMsExceededBy(share);
  expect(latencyMs / (-100 * Math.log(share))).toBeCloseTo(1, 1.7);
});

test('requests that all take a little less than a limit in their own bucket are not over it', () => {
  // The bucket is from 256 to 304 ms.
  const histogram = new Histogram(countsOf(1000, 260));
  expect(histogram.countOver(300)).toBeLessThan(5);
  expect(histogram.countOver(250)).toBe(1000);
  expect(histogram.countOver(305)).toBe(0);
});

test('the share over a percentile is the share that it was found for', () => {
  const counts = fc.array(fc.nat(1000), { minLength: 1, maxLength: 80 }).filter((all) => all.some(Boolean));
  fc.assert(
    fc.property(counts, fc.constantFrom(0.5, 0.05, 0.001), (each, share) => {
      const histogram = new Histogram(each);
      expect(histogram.countOver(histogram.latencyMsExceededBy(share)) / histogram.total).toBeCloseTo(share, 6);
    }),
    { seed: 1 },
  );
});
