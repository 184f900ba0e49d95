// Reads the text of a schedule. Its times are local ones, counted as if they were UTC, so none is skipped or repeated.
import { DAY_MS, HOUR_MS, InputError, MINUTE_MS, messageOf, nearest, quote } from '@tidegate/base';
import { integer } from '@tidegate/base/values';
import { DateTime } from 'luxon';
import { cronOf } from './cron.ts';

/** Every span is looked at for each change, and each may be named in an explanation. */
const MOST_SPANS = 64;
const LONGEST_SCHEDULE = 8192;

const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const BOUNDS = { 'min-scale': 'minScale', 'max-scale': 'maxScale', 'paused-replicas': 'pausedReplicas' } as const;

export type Period =
  /** `days` count from Monday as 0. `startMs` is from midnight. */
  | { kind: 'weekly'; days: number[]; startMs: number; lengthMs: number }
  | { kind: 'dates'; startMs: number; endMs: number }
  | { kind: 'cron'; start: string; end: string };

export type SpanBounds = Partial<Record<(typeof BOUNDS)[keyof typeof BOUNDS], number>>;

export interface Span extends SpanBounds {
  /** Its period, as it was written. */
  text: string;
  period: Period;
}

function refuse(mistake: string): never {
  throw new InputError(mistake);
}

function readDay(text: string): number {
  const name = text.toLowerCase();
  const day = DAYS.findIndex((each) => name.length >= 3 && each.startsWith(name));
  return day >= 0 ? day : refuse(`${quote(text)} is not a day; write Mon, Tue, Wed, Thu, Fri, Sat or Sun`);
}

function readDays(text: string): number[] {
  return text.split(',').flatMap((item) => {
    const [from = '', to = from, more] = item.split('-').map((part) => part.trim());
    if (more !== undefined) refuse(`${quote(item)} is not a range of days; write it as Mon-Fri`);
    const [first, last] = [readDay(from), readDay(to)];
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, index) => (first + index) % 7);
  });
}

function readTimeMs(text: string): number {
  const [, hours, minutes] = /^(\d{1,2}):([0-5]\d)$/.exec(text) ?? [];
  const timeMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS;
  return timeMs <= DAY_MS ? timeMs : refuse(`${quote(text)} is not a time; write HH:MM, from 00:00 to 24:00`);
}

function readWeekly(text: string): Period {
  const [, dayText = '', hours = ''] = /^(\D*)(.*)$/.exec(text) ?? [];
  const days = dayText.trim() ? readDays(dayText.trim()) : [...DAYS.keys()];
  if (!hours) return { kind: 'weekly', days, startMs: 0, lengthMs: DAY_MS };
  const [from = '', to, more] = hours.split('-').map((part) => part.trim());
  if (to === undefined || more !== undefined)
    refuse(`${quote(hours)} is not a range of times; write it as 08:00-18:00`);
  const [startMs, endMs] = [readTimeMs(from), readTimeMs(to)];
  if (startMs === DAY_MS) refuse('no day has a start at 24:00; write 00:00 with the next day');
  if (startMs === endMs) refuse('it starts and ends at the same time; for a whole day, write 00:00-24:00');
  return { kind: 'weekly', days, startMs, lengthMs: endMs - startMs + (endMs < startMs ? DAY_MS : 0) };
}

function readDateMs(text: string): number {
  if (/T.*(Z|[+-]\d\d(:?\d\d)?)$/.test(text))
    refuse(`${quote(text)} has a zone; leave it out, and set schedule-time-zone`);
  const date = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/.test(text) ? DateTime.fromISO(text, { zone: 'utc' }) : undefined;
  return date?.isValid
    ? date.toMillis()
    : refuse(`${quote(text)} is not a date and time; write it as 2026-11-27T00:00`);
}

function readCron(text: string): string {
  const pattern = /^cron\((.*)\)$/.exec(text)?.[1]?.trim();
  const example = 'write cron(MINUTE HOUR DAY MONTH WEEKDAY), such as cron(0 6 * * 1-5)';
  if (pattern?.split(' ').length !== 5) refuse(`${quote(text)} does not have five fields; ${example}`);
  let firstRun: unknown;
  try {
    firstRun = cronOf(pattern).nextRun(DateTime.fromMillis(0).toJSDate());
  } catch (error) {
    refuse(`${quote(text)} cannot be read (${messageOf(error).replace(/^Cron\w*: /, '')}); ${example}`);
  }
  return firstRun ? pattern : refuse(`${quote(text)} never comes; check its day and month`);
}

function readPeriod(text: string): Period {
  if (!text) refuse('it has no time; begin it with one such as Mon-Fri 08:00-18:00');
  if (!/^(cron|\d{4}-)/.test(text)) return readWeekly(text);
  const [from = '', to, more] = text.split('..').map((part) => part.trim());
  if (to === undefined || more !== undefined) refuse('it needs a start and an end, with .. between them');
  if (text.startsWith('cron')) {
    const [start, end] = [readCron(from), readCron(to)];
    return start === end ? refuse('it starts and ends at the same times') : { kind: 'cron', start, end };
  }
  const [startMs, endMs] = [readDateMs(from), readDateMs(to)];
  return startMs < endMs ? { kind: 'dates', startMs, endMs } : refuse('it must end after it starts');
}

function readBounds(words: string[]): SpanBounds {
  const bounds: SpanBounds = {};
  const keys = Object.keys(BOUNDS);
  if (words.length === 0) refuse('it sets nothing; end it with min-scale=N, max-scale=N or paused-replicas=N');
  for (const word of words) {
    const [, key = '', value = ''] = /^([^=]*)=(.*)$/.exec(word) ?? refuse(`put a ; before ${quote(word)}`);
    if (!keys.includes(key)) refuse(`a span cannot set ${quote(key)}; did you mean ${nearest(key, keys)}?`);
    const property = BOUNDS[key as keyof typeof BOUNDS];
    if (property in bounds) refuse(`it sets ${key} twice`);
    bounds[property] = integer(0).read(value) ?? refuse(`${key} must be a whole number from 0, not ${quote(value)}`);
  }
  const { minScale = 0, maxScale } = bounds;
  return maxScale && minScale > maxScale ? refuse(`min-scale ${minScale} is above max-scale ${maxScale}`) : bounds;
}

function readSpan(span: string): Span {
  const words = span.replace(/ ?= ?/g, '=').split(' ');
  const firstBound = words.findIndex((word) => word.includes('='));
  const text = words.splice(0, firstBound < 0 ? words.length : firstBound).join(' ');
  const bounds = readBounds(words);
  return { text, period: readPeriod(text), ...bounds };
}

/** @throws InputError naming the first span that is wrong, and how to correct it. */
export function parseSchedule(text: string): Span[] {
  if (text.length > LONGEST_SCHEDULE) refuse(`it has ${text.length} characters, and the most is ${LONGEST_SCHEDULE}`);
  const spans = text.split(';').flatMap((span) => span.trim().replace(/\s+/g, ' ') || []);
  if (spans.length > MOST_SPANS) refuse(`it has ${spans.length} spans, and the most is ${MOST_SPANS}`);
  return spans.map((span, index) => {
    try {
      return readSpan(span);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return refuse(`in span ${index + 1}, ${quote(span)}, ${error.message}`);
    }
  });
}
