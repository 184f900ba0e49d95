import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { DateTime } from 'luxon';

export type DateOrder = 'day-first' | 'month-first';

const UNAMBIGUOUS_DAYS = ['yyyy M d', 'yyyy MMM d', 'yyyyMMdd', 'd MMM yyyy', 'MMM d yyyy'];
const DAYS_BY_ORDER: Record<DateOrder, string> = { 'day-first': 'd M yyyy', 'month-first': 'M d yyyy' };
const DECORATION = /^\[?(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+|^\[|\]$/g;
const CLOCK =
  /(?:^|t|:|,?\s+(?:at\s+)?)(?<hour>\d\d?):(?<minute>[0-5]\d)(?::(?<second>(?:[0-5]\d|60)(?:[.,]\d+)?))?\s*(?:(?<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?(?<zone>[+-]\d\d(?::?\d\d)?)?$/;

/** Leaves what the formats above expect: `4th Sept. 26` becomes `4 sep 2026`. */
const plainDay = (day: string): string =>
  day
    .replace(/(?<=\d)(st|nd|rd|th)|(?<=[a-z]{3})[a-z]+/g, '')
    .replace(/[-/.,\s]+/g, ' ')
    .replace(/(?<=^\d\d? \w+ )\d\d$/, '20$&');

function readHourMs(day: string, hour: string, order: DateOrder): number {
  // Nobody who writes the month first puts dots between.
  const fitsOrder = order === 'day-first' || !day.includes('.');
  const text = `${plainDay(day)} ${hour}`;
  const hourFormat = hour.includes('m') ? 'ha ZZZ' : 'H ZZZ';
  const dates = [...UNAMBIGUOUS_DAYS, ...(fitsOrder ? [DAYS_BY_ORDER[order]] : [])].map((dayFormat) =>
    DateTime.fromFormat(text, `${dayFormat} ${hourFormat}`, { zone: 'utc', locale: 'en-US' }),
  );
  return dates.find(({ isValid }) => isValid)?.toMillis() ?? Number.NaN;
}

/**
 * A date, a time of day, or both, in the spellings of logs and spreadsheets. With no zone it is UTC.
 * Luxon reads it to the hour. The rest is added here, since Luxon refuses leap seconds and drops microseconds.
 * @param hoursMs The hours read so far in this order, which spares a file of millions of rows most of the work.
 */
export function readDateMs(written: string, order: DateOrder, hoursMs = new Map<string, number>()): number | undefined {
  const text = written.toLowerCase().replace(DECORATION, '');
  const clock = CLOCK.exec(text);
  const { hour = '0', minute = '0', second = '0', half, zone = '+00' } = clock?.groups ?? {};
  if (half && Number(hour) > 12) return undefined;
  const day = clock ? text.slice(0, clock.index) || '1970-01-01' : text;
  const zonedHour = `${hour}${half ? `${half}m` : ''} ${zone.replace(':', '')}`;
  const key = `${day} ${zonedHour}`;
  const hourMs = hoursMs.get(key) ?? readHourMs(day, zonedHour, order);
  if (Number.isNaN(hourMs)) return undefined;
  hoursMs.set(key, hourMs);
  return hourMs + Number(minute) * MINUTE_MS + Number(second.replace(',', '.')) * SECOND_MS;
}

const AROUND_SECONDS = /^(.*(?<!\d)\d\d?:\d\d:)[0-5]\d(?:\.\d+)?(.*)$/;
const SECONDS = /^[0-5]\d(\.\d+)?$/;
/** Longer text is no date, and is not worth searching. */
const LONGEST_DATE = 80;

/** `readDateMs` for a whole file, where a time mostly differs from the one before in its seconds alone. */
export function createDateReader(order: DateOrder): (text: string) => number | undefined {
  const hoursMs = new Map<string, number>();
  let minute: { before: string; after: string; startMs: number } | undefined;
  return (text) => {
    if (minute && text.startsWith(minute.before) && text.endsWith(minute.after)) {
      const seconds = text.slice(minute.before.length, text.length - minute.after.length);
      if (SECONDS.test(seconds)) return minute.startMs + Number(seconds) * SECOND_MS;
    }
    const timeMs = text.length > LONGEST_DATE ? undefined : readDateMs(text, order, hoursMs);
    if (timeMs === undefined) return undefined;
    const [, before, after = ''] = AROUND_SECONDS.exec(text) ?? [];
    const hasDecimalComma = after.startsWith(',');
    if (before && !hasDecimalComma) minute = { before, after, startMs: Math.floor(timeMs / MINUTE_MS) * MINUTE_MS };
    return timeMs;
  };
}
