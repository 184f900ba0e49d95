import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { desired, Story } from '../test-support/stories.ts';

describe.each(['knative', 'adaptive'])('with %s', (algorithm) => {
  const keys = { algorithm, target: 10, 'target-utilization-percentage': 100, window: '10s' };
  const story = (more, replicas, fleet) => new Story({ ...keys, ...more }, replicas, fleet);

  test('silent pods hold scale, and say so', () => {
    const fleet = story({ 'min-scale': 1 }, 10);
    expect(new Set(desired(fleet.run(120, 5, { silent: 3 })))).toEqual(new Set([10]));
    expect(fleet.decision).toMatchObject({ reason: 'missing-data', held: true });
    expect(fleet.decision.explanation).toContain('no report from 3 of 10 ready pods');
    expect(
      fleet.scaler
        .explain()
        .pods.slice(0, 4)
        .map(({ state }) => state),
    ).toEqual(['silent', 'silent', 'silent', 'reporting']);
  });

  test('scale still rises while pods are silent', () => {
    const fleet = story({}, 4);
    fleet.run(20, 400, { silent: 1, frozen: true });
    expect(fleet.decision.desiredReplicas).toBeGreaterThanOrEqual(30);
  });

  test('one silent pod does not freeze a large fleet, and is taken to be full', () => {
    const fleet = story({}, 40);
    fleet.run(400, 100, { silent: 1, frozen: true });
    expect(fleet.decision.desiredReplicas).toBe(fleet.decision.recommendedReplicas + 1);
    expect(fleet.decision.desiredReplicas).toBeLessThan(40);
  });

  test("a starting pod's report does not stand in for a ready one's", () => {
    const fleet = story({}, 3, { readyPods: ['pod-0', 'pod-1', 'other'] });
    expect(new Set(desired(fleet.run(60, 0)))).toEqual(new Set([3]));
  });

  test('a start with running pods removes none for a window', () => {
    const fleet = story({}, 8);
    expect(new Set(desired(fleet.run(10, 0)))).toEqual(new Set([8]));
    fleet.run(120, 0);
    expect(fleet.decision).toMatchObject({ desiredReplicas: 0, reason: 'idle', routing: 'PROXY', held: false });
  });

  test('the last pod goes only after the activator has been in the path for the grace period', () => {
    const fleet = story({ 'target-burst-capacity': 0, 'scale-to-zero-grace-period': '20s' }, 1);
    fleet.run(30, 1);
    const decisions = fleet.run(90, 0);
    const proxied = decisions.findIndex(({ routing }) => routing === 'PROXY');
    expect(decisions[proxied]).toMatchObject({ desiredReplicas: 1, reason: 'last-pod' });
    expect(desired(decisions).indexOf(0) - proxied).toBe(20);
  });

  test('the last pod is retained for the retention period', () => {
    const fleet = story({ 'scale-to-zero-pod-retention-period': '45s' }, 1, { routingControl: 'ALWAYS_PROXY' });
    fleet.run(30, 1);
    const decisions = fleet.run(90, 0);
    expect(
      desired(decisions).indexOf(0) - decisions.findIndex(({ recommendedReplicas }) => recommendedReplicas === 0),
    ).toBe(45);
  });

  test('an initial-scale above max-scale ends when max-scale pods are ready', () => {
    const fresh = story({ 'initial-scale': 5, 'max-scale': 2 }, 0);
    expect(fresh.run(1, 0)[0].desiredReplicas).toBe(2);
    expect(fresh.run(120, 0).at(-1).desiredReplicas).toBe(0);
  });

  test('a revision that has run before is not woken for its initial-scale by a scaler with no history', () => {
    const asleep = story({ 'initial-scale': 3 }, 0);
    asleep.fleet = { hasRun: true };
    expect(new Set(desired(asleep.run(10, 0)))).toEqual(new Set([0]));
  });

  test('initial-scale holds only until that many pods are ready, and not for an adopted workload', () => {
    const fresh = story({ 'initial-scale': 3 }, 0);
    expect(fresh.run(1, 0)[0]).toMatchObject({ desiredReplicas: 3, reason: 'initial-scale' });
    expect(fresh.run(120, 0).at(-1).desiredReplicas).toBe(0);
    expect(story({ 'initial-scale': 3 }, 1).run(1, 1)[0].desiredReplicas).toBe(1);
  });

  test.each([
    [{ paused: true }, undefined, { desiredReplicas: 2, reason: 'paused' }],
    [{ 'paused-replicas': 0, 'min-scale': 1 }, undefined, { desiredReplicas: 0, reason: 'paused' }],
    [{ 'max-scale': 3 }, undefined, { desiredReplicas: 3, reason: 'max-scale' }],
    [{ mode: 'shadow', 'max-scale': 3 }, undefined, { desiredReplicas: 3, shadow: true }],
    [{}, 'HOLD', { desiredReplicas: 2, reason: 'blocked', held: true, explanation: 'Keep 2 pods: why.' }],
    [{}, 'SHADOW', { shadow: true }],
  ])('under heavy load, %j with constraint %s gives %j', (more, kind, expected) => {
    const constraints = kind && [{ kind, code: 'code', message: 'why.' }];
    expect(story(more, 2, { constraints }).run(20, 200, { frozen: true }).at(-1)).toMatchObject(expected);
  });

  test('a floor keeps one pod, with its reason', () => {
    const fleet = story({}, 2, {
      constraints: [{ kind: 'FLOOR', code: 'headless', message: 'the Service is headless' }],
    });
    expect(fleet.run(120, 0).at(-1)).toMatchObject({ desiredReplicas: 1, reason: 'floor' });
    expect(fleet.decision.explanation).toContain('the Service is headless');
  });

  test('routing does not flap while load hovers at the burst capacity', () => {
    const fleet = story({ 'target-burst-capacity': 50, 'min-scale': 10, 'max-scale': 10 }, 10);
    for (let round = 0; round < 20; round++) fleet.run(4, round % 2 ? 20 : 80);
    const routings = fleet.decisions.slice(10).map(({ routing }) => routing);
    expect(new Set(routings)).toEqual(new Set(['PROXY']));
    expect(fleet.run(30, 20).at(-1).routing).toBe('SERVE');
  });

  test('bounds and budgets hold for any load and any frequency of decisions', () => {
    const setup = fc.record({
      min: fc.integer({ min: 0, max: 5 }),
      span: fc.integer({ min: 1, max: 60 }),
      disruption: fc.oneof(fc.integer({ min: 0, max: 5 }), fc.constantFrom('1%', '10%', '50%')),
      periodSeconds: fc.integer({ min: 1, max: 40 }),
      cooldownSeconds: fc.constantFrom(0, 0, 3, 15),
      decisionsPerSecond: fc.constantFrom(1, 5, 20),
      phases: fc.array(
        fc.record({
          seconds: fc.integer({ min: 1, max: 30 }),
          load: fc.oneof(fc.constant(0), fc.double({ min: 0, max: 2000, noNaN: true })),
          silent: fc.constantFrom(0, 0, 0, 1, 100),
          restart: fc.boolean(),
        }),
        { minLength: 3, maxLength: 8 },
      ),
    });
    let removals = 0;
    const property = fc.property(
      setup,
      ({ min, span, disruption, periodSeconds, cooldownSeconds, decisionsPerSecond, phases }) => {
        const limits = {
          'min-scale': min,
          'max-scale': min + span,
          'max-disruption': disruption,
          'disruption-period': `${periodSeconds}s`,
          'scale-down-delay-after-last-scale-activity': `${cooldownSeconds}s`,
        };
        const fleet = story(limits, min + span);
        for (const { seconds, load, silent, restart } of phases) {
          fleet.run(seconds, load, { silent, decisionsPerSecond });
          if (restart) fleet.restart({ withSnapshot: true });
        }

        expect(Math.min(...desired(fleet.decisions))).toBeGreaterThanOrEqual(min);
        expect(Math.max(...desired(fleet.decisions))).toBeLessThanOrEqual(min + span);
        const changes = fleet.decisions.filter(({ replicas, desiredReplicas }) => desiredReplicas !== replicas);
        for (const [at, { atMs, replicas, desiredReplicas }] of changes.entries()) {
          if (desiredReplicas > replicas) continue;
          removals++;
          if (at > 0) expect(atMs - changes[at - 1].atMs).toBeGreaterThanOrEqual(cooldownSeconds * 1000);
          const period = changes.slice(0, at + 1).filter((change) => atMs - change.atMs < periodSeconds * 1000);
          const removed = period.reduce(
            (sum, change) => sum + Math.max(0, change.replicas - change.desiredReplicas),
            0,
          );
          // The guard sees a removal one decision late, so its period reaches a little further back.
          const recent = changes.slice(0, at + 1).filter((change) => atMs - change.atMs < (periodSeconds + 2) * 1000);
          const most = Math.max(...recent.map((change) => change.replicas));
          expect(removed).toBeLessThanOrEqual(
            typeof disruption === 'number' ? disruption : Math.ceil((most * Number.parseInt(disruption, 10)) / 100),
          );
        }
      },
    );
    fc.assert(property, { seed: 11, numRuns: 60 });
    expect(removals).toBeGreaterThan(20);
  });

  test('deciding 50 times a second removes pods no faster than deciding once', () => {
    const [slow, fast] = [1, 50].map((decisionsPerSecond) => {
      const fleet = story({ 'max-scale-down-rate': 1.1 }, 50);
      fleet.run(15, 500, { frozen: true });
      fleet.run(24, 10, { decisionsPerSecond });
      return fleet.replicas;
    });
    expect(slow).toBeLessThan(50);
    expect(fast).toBeGreaterThanOrEqual(Math.floor(slow / 1.1));
  });
});
