// The pass marks of `adaptive`. Each leaves room over the worst of several seeds, so only a real loss fails one.
import { expect, test } from 'vitest';
import { scenarios } from './scenarios.ts';
import { runScenario } from './test-support/run.ts';

/**
 * `late` (percent), `podSeconds` and `pods` are the most allowed. `calmFrom` is the second from which under 1% may be
 * late, `fewest` the fewest pods at any time, `reason` one that must be given, and `objective` how the run ends
 * against its latency objective.
 */
const MARKS = {
  soak: { late: 0.1, podSeconds: 9000, pods: 8, fewest: 4 },
  steps: { late: 4, podSeconds: 12_000, pods: 25 },
  wave: { late: 5.5, podSeconds: 37_000, pods: 34, reason: 'trend' },
  bursts: { late: 10, podSeconds: 18_000, pods: 36, calmFrom: 900, reason: 'recurring-burst' },
  'rare-bursts': { late: 13, podSeconds: 2800, pods: 20, reason: 'idle' },
  'cold-start': { late: 10, podSeconds: 800, pods: 8, calmFrom: 60 },
  'full-cluster': { late: 30, podSeconds: 12_500, pods: 70, calmFrom: 330, reason: 'pods-not-starting' },
  'mixed-sizes': { late: 0.6, podSeconds: 7200, pods: 8 },
  'own-queues': { late: 0.9, podSeconds: 27_000, pods: 32, fewest: 22 },
  'fixed-clients': { late: 0.8, podSeconds: 5100, pods: 13 },
  'slow-dependency': { late: 4, podSeconds: 7400, pods: 52, calmFrom: 340 },
  'shared-database': { late: 46, podSeconds: 4600, pods: 20, calmFrom: 420, reason: 'not-helping' },
  'database-ceiling': { late: 27, podSeconds: 4600, pods: 28, calmFrom: 420, reason: 'not-helping' },
  'failing-app': { late: 41, podSeconds: 8200, pods: 20, fewest: 11, calmFrom: 361, reason: 'failing' },
  retries: { late: 10, podSeconds: 11_000, pods: 48, calmFrom: 260 },
  'warm-up': { late: 4, podSeconds: 13_500, pods: 42, calmFrom: 360 },
  'long-streams': { late: 0.1, podSeconds: 16_500, pods: 26 },
  'slow-model': { late: 25, podSeconds: 6400, pods: 10, calmFrom: 400 },
  'dearer-requests': { late: 4, podSeconds: 23_000, pods: 24, objective: 'met', reason: 'latency-objective' },
  'out-of-reach': {
    late: 0.5,
    podSeconds: 11_500,
    pods: 16,
    objective: 'unreachable',
    reason: 'objective-unreachable',
  },
};

const latePercentOf = (seconds) =>
  (100 * seconds.reduce((sum, { late }) => sum + late, 0)) / seconds.reduce((sum, { arrivals }) => sum + arrivals, 0);

test('every scenario has its marks', () => {
  expect(Object.keys(MARKS)).toEqual(scenarios.map(({ name }) => name));
});

test.each(scenarios)(
  '$name',
  (scenario) => {
    const marks = MARKS[scenario.name];
    const { timeline, podSeconds, peakPods, objective } = runScenario(scenario, 'adaptive');
    expect.soft(latePercentOf(timeline), 'late').toBeLessThanOrEqual(marks.late);
    expect.soft(podSeconds, 'pod-seconds').toBeLessThanOrEqual(marks.podSeconds);
    expect.soft(peakPods, 'most pods').toBeLessThanOrEqual(marks.pods);
    expect.soft(objective?.result.state, 'objective').toBe(marks.objective);
    if (marks.calmFrom) expect.soft(latePercentOf(timeline.slice(marks.calmFrom)), 'late afterwards').toBeLessThan(1);
    if (marks.fewest)
      expect.soft(Math.min(...timeline.map(({ desired }) => desired))).toBeGreaterThanOrEqual(marks.fewest);
    if (marks.reason) expect.soft(timeline.map(({ reason }) => reason)).toContain(marks.reason);
  },
  180_000,
);

test('long streams that happen to end late teach no capacity', () => {
  const scenario = scenarios.find(({ name }) => name === 'long-streams');
  expect(runScenario(scenario, 'adaptive', { seed: 2 }).peakPods).toBeLessThanOrEqual(MARKS['long-streams'].pods);
});
