import { count, DAY_MS, formatDuration, HOUR_MS, InputError, quote, SECOND_MS } from '@tidegate/base';
import { type Arrivals, atRates, atTimes, type RateStep } from '../model/arrivals.ts';
import { UNDATED_MS } from '../model/scenario.ts';
import { decimalMarkOf, readNumbers } from './numbers.ts';
import { type Cell, type Column, cellError, findColumn, readTable, type Table } from './table.ts';
import { type CsvOptions, readTimesMs } from './times.ts';

const TIME_STEMS = ['timestamp', 'datetime', 'time', 'starttime', 'start', 'arrivaltime', 'arrival', 'ts', 't'];
const TIME_NAMES = [
  ...TIME_STEMS.flatMap((stem) => ['', 'utc', 'ms', 's', 'seconds'].map((unit) => stem + unit)),
  ...['second', 'seconds', 'minute', 'minutes', 'hour', 'hours', 'date'],
];
const RATE_NAMES = [
  'rps',
  'rate',
  'qps',
  'requestspersecond',
  'requestrate',
  'requestss',
  'reqs',
  'reqsec',
  'requestssec',
];
const COUNT_NAMES = ['requests', 'count', 'requestcount', 'calls', 'invocations', 'hits'];
const DURATION_STEMS = ['duration', 'latency', 'service', 'servicetime', 'responsetime'];
const DURATION_UNITS_MS = { ms: 1, milliseconds: 1, s: SECOND_MS, seconds: SECOND_MS };

const LONGEST_MS = 31 * 24 * HOUR_MS;
/** An earlier time is one of day, or one from an origin of the file's own. */
const EARLIEST_DATE_MS = Date.UTC(1990, 0, 1);
const MOST_REQUESTS = 1e9;

export interface Traffic {
  arrivals: Arrivals;
  hasDurations?: boolean;
  durationMs: number;
  startMs?: number;
  /** What the file was taken to hold, so that a misreading shows. */
  description: string;
}

/** Spreadsheets often keep the date and the time of day in two columns. */
function timeColumn(table: Table): Column {
  const time = findColumn(table, TIME_NAMES) as Column;
  const date = findColumn(table, ['date']);
  if (!date || date === time || !/^\d\d?:/.test(time.cells[0]?.text ?? '')) return time;
  return {
    ...time,
    cells: time.cells.map(({ text, line }, row) => ({ text: `${date.cells[row]?.text} ${text}`, line })),
  };
}

function durationsMs(table: Table, { decimal }: CsvOptions): (number | undefined)[] | undefined {
  for (const [unit, unitMs] of Object.entries(DURATION_UNITS_MS)) {
    const column = findColumn(
      table,
      DURATION_STEMS.map((stem) => stem + unit),
    );
    if (column) return readNumbers(table, column, decimal).map((value) => value && value * unitMs);
  }
  const bare = findColumn(table, DURATION_STEMS);
  if (bare) throw new InputError(`column ${quote(bare.title)} has no unit; call it duration_ms or duration_seconds`);
  return undefined;
}

function stepsBetween(sortedMs: number[]): number[] {
  return sortedMs.slice(1).map((timeMs, previous) => Math.round(timeMs - (sortedMs[previous] ?? 0)));
}

/** As in an export of metrics, which may lack a few rows. */
function isEvenlySpaced(stepsMs: number[]): boolean {
  const shortestMs = stepsMs.reduce((a, b) => Math.min(a, b), Infinity);
  const regular = stepsMs.filter((stepMs) => stepMs === shortestMs).length;
  return shortestMs > 0 && regular > 1 && regular >= 0.75 * stepsMs.length;
}

function requestTraffic(table: Table, timesMs: number[], options: CsvOptions): Traffic {
  const durations = durationsMs(table, options);
  const requests = timesMs.map((atMs, row) => ({ atMs, serviceMs: durations?.[row] })).sort((a, b) => a.atMs - b.atMs);
  const steps = stepsBetween(requests.map(({ atMs }) => atMs));
  const others = table.columns.filter(({ name }) => name && !TIME_NAMES.includes(name));
  if (!durations && others.length > 0 && isEvenlySpaced(steps)) {
    const titles = others.map(({ title }) => quote(title)).join(', ');
    throw new InputError(`the times are evenly spaced, as in a series of rates; call one of ${titles} rps or requests`);
  }
  const durationMs = (requests.at(-1)?.atMs ?? 0) + SECOND_MS;
  // Times rounded to the second or the minute would otherwise arrive all at once.
  const roundedToMs = [60 * SECOND_MS, SECOND_MS].find((unitMs) => steps.every((step) => step % unitMs === 0)) ?? 0;
  const description = `${count(requests.length, 'request')}${durations ? ' with their durations' : ''}`;
  const arrivals = atTimes(requests, roundedToMs);
  return { arrivals, hasDurations: durations !== undefined, durationMs: durationMs + roundedToMs, description };
}

function rateTraffic(table: Table, column: Column, timesMs: number[], options: CsvOptions): Traffic {
  const amounts = readNumbers(table, column, options.decimal);
  const empty = column.cells[amounts.indexOf(undefined)];
  if (empty) throw cellError(column, empty, 'has no value; write 0 for no traffic, or remove the row');
  const rows = timesMs.map((atMs, row) => ({ atMs, row })).sort((a, b) => a.atMs - b.atMs);
  const lengthsMs = stepsBetween(rows.map(({ atMs }) => atMs));
  const repeated = lengthsMs.includes(0) ? rows[lengthsMs.indexOf(0) + 1] : undefined;
  if (repeated) throw cellError(column, column.cells[repeated.row] as Cell, 'is a second value for the same time');
  if (lengthsMs.length === 0)
    throw new InputError('one row does not say how long its traffic lasts; give at least two');

  const usualMs = lengthsMs.toSorted((a, b) => a - b)[Math.floor((lengthsMs.length - 1) / 2)] ?? SECOND_MS;
  // `req/s` is a rate and `reqs` a count, though they have the same letters.
  const isRate = RATE_NAMES.includes(column.name) && !/^reqs$/i.test(column.title);
  // A rate lasts until the next row. A count is of one step: exports leave out the steps with no requests.
  const steps: RateStep[] = rows.map(({ atMs, row }, index) => {
    const lengthMs = Math.min(lengthsMs[index] ?? usualMs, isRate ? Infinity : usualMs);
    return { fromMs: atMs, toMs: atMs + lengthMs, rps: (amounts[row] ?? 0) / (isRate ? 1 : lengthMs / SECOND_MS) };
  });
  const requests = steps.reduce((sum, { fromMs, toMs, rps }) => sum + (rps * (toMs - fromMs)) / SECOND_MS, 0);
  if (requests > MOST_REQUESTS)
    throw new InputError(`that is ${count(Math.round(requests), 'request')}; the most is a billion`);
  const description = `${count(rows.length, isRate ? 'rate' : 'count')} (about ${count(Math.round(requests), 'request')})`;
  return { arrivals: atRates(steps), durationMs: steps.at(-1)?.toMs ?? 0, description };
}

/** Reads a row for each request, or a row for each step of time with its rate or count. */
export function readTraffic(bytes: Buffer, given: CsvOptions = {}): Traffic {
  const table = readTable(bytes, TIME_NAMES, 'a column called time, and for rates one called rps or requests');
  const options = { ...given, decimal: given.decimal ?? decimalMarkOf(table) };
  const time = timeColumn(table);
  const absoluteMs = readTimesMs(table, time, options);
  const firstMs = absoluteMs.reduce((a, b) => Math.min(a, b));
  // Rounding to a tenth of a millisecond gives every spelling of a time the same value.
  const timesMs = absoluteMs.map((timeMs) => Math.round((timeMs - firstMs) * 10) / 10);
  const tooLate = time.cells[timesMs.findIndex((timeMs) => timeMs > LONGEST_MS)];
  if (tooLate) {
    const first = time.cells[timesMs.indexOf(0)]?.line;
    throw cellError(time, tooLate, `is over 31 days after the earliest time, on line ${first}`);
  }

  const amount = findColumn(table, [...RATE_NAMES, ...COUNT_NAMES]);
  const traffic = amount ? rateTraffic(table, amount, timesMs, options) : requestTraffic(table, timesMs, options);
  const startMs = firstMs >= EARLIEST_DATE_MS ? firstMs : UNDATED_MS + (firstMs % DAY_MS);
  return { ...traffic, startMs, description: `${traffic.description} over ${formatDuration(traffic.durationMs)}` };
}
