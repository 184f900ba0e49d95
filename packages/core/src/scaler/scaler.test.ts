import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createScaler, SnapshotError } from '../index.ts';
import { desired, policyOf, START_MS, Story, sidecarStat } from '../test-support/stories.ts';

const EMPTY = { replicas: 0, readyReplicas: 0 };

describe.each(['knative', 'adaptive'])('with %s', (algorithm) => {
  test('a held request wakes a revision at once', () => {
    const scaler = createScaler(policyOf({ algorithm, 'activation-scale': 2 }));
    expect(scaler.decide(EMPTY, START_MS)).toMatchObject({ desiredReplicas: 0, reason: 'idle', held: false });
    const held = { podName: 'activator', source: 'ACTIVATOR', periodMs: 1, requestCount: 1000, queuedRequests: 1 };
    expect(scaler.observe(held, START_MS + 300)).toBe('urgent');
    expect(scaler.decide(EMPTY, START_MS + 300)).toMatchObject({ desiredReplicas: 2, held: false });
  });

  test('a wake is urgent straight after a restore too', () => {
    const scaler = createScaler(policyOf({ algorithm }));
    scaler.decide(EMPTY, START_MS);
    const restored = createScaler(policyOf({ algorithm }), { snapshot: scaler.snapshot() });
    expect(restored.observe({ source: 'ACTIVATOR', queuedRequests: 1 }, START_MS + 1)).toBe('urgent');
  });

  test.each([{}, { 'scale-down-delay': '3m' }])('a wake whose pods never start returns to zero, with %j', (keys) => {
    const scaler = createScaler(policyOf({ algorithm, target: 10, ...keys }));
    const wanted = [0];
    for (let second = 0; second < 600; second++) {
      const nowMs = START_MS + second * 1000;
      const held = second < 5 ? 50 : 0;
      if (second <= 5)
        scaler.observe({ source: 'ACTIVATOR', averageQueuedRequests: held, queuedRequests: held }, nowMs);
      wanted.push(scaler.decide({ replicas: wanted.at(-1), readyReplicas: 0 }, nowMs).desiredReplicas);
    }
    expect(Math.max(...wanted)).toBeGreaterThan(1);
    expect(wanted.at(-1)).toBe(0);
  });

  test('the first decision under a new target is made with it', () => {
    const keys = { algorithm, target: 10, 'target-utilization-percentage': 100 };
    const fleet = new Story(keys, 5);
    fleet.run(100, 48);
    const changed = createScaler(policyOf({ ...keys, target: 5 }), { snapshot: fleet.scaler.snapshot() });
    expect(changed.decide({ replicas: 5, readyReplicas: 5 }, fleet.nowMs + 100).desiredReplicas).toBe(10);
  });

  test('senders with an instance but no name add up', () => {
    const scaler = createScaler(policyOf({ algorithm }));
    for (const instanceId of ['a', 'b', 'c']) scaler.observe({ instanceId, averageConcurrentRequests: 5 }, START_MS);
    expect(scaler.decide({ replicas: 3, readyReplicas: 3 }, START_MS).currentConcurrency).toBe(15);
  });

  test.each([['a', 'b'], undefined].map((readyPods) => ({ readyPods })))(
    "two senders that use one pod's name do not vouch for a silent pod, with %j",
    ({ readyPods }) => {
      const scaler = createScaler(policyOf({ algorithm, window: '6s' }));
      let decision;
      for (let second = 1; second <= 60; second++) {
        const nowMs = START_MS + second * 1000;
        for (const instanceId of ['one', 'two']) scaler.observe(sidecarStat('a', 1, { instanceId }), nowMs);
        decision = scaler.decide({ replicas: 2, readyReplicas: 2, readyPods }, nowMs);
      }
      expect(decision).toMatchObject({ desiredReplicas: 2, reason: 'missing-data', currentConcurrency: 2 });
    },
  );

  test('a scaler restored from a snapshot decides exactly as the original', () => {
    const event = fc.record({
      afterMs: fc.integer({ min: 0, max: 900 }),
      pod: fc.integer({ min: 0, max: 3 }),
      load: fc.double({ min: 0, max: 80, noNaN: true }),
      periodMs: fc.constantFrom(0, 20, 1000, 1000),
      replicas: fc.option(fc.integer({ min: 0, max: 3 }), { freq: 2 }),
    });
    const property = fc.property(fc.array(event, { minLength: 60, maxLength: 200 }), (events) => {
      const policy = policyOf({ algorithm, target: 10, window: '6s', 'scale-down-delay': '4s', 'max-disruption': 1 });
      const original = createScaler(policy);
      let restored = createScaler(policy);
      let nowMs = START_MS;
      for (const [sequence, { afterMs, pod, load, periodMs, replicas }] of events.entries()) {
        nowMs += afterMs;
        const stat = sidecarStat(`pod-${pod}`, load, {
          sequence,
          periodMs,
          source: pod === 3 ? 'ACTIVATOR' : 'SIDECAR',
        });
        const step = (scaler) =>
          replicas === null
            ? void scaler.observe(stat, nowMs)
            : JSON.stringify([
                scaler.observe(stat, nowMs) && scaler.decide({ replicas, readyReplicas: replicas }, nowMs),
                scaler.explain(),
              ]);
        expect(step(restored)).toBe(step(original));
        restored = createScaler(policy, { snapshot: restored.snapshot() });
      }
    });
    fc.assert(property, { seed: 3, numRuns: 12 });
  });

  test.each([{ window: '20s' }, { window: '5m' }, { algorithm: 'knative' }, { algorithm: 'adaptive' }])(
    'changing the policy to %j keeps scale under steady load',
    (change) => {
      const keys = { algorithm, target: 10, 'target-utilization-percentage': 70 };
      const fleet = new Story(keys, 7);
      fleet.run(120, 47);
      fleet.policy = policyOf({ ...keys, ...change });
      fleet.restart({ withSnapshot: true });
      expect(new Set(desired(fleet.run(120, 47)))).toEqual(new Set([7]));
    },
  );

  test('a clock that is set back an hour does not stop scaling', () => {
    const fleet = new Story({ algorithm, target: 10 }, 1);
    fleet.run(30, 5);
    fleet.nowMs -= 3_600_000;
    expect(fleet.run(15, 100).at(-1).desiredReplicas).toBeGreaterThanOrEqual(10);
  });
});

test.each([
  { averageConcurrentRequests: Number.NaN },
  { requestCount: -1 },
  { averageQueuedRequests: Infinity },
  { averageConcurrentRequests: 1e12 },
  { podName: 'x'.repeat(300) },
  { source: 'ELSEWHERE' },
  { source: 'QUEUE' },
])('a report with %o is refused and changes nothing', (fields) => {
  const scaler = createScaler(policyOf());
  expect(scaler.observe(sidecarStat('a', 5, fields), START_MS)).toBe('invalid');
  expect(scaler.decide(EMPTY, START_MS + 2000).desiredReplicas).toBe(0);
});

test('a pod that stops without notice counts as ready for a window, and a draining one not at all', () => {
  const scaler = createScaler(policyOf({ window: '10s' }));
  scaler.observe(sidecarStat('vanishes', 1), START_MS);
  scaler.observe(sidecarStat('drains', 1, { draining: true }), START_MS);
  expect([10_000, 12_000].map((afterMs) => scaler.reportingPods(START_MS + afterMs))).toEqual([['vanishes'], []]);
});

test('a damaged snapshot, or one from a later release, is refused with the cause', () => {
  const snapshot = createScaler(policyOf()).snapshot();
  const restore = (bytes) => () => createScaler(policyOf(), { snapshot: bytes });
  expect(restore(snapshot.subarray(0, snapshot.length - 9))).toThrow(SnapshotError);
  expect(restore(new Uint8Array(3))).toThrow('cut short');
  expect(restore(snapshot.with(0, 200))).toThrow('format version 200');
});

test('a fleet or a time that is not a number is refused', () => {
  const scaler = createScaler(policyOf());
  expect(() => scaler.decide({ replicas: 1 }, START_MS)).toThrow('must be counts, not 1 and undefined');
  expect(() => scaler.decide(EMPTY)).toThrow('nowMs must be a time');
});
