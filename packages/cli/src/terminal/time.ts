// Times as this machine's clock shows them.
import { MINUTE_MS } from '@tidegate/base';

const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** `+05:30`, or `Z`. */
function offsetOf(time: string | number): string {
  const minutes = -new Date(time).getTimezoneOffset();
  if (minutes === 0) return 'Z';
  const size = Math.abs(minutes);
  return `${minutes < 0 ? '-' : '+'}${twoDigits(Math.floor(size / 60))}:${twoDigits(size % 60)}`;
}

/** `UTC`, `UTC+2` or `UTC+5:30`. */
export const zoneOf = (time: string | number): string => `UTC${offsetOf(time).replace(/^Z|(?<=[+-])0|:00$/g, '')}`;

/** `2026-01-31T14:02:11.482`. */
function localText(time: string | number): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, -1);
}

/** In RFC 3339 and to the millisecond, so that `explain --at` finds the very decision, in any time zone. */
export const formatExactly = (time: string | number): string => localText(time) + offsetOf(time);

/** `2026-01-31 14:02`. */
export const formatMinute = (time: string | number): string => localText(time).slice(0, 16).replace('T', ' ');

/** `2026-01-31 14:02 to 15:30 (UTC+1)`. */
export function formatRange(since: string | number, until: string | number): string {
  const [start, end] = [formatMinute(since), formatMinute(until)];
  if (zoneOf(since) !== zoneOf(until)) return `${start} (${zoneOf(since)}) to ${end} (${zoneOf(until)})`;
  const [day, time] = end.split(' ');
  return `${start} to ${start.startsWith(`${day}`) ? time : end} (${zoneOf(until)})`;
}
