import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Readiness } from './readiness.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Each port of the app is open from one time to another. */
function readinessOf(...spans) {
  const startMs = performance.now();
  const ageMs = () => performance.now() - startMs;
  const upstreams = spans.map(([fromMs, untilMs], index) => ({
    address: { host: '127.0.0.1', port: 8080 + index },
    accepts: async () => ageMs() >= fromMs && ageMs() < untilMs,
  }));
  async function outcomeOf(work) {
    const outcome = work.then((result) => [ageMs(), result]);
    await vi.runAllTimersAsync();
    return outcome;
  }
  return { readiness: new Readiness(upstreams), outcomeOf };
}

test('a probe of a starting app is answered as soon as it listens, or else before the probe times out', async () => {
  const { readiness, outcomeOf } = readinessOf([0, Infinity], [1200, Infinity]);
  expect(await outcomeOf(readiness.whyNotReady())).toEqual([900, expect.stringMatching(/127.0.0.1:8081/)]);
  expect(await outcomeOf(readiness.whyNotReady())).toEqual([1200, undefined]);
});

test('a starting app is not waited for in a pod that is stopping, where the wait would be cut off', async () => {
  const { readiness, outcomeOf } = readinessOf([500, Infinity]);
  expect(await outcomeOf(readiness.whyNotReady(true))).toEqual([0, expect.stringMatching(/does not accept/)]);
});

test('an app that has listened and then stops is not waited for', async () => {
  const { readiness, outcomeOf } = readinessOf([0, 1000]);
  await readiness.whyNotReady();
  await vi.advanceTimersByTimeAsync(1000);
  expect(await outcomeOf(readiness.whyNotReady())).toEqual([1000, expect.stringMatching(/does not accept/)]);
});

test.each([
  ['its last port closes', 60_000, 20_000],
  ['time is up', 8000, 8000],
])('the app is outlived until %s', async (_, timeoutMs, expectedMs) => {
  const { readiness, outcomeOf } = readinessOf([0, 100], [0, 20_000]);
  const [tookMs] = await outcomeOf(readiness.whenClosed(timeoutMs));
  expect(tookMs).toBeGreaterThanOrEqual(expectedMs);
  expect(tookMs).toBeLessThanOrEqual(expectedMs + 500);
});

test('an app that is too busy to accept a connection is not taken to have closed', async () => {
  const timesOut = () => new Promise((resolve) => setTimeout(resolve, 1000, false));
  const accepts = vi.fn(async () => false).mockImplementationOnce(timesOut);
  const closed = new Readiness([{ accepts }]).whenClosed(60_000);
  await vi.runAllTimersAsync();
  await closed;
  expect(accepts).toHaveBeenCalledTimes(2);
});
