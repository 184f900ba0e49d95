// Times as the page writes them: in the browser's time zone, with their date, and on a 24-hour clock.
import { HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { formatClock } from '@tidegate/client/wording';
import { lengthOf, type Period } from './range.ts';

const WEEKDAY = new Intl.DateTimeFormat('en-US', { weekday: 'short' });
const MONTH = new Intl.DateTimeFormat('en-US', { month: 'short' });

/** `3 Mar`. */
export const formatDate = (timeMs: number): string => `${new Date(timeMs).getDate()} ${MONTH.format(timeMs)}`;

/** `Tue 3 Mar`. */
export const formatDay = (timeMs: number): string => `${WEEKDAY.format(timeMs)} ${formatDate(timeMs)}`;

/** `02:14`. */
export const formatMinute = (timeMs: number): string => formatClock(timeMs).slice(0, 5);

/** `Tue 3 Mar 02:14:05`. */
export const formatMoment = (timeMs: number): string => `${formatDay(timeMs)} ${formatClock(timeMs)}`;

/** `Mon 2 Mar 18:00 – Tue 3 Mar 08:00`, with the day once if it is the same, and seconds where they matter. */
export function formatPeriod(period: Period): string {
  const { fromMs, toMs } = period;
  const hasSeconds = lengthOf(period) < HOUR_MS && (fromMs % MINUTE_MS !== 0 || toMs % MINUTE_MS !== 0);
  const clockOf = hasSeconds ? formatClock : formatMinute;
  const isOneDay = new Date(fromMs).toDateString() === new Date(toMs).toDateString();
  return `${formatDay(fromMs)} ${clockOf(fromMs)} – ${isOneDay ? '' : `${formatDay(toMs)} `}${clockOf(toMs)}`;
}

/** `UTC+5:30`, as it was at that moment. */
export function formatOffset(timeMs: number): string {
  const minutes = -new Date(timeMs).getTimezoneOffset();
  if (minutes === 0) return 'UTC';
  const [hours, rest] = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60];
  return `UTC${minutes < 0 ? '−' : '+'}${hours}${rest > 0 ? `:${rest}` : ''}`;
}

/** `Europe/Berlin, UTC+1`, with both offsets where the clocks were changed in the period. */
export function formatZone({ fromMs, toMs }: Period): string {
  const offsets = [...new Set([fromMs, toMs].map(formatOffset))].join(' then ');
  const { timeZone } = WEEKDAY.resolvedOptions();
  return timeZone === offsets ? offsets : `${timeZone}, ${offsets}`;
}

/** When a decision, a change or a step was. */
export const timeOf = ({ time }: { time: string }): number => Date.parse(time);

/** RFC 3339 in UTC, without a fraction of zero. */
export const isoOf = (timeMs: number): string => new Date(timeMs).toISOString().replace('.000Z', 'Z');

/** The value of a `datetime-local` input, which `Date.parse` reads back. */
export const localInputOf = (timeMs: number): string =>
  new Date(timeMs - new Date(timeMs).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
