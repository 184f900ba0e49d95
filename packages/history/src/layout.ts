// How each shelf divides time.
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { RETENTION_MS } from '@tidegate/base/retention';
import { floorTo } from './rows.ts';

/** The length of a row, and of a section. A section is small enough to be rewritten without holding up a decision. */
export const MINUTES = { rowMs: MINUTE_MS, sectionMs: 6 * HOUR_MS };
export const WEEKS = { rowMs: 10 * MINUTE_MS, sectionMs: DAY_MS };

export const WEEK_MS = 7 * DAY_MS;
export const weekOf = (timeMs: number): number => Math.floor(timeMs / WEEK_MS);

/** From here on there is a row for each minute. It is rounded down, so that `--since 48h` is on the near side. */
export const minutesStartMs = (nowMs: number): number =>
  floorTo(nowMs - RETENTION_MS.byTheMinute - MINUTE_MS, WEEKS.rowMs);

/** The length of a row of the totals: an hour on the days that the minutes reach, and a day before that. */
export const totalsRowMs = (timeMs: number, nowMs: number): number =>
  timeMs >= floorTo(minutesStartMs(nowMs), DAY_MS) ? HOUR_MS : DAY_MS;
