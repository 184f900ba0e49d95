import { DAY_MS, MINUTE_MS } from '@tidegate/base';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { peakMomentOf } from './closer-look.ts';
import { formatHistory } from './report.ts';

beforeEach(() => void vi.stubEnv('TZ', 'Europe/Berlin'));
afterEach(() => vi.unstubAllEnvs());

const START_MS = Date.parse('2026-01-31T22:50:00Z');
const NOW_MS = START_MS + 40 * DAY_MS;
const iso = (timeMs) => new Date(timeMs).toISOString();

/** A load is a peak, or `undefined` for a step that nobody saw, or a peak with further fields. */
function historyOf(loads, { stepMs = MINUTE_MS, startMs = START_MS, ...fields } = {}) {
  const steps = loads.map((given, index) => {
    const time = iso(startMs + index * stepMs);
    if (given === undefined) return { time, known: false };
    const { load, ...more } = typeof given === 'number' ? { load: given } : given;
    const pods = Math.ceil(load / 10);
    const figures = { concurrency: load / 2, peakConcurrency: load, rps: load, peakRps: load };
    const fleet = { readyReplicas: pods, desiredReplicas: pods, meanDesiredReplicas: pods };
    return { time, known: true, knownSeconds: stepMs / 1000, ...figures, ...fleet, ...more };
  });
  const range = { since: iso(startMs), until: iso(startMs + loads.length * stepMs), keptSince: iso(0) };
  return { namespace: 'shop', name: 'web', ...range, stepMs, metric: 'concurrency', steps, changes: [], ...fields };
}

const change = (minutes, replicas, desiredReplicas, fields = {}) => ({
  time: iso(START_MS + minutes * MINUTE_MS + 482),
  kinds: ['scale'],
  replicas,
  desiredReplicas,
  reason: 'load',
  explanation: `Scale to ${desiredReplicas}.`,
  conditions: [],
  policyChanges: [],
  omittedAfter: 0,
  ...fields,
});

const linesOf = (history, view = {}) =>
  formatHistory(history, { width: 80, nowMs: NOW_MS, source: [], ...view }).split('\n');
const sentencesOf = (history, view) => linesOf(history, view).join(' ').replace(/ +/g, ' ');

test('a chart tells zero from a gap, and marks what happened, over local time', () => {
  const loads = [0, 0, 0.01, 10, 20, { load: 40, conditions: ['failing'] }, undefined, undefined, 0, 0];
  const scheduled = Array(5).fill({ load: 10, states: ['scheduled'] });
  const policy = change(3, 1, 1, { kinds: ['policy'], policyChanges: [{ key: 'target', from: '5', to: '10' }] });
  const lines = linesOf(historyOf([...loads, ...scheduled], { changes: [policy] }), { width: 40 });
  expect(lines.slice(3, 9)).toEqual([
    'Requests in flight: peak 40, mean 4.6',
    '      40 ┤          ██····',
    '         │          ██····',
    '         │        ▄▄██····',
    '         │      ▂▂████····    ▂▂▂▂▂▂▂▂▂▂',
    '         │    ▁▁██████····    ██████████',
  ]);
  const axis = lines.findIndex((line) => line.includes('└'));
  expect(lines.slice(axis - 4, axis + 3)).toEqual([
    ' trouble │          !!',
    '  policy │      PP',
    'schedule │                    ==========',
    '    gaps │            ????',
    '         └┬─────────┬─────────┬─────────',
    '   UTC+1  23:50     23:55     00:00',
    '          Jan 31              Feb 1',
  ]);
  expect(lines.slice(-3)).toEqual([
    '  2026-01-31T23:53:00.482+01:00',
    '    1 pod; policy: target 5 → 10',
    '    load: Scale to 1.',
  ]);
});

test('at any width, one step of any number reaches the top, and every line fits', () => {
  const shapes = fc.record({
    width: fc.integer({ min: 40, max: 240 }),
    length: fc.oneof(fc.integer({ min: 1, max: 300 }), fc.constant(5040)),
    place: fc.nat(),
    stepMs: fc.constantFrom(MINUTE_MS, 10 * MINUTE_MS, DAY_MS),
    // Some of these ranges cross a change of the clocks.
    startMs: fc.integer({ min: 0, max: 365 }).map((days) => START_MS + days * DAY_MS),
  });
  fc.assert(
    fc.property(shapes, ({ width, length, place, ...range }) => {
      const loads = Array(length)
        .fill(1)
        .with(place % length, 1_234_567);
      const changes = Array.from({ length: 12 }, (_, index) => change(index, 1, 2));
      const view = { width, peakMs: START_MS, source: ['--nats', 'nats://127.0.0.1:4222'] };
      const lines = linesOf(historyOf(loads, { ...range, changes }), view);
      expect(lines.find((line) => line.includes('┤'))).toMatch(/^ +1\.23M ┤ *█+$/);
      expect(lines.filter((line) => line.length > width)).toEqual([]);
      expect(lines[lines.findIndex((line) => line.includes('└')) + 2]).toMatch(/[A-Z][a-z]{2} \d/);
    }),
    { numRuns: 60 },
  );
});

test('a gap that shares its column with known steps is still marked', () => {
  const lines = linesOf(historyOf(Array(700).fill(5).with(350, undefined)));
  expect(lines).toContain(`    gaps │${' '.repeat(35)}?`);
});

test('failures, latency and claims are charted where there are any', () => {
  const titlesOf = (step) => linesOf(historyOf([step])).filter((line) => line.includes(': peak'));
  const latency = [{ percentile: 95, meanMs: 100, peakMs: 1250 }];
  const claims = [{ signal: 'memory', replicas: 3, peakLoad: 2 ** 30 }];
  expect(titlesOf({ load: 4, peakFailedRps: 0 })).toHaveLength(4);
  expect(titlesOf({ load: 4, peakFailedRps: 2, peakRefusedRps: 1, latency, claims }).slice(2, -2)).toEqual([
    'Failed a second: peak 2',
    'Refused a second: peak 1',
    'Latency, p95: peak 1.25s',
    'Claim of memory: peak 3 pods and 1,024 MiB',
  ]);
});

test('no kind of change is crowded out by another', () => {
  const flapping = Array.from({ length: 40 }, (_, index) =>
    change(index, 5, 5, { kinds: ['conditions'], conditions: index % 2 ? [] : ['failing'] }),
  );
  const swings = Array.from({ length: 40 }, (_, index) => change(40 + index, 2, 12));
  const policy = change(81, 2, 2, { kinds: ['policy'], policyChanges: [{ key: 'query', to: '\u001b[2Jup' }] });
  const changes = [...flapping, ...swings, change(80, 49, 50), policy];
  const text = sentencesOf(historyOf([1], { changes }));
  for (const part of ['10 changes that matter most, of 82', 'failing began', '2 → 12 pods', '49 → 50 pods']) {
    expect(text).toContain(part);
  }
  expect(text).toContain('query set to \\x1b[2Jup');
});

test('it says what it cannot show', () => {
  const changes = [change(0, 1, 2, { omittedAfter: 7 })];
  expect(sentencesOf(historyOf([1], { changes, changesSince: changes[0].time }))).toMatch(
    /before 2026-01-31T23:50:00.482\+01:00 only those of policy.* lacks 7 further changes/,
  );
  expect(sentencesOf(historyOf([undefined], { keptSince: iso(NOW_MS) }))).toContain('No history is kept');
  const keptSince = (afterMs) => sentencesOf(historyOf([undefined, 1], { keptSince: iso(START_MS + afterMs) }));
  expect(keptSince(MINUTE_MS)).toContain('past the retention: nothing before 2026-01-31 23:51 (UTC+1)');
  expect(keptSince(MINUTE_MS - 1)).not.toContain('retention');
});

test("the peak is explained by its step's largest decision, wherever that was made", () => {
  const changes = [change(1, 1, 4), change(1.5, 4, 9), change(1.7, 9, 2)];
  expect(peakMomentOf(historyOf([10, 90, 10], { changes }))).toBe(Date.parse(changes[1].time));
  expect(peakMomentOf(historyOf([10, 90]))).toBe(START_MS + 1.5 * MINUTE_MS);
  expect(peakMomentOf(historyOf([10, { load: 90, meanDesiredReplicas: 4 }]))).toBe(START_MS + MINUTE_MS);
  expect(peakMomentOf(historyOf([0, undefined]))).toBeUndefined();
});
