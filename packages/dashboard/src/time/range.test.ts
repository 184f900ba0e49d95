import { HOUR_MS } from '@tidegate/base';
import { expect, test } from 'vitest';
import { lastNight, lengthOf, panned, zoomedIn, zoomedOut } from './range.ts';

const hours = (from, to) => ({ fromMs: from * HOUR_MS, toMs: to * HOUR_MS });
const kept = hours(10, 100);

test('zooming and panning stop at the oldest time that is kept', () => {
  expect(zoomedOut(hours(20, 30), kept)).toEqual(hours(15, 35));
  expect(zoomedOut(hours(11, 21), kept)).toEqual(hours(10, 30));
  expect(panned(hours(12, 22), -1, kept)).toEqual(hours(10, 20));
});

test('a range that reaches the present follows it again', () => {
  expect(panned(hours(88, 98), 1, kept)).toEqual({ lastMs: 10 * HOUR_MS });
  expect(zoomedOut(hours(20, 90), kept)).toEqual({ lastMs: 90 * HOUR_MS });
});

test('zooming in stays within what was shown, and ends at ten seconds', () => {
  expect(zoomedIn(hours(20, 28), 27 * HOUR_MS)).toEqual(hours(24, 28));
  expect(lengthOf(zoomedIn({ fromMs: 0, toMs: 12_000 }, 6000))).toBe(10_000);
});

test.each([0, 7, 12, 23])('at %i o’clock, last night began the evening before', (hour) => {
  const local = (day, at) => new Date(2026, 2, day, at).getTime();
  expect(lastNight(local(1, hour))).toEqual({ fromMs: local(0, 18), toMs: local(1, 8) });
});
