import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { type DateOrder, readDateMs } from './dates.ts';
import { type DecimalMark, isNumber, readNumbers } from './numbers.ts';
import { type Cell, type Column, cellError, type Table } from './table.ts';

const UNIT_MS = { ns: 1e-6, us: 1e-3, ms: 1, s: SECOND_MS, minute: MINUTE_MS, hour: HOUR_MS, day: 24 * HOUR_MS };

export type TimeUnit = keyof typeof UNIT_MS;
export const TIME_UNITS = Object.keys(UNIT_MS) as TimeUnit[];

/** Settles what a file leaves open. */
export interface CsvOptions {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
  timeUnit?: TimeUnit;
}

const NAMED_UNITS: [RegExp, TimeUnit][] = [
  [/(ms|millis|milliseconds)$/, 'ms'],
  [/(seconds?|sec|times|timestamps)$/, 's'],
  [/minutes?$/, 'minute'],
  [/hours?$/, 'hour'],
];

/** Unix times from 2001 on, by their size. */
const EPOCH_UNITS: [number, TimeUnit][] = [
  [1e18, 'ns'],
  [1e15, 'us'],
  [1e12, 'ms'],
  [1e9, 's'],
];

function unitOf(column: Column, first: number): TimeUnit {
  const named = NAMED_UNITS.find(([pattern]) => pattern.test(column.name))?.[1];
  const unit = EPOCH_UNITS.find(([least]) => first >= least)?.[1] ?? named;
  // Spreadsheets count days from 1900, which gives such numbers for this century.
  if (!unit && first > 36_500 && first < 73_000) {
    const fix = 'say which with --time-unit s or --time-unit day';
    throw cellError(column, column.cells[0] as Cell, `could be seconds or a spreadsheet's date; ${fix}`);
  }
  return unit ?? 's';
}

/** As far as the first cell that is not a date in this order. */
function readInOrder({ cells }: Column, order: DateOrder): number[] {
  const hoursMs = new Map<string, number>();
  const timesMs: number[] = [];
  for (const { text } of cells) {
    const timeMs = readDateMs(text, order, hoursMs);
    if (timeMs === undefined) break;
    timesMs.push(timeMs);
  }
  return timesMs;
}

function readDates(column: Column, given: DateOrder | undefined): number[] {
  const orders: DateOrder[] = given ? [given] : ['day-first', 'month-first'];
  const readings = orders.map((order) => readInOrder(column, order));
  const [times, other] = readings.filter(({ length }) => length === column.cells.length);
  if (!times) {
    const furthest = Math.max(...readings.map(({ length }) => length));
    throw cellError(column, column.cells[furthest] as Cell, 'is not a time such as 2026-01-31 18:05:00, or a number');
  }
  // Only the time between rows matters, so the order of day and month matters only where it changes that.
  const shiftMs = (other?.[0] ?? 0) - (times[0] ?? 0);
  const differing = other?.findIndex((timeMs, row) => Math.abs(timeMs - (times[row] ?? 0) - shiftMs) > 1) ?? -1;
  if (differing < 0) return times;
  const fix = 'say which with --date-order day-first or --date-order month-first';
  throw cellError(column, column.cells[differing] as Cell, `could have the day or the month first; ${fix}`);
}

/** Times of day with no date, which run forward but for a step back of over half a day, have passed midnight. */
function pastMidnight(timesMs: number[]): number[] {
  if (timesMs.some((timeMs) => Math.abs(timeMs) > 2 * UNIT_MS.day)) return timesMs;
  let days = 0;
  const unwound = timesMs.map((timeMs, row) => {
    if (timeMs < (timesMs[row - 1] ?? timeMs) - UNIT_MS.day / 2) days++;
    return timeMs + days * UNIT_MS.day;
  });
  // Logs are a little out of order, since a line is written when its request ends.
  const runsForward = unwound.every((timeMs, row) => timeMs > (unwound[row - 1] ?? timeMs) - MINUTE_MS);
  return runsForward ? unwound : timesMs;
}

/** A column of dates or numbers, in milliseconds from any origin. */
export function readTimesMs(table: Table, column: Column, options: CsvOptions): number[] {
  if (!isNumber(column.cells[0]?.text ?? '')) return pastMidnight(readDates(column, options.dateOrder));
  const numbers = readNumbers(table, column, options.decimal);
  const missing = column.cells[numbers.indexOf(undefined)];
  if (missing) throw cellError(column, missing, 'is not a time');
  const unitMs = UNIT_MS[options.timeUnit ?? unitOf(column, numbers[0] ?? 0)];
  return numbers.map((value) => (value ?? 0) * unitMs);
}
