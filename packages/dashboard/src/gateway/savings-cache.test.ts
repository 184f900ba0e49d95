import { MINUTE_MS } from '@tidegate/base';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SavingsCache } from './savings-cache.ts';

test('the savings of 3,000 revisions are asked for once in five minutes, and a failure is not kept', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const getSavings = vi.fn(async () => ({ revisions: Array(3000) })).mockRejectedValueOnce(new Error('unavailable'));
  const cache = new SavingsCache({ getSavings });
  const callsAfter = async (waitMs) => {
    await vi.advanceTimersByTimeAsync(waitMs);
    await cache.get({ since: '7d' });
    return getSavings.mock.calls.length;
  };
  await expect(cache.get({ since: '7d' })).rejects.toThrow('unavailable');
  expect([await callsAfter(0), await callsAfter(4 * MINUTE_MS), await callsAfter(MINUTE_MS)]).toEqual([2, 2, 3]);
});
