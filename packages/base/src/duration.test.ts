import { expect, test } from 'vitest';
import { formatDuration, parseDurationMs, parseGoDurationMs, withoutDays } from './duration.ts';

test.each([
  ['0', 0, '0s'],
  ['250ms', 250, '250ms'],
  ['90s', 90_000, '1m30s'],
  ['1.1h', 3_960_000, '1h6m'],
  ['1h0m5s', 3_605_000, '1h5s'],
  ['1d', 86_400_000, '24h'],
  ['2d', 172_800_000, '48h'],
  ['2.5d', 216_000_000, '2d12h'],
  ['35d1m', 3_024_060_000, '35d1m'],
])('the duration %s is %i ms, written %s', (text, durationMs, written) => {
  expect([parseDurationMs(text), formatDuration(durationMs)]).toEqual([durationMs, written]);
});

test.each(['', '5', '-5s', '5 s', '1w', 'd', 's', '5s later'])('%j is not a duration', (text) => {
  expect(parseDurationMs(text)).toBeUndefined();
});

test('Go has no days', () => {
  expect(['3d', '1d12h', '36h'].map(parseGoDurationMs)).toEqual([undefined, undefined, 129_600_000]);
});

test('days can be written for a reader that has none', () => {
  expect(['1d12h', '1d0.5s', '90s', 'append'].map(withoutDays)).toEqual(['36h', '86400.5s', '90s', 'append']);
});
