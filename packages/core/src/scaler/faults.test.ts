// Faults that users reported in other autoscalers. Those that need a model of pods are in the simulator's tests.
import { describe, expect, test } from 'vitest';
import { createScaler } from '../index.ts';
import { desired, policyOf, START_MS, Story, sidecarStat } from '../test-support/stories.ts';

describe.each(['knative', 'adaptive'])('with %s', (algorithm) => {
  test.each([true, false])('10 busy pods among 40 idle ones read their true total (pods named: %s)', (named) => {
    const scaler = createScaler(policyOf({ algorithm }));
    const pods = Array.from({ length: 50 }, (_, at) => ({
      name: `pod-${at}`,
      phaseMs: (at * 617 + 13) % 1000,
      load: at < 10 ? 100 : 0,
    }));
    const fleet = { replicas: 50, readyReplicas: 50, readyPods: named ? pods.map(({ name }) => name) : undefined };
    const totals = [];
    for (let atMs = 0; atMs < 90_000; atMs++) {
      for (const { name, phaseMs, load } of pods) {
        if (atMs % 1000 === phaseMs)
          scaler.observe(sidecarStat(name, load, { sequence: Math.ceil(atMs / 1000) + 1 }), START_MS + atMs);
      }
      if (atMs % 70 !== 0) continue;
      const { loadKnown, observedConcurrency } = scaler.decide(fleet, START_MS + atMs);
      if (loadKnown || atMs > 4000) totals.push(observedConcurrency);
    }
    expect(Math.min(...totals)).toBeGreaterThanOrEqual(990);
    expect(Math.max(...totals)).toBeLessThanOrEqual(1010);
  });

  test('max-disruption of 1% removes one pod a period, at five decisions a second', () => {
    const fleet = new Story({ algorithm, target: 10, window: '6s', 'max-disruption': '1%' }, 53);
    const decisions = fleet.run(330, 20, { decisionsPerSecond: 5 });
    const removals = decisions.filter(({ replicas, desiredReplicas }) => desiredReplicas < replicas);
    expect(desired(removals).slice(0, 5)).toEqual([52, 51, 50, 49, 48]);
    for (const [at, { atMs }] of removals.slice(1).entries())
      expect(atMs - removals[at].atMs).toBeGreaterThanOrEqual(60_000);
    expect(fleet.decision.explanation).toContain('max-disruption lets 1 pod go in 1m');
  });

  test.each([true, false])('the cooldown survives a restart (with a snapshot: %s)', (withSnapshot) => {
    const keys = { algorithm, target: 10, window: '6s', 'scale-down-delay-after-last-scale-activity': '2m' };
    const fleet = new Story(keys, 1);
    fleet.run(20, 300);
    const { atMs: scaledAtMs } = fleet.decisions.findLast(
      ({ replicas, desiredReplicas }) => desiredReplicas !== replicas,
    );
    fleet.run(30, 5);
    fleet.restart({ withSnapshot });
    const { atMs } = fleet.run(200, 5).find(({ replicas, desiredReplicas }) => desiredReplicas < replicas);
    expect(atMs - scaledAtMs).toBeGreaterThanOrEqual(120_000);
    if (withSnapshot) expect(atMs - scaledAtMs).toBeLessThan(125_000);
  });

  test('a 30-minute window gives a new revision with 100 clients its 15 pods within seconds', () => {
    const fleet = new Story({ algorithm, target: 10, window: '30m' }, 1);
    fleet.run(6, 100);
    expect(fleet.replicas).toBe(15);
  });

  test.each([
    ['a restart with a snapshot', (fleet) => fleet.restart({ withSnapshot: true })],
    ['a restart with none', (fleet) => fleet.restart({ withSnapshot: false })],
    ['5 s with no reports', (fleet, load) => fleet.run(5, load, { deaf: true })],
    ['30 s with no reports', (fleet, load) => fleet.run(30, load, { deaf: true })],
    ['60 s with no reports', (fleet, load) => fleet.run(60, load, { deaf: true })],
    ['10 minutes with no reports', (fleet, load) => fleet.run(600, load, { deaf: true })],
  ])('under steady load, scale does not move after %s', (_, fault) => {
    const fleet = new Story({ algorithm, target: 10, 'target-utilization-percentage': 70 }, 7);
    const settled = fleet.run(300, 47).length;
    fault(fleet, 47);
    fleet.run(300, 47);
    expect(new Set(desired(fleet.decisions.slice(settled - 1)))).toEqual(new Set([7]));
  });

  test('an activator that goes silent with requests waiting holds scale', () => {
    const fleet = new Story({ algorithm, target: 10, window: '20s' }, 7);
    fleet.run(60, 47);
    const { replicas } = fleet;
    fleet.scaler.observe({ podName: 'gone', source: 'ACTIVATOR', queuedRequests: 1 }, fleet.nowMs);
    fleet.run(1, 47);
    expect(Math.min(...desired(fleet.run(19, 0)))).toBeGreaterThanOrEqual(replicas);
    expect(fleet.decision.explanation).toContain('activator gone stopped reporting');
  });
});

test('adaptive gives 100 clients their 15 pods within seconds after long idleness too', () => {
  const fleet = new Story({ algorithm: 'adaptive', target: 10, window: '30m', 'min-scale': 1 }, 1);
  fleet.run(1500, 0);
  fleet.run(6, 100);
  expect(fleet.replicas).toBe(15);
});

describe('one pod with a request every 30 s', () => {
  const trickle = (algorithm) => {
    const fleet = new Story({ algorithm }, 1);
    for (let round = 0; round < 6; round++) {
      fleet.run(29, 0);
      fleet.run(1, 0.12);
    }
    return fleet;
  };

  test('is served directly under adaptive', () => {
    expect(
      new Set(
        trickle('adaptive')
          .decisions.slice(30)
          .map(({ routing }) => routing),
      ),
    ).toEqual(new Set(['SERVE']));
  });

  test('is told under knative why it stays behind the activator, and what would change that', () => {
    expect(trickle('knative').scaler.explain().steps).toContainEqual({
      stage: 'routing',
      text: 'through the activator: 1 ready pod × 100 − 211 reserved − 0.02 in flight = −111.02; serving directly needs 3 ready pods, or a target-burst-capacity under 100',
    });
  });
});
