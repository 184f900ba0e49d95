import { quietLog } from '@tidegate/testing';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Readiness } from './readiness.ts';
import { Shutdown } from './shutdown.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp() {
  const gate = { isIdle: true, lastArrivalMs: -Infinity, meter: { inFlight: 0 } };
  const setDraining = vi.fn();
  const settings = { quietPeriodMs: 5000, timeoutMs: 60_000 };
  const readiness = new Readiness([]);
  const shutdown = new Shutdown({ gate, settings, readiness, setDraining, log: quietLog });
  return { gate, setDraining, readiness, shutdown };
}

async function timeOf(work: Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  let tookMs: number | undefined;
  void work.then(() => {
    tookMs = performance.now() - startMs;
  });
  await vi.advanceTimersByTimeAsync(0);
  while (tookMs === undefined) await vi.advanceTimersByTimeAsync(20);
  return tookMs;
}

test('each arrival starts the quiet period again', async () => {
  const { gate, shutdown } = setUp();
  setTimeout(() => Object.assign(gate, { lastArrivalMs: performance.now() }), 4000);
  expect(await timeOf(shutdown.terminate())).toBe(9000);
});

test('SIGTERM after the hook does not wait a second time', async () => {
  const { shutdown } = setUp();
  expect([await timeOf(shutdown.begin()), await timeOf(shutdown.terminate())]).toEqual([5000, 0]);
});

test("the hooks end just after one of the kubelet's probes, so that the pod is gone before the next", async () => {
  const { readiness, shutdown } = setUp();
  setInterval(() => readiness.noteProbe(), 1000);
  await vi.advanceTimersByTimeAsync(1300);
  expect(await timeOf(shutdown.begin())).toBe(5700);
});

test('a stray drain lapses, so a later SIGTERM gets its whole quiet period', async () => {
  const { shutdown, setDraining } = setUp();
  await timeOf(shutdown.begin());
  expect(shutdown.hasReleasedApp).toBe(true);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(shutdown.hasReleasedApp).toBe(false);
  expect(setDraining.mock.calls).toEqual([[true], [false]]);
  expect(await timeOf(shutdown.terminate())).toBe(5000);
});

test("the app's hook waits for a drain that starts a moment later, and soon gives up on one that never does", async () => {
  expect(await timeOf(setUp().shutdown.follow())).toBe(2000);
  const { shutdown } = setUp();
  setTimeout(() => shutdown.begin(), 1000);
  expect(await timeOf(shutdown.follow())).toBe(6000);
});

test('a request that never ends holds the drain only until its timeout', async () => {
  const { gate, shutdown } = setUp();
  gate.isIdle = false;
  const drained = shutdown.terminate();
  expect([await timeOf(drained), await drained]).toEqual([60_000, false]);
});
