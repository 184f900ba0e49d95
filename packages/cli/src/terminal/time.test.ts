import { afterEach, expect, test, vi } from 'vitest';
import { formatExactly, formatRange } from './time.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['UTC', '2026-01-31T23:02:11.482Z', '2026-01-31 23:02 to 2026-02-01 00:02 (UTC)'],
  ['Asia/Kolkata', '2026-02-01T04:32:11.482+05:30', '2026-02-01 04:32 to 05:32 (UTC+5:30)'],
  ['Pacific/Honolulu', '2026-01-31T13:02:11.482-10:00', '2026-01-31 13:02 to 14:02 (UTC-10)'],
])('in %s, a time is written %s', (zone, exact, range) => {
  vi.stubEnv('TZ', zone);
  const timeMs = Date.parse('2026-01-31T23:02:11.482Z');
  expect([formatExactly(timeMs), Date.parse(exact), formatRange(timeMs, timeMs + 3_600_000)]).toEqual([
    exact,
    timeMs,
    range,
  ]);
});

test('a range across a change of the clocks names both offsets', () => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  expect(formatRange('2026-10-25T00:30:00Z', '2026-10-25T01:30:00Z')).toBe(
    '2026-10-25 02:30 (UTC+2) to 2026-10-25 02:30 (UTC+1)',
  );
});
