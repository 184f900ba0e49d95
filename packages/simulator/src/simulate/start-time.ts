import type { ValueType } from '@tidegate/base';
import { DateTime } from 'luxon';

/** In Unix milliseconds. The zone is required, since either UTC or the schedule's could be meant. */
export const startTime: ValueType<number> = {
  placeholder: 'TIME',
  expected: 'a time with its zone, such as 2026-11-27T07:30:00+01:00 or 2026-11-27T06:30Z',
  read(text) {
    const time = /T.*(Z|[+-]\d\d(:?\d\d)?)$/.test(text) ? DateTime.fromISO(text) : undefined;
    return time?.isValid ? time.toMillis() : undefined;
  },
};
