import { expect, test } from 'vitest';
import { periodsOf } from '../charts/reading.ts';
import { UNOBSERVED } from './marks.ts';
import { Timeline } from './timeline.ts';

const at = (second, fields = {}) => ({
  time: new Date(second * 1000).toISOString(),
  shard: 'a',
  loadKnown: true,
  metric: 'concurrency',
  currentConcurrency: second,
  replicas: 1,
  readyReplicas: 1,
  desiredReplicas: 1,
  ...fields,
});
const seconds = (from, to) => ({ fromMs: from * 1000, toMs: to * 1000 });

function published(...decisions) {
  const timeline = new Timeline();
  for (const decision of decisions) timeline.addPublished(decision);
  return timeline;
}
const gapsOf = (timeline, period, doubts = []) => periodsOf(timeline.readings(period, doubts), UNOBSERVED);

test('decisions that arrive after fresh ones, or twice, take their place in time', () => {
  const timeline = new Timeline();
  for (const second of [8, 9]) timeline.addFresh(at(second));
  for (const second of [1, 3, 5, 3, 9]) timeline.addPublished(at(second));
  const loadsFrom = (second) => timeline.readings(seconds(second, 10), []).map(({ values }) => values.current);
  expect(loadsFrom(1)).toEqual([1, 3, 5, 8, 9]);
  expect(loadsFrom(4)).toEqual([3, 5, 8, 9]);
});

test('from one heartbeat to the next, load stays level instead of sloping', () => {
  const [first] = published(at(0), at(30)).readings(seconds(0, 31), []);
  expect(first).toMatchObject({ ...seconds(0, 30), values: { current: 0 } });
  expect(first.isSample).toBeUndefined();
});

test('a silence that is longer than a heartbeat is a gap, and at zero a heartbeat is longer', () => {
  const atZero = { replicas: 0, readyReplicas: 0, desiredReplicas: 0 };
  expect(gapsOf(published(at(0), at(100)), seconds(0, 101))).toEqual([seconds(1, 100)]);
  expect(gapsOf(published(at(0)), seconds(0, 100))).toEqual([seconds(1, 100)]);
  expect(gapsOf(published(at(0, atZero), at(300)), seconds(0, 301))).toEqual([]);
});

test('a shorter silence is a gap if the shard changed, did not answer, or is in doubt', () => {
  const [period, gap] = [seconds(0, 21), [seconds(1, 20)]];
  expect(gapsOf(published(at(0), at(20, { shard: 'b' })), period)).toEqual(gap);
  const timeline = published(at(0), at(20));
  expect(gapsOf(timeline, period, [seconds(30, 40)])).toEqual([]);
  expect(gapsOf(timeline, period, [seconds(10, 11)])).toEqual(gap);
  timeline.addOutage(10_000);
  expect(gapsOf(timeline, period)).toEqual(gap);
});

test('unknown load and an unknown percentile are absent, not zero', () => {
  const timeline = published(at(0, { loadKnown: false, objective: { objectiveMs: 300 } }));
  const [{ values, marks }] = timeline.readings(seconds(0, 1), []);
  expect(values).toEqual({ ready: 1, desired: 1, objectiveMs: 300 });
  expect(marks).toEqual(['load-unknown']);
});

test('its changes leave out heartbeats, and what the history has already', () => {
  const timeline = published(...[1, 1, 2, 2, 1].map((desiredReplicas, second) => at(second, { desiredReplicas })));
  const timesAfter = (timeMs) => timeline.changesAfter(timeMs).map(({ time }) => Date.parse(time));
  expect(timesAfter(0)).toEqual([2000, 4000]);
  expect(timesAfter(2000)).toEqual([4000]);
});

test('a page left open keeps an hour', () => {
  const timeline = new Timeline();
  for (let second = 0; second < 8000; second++) timeline.addFresh(at(second));
  expect(timeline.firstMs).toBe((7999 - 3601) * 1000);
});
