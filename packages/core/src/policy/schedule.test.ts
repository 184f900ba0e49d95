import { expect, test } from 'vitest';
import { policyOf } from '../test-support/stories.ts';
import { parsePolicy } from './policy.ts';
import { parseSchedule } from './schedule.ts';

const periodsOf = (text) => parseSchedule(text).map(({ text, ...rest }) => rest);

test.each([
  'mon-fri 8:00-18:00 min-scale=10; sat,sun 22:00-06:00 max-scale=2',
  'Monday - Friday  08:00 - 18:00  min-scale = 10 ; Sat, Sun 22:00-06:00 max-scale=2;',
  'Mon-Fri\u00a008:00-18:00\tmin-scale=10;\r\nSat-Sun 22:00-06:00 max-scale=2\r\n',
])('%j reads as the tidy spelling does', (text) => {
  expect(periodsOf(text)).toEqual(periodsOf('Mon-Fri 08:00-18:00 min-scale=10; Sat,Sun 22:00-06:00 max-scale=2'));
});

test.each([
  ['Mon-Fri 08:00-25:00 min-scale=1', '"25:00" is not a time; write HH:MM'],
  ['Mon-Fri 8-18 min-scale=1', '"8" is not a time'],
  ['Mon-Fri 08:00 min-scale=1', 'write it as 08:00-18:00'],
  ['Mon-Fri 08:00–18:00 min-scale=1', 'write it as 08:00-18:00'],
  ['Mo-Fr 08:00-18:00 min-scale=1', '"Mo" is not a day; write Mon, Tue'],
  ['Mon, 08:00-18:00 min-scale=1', '"" is not a day'],
  ['08:00-08:00 min-scale=1', 'for a whole day, write 00:00-24:00'],
  ['24:00-06:00 min-scale=1', 'write 00:00 with the next day'],
  ['Mon-Fri 08:00-18:00', 'it sets nothing; end it with min-scale=N'],
  ['min-scale=3', 'it has no time'],
  ['Sat minscale=1', 'cannot set "minscale"; did you mean min-scale?'],
  ['Sat min-scale=-1', 'min-scale must be a whole number from 0, not "-1"'],
  ['Sat min-scale=1 min-scale=2', 'it sets min-scale twice'],
  ['Sat min-scale=5 max-scale=2', 'min-scale 5 is above max-scale 2'],
  ['Sat min-scale=1\nSun min-scale=2', 'put a ; before "Sun"'],
  ['2026-11-27..2026-11-30 min-scale=1', 'write it as 2026-11-27T00:00'],
  ['2026-02-30T00:00..2026-11-30T00:00 min-scale=1', '"2026-02-30T00:00" is not a date and time'],
  ['2026-11-27T00:00Z..2026-11-30T00:00Z min-scale=1', 'leave it out, and set schedule-time-zone'],
  ['2026-11-30T00:00..2026-11-27T00:00 min-scale=1', 'it must end after it starts'],
  ['cron(0 6 * * 1-5) min-scale=1', 'a start and an end, with .. between them'],
  ['cron(0 0 6 * * 1)..cron(0 7 * * 1) min-scale=1', 'does not have five fields'],
  ['cron(0 26 * * 1)..cron(0 7 * * 1) min-scale=1', '"cron(0 26 * * 1)" cannot be read'],
  ['cron(0 6 30 2 *)..cron(0 7 * * 1) min-scale=1', 'never comes'],
  ['cron(0 6 * * 1)..cron(0 6 * * 1) min-scale=1', 'starts and ends at the same times'],
])('%j is refused with its place and the fix', (span, fix) => {
  const read = () => policyOf({ schedule: `Sun min-scale=1; ${span}` });
  expect(read).toThrow('tidegate.dev/schedule: in span 2, "');
  expect(read).toThrow(fix);
});

test('a schedule past its limits is refused', () => {
  expect(() => parseSchedule('Sun min-scale=1;'.repeat(65))).toThrow('it has 65 spans, and the most is 64');
  expect(() => parseSchedule('x'.repeat(1e6))).toThrow('the most is 8192');
});

test.each(['Berlin', 'Europe/Atlantis', 'BST', '+01:00'])('the zone %s is refused', (zone) => {
  expect(() => policyOf({ 'schedule-time-zone': zone })).toThrow('must be an IANA time zone such as Europe/Berlin');
});

test("no span gets past the operator's limit", () => {
  const read = (schedule) =>
    parsePolicy({ 'tidegate.dev/schedule': schedule }, { defaults: { 'max-scale-limit': '10' } });
  for (const key of ['min-scale', 'max-scale', 'paused-replicas']) {
    expect(() => read(`Sun ${key}=11`)).toThrow('span "Sun", 11 is above max-scale-limit 10');
  }
  expect(read('Sun max-scale=10').schedule).toHaveLength(1);
});
