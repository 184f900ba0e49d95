import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createScaler, parsePolicy } from '@tidegate/core';
import { describe, expect, test } from 'vitest';
import { type Continuation, named, play, secondsOf, verdictRow } from './support/continuation.ts';
import { figuresIn } from './support/figures.ts';
import { FIXTURES, pinnedReleases, readFixture, readJsonFixture } from './support/releases.ts';

/** For each release and snapshot: what had been learned, as the figures that one step of `explain()` gives together. */
const LEARNED: Record<string, Record<string, Record<string, string[]>>> = {
  '4be8604': {
    'adaptive-asleep': { 'service time': ['200ms'], 'start-up time': ['9s'] },
    'adaptive-disruption-budget': { 'service time': ['50ms'], 'start-up time': ['4s'], 'reporting pods': ['5', '6'] },
    'adaptive-fine-grained': { 'service time': ['303ms'], 'start-up time': ['8s'] },
    'adaptive-knee': { 'service time': ['90ms'], 'start-up time': ['12s'], 'capacity, by latency': ['92'] },
    'adaptive-overrun': {
      'service time': ['250ms'],
      'start-up time': ['7s'],
      capacity: ['40'],
      backlog: ['492', '188'],
    },
    'adaptive-reserve': { 'service time': ['200ms'], 'start-up time': ['9s'], 'reserve, in hindsight': ['5', '71.8%'] },
    'adaptive-rhythm': { 'service time': ['250ms'], 'start-up time': ['6s'], rhythm: ['88', '1m10s', '15s'] },
    'adaptive-standing-queue': { 'start-up time': ['2s'], backlog: ['27', '9'] },
    'adaptive-trend': {
      'service time': ['103ms'],
      'start-up time': ['12s'],
      capacity: ['102'],
      trend: ['253', '4.15'],
    },
    'knative-delay': { 'stable window': ['13.15'], 'panic window': ['7.09'], 'delayed pods': ['9', '10s'] },
    'knative-panic': { 'stable window': ['28.55'], 'panic window': ['7.3'], 'rest of the panic': ['9', '16s'] },
    queue: {
      'job time': ['1.47s'],
      arrivals: ['3.45'],
      'delayed workers': ['12', '10s'],
      'disruption budget': ['6', '14s'],
    },
  },
};

/** Snapshots whose recommendation rested on the margin or on the standing queue, which `adaptive` no longer has. */
const RECOMMENDED_OTHERWISE = ['adaptive-fine-grained', 'adaptive-standing-queue'];

describe.each(pinnedReleases())('from the release %s', (release) => {
  const files = readdirSync(join(FIXTURES, release, 'snapshots'));
  const names = files.filter((file) => file.endsWith('.bin')).map((file) => file.replace('.bin', ''));

  test('every snapshot has its figures in LEARNED', () => {
    expect(Object.keys(LEARNED[release] ?? {}).sort()).toEqual(names.toSorted());
  });

  describe.each(names)('the snapshot %s', (name) => {
    const continuation: Continuation = readJsonFixture(release, `snapshots/${name}.json`);
    const policy = parsePolicy(continuation.annotations);
    const restore = () => createScaler(policy, { snapshot: readFixture(release, `snapshots/${name}.bin`) });

    test('holds what was learned', () => {
      const scaler = restore();
      play(scaler, continuation.taken);
      const steps = scaler.explain().steps.map(({ text }) => figuresIn(text));
      for (const [what, figures] of Object.entries(LEARNED[release][name])) {
        expect(steps, what).toContainEqual(expect.arrayContaining(figures));
      }
    });

    // A deliberate change to an algorithm may fail this test. It must not fail the one above.
    test("leads to the release's decisions", () => {
      const scaler = restore();
      const fields = continuation.verdictFields;
      const decided = secondsOf(continuation).map((second) => named(fields, verdictRow(play(scaler, second), fields)));
      const free = RECOMMENDED_OTHERWISE.includes(name) && { recommendedReplicas: expect.any(Number) };
      expect(decided).toEqual(
        continuation.seconds.map(([, , , , verdict]) => ({ ...named(fields, verdict), ...free })),
      );
    });
  });
});
