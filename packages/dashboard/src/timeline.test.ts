import { expect, test } from 'vitest';
import { periodsOf, Timeline } from './timeline.ts';

const at = (second, fields = {}) => ({
  time: new Date(second * 1000).toISOString(),
  loadKnown: true,
  metric: 'concurrency',
  currentConcurrency: second,
  desiredReplicas: 1,
  ...fields,
});

test('history that arrives after fresh decisions, or twice, takes its place in time', () => {
  const timeline = new Timeline();
  for (const second of [8, 9]) timeline.addFresh(at(second));
  for (const second of [1, 3, 5, 3, 9]) timeline.addPublished(at(second));
  expect(timeline.since(0).map(({ current }) => current)).toEqual([1, 3, 5, 8, 9]);
  expect(timeline.since(4000).map(({ current }) => current)).toEqual([3, 5, 8, 9]);
});

test('across a gap between decisions, load stays level instead of sloping', () => {
  const timeline = new Timeline();
  for (const second of [0, 300]) timeline.addPublished(at(second));
  expect(timeline.since(0).map(({ timeMs, current }) => `${timeMs / 1000} s: ${current}`)).toEqual([
    '0 s: 0',
    '299 s: 0',
    '300 s: 300',
  ]);
});

test('unknown load is a gap, not a zero', () => {
  const timeline = new Timeline();
  timeline.addFresh(at(0, { loadKnown: false }));
  expect(timeline.since(0)).toMatchObject([{ current: null, average: null }]);
});

test('an unknown percentile is a gap, under an objective that goes on', () => {
  const timeline = new Timeline();
  for (const [second, objective] of [undefined, { objectiveMs: 300 }, { objectiveMs: 300, latencyMs: 80 }].entries())
    timeline.addFresh(at(second, { objective }));
  expect(timeline.since(0).map(({ latencyMs, objectiveMs }) => [latencyMs, objectiveMs])).toEqual([
    [null, null],
    [null, 300],
    [80, 300],
  ]);
});

test('recent decisions leave out heartbeats, and come newest first', () => {
  const timeline = new Timeline();
  for (const [second, desiredReplicas] of [1, 1, 2, 2, 1].entries())
    timeline.addPublished(at(second, { desiredReplicas }));
  expect(timeline.changes(10).map(({ currentConcurrency }) => currentConcurrency)).toEqual([4, 2, 0]);
});

test('a period runs until the first sample without its mark', () => {
  const samples = [false, true, true, false, true].map((panic, timeMs) => ({ timeMs, panic }));
  expect(periodsOf(samples, 'panic')).toEqual([
    { fromMs: 1, toMs: 3 },
    { fromMs: 4, toMs: 4 },
  ]);
});

test('a page left open keeps an hour', () => {
  const timeline = new Timeline();
  for (let second = 0; second < 8000; second++) timeline.addFresh(at(second));
  expect(timeline.since(0).length).toBeLessThan(3605);
});
