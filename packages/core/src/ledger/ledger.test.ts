import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { START_MS, sidecarStat } from '../test-support/stories.ts';
import { Ledger, MAX_SENDERS } from './ledger.ts';
import { completeStat } from './stat.ts';

const SECONDS = 30;

/** Delivers reports in order of receipt, settles every `everyMs`, and gives the seconds that closed. */
function totalsOf(deliveries, fleet, everyMs = 250) {
  const seconds = [];
  const ledger = new Ledger(60_000, (load) => seconds.push(load));
  const endMs = Math.max(...deliveries.map(({ atMs }) => atMs));
  const settlings = Array.from({ length: Math.floor(endMs / everyMs) + 1 }, (_, index) => ({ atMs: index * everyMs }));
  for (const { atMs, stat } of [...deliveries, ...settlings].sort((a, b) => a.atMs - b.atMs)) {
    if (stat) ledger.observe(completeStat(stat), START_MS + atMs);
    else ledger.settle(fleet, START_MS + atMs);
  }
  return seconds;
}

const fleetOf = (names, named = true) => ({
  replicas: names.length,
  readyReplicas: names.length,
  readyPods: named ? names : undefined,
});

const reportsOf = (name, phaseMs, loadAt, fields = {}) =>
  Array.from({ length: SECONDS }, (_, index) => ({
    atMs: phaseMs + index * 1000,
    stat: sidecarStat(name, loadAt(index), { sequence: index + 1, ...fields }),
  }));

const index = fc.integer({ min: 3, max: SECONDS - 12 });

/** Each changes how one sender's reports arrive, but not what happened at the pod. */
const faults = {
  'random phases': fc.constant((reports) => reports),
  jitter: fc
    .array(fc.integer({ min: 0, max: 300 }), { minLength: SECONDS, maxLength: SECONDS })
    .map((delaysMs) => (reports) => reports.map((report, at) => ({ ...report, atMs: report.atMs + delaysMs[at] }))),
  duplicates: fc.tuple(index, fc.integer({ min: 0, max: 4000 })).map(([at, delayMs]) => (reports) => [
    ...reports,
    { ...reports[at], atMs: reports[at].atMs + delayMs },
  ]),
  reordering: index.map((at) => (reports) => reports.with(at, { ...reports[at], atMs: reports[at + 1].atMs + 5 })),
  losses: fc.tuple(index, fc.integer({ min: 1, max: 5 })).map(
    ([at, lost]) =>
      (reports) =>
        reports.toSpliced(at, lost),
  ),
  stalls: fc.tuple(index, fc.integer({ min: 1, max: 8 })).map(([from, length]) => (reports) => {
    const releasedMs = reports[from + length].atMs;
    return reports.map((report, at) => (at >= from && at < from + length ? { ...report, atMs: releasedMs } : report));
  }),
  restarts: fc.tuple(index, fc.boolean()).map(
    ([from, hasIds]) =>
      (reports) =>
        reports.map(({ atMs, stat }, at) => {
          const instanceId = hasIds ? `${stat.podName}-${at < from}` : '';
          return { atMs, stat: { ...stat, instanceId, sequence: at < from ? at + 1 : at - from + 1 } };
        }),
  ),
  'wrong clocks': fc.tuple(fc.integer(), fc.integer({ min: 950, max: 1050 })).map(
    ([timestamp, periodMs]) =>
      (reports) =>
        reports.map(({ atMs, stat }) => ({ atMs, stat: { ...stat, timestamp, periodMs } })),
  ),
  "only Knative's fields": fc.constant((reports) =>
    reports.map(({ atMs, stat: { podName, averageConcurrentRequests, requestCount } }) => ({
      atMs,
      stat: { podName, averageConcurrentRequests, requestCount },
    })),
  ),
};

describe('under steady load, every second reads the true total', () => {
  test.each(Object.entries({ ...faults, 'any of those for each pod': fc.oneof(...Object.values(faults)) }))(
    'with %s',
    (_, fault) => {
      const pod = fc.record({
        phaseMs: fc.integer({ min: 1, max: 1000 }),
        load: fc.integer({ min: 0, max: 200 }),
        fault,
      });
      const run = fc.tuple(
        fc.array(pod, { minLength: 1, maxLength: 8 }),
        fc.boolean(),
        fc.constantFrom(50, 1000, 2000),
      );
      const property = fc.property(run, ([pods, named, everyMs]) => {
        const names = pods.map((_, at) => `pod-${at}`);
        const deliveries = pods.flatMap(({ phaseMs, load, fault }, at) =>
          fault(reportsOf(names[at], phaseMs, () => load)),
        );
        const total = pods.reduce((sum, { load }) => sum + load, 0);
        const seconds = totalsOf(deliveries, fleetOf(names, named), everyMs);

        expect(seconds.length).toBeGreaterThan(SECONDS / 2);
        const errors = seconds.flatMap(({ concurrency, rps }) => [concurrency - total, rps / 10 - total]);
        expect(Math.max(...errors.map(Math.abs))).toBeLessThanOrEqual(total * 0.01);
      });
      fc.assert(property, { seed: 7, numRuns: 100 });
    },
  );
});

test('under changing load, every request is counted once', () => {
  const loads = fc.array(fc.integer({ min: 0, max: 500 }), { minLength: 20, maxLength: 20 });
  const fault = fc.oneof(faults['random phases'], faults.duplicates, faults.restarts);
  const pods = fc.array(fc.tuple(fc.integer({ min: 1, max: 1000 }), loads, fault), { minLength: 1, maxLength: 6 });
  const property = fc.property(pods, (chosen) => {
    const names = chosen.map((_, at) => `pod-${at}`);
    const deliveries = chosen.flatMap(([phaseMs, each, fault], at) =>
      fault(reportsOf(names[at], phaseMs, (second) => each[second - 3] ?? 0)),
    );
    const counted = totalsOf(deliveries, fleetOf(names)).reduce((sum, { rps }) => sum + rps, 0);
    expect(counted).toBeCloseTo(10 * chosen.flatMap(([, each]) => each).reduce((a, b) => a + b), 3);
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

test('reports that arrive bunched are laid back to back', () => {
  const reports = reportsOf('a', 1000, (second) => second).slice(0, 8);
  const bunched = reports.map((report) =>
    report.atMs > 3000 && report.atMs < 6000 ? { ...report, atMs: 6000 } : report,
  );
  const seconds = totalsOf(bunched, fleetOf(['a']), 8000);
  expect(seconds.map(({ concurrency }) => concurrency)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

describe('through the activator', () => {
  const activator = (atMs, fields) => ({ atMs, stat: { podName: 'activator', source: 'ACTIVATOR', ...fields } });
  const pod = (atMs, concurrency, requestCount, proxiedRequestCount) => ({
    atMs,
    stat: sidecarStat('a', concurrency, {
      averageProxiedConcurrentRequests: concurrency,
      requestCount,
      proxiedRequestCount,
    }),
  });

  test('a forwarded request counts once, and a waiting one counts too', () => {
    const waiting = activator(1000, { averageConcurrentRequests: 14, averageQueuedRequests: 4, requestCount: 110 });
    expect(totalsOf([pod(1000, 10, 100, 100), waiting], fleetOf(['a']))).toMatchObject([
      { concurrency: 14, queued: 4, rps: 110 },
    ]);
  });

  test('a client that claims to be the activator hides nothing', () => {
    expect(totalsOf([pod(1000, 10, 100, 100)], fleetOf(['a']))).toMatchObject([{ concurrency: 10, rps: 100 }]);
  });

  test('a held request does not arrive a second time when it is released', () => {
    const held = (atMs) => activator(atMs, { averageQueuedRequests: 5, requestCount: 5 });
    const deliveries = [
      pod(1000, 0, 0, 0),
      held(1000),
      pod(2000, 0, 0, 0),
      held(2000),
      pod(3000, 1, 15, 15),
      held(3000),
    ];
    expect(totalsOf(deliveries, fleetOf(['a'])).map(({ rps }) => rps)).toEqual([5, 5, 5]);
  });
});

test('a draining pod adds its load, but is not counted as a pod', () => {
  const deliveries = [...reportsOf('a', 1000, () => 5), ...reportsOf('b', 400, () => 3, { draining: true })];
  expect(totalsOf(deliveries, fleetOf(['a']))[5]).toMatchObject({ concurrency: 8, pods: 1 });
});

test('a pod that has left the fleet stands in for nothing', () => {
  const deliveries = [...reportsOf('a', 1000, () => 5), ...reportsOf('b', 1000, () => 3).slice(0, 4)];
  const seconds = totalsOf(deliveries, fleetOf(['a']));
  expect(seconds.slice(2, 7).map(({ concurrency }) => concurrency)).toEqual([8, 8, 5, 5, 5]);
});

test('seconds with no report at all are missed, not zero', () => {
  const seconds = totalsOf(reportsOf('a', 1000, () => 5).toSpliced(5, 10), fleetOf(['a']));
  expect(new Set(seconds.map(({ concurrency }) => concurrency))).toEqual(new Set([5]));
  expect(seconds.filter(({ missedSeconds }) => missedSeconds > 0)).toMatchObject([{ missedSeconds: 10 }]);
});

test('senders past the limit are refused until others are forgotten', () => {
  const ledger = new Ledger(6000, () => {});
  const observe = (name, nowMs) => ledger.observe(completeStat(sidecarStat(name, 1)), nowMs);
  for (let pod = 0; pod < MAX_SENDERS; pod++) observe(`pod-${pod}`, START_MS);
  expect([observe('extra', START_MS), observe('pod-0', START_MS + 1000)]).toEqual(['too-many-senders', 'accepted']);
  ledger.settle(fleetOf([]), START_MS + 20_000);
  expect(observe('extra', START_MS + 20_000)).toBe('accepted');
});

test('a pod that reports several times a second shows its whole load from its first report', () => {
  const ledger = new Ledger(6000, () => {});
  ledger.observe(completeStat(sidecarStat('a', 80, { periodMs: 200 })), START_MS);
  expect(ledger.settle(fleetOf(['a']), START_MS).present).toMatchObject({ concurrency: 80, rps: 800 });
});
