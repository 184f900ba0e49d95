// When the period of a span holds. Times here are local ones, counted as if they were UTC.
import { DAY_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Cron } from 'croner';
import { DateTime } from 'luxon';
import { cronOf } from '../policy/cron.ts';
import type { Period } from '../policy/schedule.ts';

/** The first day of 1970 was a Thursday. */
const FIRST_WEEKDAY = 3;

export interface PeriodState {
  holds: boolean;
  /** It stays so at least until then. */
  untilMs: number;
}

function weeklyAt({ days, startMs, lengthMs }: Extract<Period, { kind: 'weekly' }>, localMs: number): PeriodState {
  // From yesterday, whose span may reach past midnight.
  for (let day = Math.floor(localMs / DAY_MS) - 1; ; day++) {
    const fromMs = day * DAY_MS + startMs;
    if (!days.includes((((day + FIRST_WEEKDAY) % 7) + 7) % 7) || localMs >= fromMs + lengthMs) continue;
    return localMs < fromMs ? { holds: false, untilMs: fromMs } : { holds: true, untilMs: fromMs + lengthMs };
  }
}

function runsAround(cron: Cron, localMs: number): { latestMs: number; nextMs: number } {
  // Inside the minute, since the library leaves out a run at the very time that it is asked about.
  const date = DateTime.fromMillis(Math.floor(localMs / MINUTE_MS) * MINUTE_MS + 30 * SECOND_MS).toJSDate();
  return {
    latestMs: cron.previousRuns(1, date)[0]?.getTime() ?? -Infinity,
    nextMs: cron.nextRun(date)?.getTime() ?? Infinity,
  };
}

function datesAt({ startMs, endMs }: Extract<Period, { kind: 'dates' }>, localMs: number): PeriodState {
  if (localMs < startMs) return { holds: false, untilMs: startMs };
  return localMs < endMs ? { holds: true, untilMs: endMs } : { holds: false, untilMs: Infinity };
}

function cronAt(starts: Cron, ends: Cron, localMs: number): PeriodState {
  const [start, end] = [runsAround(starts, localMs), runsAround(ends, localMs)];
  const holds = start.latestMs > end.latestMs;
  return { holds, untilMs: holds ? end.nextMs : start.nextMs };
}

function workOut(period: Period): (localMs: number) => PeriodState {
  if (period.kind === 'weekly') return (localMs) => weeklyAt(period, localMs);
  if (period.kind === 'dates') return (localMs) => datesAt(period, localMs);
  const [starts, ends] = [cronOf(period.start), cronOf(period.end)];
  return (localMs) => cronAt(starts, ends, localMs);
}

/** Gives the period's state at a time, and keeps the last answer for as long as it holds. */
export function followPeriod(period: Period): (localMs: number) => PeriodState {
  const stateAt = workOut(period);
  let [fromMs, state] = [Infinity, { holds: false, untilMs: Infinity }];
  return (localMs) => {
    if (localMs < fromMs || localMs >= state.untilMs) [fromMs, state] = [localMs, stateAt(localMs)];
    return state;
  };
}
