import { values } from '@tidegate/base';
import { flag } from '@tidegate/runtime';
import { TIME_UNITS } from '@tidegate/simulator';

const whenUnset = 'told from the file, which is refused if it could be read two ways';

export const csvFlags = {
  decimal: flag.optional('decimal', values.oneOf(['point', 'comma']), "The CSV's decimal mark.", { whenUnset }),
  dateOrder: flag.optional('date-order', values.oneOf(['day-first', 'month-first']), 'How to read 01/02/2026.', {
    whenUnset,
  }),
  timeUnit: flag.optional('time-unit', values.oneOf(TIME_UNITS), 'The unit of times that are plain numbers.', {
    whenUnset: "told from the column's name or the size of a Unix time, else s",
  }),
};
