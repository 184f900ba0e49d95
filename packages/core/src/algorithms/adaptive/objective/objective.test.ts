import { expect, test } from 'vitest';
import { desired, policyOf } from '../../../test-support/stories.ts';
import { Histogram } from './histogram.ts';
import { countsOf, Service } from './test-support/service.ts';

const under = (objective, more = {}) => ({ 'latency-objective': objective, 'max-scale': 200, ...more });
const meanOf = (decisions) => desired(decisions).reduce((sum, pods) => sum + pods) / decisions.length;

function slowShareOf(decisions, objectiveMs) {
  const all = new Histogram();
  for (const { counts } of decisions) all.add(counts);
  return all.countOver(objectiveMs) / all.total;
}

/** Load that takes 10 cores in all. */
const RPS = 500;

// The fewest pods are 10 / (1 − 60 / (objective − 40)).
test.each([
  [130, 30, 60],
  [200, 16, 40],
  [200, 16, 11],
  [500, 12, 40],
])('%d ms is kept on close to the %d pods that it needs, starting from %d', (objectiveMs, fewestPods, pods) => {
  const decisions = new Service(under(`${objectiveMs}ms`), pods).run(1800, { rps: RPS });
  expect(slowShareOf(decisions, objectiveMs)).toBeLessThan(0.05);
  expect(meanOf(decisions.slice(1200))).toBeLessThan(1.25 * fewestPods);
  expect(decisions.at(-1)).toMatchObject({ reason: 'latency-objective', conditions: [] });
});

test('a decision tells the percentile, the budget and the learned target, and its words agree', () => {
  const service = new Service(under('200ms'), 20);
  const { objective, explanation, claims, desiredReplicas } = service.run(400, { rps: RPS }).at(-1);
  const exactMs = 40 + (3 * 20) / (1 - 10 / desiredReplicas);
  expect(objective).toMatchObject({ objectiveMs: 200, percentile: 95, state: 'met' });
  expect(objective.latencyMs / exactMs).toBeCloseTo(1, 1);
  expect(objective.budgetLeft).toBeGreaterThan(0);
  expect(claims[0].target).toBe(objective.learnedTarget);
  expect(explanation).toContain(
    `95% of requests took up to ${Math.round(objective.latencyMs)}ms, within the objective of 200ms`,
  );
  expect(service.scaler.explain().steps.map(({ text }) => text)).toContainEqual(
    expect.stringMatching(
      /^a pod has been found to carry \d+ requests a second within the objective, which is a target of/,
    ),
  );
});

test("the percentile is over all requests, and not a mean of the pods'", () => {
  // A tenth of the requests take 2 s. The mean of the ten pods' percentiles would be about 240 ms.
  const change = (_, pod) => ({ latencyCounts: countsOf(50, pod === 0 ? 2000 : 50) });
  const { objective } = new Service(under('1s', { 'paused-replicas': 10 }), 10)
    .run(20, { rps: RPS, cpuMs: 5, change })
    .at(-1);
  expect(objective.latencyMs).toBeGreaterThan(1700);
  expect(objective.slowShare).toBeCloseTo(0.1);
});

test('a target that is set is an upper bound, and the default one is not', () => {
  const app = { rps: 2000, cpuMs: 1, waitMs: 1000 };
  const podsUnder = (keys) => new Service(keys, 30).run(600, app).at(-1).desiredReplicas;
  expect(podsUnder(under('2s', { target: 100 }))).toBe(podsUnder({ target: 100 }));
  expect(podsUnder(under('2s'))).toBeLessThan(6);
});

test('a budget that is overspent keeps more pods than one with plenty left', () => {
  const podsAfter = (slowSeconds) => {
    const service = new Service(under('200ms'), 20);
    service.run(600, { rps: RPS });
    service.run(slowSeconds, { rps: RPS, change: () => ({ rejectedCount: 20 }) });
    return service.run(300, { rps: RPS }).at(-1);
  };
  const [calm, spent] = [podsAfter(0), podsAfter(120)];
  expect(spent.objective.budgetLeft).toBeLessThan(0);
  expect(spent.desiredReplicas).toBeGreaterThan(calm.desiredReplicas);
});

test('the target follows an app that becomes dearer, and then cheaper again', () => {
  const service = new Service(under('400ms'), 16);
  service.run(600, { rps: RPS });
  // At 40 ms it needs 30 pods, and at 20 ms, 12.
  const dearer = service.run(900, { rps: RPS, cpuMs: 40 });
  expect(slowShareOf(dearer.slice(60), 400)).toBeLessThan(0.05);
  expect(meanOf(dearer.slice(600))).toBeLessThan(1.3 * 30);
  expect(dearer.map(({ objective }) => objective.state)).not.toContain('unreachable');
  expect(meanOf(service.run(900, { rps: RPS }).slice(600))).toBeLessThan(1.3 * 12);
});

test('an objective that an idle pod misses holds no pods, and the decision says what can be had', () => {
  const app = { rps: RPS, cpuMs: 5, waitMs: 300 };
  const decisions = new Service(under('100ms'), 4).run(600, app);
  const { reason, conditions, objective, explanation } = decisions.at(-1);
  expect(Math.max(...desired(decisions))).toBeLessThanOrEqual(12);
  expect(meanOf(decisions.slice(300))).toBeLessThanOrEqual(4);
  expect(reason).toBe('objective-unreachable');
  expect(conditions).toEqual(['objective-missed', 'objective-unreachable']);
  expect(objective.reachableMs / 315).toBeCloseTo(1, 0.7);
  expect(explanation).toContain('the objective of 100ms is out of reach');
});

test('an objective that a slow dependency breaks holds no pods, and is kept again afterwards', () => {
  const service = new Service(under('200ms'), 20);
  const before = service.run(600, { rps: RPS }).at(-1);
  const during = service.run(500, { rps: RPS, waitMs: 600 });
  expect(during.at(-1).objective.state).toBe('unreachable');
  expect(meanOf(during.slice(200))).toBeLessThanOrEqual(before.desiredReplicas);
  const after = service.run(600, { rps: RPS });
  expect(slowShareOf(after.slice(150), 200)).toBeLessThan(0.05);
  expect(after.at(-1).conditions).toEqual([]);
});

test('trying more pods again costs little, however far the load has grown since', () => {
  const service = new Service(under('100ms'), 1);
  const app = { cpuMs: 5, waitMs: 300 };
  service.run(200, { rps: 5, ...app });
  const decisions = service.run(1200, { rps: RPS, ...app }).slice(300);
  expect(decisions.some(({ explanation }) => explanation.includes('at a learned'))).toBe(true);
  expect(Math.max(...desired(decisions))).toBeLessThanOrEqual(3 * decisions[0].desiredReplicas);
  expect(new Set(decisions.map(({ objective }) => objective.state))).toEqual(new Set(['unreachable']));
});

test('a slow dependency does not hold a fleet at a max-scale that is only a little above it', () => {
  const service = new Service(under('200ms', { 'max-scale': 22 }), 16);
  service.run(600, { rps: RPS });
  const during = service.run(400, { rps: RPS, waitMs: 600 });
  expect(during.at(-1).objective.state).toBe('unreachable');
  expect(meanOf(during.slice(200))).toBeLessThanOrEqual(17);
});

test.each([5, 60])('one report with a billion requests in bucket %d changes nothing', (bucket) => {
  const [usual, misled] = [new Service(under('200ms'), 20), new Service(under('200ms'), 20)];
  const change = (_, pod) => (pod === 0 ? { latencyCounts: [...Array(bucket).fill(0), 1e9] } : {});
  usual.run(301, { rps: RPS });
  misled.run(300, { rps: RPS });
  misled.run(1, { rps: RPS, change });
  const [expected, decision] = [usual, misled].map((service) => service.run(30, { rps: RPS }).at(-1));
  expect(decision.desiredReplicas).toBe(expected.desiredReplicas);
  expect(decision.objective.budgetLeft).toBeCloseTo(expected.objective.budgetLeft, 1);
});

test('a quiet pod does not teach a target that a real load would need dozens of pods for', () => {
  const service = new Service(under('200ms'), 1);
  const app = { cpuMs: 5, waitMs: 15 };
  service.run(600, { rps: 2, ...app });
  expect(Math.max(...desired(service.run(60, { rps: 150, ...app })))).toBeLessThanOrEqual(7);
});

test('it goes on learning while a steady share of requests fails', () => {
  const change = ({ completedCount, meanServiceSeconds, latencyCounts }) => ({
    failedCount: 0.15 * completedCount,
    meanFailedSeconds: meanServiceSeconds,
    latencyCounts: latencyCounts.map((count) => 0.85 * count),
  });
  const service = new Service(under('200ms'), 20);
  service.run(300, { rps: RPS });
  expect(slowShareOf(service.run(600, { rps: RPS, cpuMs: 25, change }).slice(200), 200)).toBeLessThan(0.05);
});

test('an objective that only max-scale keeps out of reach is missed, and calls for a person', () => {
  const decision = new Service(under('200ms', { 'max-scale': 12 }), 12).run(300, { rps: RPS }).at(-1);
  expect(decision.objective.state).toBe('missed');
  expect(decision.conditions).toEqual(['at-max-scale', 'objective-missed']);
});

test.each([
  ['too-few-requests', 'there are too few requests', { rps: 0.2, waitMs: 5000 }],
  ['not-reported', 'not all sidecars report latency', { rps: RPS, change: () => ({ latencyCounts: [] }) }],
  [
    'not-reported',
    'not all sidecars report latency',
    { rps: RPS, change: (_, pod) => (pod % 2 ? { latencyCounts: [] } : {}) },
  ],
])('with %s it says so, and scales as with no objective', (state, words, app) => {
  const decisions = new Service(under('100ms'), 20).run(900, app);
  expect(desired(decisions)).toEqual(desired(new Service({ 'max-scale': 200 }, 20).run(900, app)));
  expect(decisions.at(-1).objective).toEqual({ objectiveMs: 100, percentile: 95, state });
  expect(decisions.at(-1).explanation).toContain(words);
});

test('it reaches zero and wakes as with no objective, and the wait for a pod teaches it nothing', () => {
  const service = new Service(under('200ms', { 'scale-to-zero-grace-period': '1s' }), 4);
  const { learnedTarget } = service.run(600, { rps: 100 }).at(-1).objective;
  const idle = service.run(70, { rps: 0 }).at(-1);
  expect(idle).toMatchObject({
    desiredReplicas: 0,
    reason: 'idle',
    conditions: [],
    objective: { state: 'too-few-requests' },
  });
  const awake = service.run(12, { rps: 10 });
  expect(awake[0].reason).toBe('wake');
  expect(awake.at(-1).objective.learnedTarget).toBeCloseTo(learnedTarget, 9);
});

test('a scaler that is handed over every few seconds decides exactly as one that is not', () => {
  const [kept, handed] = [new Service(under('200ms'), 20), new Service(under('200ms'), 20)];
  const apps = [{}, { cpuMs: 30 }, { waitMs: 600 }, { rps: 0 }, {}];
  for (const app of apps.flatMap((each) => Array(30).fill({ rps: RPS, ...each }))) {
    expect(handed.run(7, app)).toEqual(kept.run(7, app));
    handed.handOver();
  }
});

test('a new objective starts from the learned target, with a new budget', () => {
  const service = new Service(under('200ms'), 20);
  const before = service.run(600, { rps: RPS }).at(-1);
  service.handOver(policyOf(under('1s')));
  const after = service.run(2, { rps: RPS }).at(-1);
  expect(after.objective).toMatchObject({ objectiveMs: 1000, learnedTarget: before.objective.learnedTarget });
  expect(after.objective.budgetLeft).toBeGreaterThan(0.99);
});
