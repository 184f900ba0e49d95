import { InputError } from '@tidegate/base';
import type { ValueType } from '@tidegate/base/values';
import { IANAZone } from 'luxon';
import type { PolicyKeys } from './key.ts';
import { parseSchedule, type Span } from './schedule.ts';

function trySchedule(text: string): Span[] | InputError {
  try {
    return parseSchedule(text);
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

const schedule: ValueType<readonly Span[]> = {
  placeholder: 'SPANS',
  expected: 'spans with ; between, such as Mon-Fri 08:00-18:00 min-scale=10',
  read(text) {
    const spans = trySchedule(text);
    return spans instanceof InputError ? undefined : spans;
  },
  mistakeIn(text) {
    const spans = trySchedule(text);
    return spans instanceof InputError ? spans.message : undefined;
  },
};

const timeZone: ValueType<string> = {
  placeholder: 'ZONE',
  expected: 'an IANA time zone such as Europe/Berlin or America/New_York, or UTC',
  // An abbreviation such as BST or IST is taken too, but for a place that its writer may not mean.
  read: (text) => (/^(UTC|[A-Za-z]+\/[\w/+-]+)$/i.test(text) && IANAZone.isValidZone(text) ? text : undefined),
};

export const scheduleKeys = {
  schedule: {
    name: 'schedule',
    type: schedule,
    help: 'Spans of time, each with the min-scale, max-scale or paused-replicas that holds in it.',
  },
  scheduleTimeZone: {
    name: 'schedule-time-zone',
    type: timeZone,
    whenUnset: 'UTC',
    help: "The zone of the schedule's times.",
  },
} satisfies PolicyKeys;
