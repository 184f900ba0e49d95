// Ticks at round times on this machine's clock.
import { DAY_MS, MINUTE_MS } from '@tidegate/base';
import { formatMinute, zoneOf } from '../../terminal/time.ts';

const MINUTES_A_DAY = DAY_MS / MINUTE_MS;
const ROUND_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720];
/** A date such as `Jan 31`, and two spaces. */
const LEAST_COLUMNS_APART = 8;

interface Scale {
  sinceMs: number;
  untilMs: number;
  columnCount: number;
  /** How many columns a label may reach to. */
  room: number;
}

const dayFormat = (timeMs: number) => new Date(timeMs).toLocaleDateString('en-US', { month: 'short', day: 'numeric' });

/** Counted from midnight by the calendar, since a day on which the clocks change is not 24 hours long. */
function ticksOf({ sinceMs, untilMs, columnCount }: Scale): number[] {
  const leastMinutes = (((untilMs - sinceMs) / columnCount) * LEAST_COLUMNS_APART) / MINUTE_MS;
  const everyMinutes =
    ROUND_MINUTES.find((minutes) => minutes >= leastMinutes) ?? Math.ceil(leastMinutes / MINUTES_A_DAY) * MINUTES_A_DAY;
  const start = new Date(sinceMs);
  const ticks: number[] = [];
  for (let minutes = everyMinutes < MINUTES_A_DAY ? 0 : MINUTES_A_DAY; ; minutes += everyMinutes) {
    const timeMs = new Date(start.getFullYear(), start.getMonth(), start.getDate(), 0, minutes).getTime();
    if (timeMs >= untilMs) return ticks.length > 0 ? ticks : [sinceMs];
    if (timeMs >= sinceMs) ticks.push(timeMs);
  }
}

export function timeAxis(scale: Scale): { line: string; times: string; dates: string; zone: string } {
  const { sinceMs, untilMs, columnCount, room } = scale;
  let [line, times, dates, lastDate] = ['', '', '', ''];
  for (const timeMs of ticksOf(scale)) {
    const column = Math.floor(((timeMs - sinceMs) / (untilMs - sinceMs)) * columnCount);
    const [time, date] = [formatMinute(timeMs).slice(-'00:00'.length), dayFormat(timeMs)];
    const width = date === lastDate ? time.length : Math.max(time.length, date.length);
    if (column + width > room || (times && column <= Math.max(times.length, dates.length))) continue;
    line = `${line.padEnd(column, '─')}┬`;
    times = times.padEnd(column) + time;
    if (date !== lastDate) dates = dates.padEnd(column) + date;
    lastDate = date;
  }
  const zone = zoneOf(sinceMs) === zoneOf(untilMs) ? zoneOf(sinceMs) : 'local';
  return { line: line.padEnd(columnCount, '─'), times, dates, zone };
}
