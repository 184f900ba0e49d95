import { formatDuration, InputError, parseDurationMs, quote, readValue, type ValueType, values } from '@tidegate/base';
import { RETENTION_MS } from '@tidegate/base/retention';
import { GatewayError } from '../error.ts';
import type { Moment } from '../history-types.ts';

const RFC_3339 = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;
/** No history reaches further back. */
const LONGEST_STEP_MS = RETENTION_MS.longest;

function readTime(text: string, nowMs: number): number | undefined {
  const agoMs = text === 'now' ? 0 : parseDurationMs(text);
  if (agoMs !== undefined) return Math.max(0, Math.round(nowMs - agoMs));
  const day = RFC_3339.exec(text)?.[1];
  const timeMs = Date.parse(text);
  // `Date` would take 30 February for a day in March.
  return day && !Number.isNaN(timeMs) && new Date(day).toISOString().startsWith(day) ? Math.max(0, timeMs) : undefined;
}

/** A time, or a duration that counts back from now. In milliseconds since 1970, and never before then. */
export const pastMoment: ValueType<number> = {
  placeholder: 'TIME',
  expected: 'a time such as 2026-01-31T14:00:00Z, or a duration before now such as 10m or 3d',
  read: (text) => readTime(text, Date.now()),
  mistakeIn: (text) =>
    text.includes(' ') && RFC_3339.test(text.replace(' ', '+'))
      ? 'in a URL, the + of a time is written %2B'
      : undefined,
};

/** An invalid date gives its words, which are refused like any other. */
export const textOf = (moment: Moment | undefined): string | undefined =>
  moment instanceof Date ? (moment.toJSON() ?? String(moment)) : moment;

/** @throws InputError */
export const readMoment = (text: string, subject: string, nowMs: number): number =>
  readValue({ ...pastMoment, read: (given) => readTime(given, nowMs) }, text, subject);

/** Both ends count back from the same moment, so that `2h` to `1h` is exactly an hour. */
export const readRange = ({ since, until }: { since?: string; until?: string }, nowMs: number) => ({
  sinceMs: since ? readMoment(since, 'since', nowMs) : undefined,
  untilMs: until ? readMoment(until, 'until', nowMs) : undefined,
});

/** The same for a watch, which would give nothing if it began after its end. */
export function readWatchRange(asked: { since?: string; until?: string; isResumed: boolean }, nowMs: number) {
  const { sinceMs, untilMs } = readRange(asked, nowMs);
  if (untilMs !== undefined && !asked.isResumed && (sinceMs ?? nowMs) > untilMs) {
    const until = `until (${new Date(untilMs).toISOString()})`;
    throw new InputError(
      sinceMs === undefined
        ? `${until} is in the past, so say where to start: give since, or a sequence to start after`
        : `since (${new Date(sinceMs).toISOString()}) must not be after ${until}`,
    );
  }
  return { sinceMs, untilMs };
}

/** Read once, so that `10m` means the same moment when a watch has to connect again. */
export function momentOf(moment: Moment): number {
  const timeMs = moment instanceof Date ? moment.getTime() : pastMoment.read(String(moment).trim());
  if (timeMs !== undefined && !Number.isNaN(timeMs)) return timeMs;
  throw new GatewayError('invalid-argument', `since must be ${pastMoment.expected}, not ${quote(String(moment))}`);
}

/** In milliseconds. Which lengths will do depends on how far back the range goes, so the history says that. */
export const stepLength: ValueType<number> = {
  ...values.duration({ maxMs: LONGEST_STEP_MS }),
  expected: `a duration such as 5m, 1h or 1d, up to ${formatDuration(LONGEST_STEP_MS)}`,
};

export const sequenceNumber: ValueType<number> = {
  placeholder: 'N',
  expected: "a decision's sequence: a whole number from 0",
  read: (text) => (/^\d+$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : undefined),
};
