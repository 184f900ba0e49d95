import { expect, test } from 'vitest';
import { formatDuration, parseDurationMs } from './duration.ts';

test.each([
  ['0', 0, '0s'],
  ['250ms', 250, '250ms'],
  ['90s', 90_000, '1m30s'],
  ['1.1h', 3_960_000, '1h6m'],
  ['1h0m5s', 3_605_000, '1h5s'],
])('the duration %s is %i ms, written %s', (text, durationMs, written) => {
  expect([parseDurationMs(text), formatDuration(durationMs)]).toEqual([durationMs, written]);
});

test.each(['', '5', '-5s', '5 s', '1d', 's', '5s later'])('%j is not a duration', (text) => {
  expect(parseDurationMs(text)).toBeUndefined();
});
