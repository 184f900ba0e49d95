import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { DateTime } from 'luxon';
import { describe, expect, test } from 'vitest';
import { createScaler, parsePolicy } from '../index.ts';
import { desired, policyOf, Story } from '../test-support/stories.ts';
import { Timetable } from './timetable.ts';

const at = (time) => DateTime.fromISO(time).toMillis();
const timetableOf = (schedule, zone = 'UTC', keys = {}) =>
  new Timetable(policyOf({ schedule, 'schedule-time-zone': zone, ...keys }));

/** The times from `from` on at which min-scale changes, in UTC, found by asking when the next change is due. */
function changesOf(timetable, from, hours) {
  const changes = [];
  let minScale = timetable.boundsAt(at(from)).minScale;
  for (let nowMs = at(from); nowMs < at(from) + hours * HOUR_MS; nowMs += timetable.dueInMs(nowMs, 0)) {
    const before = minScale;
    minScale = timetable.boundsAt(nowMs).minScale;
    if (minScale !== before) changes.push(`${DateTime.fromMillis(nowMs).toUTC().toFormat('ccc HH:mm')} ${minScale}`);
  }
  return changes;
}

test.each([
  ['Mon-Fri 08:00-18:00 min-scale=10', ['Fri 08:00 10', 'Fri 18:00 0', 'Mon 08:00 10', 'Mon 18:00 0']],
  [
    'cron(0 8 * * 1-5)..cron(0 18 * * 1-5) min-scale=10',
    ['Fri 08:00 10', 'Fri 18:00 0', 'Mon 08:00 10', 'Mon 18:00 0'],
  ],
  // An end that comes more often than the start does not put the weekend in the span.
  ['cron(0 8 * * MON-FRI)..cron(0 18 * * *) min-scale=1', ['Fri 08:00 1', 'Fri 18:00 0', 'Mon 08:00 1', 'Mon 18:00 0']],
  ['Sat,Sun 22:00-06:00 min-scale=2', ['Sat 22:00 2', 'Sun 06:00 0', 'Sun 22:00 2', 'Mon 06:00 0']],
  ['Sat-Sun min-scale=3', ['Sat 00:00 3', 'Mon 00:00 0']],
  ['2026-11-28T12:00..2026-11-30T00:00 min-scale=50', ['Sat 12:00 50', 'Mon 00:00 0']],
  ['Sat min-scale=5; Sat 12:00-13:00 min-scale=1', ['Sat 00:00 5', 'Sat 12:00 1', 'Sat 13:00 5', 'Sun 00:00 0']],
  ['Sat 12:00-13:00 min-scale=1; Sat min-scale=5', ['Sat 00:00 5', 'Sun 00:00 0']],
])('%s', (schedule, changes) => {
  expect(changesOf(timetableOf(schedule), '2026-11-27T00:00Z', 96)).toEqual(changes);
});

test('a span has its start and not its end', () => {
  for (const span of ['08:00-18:00', 'cron(0 8 * * *)..cron(0 18 * * *)', '2026-11-27T08:00..2026-11-27T18:00']) {
    const times = ['07:59:59.999', '08:00', '17:59:59.999', '18:00'].map((time) => at(`2026-11-27T${time}Z`));
    expect(times.map((timeMs) => timetableOf(`${span} min-scale=1`).boundsAt(timeMs).minScale)).toEqual([0, 1, 1, 0]);
  }
});

// In Berlin, 02:00 becomes 03:00 at 01:00 UTC on 29 March, and 03:00 becomes 02:00 at 01:00 UTC on 25 October.
describe.each([
  ['in days and times', (from, to) => `${from}-${to}`],
  ['in cron', (...times) => times.map((time) => `cron(${+time.slice(3)} ${+time.slice(0, 2)} * * *)`).join('..')],
])('when the clocks change, %s', (_, spanOf) => {
  const night = (day, from, to) => changesOf(timetableOf(`${spanOf(from, to)} min-scale=1`, 'Europe/Berlin'), day, 12);

  test('a span in the hour that is skipped never holds, and one that begins there begins with the change', () => {
    expect(night('2026-03-28T22:00Z', '02:15', '02:45')).toEqual([]);
    expect(night('2026-03-28T22:00Z', '02:30', '04:00')).toEqual(['Sun 01:00 1', 'Sun 02:00 0']);
    expect(night('2026-03-28T22:00Z', '01:00', '02:30')).toEqual(['Sun 00:00 1', 'Sun 01:00 0']);
  });

  test('a span in the hour that is repeated holds twice, and one around it lasts an hour longer', () => {
    const twice = ['Sun 00:15 1', 'Sun 00:45 0', 'Sun 01:15 1', 'Sun 01:45 0'];
    expect(night('2026-10-24T22:00Z', '02:15', '02:45')).toEqual(twice);
    expect(night('2026-10-24T22:00Z', '01:00', '04:00')).toEqual(['Sat 23:00 1', 'Sun 03:00 0']);
  });
});

test('at any moment, in any order, a span holds exactly when the local time is in it', () => {
  let seed = 16;
  const below = (limit) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const clock = (minute) => `${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, '0')}`;
  const cron = (minute, day) => `cron(${minute % 60} ${Math.floor(minute / 60)} * * ${day % 7})`;
  const nights = [
    ['America/New_York', '2026-03-08T07:00Z'],
    ['America/Santiago', '2026-04-05T03:00Z'],
    ['Australia/Lord_Howe', '2026-10-03T15:30Z'],
    ['Asia/Kathmandu', '2026-01-04T00:00Z'],
  ];
  let inside = 0;
  for (let round = 0; round < 40; round++) {
    const [zone, change] = nights[round % nights.length];
    const [day, start, length] = [6 + below(2), below(1440), 1 + below(1439)];
    const end = (start + length) % 1440;
    const weekly = `${day === 6 ? 'Sat' : 'Sun'} ${clock(start)}-${clock(end)}`;
    const byCron = `${cron(start, day)}..${cron(end, end < start ? day + 1 : day)}`;
    const timetables = [weekly, byCron].map((span) => timetableOf(`${span} min-scale=1`, zone));
    for (let trial = 0; trial < 12; trial++) {
      const nowMs = at(change) - DAY_MS + below(2 * DAY_MS);
      const { weekday, hour, minute } = DateTime.fromMillis(nowMs, { zone });
      const holds = (((weekday - day + 7) % 7) * 1440 + hour * 60 + minute - start + 10_080) % 10_080 < length;
      inside += Number(holds);
      const answers = timetables.map((timetable) => timetable.boundsAt(nowMs).minScale === 1);
      expect(answers, `${weekly} in ${zone} at ${nowMs}`).toEqual([holds, holds]);
    }
  }
  expect(inside).toBeGreaterThan(50);
});

test('the edges of spans that a later one hides are not looked at', () => {
  const flickering = 'cron(*/2 * * * *)..cron(1-59/2 * * * *) min-scale=1;';
  const timetable = timetableOf(`${flickering.repeat(63)} 00:00-23:00 min-scale=2`);
  expect(timetable.dueInMs(at('2026-11-27T00:00Z'), 0)).toBe(23 * HOUR_MS);
});

test('it tells the span in force and the next change', () => {
  const timetable = timetableOf('Mon-Fri 08:00-18:00 min-scale=10; 17:00-19:00 max-scale=4', 'Europe/Berlin');
  expect(timetable.describe(at('2026-11-27T14:30Z'))).toBe(
    'the schedule has "Mon-Fri 08:00-18:00 min-scale=10" in force; that changes to "Mon-Fri 08:00-18:00 min-scale=10" and "17:00-19:00 max-scale=4" in 1h30m, on Fri 2026-11-27 17:00 Europe/Berlin',
  );
  expect(timetableOf('2020-01-01T00:00..2020-01-02T00:00 min-scale=1').describe(at('2026-11-27T14:30Z'))).toBe(
    'the schedule has no span in force, and no change in sight',
  );
});

describe('a scaler', () => {
  const decideAt = (time, keys, fleet = {}) =>
    createScaler(policyOf(keys)).decide({ replicas: 0, readyReplicas: 0, ...fleet }, at(time));
  // A story starts on a Friday at 08:00 UTC.
  const KEYS = { target: 10, window: '6s', 'scale-to-zero-grace-period': '1s' };

  test('that starts in the middle of a span applies it at once', () => {
    expect(decideAt('2026-11-27T03:00Z', { schedule: 'Thu 22:00-06:00 min-scale=4' })).toMatchObject({
      desiredReplicas: 4,
      reason: 'schedule',
      explanation: expect.stringContaining("min-scale is 4 in the schedule's span Thu 22:00-06:00"),
    });
  });

  test('lets max-scale win where the bounds cross, and a pause by hand win over the schedule', () => {
    const podsUnder = (keys) => decideAt('2026-11-27T03:00Z', keys).desiredReplicas;
    expect(podsUnder({ schedule: 'Fri min-scale=9', 'max-scale': 5 })).toBe(5);
    expect(podsUnder({ schedule: 'Fri max-scale=2', 'min-scale': 5 })).toBe(2);
    expect(podsUnder({ schedule: 'Fri min-scale=0', 'min-scale': 5 })).toBe(0);
    expect(podsUnder({ schedule: 'Fri paused-replicas=7', 'max-scale': 5 })).toBe(7);
    expect(podsUnder({ schedule: 'Fri paused-replicas=7', 'paused-replicas': 3 })).toBe(3);
  });

  test("keeps to the operator's limit where a span lifts its own", () => {
    const policy = parsePolicy(
      { 'tidegate.dev/schedule': 'Fri max-scale=0' },
      { defaults: { 'max-scale-limit': '8' } },
    );
    expect(new Timetable(policy).boundsAt(at('2026-11-27T03:00Z')).maxScale).toBe(8);
  });

  test('is capped by a span, says that more is needed, and grows when it ends', () => {
    const story = new Story({ ...KEYS, schedule: '08:00-08:01 max-scale=2' }, 2);
    expect(story.run(50, 80).at(-1)).toMatchObject({
      desiredReplicas: 2,
      reason: 'schedule',
      conditions: ['at-max-scale'],
    });
    expect(story.run(20, 80).at(-1).desiredReplicas).toBeGreaterThanOrEqual(8);
  });

  test('goes to zero under load in a span that pauses it there, and comes back after', () => {
    const story = new Story({ ...KEYS, schedule: '08:01-08:02 paused-replicas=0' }, 2);
    expect(desired(story.run(119, 15)).slice(65)).toEqual(Array(54).fill(0));
    expect(story.run(10, 15).at(-1).desiredReplicas).toBeGreaterThan(0);
  });

  /** Gives the seconds before 09:00 at which it first asks for 10 pods. */
  function secondsEarly(startSeconds, { restarts = false, before = '' } = {}) {
    const policy = policyOf({
      'count-requests': false,
      schedule: `08:00-08:30 min-scale=1; 09:00-10:00 min-scale=10; ${before}`,
    });
    let scaler = createScaler(policy);
    scaler.decide({ replicas: 0, readyReplicas: 0 }, at('2026-11-27T08:00Z') - 1);
    scaler.decide({ replicas: 1, readyReplicas: 0 }, at('2026-11-27T08:00Z'));
    scaler.decide({ replicas: 1, readyReplicas: 1 }, at('2026-11-27T08:00Z') + startSeconds * 1000);
    if (restarts) scaler = createScaler(policy, { snapshot: scaler.snapshot() });
    // It is asked only when it says that it is due, as an idle revision is.
    let nowMs = at('2026-11-27T08:40Z');
    while (scaler.decide({ replicas: 0, readyReplicas: 0 }, nowMs).desiredReplicas < 10)
      nowMs += scaler.scheduleDueInMs;
    return (at('2026-11-27T09:00Z') - nowMs) / 1000;
  }

  test('raises a minimum early by the start-up time that it has measured, and by five minutes at most', () => {
    expect([secondsEarly(40), secondsEarly(40, { restarts: true }), secondsEarly(500)]).toEqual([42, 42, 300]);
    expect(decideAt('2026-11-27T08:59:59Z', { schedule: '09:00-10:00 min-scale=10' }).desiredReplicas).toBe(0);
  });

  test.each(['paused-replicas=0', 'max-scale=2'])(
    'starts them as early under a span with %s that ends then',
    (bound) => {
      expect(secondsEarly(40, { before: `08:30-09:00 ${bound}` })).toBe(42);
    },
  );

  test('follows the clock even after that was set back', () => {
    const scaler = createScaler(policyOf({ schedule: '09:00-10:00 min-scale=10' }));
    const podsAt = (nowMs) => scaler.decide({ replicas: 0, readyReplicas: 0 }, nowMs).desiredReplicas;
    expect([podsAt(at('2026-11-27T09:30Z')), podsAt(at('2026-11-27T09:30Z') - 45 * MINUTE_MS)]).toEqual([10, 0]);
  });
});
