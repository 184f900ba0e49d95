import { DAY_MS, type InputError, MINUTE_MS } from '@tidegate/base';
import { createDateReader, type DateOrder } from '../reading/dates.ts';
import { everyNumber, NumberList, type Numbers, tidyMs } from '../reading/number-list.ts';
import { type ReadOptions, type TimeUnit, UNIT_MS } from '../reading/options.ts';
import { isNumber, type NumberReader, valuesOf } from './numbers.ts';
import { type Column, cellError, type Row, type Table } from './table.ts';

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

/** A date that starts with two small numbers, perhaps after the day of the week. */
const SWAPPABLE = /^\D*\d\d?[-/.,\s]+\d\d?[-/.,\s]+\d/;
const WHICH_ORDER =
  'could have the day or the month first; say which with --date-order day-first or --date-order month-first';

/** Spreadsheets count days from 1900, which gives such numbers for this century. */
const couldBeSheetDate = (days: number) => days > 36_500 && days < 73_000;
const SHEET_ORIGIN_MS = Date.UTC(1899, 11, 30);

function unitOf(column: Column, row: Row, first: number): TimeUnit {
  const named = NAMED_UNITS.find(([pattern]) => pattern.test(column.name))?.[1];
  const unit = EPOCH_UNITS.find(([least]) => first >= least)?.[1] ?? named;
  if (!unit && couldBeSheetDate(first)) {
    const fix = 'say which with --time-unit s or --time-unit day';
    throw cellError(column, row, `could be seconds or a spreadsheet's date; ${fix}`);
  }
  return unit ?? 's';
}

/** Times of day with no date, which run forward but for a step back of over half a day, have passed midnight. */
function pastMidnight(timesMs: Numbers): Numbers {
  if (!everyNumber(timesMs, (timeMs) => Math.abs(timeMs) <= 2 * DAY_MS)) return timesMs;
  const unwound = new NumberList();
  let days = 0;
  const runsForward = everyNumber(timesMs, (timeMs, row) => {
    if (row > 0 && timeMs < timesMs.at(row - 1) - DAY_MS / 2) days++;
    unwound.push(tidyMs(timeMs + days * DAY_MS));
    // Logs are a little out of order, since a line is written when its request ends.
    return row === 0 || unwound.at(row) > unwound.at(row - 1) - MINUTE_MS;
  });
  return runsForward ? unwound : timesMs;
}

export interface Times {
  /** In the order of the rows, in milliseconds from any origin. */
  timesMs: Numbers;
  /** The time between rows is certain but their date is not. Whatever needs the date throws this. */
  dateDoubt?: InputError;
}

export interface TimeCollector {
  /** A row that is refused leaves no trace. */
  add(row: Row): void;
  finish(): Times;
}

function collectNumbers(column: Column, readNumber: NumberReader, given: TimeUnit | undefined): TimeCollector {
  const timesMs = new NumberList();
  let unit = given;
  return {
    add(row) {
      const value = readNumber(column, row);
      if (value === undefined) throw cellError(column, row, 'is not a time');
      unit ??= unitOf(column, row, value);
      const timeMs = value * UNIT_MS[unit];
      timesMs.push(unit === 'day' && couldBeSheetDate(value) ? SHEET_ORIGIN_MS + Math.round(timeMs) : tidyMs(timeMs));
    },
    finish: () => ({ timesMs }),
  };
}

/** Reads the dates in each of these orders, until one of them fails. */
function collectDates(column: Column, orders: DateOrder[]): TimeCollector {
  let readings = orders.map((order) => ({ read: createDateReader(order), timesMs: new NumberList() }));
  let first: { row: Row; shiftMs: number } | undefined;
  let differing: Row | undefined;
  return {
    add(row) {
      const text = column.textOf(row);
      const timesMs = readings.map(({ read }) => read(text));
      if (timesMs.every((timeMs) => timeMs === undefined)) {
        throw cellError(column, row, 'is not a time such as 2026-01-31 18:05:00, or a number');
      }
      for (const [at, timeMs] of timesMs.entries())
        if (timeMs !== undefined) readings[at]?.timesMs.push(tidyMs(timeMs));
      if (timesMs.includes(undefined)) readings = readings.filter((_, at) => timesMs[at] !== undefined);
      if (readings.length === 1) return;
      const shiftMs = (timesMs[1] as number) - (timesMs[0] as number);
      first ??= { row, shiftMs };
      if (Math.abs(shiftMs - first.shiftMs) > 1) differing ??= row;
    },
    finish() {
      const timesMs = pastMidnight(readings[0]?.timesMs as NumberList);
      if (readings.length === 1) return { timesMs };
      if (differing) throw cellError(column, differing, WHICH_ORDER);
      return { timesMs, dateDoubt: first?.shiftMs ? cellError(column, first.row, WHICH_ORDER) : undefined };
    },
  };
}

/** For a column of dates or of numbers. */
export function collectTimes(table: Table, column: Column, readNumber: NumberReader, options: ReadOptions) {
  const texts = valuesOf(table, column);
  if (isNumber(texts[0] ?? '')) return collectNumbers(column, readNumber, options.timeUnit);
  const inDoubt = !options.dateOrder && texts.some((text) => SWAPPABLE.test(text));
  return collectDates(column, inDoubt ? ['day-first', 'month-first'] : [options.dateOrder ?? 'day-first']);
}
