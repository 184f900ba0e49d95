import { expect, test } from 'vitest';
import { bucketOf } from './latency-buckets.ts';
import { OpenLatencies } from './open-latencies.ts';

test.each([
  [0, 0],
  [1, 0],
  [1.01, 1],
  [2, 4],
  [256, 32],
  [300, 33],
  [1e9, 79],
])('%d ms is in bucket %d', (latencyMs, bucket) => {
  expect(bucketOf(latencyMs)).toBe(bucket);
});

test('counts add up over senders, and each is given once, even if its second has been closed', () => {
  const open = new OpenLatencies();
  open.add(10, [1, 2]);
  open.add(10, [0, 1, 4]);
  open.add(11, [7]);
  expect(open.take(10)).toEqual([1, 3, 4]);
  open.add(10, [0, 5]);
  expect(new OpenLatencies(open.save()).take(11)).toEqual([7, 5]);
  expect(open.take(11)).toEqual([7, 5]);
  expect(open.take(12)).toEqual([]);
});
