import { describe, expect, test } from 'vitest';
import { readDateMs } from '../reading/dates.ts';
import { read } from '../traffic/test-support/read.ts';
import { readTotals } from './totals.ts';

const totals = async (text, options) =>
  [...(await readTotals({ name: 'totals', chunks: [Buffer.from(text)] }, 'concurrency', options))].map(
    ({ second, load }) => [second, load?.concurrency],
  );

describe('totals', () => {
  test.each([
    'second,concurrency\n0,1234.5\n1,\n2,0.25\n',
    '\ufeffSecond;Concurrency\r\n0;1.234,5\r\n1;\r\n2;0,25\r\n',
    'Load of checkout, by second\n\nSECOND\tCONCURRENCY\n0\t1 234.5\n\n\t\n1\tN/A\n2\t.25',
    'concurrency|note|second\n0.25||2\n|"a|b"|1\n1,234.5||0\n',
    Buffer.from('\ufeffsecond,concurrency\r\n0,"1,234.5"\r\n1,\r\n2,2.5E-1\r\n', 'utf16le'),
  ])('are read as people save them (%#)', async (text) => {
    expect(await totals(text)).toEqual([
      [0, 1234.5],
      [1, undefined],
      [2, 0.25],
    ]);
  });

  test.each([
    ['a,b\n1,2', 'no header row was found; it needs the columns second and concurrency'],
    ['second,rps\n1,2', 'there is no column concurrency'],
    ['second,concurrency\n', 'no rows under the header on line 1'],
    ['second,concurrency\n0,1\n\n1,lots', 'line 4: "lots" in column "concurrency" is not a number'],
    ['second,concurrency\n0,-1', 'line 2: "-1" in column "concurrency" is not a number'],
    ['second,concurrency\n0,1,5', "line 2: more values than the header's 2"],
    ['second;concurrency\n0;1.234', 'could have decimals or thousands'],
    ['second,concurrency\n0,1\n0,2', 'line 3: "0" in column "second" is there twice'],
    ['second,concurrency,ready\n0,1,1.5', 'is not a whole number of pods'],
    ['second,concurrency\n0,1\n15,2', 'more than a second apart'],
  ])('%j is refused', async (text, message) => {
    await expect(totals(text)).rejects.toThrow(message);
  });

  test('an option settles what the file leaves open', async () => {
    expect(await totals('second;concurrency\n0;1.234', { decimal: 'comma' })).toEqual([[0, 1234]]);
  });
});

test.each([
  '2026-03-04T17:05:06.5Z',
  '2026-03-04 19:05:06,500+02:00',
  '2026/3/4 17:05:06.5 UTC',
  '04.03.2026 17:05:06.5',
  '4/3/26 5:05:06.5 PM',
  '[04/Mar/2026:12:05:06.5 -0500]',
  'Wed, 4 March 2026 17:05:06.5 GMT',
  'Mar 4, 2026, 5:05:06.5 pm',
])('the time %s is read', (text) => {
  expect(readDateMs(text, 'day-first')).toBe(Date.UTC(2026, 2, 4, 17, 5, 6, 500));
});

test.each([
  ['4th Sept. 99 at 12:05 a.m.', Date.UTC(2099, 8, 4, 0, 5)],
  ['20260304T17:05-00:30', Date.UTC(2026, 2, 4, 17, 35)],
  ['2026-Mar-04 24:30', Date.UTC(2026, 2, 5, 0, 30)],
  ['2016-12-31T23:59:60Z', Date.UTC(2017, 0, 1)],
  ['00:00:00.00025', 0.25],
])('the rarer spelling %s is read', (text, timeMs) => {
  expect(readDateMs(text, 'day-first')).toBe(timeMs);
});

test.each(['03.04.2026', '13/04/2026', '03/04/202', '03/04/2026 13:00 am'])('%j is not a month-first time', (text) => {
  expect(readDateMs(text, 'month-first')).toBeUndefined();
});

test.each(['2026-02-31 10:00', '2026-03-04 25:00', 'soon', ''])('%j is not a time', (text) => {
  expect(readDateMs(text, 'day-first')).toBeUndefined();
});

describe('traffic', () => {
  const describeTraffic = async (text, options) => (await read(text, options)).description;

  test.each([
    ['time\n0.5\n3.25\n10.5', '3 requests over 11s'],
    ['timestamp,duration_ms\n1800000000100,20\n1800000004350,30', '2 requests with their durations over 5.3s'],
    ['Date;Time\n04.03.2026;23:59:59.5\n05.03.2026;00:00:01.0', '2 requests over 2.5s'],
    ['time,rps\n2026-03-04 10:00,2\n2026-03-04 10:01,4', '2 rates (about 360 requests) over 2m'],
    ['time,rps\n23:59,2\n00:00,4', '2 rates (about 360 requests) over 2m'],
    ['minute,reqs\n0,60\n1,30', '2 counts (about 90 requests) over 2m'],
    ['minute,req/s\n0,2\n1,4', '2 rates (about 360 requests) over 2m'],
    ['minute,requests\n0,60\n1,30\n5,10', '3 counts (about 100 requests) over 6m'],
    ['time,rps\n03/04/2026 10:00,2\n03/04/2026 10:01,4', '2 rates (about 360 requests) over 2m'],
    ['time,rps\n03/12/2026 23:59,2\n03/13/2026 00:00,4', '2 rates (about 360 requests) over 2m'],
  ])('%j is %s', async (text, description) => {
    expect(await describeTraffic(text)).toBe(description);
  });

  test.each([
    [
      'time\n03/04/2026 23:59\n04/04/2026 00:00',
      'line 3: "04/04/2026 00:00" in column "time" could have the day or the month first',
    ],
    ['time\n46085.5\n46085.6', "could be seconds or a spreadsheet's date"],
    ['time,value\n0,5\n60,7\n120,9', 'call one of "value" rps or requests'],
    ['time,value\n0,5\n60,7\n120,9\n240,9\n300,4', 'call one of "value" rps or requests'],
    ['time,latency\n0,5', 'has no unit; call it duration_ms or duration_seconds'],
    ['time,rps\n0,5\n60,', 'line 3: "" in column "rps" has no value'],
    ['time\n2026-03-04 10:00\nyesterday', 'line 3: "yesterday" in column "time" is not a time'],
    ['time\n2026-03-04 10:00\n1970-01-01 00:00', 'over 31 days after the earliest time, on line 3'],
  ])('%j is refused', async (text, message) => {
    await expect(describeTraffic(text)).rejects.toThrow(message);
  });
});
