import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';

export type DateOrder = 'day-first' | 'month-first';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/;
const CLOCK =
  /(?:^|t|:|,?\s+(?:at\s+)?)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?\s*(?<half>[ap]\.?m\.?)?\s*(?:z|utc|gmt)?(?<zone>[+-]\d\d(?::?\d\d)?)?$/;
const YEAR_FIRST = /^(?<year>\d{4})[-/.](?<month>\d\d?|[a-z]{3,})[-/.](?<day>\d\d?)$/;
const COMPACT = /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$/;
const DAY_NAME = /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ](?<month>[a-z]{3,})\.?,?[-/ ](?<year>\d{4}|\d\d)$/;
const NAME_DAY = /^(?<month>[a-z]{3,})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?<year>\d{4})$/;
const BY_ORDER: Record<DateOrder, RegExp> = {
  'day-first': /^(?<day>\d\d?)[-/.](?<month>\d\d?)[-/.](?<year>\d{4}|\d\d)$/,
  // Nobody who writes the month first puts dots between.
  'month-first': /^(?<month>\d\d?)[-/](?<day>\d\d?)[-/](?<year>\d{4}|\d\d)$/,
};

function dayMs(text: string, order: DateOrder): number | undefined {
  if (text === '') return 0;
  const form = [YEAR_FIRST, COMPACT, DAY_NAME, NAME_DAY, BY_ORDER[order]].find((each) => each.test(text));
  const { year = '', month = '', day = '' } = form?.exec(text)?.groups ?? {};
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3));
  const date = new Date(Date.UTC(Number(year) + (year.length === 2 ? 2000 : 0), monthIndex, Number(day)));
  // Date rolls 31 February over into March.
  return form && date.getUTCMonth() === monthIndex && date.getUTCDate() === Number(day) ? date.getTime() : undefined;
}

function clockMs({ hour, minute, second = '0', half, zone }: Record<string, string | undefined>): number | undefined {
  const [hours, minutes, seconds] = [Number(hour), Number(minute), Number(second.replace(',', '.'))];
  if (hours > (half ? 12 : 24) || minutes > 59 || seconds >= 61) return undefined;
  const fullHours = half ? (hours % 12) + (half.startsWith('p') ? 12 : 0) : hours;
  const zoneMinutes = zone ? Number(zone.slice(1, 3)) * 60 + Number(zone.slice(3).replace(':', '')) : 0;
  const zoneMs = zoneMinutes * MINUTE_MS * (zone?.startsWith('-') ? -1 : 1);
  return fullHours * HOUR_MS + minutes * MINUTE_MS + seconds * SECOND_MS - zoneMs;
}

/** A date, a time of day, or both, in the spellings of logs and spreadsheets. With no zone it is UTC. */
export function readDateMs(written: string, order: DateOrder): number | undefined {
  const text = written
    .toLowerCase()
    .replace(/^\[|\]$/g, '')
    .replace(/\s+/g, ' ')
    .replace(WEEKDAY, '');
  const clock = CLOCK.exec(text);
  const day = text === '' ? undefined : dayMs(clock ? text.slice(0, clock.index) : text, order);
  const time = clock?.groups ? clockMs(clock.groups) : 0;
  return day === undefined || time === undefined ? undefined : day + time;
}
