import { expect, test } from 'vitest';
import { DEFAULT_BEHAVIOR } from './behavior.ts';
import { Incumbent } from './incumbent.ts';

const RPS = { kind: 'rps', windowMs: 1000, target: 10, perPod: true, activation: 0 };

/** Gives each second at which the number of pods changed, with the new number. */
function changesOf(settings, { replicas = 1, seconds, rpsAt = (_) => 0, coresAt = (_) => 0, inFlightAt = (_) => 0 }) {
  const incumbent = new Incumbent(
    { minReplicas: 1, maxReplicas: 100, behavior: DEFAULT_BEHAVIOR, triggers: [RPS], ...settings },
    1,
  );
  const changes = {};
  for (let second = 0, arrivals = 0; second <= seconds; second++) {
    arrivals += rpsAt(second);
    const load = { arrivals, inFlight: inFlightAt(second), cpuUtilization: coresAt(second) / replicas };
    const { desiredReplicas } = incumbent.decide({ replicas, readyReplicas: replicas, ...load }, second * 1000);
    if (desiredReplicas !== replicas) changes[second] = desiredReplicas;
    replicas = desiredReplicas;
  }
  return changes;
}

const rules = (direction, changes) => ({
  behavior: { ...DEFAULT_BEHAVIOR, [direction]: { ...DEFAULT_BEHAVIOR[direction], ...changes } },
});
const POLICIES = [
  { type: 'Pods', value: 4, periodMs: 60_000 },
  { type: 'Percent', value: 10, periodMs: 60_000 },
];

test.each([
  ['Max', { 15: 72, 75: 64, 135: 57 }],
  ['Min', { 15: 76, 75: 72, 135: 68 }],
  ['Disabled', {}],
])('with selectPolicy %s, 80 pods go down as %j', (select, changes) => {
  const settings = rules('down', { stabilizationMs: 0, select, policies: POLICIES });
  expect(changesOf(settings, { replicas: 80, seconds: 140 })).toEqual(changes);
});

test('a window for scaling up waits until the load has lasted', () => {
  expect(changesOf(rules('up', { stabilizationMs: 60_000 }), { seconds: 70, rpsAt: () => 30 })).toEqual({ 60: 3 });
});

test('the largest metric wins, within the bounds', () => {
  const settings = { minReplicas: 2, maxReplicas: 7, triggers: [RPS, { kind: 'cpu', coresPerPod: 0.125 }] };
  expect(changesOf(settings, { seconds: 60, rpsAt: () => 10, coresAt: () => 1 })).toEqual({ 0: 2, 16: 6, 31: 7 });
});

const sleep = { idleReplicas: 0, pollingMs: 30_000, cooldownMs: 100_000 };

test('KEDA wakes at a poll that is above its activation, and sleeps at the first one after its cooldown', () => {
  const settings = { minReplicas: 0, sleep, triggers: [{ ...RPS, activation: 2 }] };
  const rpsAt = (second) => (second > 40 && second < 100 ? 5 : 2);
  expect(changesOf(settings, { replicas: 0, seconds: 300, rpsAt })).toEqual({ 60: 1, 210: 0 });
});

test('the HTTP add-on wakes at once', () => {
  const settings = { minReplicas: 0, sleep, intercepts: true };
  expect(changesOf(settings, { replicas: 0, seconds: 200, inFlightAt: (second) => Number(second === 41) })).toEqual({
    41: 1,
    150: 0,
  });
});
