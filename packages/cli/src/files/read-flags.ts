import { values } from '@tidegate/base';
import { flag } from '@tidegate/runtime';
import { DURATION_UNITS, RATE_UNITS, TIME_UNITS } from '@tidegate/simulator';

const told = { whenUnset: 'told from the file, which is refused if it could be read two ways' };
const name = values.text('NAME');

export const csvFlags = {
  timeColumn: flag.optional('time-column', name, 'The column, or the JSON field, that has the time.', told),
  decimal: flag.optional('decimal', values.oneOf(['point', 'comma']), "The CSV's decimal mark.", told),
  dateOrder: flag.optional('date-order', values.oneOf(['day-first', 'month-first']), 'How to read 01/02/2026.', told),
  timeUnit: flag.optional('time-unit', values.oneOf(TIME_UNITS), 'The unit of times that are plain numbers.', {
    whenUnset: "told from the column's name or the size of a Unix time, else s",
  }),
};

export const trafficFlags = {
  ...csvFlags,
  durationColumn: flag.optional(
    'duration-column',
    name,
    "The column that has a request's duration, or none. In an nginx or Apache log, a field's name or number.",
    told,
  ),
  durationUnit: flag.optional('duration-unit', values.oneOf(DURATION_UNITS), 'The unit of the durations.', told),
  rateColumns: flag.repeated(
    'rate-column',
    name,
    "A column that has requests a second, or a label of Prometheus's series, or all. Several are added up.",
    told,
  ),
  rateUnit: flag.optional(
    'rate-unit',
    values.oneOf(RATE_UNITS),
    "Whether the values are requests a second or a minute, those of each step, or a counter's total.",
    told,
  ),
};
