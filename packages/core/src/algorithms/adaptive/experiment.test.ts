import { expect, test } from 'vitest';
import { Experiment } from './experiment.ts';
import { secondOf } from './test-support/loads.ts';

const RPS = 1000;

/** A fleet of 4 that always takes what it may have, at once. `completes(pods, second)` is what it can do. */
function run(seconds, completes, { neededPodsAt = () => 4, isSlowAt = () => true } = {}) {
  const experiment = new Experiment();
  const timeline = [];
  let [pods, queued] = [4, 0];
  for (let second = 0; second < seconds; second++) {
    const completed = Math.min(completes(pods, second), RPS + queued);
    queued += RPS - completed;
    const load = secondOf({ rps: RPS, completed, serviceSeconds: completed / 2, queued, concurrency: queued, pods });
    const circumstances = { isSlow: isSlowAt(second), neededPods: neededPodsAt(second) };
    experiment.record(load, { ...circumstances, isThrottled: false, awaitsPods: false });
    timeline.push({ ceiling: experiment.ceiling, isNotHelping: experiment.isNotHelping, result: experiment.result });
    if (second >= 5) pods = Math.min(experiment.ceiling, 100);
  }
  return timeline;
}

const stepsOf = (timeline) => timeline.map(({ ceiling }) => ceiling).filter((pods, at, all) => pods !== all[at - 1]);

test('a healthy app has no ceiling', () => {
  expect(stepsOf(run(30, () => RPS, { isSlowAt: () => false }))).toEqual([Infinity]);
});

test('pods that each add their share are followed by four times as many', () => {
  const timeline = run(30, (pods) => 25 * pods);
  expect(stepsOf(timeline).slice(0, 2)).toEqual([12, 48]);
  expect(timeline.some(({ isNotHelping }) => isNotHelping)).toBe(false);
});

test('pods that add nothing are given back, and a small step is tried ever more rarely', () => {
  const timeline = run(400, () => 200);
  expect(stepsOf(timeline)).toEqual([12, 4, 6, 4, 6, 4, 6, 4, 6, 4]);
  const trials = timeline.flatMap(({ ceiling }, at) => (ceiling === 6 && timeline[at - 1].ceiling === 4 ? [at] : []));
  expect(trials.slice(1).map((at, index) => Math.floor((at - trials[index]) / 10))).toEqual([6, 12, 12]);
  expect(timeline[20].result).toMatchObject({ usefulPods: 4, triedPods: 12 });
  // Or an alert on the condition would clear at each trial.
  expect(timeline.slice(20).every(({ isNotHelping }) => isNotHelping)).toBe(true);
});

test('a bottleneck that eases is answered within seconds', () => {
  const timeline = run(70, (pods, second) => (second < 60 ? 200 : 120 * pods));
  expect(timeline[59]).toMatchObject({ ceiling: 4, isNotHelping: true });
  expect(timeline[62].isNotHelping).toBe(false);
  expect(timeline[62].ceiling).toBeGreaterThanOrEqual(12);
});

test('a size that was only glimpsed, while the trouble set in, is no proof against more pods', () => {
  const experiment = new Experiment();
  const circumstances = { isSlow: true, isThrottled: false, awaitsPods: false, neededPods: 4 };
  // Three pods still finish some of the healthy app's work. From then on each completes 100 a second.
  for (const [second, [pods, completed]] of [[3, 700], [3, 500], ...Array(8).fill([4, 400])].entries()) {
    const queued = 500 * second;
    experiment.record(secondOf({ rps: RPS, completed, queued, concurrency: queued, pods }), circumstances);
  }
  expect(experiment.isWary).toBe(false);
  expect(experiment.ceiling).toBe(12);
});

test('one pod is not compared with the part of it that served in its first second', () => {
  const experiment = new Experiment();
  const circumstances = { isSlow: true, isThrottled: true, awaitsPods: false, neededPods: 1 };
  for (const pods of [0.4, ...Array(60).fill(1)]) {
    experiment.record(secondOf({ rps: 100, concurrency: 100, pods }), circumstances);
    expect(experiment.result).toBeUndefined();
  }
});

test('load that really grows raises the ceiling at once', () => {
  const timeline = run(30, () => 200, { neededPodsAt: (second) => (second < 25 ? 4 : 9) });
  expect([24, 25].map((second) => timeline[second].ceiling)).toEqual([4, 9]);
});

test('all is forgotten when the slowdown ends', () => {
  const timeline = run(30, () => 200, { isSlowAt: (second) => second < 29 });
  expect(timeline.at(-1)).toEqual({ ceiling: Infinity, isNotHelping: false, result: undefined });
});
