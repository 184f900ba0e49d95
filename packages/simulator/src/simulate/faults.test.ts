// Faults that users reported in other autoscalers, with the loop closed around the model.
import { describe, expect, test } from 'vitest';
import { scenarios } from './scenarios.ts';
import { scenarioOf } from './sketch.ts';
import { runScenario } from './test-support/run.ts';

const builtIn = (name) => scenarios.find((each) => each.name === name);
const changesOf = ({ timeline }) =>
  timeline.map(({ desired }) => desired).filter((pods, at, all) => pods !== all[at - 1]);

test.each([
  ['soak', 54],
  ['cold-start', 100],
  ['shared-database', 150],
])(
  'under knative, %s explodes to %d pods',
  (name, untilPods) => {
    expect(runScenario(builtIn(name), 'knative', { untilPods }).peakPods).toBeGreaterThanOrEqual(untilPods);
  },
  60_000,
);

test('a single burst is not said to recur', () => {
  const sketch = { policy: { 'concurrency-limit': 8 }, app: { cpuMs: 0, waitMs: 250 }, replicas: 2, seconds: 600 };
  const rpsAt = (second) => (second >= 200 && second < 215 ? 320 : 40);
  const { timeline } = runScenario(scenarioOf({ ...sketch, rpsAt }), 'adaptive');
  const reasons = new Set(timeline.map(({ reason }) => reason));
  expect(reasons).toContain('recent-burst');
  expect(reasons).not.toContain('recurring-burst');
  expect(timeline.at(-1).desired).toBeLessThanOrEqual(3);
});

describe('clients that each wait for their reply', () => {
  const run = (policy, app, waitingAt, seconds) =>
    runScenario(
      scenarioOf({ policy, app: { cpuMs: 0, ...app }, clients: { waitingAt }, replicas: 0, seconds, rpsAt: () => 0 }),
      'adaptive',
    );

  test.each([20, 100, 1500])('one of them, with a limit of 1 and requests of %d ms, gets one pod', (waitMs) => {
    expect(run({ 'concurrency-limit': 1 }, { waitMs, startupMs: 2000 }, () => 1, 300).peakPods).toBe(1);
  });

  test('a rush of them adds pods without turning back', () => {
    const app = { waitMs: 250, sizeDeviation: 0.01, startupMs: 900 };
    const changes = changesOf(run({ target: 5, window: '6s' }, app, (second) => (second < 10 ? 10 : 40), 60));
    expect(changes).toEqual(changes.toSorted((a, b) => a - b));
    expect(changes.at(-1)).toBeOneOf([8, 9, 10, 11, 12]);
  });

  test.each([
    [{ 'concurrency-limit': 5 }, { waitMs: 200, startupMs: 5000 }],
    [{ target: 5 }, { cpuMs: 10, waitMs: 5, startupMs: 1000 }],
  ])(
    '40 of them settle under %o',
    (policy, app) => {
      const { timeline } = run(policy, app, (second) => (second < 60 ? 5 : 40), 600);
      expect(changesOf({ timeline: timeline.slice(400) })).toEqual([expect.toBeOneOf([8, 9, 10])]);
    },
    60_000,
  );
});
