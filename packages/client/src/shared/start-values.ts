import { parseDurationMs, quote, type ValueType } from '@tidegate/base';
import { GatewayError } from '../error.ts';

const RFC_3339 = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

/** A time, or a duration that counts back from now. In milliseconds since 1970, and never before then. */
export const pastMoment: ValueType<number> = {
  placeholder: 'TIME',
  expected: 'a time such as 2026-01-31T14:00:00Z, or a duration before now such as 10m',
  read(text) {
    const agoMs = parseDurationMs(text);
    if (agoMs !== undefined) return Math.max(0, Math.round(Date.now() - agoMs));
    const day = RFC_3339.exec(text)?.[1];
    const timeMs = Date.parse(text);
    // `Date` would take 30 February for a day in March.
    return day && !Number.isNaN(timeMs) && new Date(day).toISOString().startsWith(day)
      ? Math.max(0, timeMs)
      : undefined;
  },
};

/** Read once, so that `10m` means the same moment when a watch has to connect again. */
export function momentOf(since: Date | string): number {
  const timeMs = since instanceof Date ? since.getTime() : pastMoment.read(String(since).trim());
  if (timeMs !== undefined && !Number.isNaN(timeMs)) return timeMs;
  throw new GatewayError('invalid-argument', `since must be ${pastMoment.expected}, not ${quote(String(since))}`);
}

/** In milliseconds. Which lengths will do depends on how far back the range goes, so the history says that. */
export const stepLength: ValueType<number> = {
  placeholder: 'DURATION',
  expected: 'a duration such as 5m, 1h or 1d',
  read: parseDurationMs,
};

export const sequenceNumber: ValueType<number> = {
  placeholder: 'N',
  expected: "a decision's sequence: a whole number from 0",
  read: (text) => (/^\d+$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : undefined),
};
