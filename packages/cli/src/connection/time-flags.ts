import type { ValueType } from '@tidegate/base';
import { pastMoment } from '@tidegate/client/start-values';
import { flag } from '@tidegate/runtime';

/** Checks the text and keeps it, for whoever answers to read. */
export const asText = ({ placeholder, expected, read }: ValueType<unknown>): ValueType<string> => ({
  placeholder,
  expected,
  read: (text) => (read(text) === undefined ? undefined : text),
});

/** `90m` then counts back on the gateway's clock, and not on this machine's. */
export const timeFlag = (name: string, help: string, whenUnset?: string) =>
  flag.optional(name, asText(pastMoment), help, { whenUnset });

export const rangeFlags = (usualStart: string) => ({
  since: timeFlag('since', 'Start at this time, or this long ago: 90m, 3d.', usualStart),
  until: timeFlag('until', 'End at this time, or this long ago.', 'now'),
});
