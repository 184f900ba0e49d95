import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Meter } from './meter.ts';
import { Reports } from './reports.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp(source: 'SIDECAR' | 'ACTIVATOR') {
  const meter = new Meter(performance.now());
  const sent = [];
  const nats = { connected: true };
  const reports = new Reports({ meter, source, podName: 'pod', send: (stat) => nats.connected && sent.push(stat) > 0 });
  return {
    meter,
    sent,
    nats,
    reports,
    arrive(count: number) {
      for (let index = 0; index < count; index++) {
        reports.start(performance.now());
        meter.arrived(false);
        meter.move(0, 1, false, performance.now());
        reports.watchForJump(performance.now());
      }
    },
    leave: (count: number) => meter.move(0, -count, false, performance.now()),
  };
}

test('an idle sidecar reports each second', () => {
  const { reports, sent } = setUp('SIDECAR');
  reports.start(performance.now());
  vi.advanceTimersByTime(3000);
  expect(sent.map(({ sequence, periodMs, surge }) => [sequence, periodMs, surge])).toEqual([
    [1, 1000, false],
    [2, 1000, false],
    [3, 1000, false],
  ]);
});

test('a jump is reported at once with its true period, and again when a short period shows the new level', () => {
  const { arrive, sent } = setUp('SIDECAR');
  arrive(1);
  vi.advanceTimersByTime(1400);
  arrive(39);
  vi.advanceTimersByTime(1101);
  expect(sent.slice(1)).toMatchObject([
    { surge: true, periodMs: 400, averageConcurrentRequests: 1, runningRequests: 40 },
    { surge: true, periodMs: 100, averageConcurrentRequests: 40 },
    { surge: false, periodMs: 1000, averageConcurrentRequests: 40 },
  ]);
});

test('a jump in arrivals alone is a surge', () => {
  const { arrive, leave, sent } = setUp('SIDECAR');
  for (let index = 0; index < 60; index++) {
    arrive(1);
    leave(1);
    vi.advanceTimersByTime(1);
  }
  expect(sent).toMatchObject([{ surge: true }]);
});

test('surges are at most ten a second, and load that is always bursty stops being one', () => {
  const rising = setUp('SIDECAR');
  for (let step = 0; step < 14; step++) {
    rising.arrive(4 * 2 ** step);
    vi.advanceTimersByTime(25);
  }
  expect(rising.sent.slice(1).map(({ periodMs }) => periodMs)).toEqual([100, 100, 100]);

  const bursty = setUp('SIDECAR');
  for (let burst = 0; burst < 100; burst++) {
    bursty.arrive(64);
    vi.advanceTimersByTime(5);
    bursty.leave(64);
    vi.advanceTimersByTime(95);
  }
  expect(bursty.sent.slice(4).filter(({ surge }) => surge)).toEqual([]);
});

test('an activator falls silent after one report of nothing, but only once that has been sent', () => {
  const { arrive, leave, sent, nats } = setUp('ACTIVATOR');
  arrive(1);
  vi.advanceTimersByTime(1500);
  leave(1);
  nats.connected = false;
  vi.advanceTimersByTime(5000);
  nats.connected = true;
  vi.advanceTimersByTime(60_000);
  arrive(1);
  vi.advanceTimersByTime(1000);
  expect(sent).toMatchObject([
    { sequence: 1, averageConcurrentRequests: 1, runningRequests: 0 },
    { sequence: 7, averageConcurrentRequests: 0, requestCount: 0 },
    { sequence: 8, averageConcurrentRequests: 1, periodMs: 1000 },
  ]);
});

test.each(['SIDECAR', 'ACTIVATOR'] as const)('a latency is in one report of a %s, of whatever kind', (source) => {
  const { arrive, leave, meter, reports, sent } = setUp(source);
  arrive(1);
  meter.waited(1);
  vi.advanceTimersByTime(1400);
  meter.waited(1.1);
  arrive(39);
  vi.advanceTimersByTime(1200);
  leave(40);
  meter.waited(1.3);
  reports.close();
  expect(sent.filter(({ latencyCounts }) => latencyCounts?.length)).toMatchObject([
    { surge: false, latencyCounts: [1] },
    { surge: true, latencyCounts: [0, 1] },
    { draining: true, latencyCounts: [0, 0, 1] },
  ]);
});

test("an activator's report with a latency is not its report of nothing", () => {
  const { meter, reports, sent } = setUp('ACTIVATOR');
  reports.start(performance.now());
  meter.waited(1);
  vi.advanceTimersByTime(5000);
  expect(sent.map(({ latencyCounts }) => latencyCounts)).toEqual([[1], []]);
});

test.each([
  ['SIDECAR', [1]],
  ['ACTIVATOR', [1, undefined]],
] as const)('a closing %s reports the rest of its period, and then never again', (source, averages) => {
  const { arrive, leave, reports, sent } = setUp(source);
  arrive(1);
  vi.advanceTimersByTime(300);
  leave(1);
  reports.close();
  reports.close();
  vi.advanceTimersByTime(5000);
  expect(sent.map((stat) => stat.averageConcurrentRequests)).toEqual(averages);
  expect(sent[0]).toMatchObject({ periodMs: 300, draining: true });
});
