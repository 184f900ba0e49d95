import { InputError } from '@tidegate/base';
import type { Omissions } from '../reading/omissions.ts';
import type { ReadOptions } from '../reading/options.ts';
import { createNumberReader, type NumberReader } from '../tables/numbers.ts';
import { CellError, type Column, chosenColumn, findColumn, type Row, type Table, titlesOf } from '../tables/table.ts';
import { collectTimes, type TimeCollector } from '../tables/times.ts';

const TIME_STEMS = ['timestamp', 'datetime', 'time', 'starttime', 'start', 'arrivaltime', 'arrival', 'ts', 't'];
export const TIME_NAMES = [
  ...TIME_STEMS.flatMap((stem) => ['', 'utc', 'ms', 's', 'seconds'].map((unit) => stem + unit)),
  ...['second', 'seconds', 'minute', 'minutes', 'hour', 'hours', 'date'],
  ...['msec', 'timeiso8601', 'timelocal', 'endtime'],
];
/** Envoy and Traefik give a request's start, beside the time at which the line was written or shipped. */
const JSON_TIME_NAMES = ['starttime', 'startutc', 'msec', ...TIME_NAMES];

/** A table whose column of times has been found. */
export interface TimedTable {
  table: Table;
  /** For people. */
  format: string;
  time: Column;
  /** The columns that have a title and give no time. */
  others: Column[];
  /** Those that give another time, such as `end_time`. */
  otherTimes: Column[];
  times: TimeCollector;
  readNumber: NumberReader;
  omissions: Omissions;
  options: ReadOptions;
}

/** Gives the column, and the names of those that it is made of. */
function findTime(table: Table, chosen: string | undefined): [Column, string[]] {
  const time = chosen
    ? chosenColumn(table, chosen, '--time-column')
    : findColumn(table, table.format === 'JSON' ? JSON_TIME_NAMES : TIME_NAMES);
  if (!time)
    throw new InputError(`name the field of the time with --time-column; there are ${titlesOf(table.columns)}`);
  // Spreadsheets often keep the date and the time of day in two columns.
  const date = findColumn(table, ['date']);
  if (!date || date === time || !/^\d\d?:/.test(time.textOf(table.sample[0] as Row))) return [time, [time.name]];
  return [{ ...time, textOf: (row) => `${date.textOf(row)} ${time.textOf(row)}` }, [date.name, time.name]];
}

export function timedTable(table: Table, omissions: Omissions, options: ReadOptions): TimedTable {
  const [time, usedNames] = findTime(table, options.timeColumn);
  const readNumber = createNumberReader(table, options.decimal);
  const times = collectTimes(table, time, readNumber, options);
  const rest = table.columns.filter(({ name }) => name && !usedNames.includes(name));
  const others = rest.filter(({ name }) => !TIME_NAMES.includes(name));
  const otherTimes = rest.filter(({ name }) => TIME_NAMES.includes(name));
  const format = table.format === 'JSON' ? 'JSON lines' : 'CSV';
  return { table, format, time, others, otherTimes, times, readNumber, omissions, options };
}

/** A bad row of a CSV is refused, since a person can mend it. A log always has a few, which are counted instead. */
export async function forEachRow({ table, omissions }: TimedTable, read: (row: Row) => void): Promise<void> {
  let firstProblem: InputError | undefined;
  let problems = 0;
  let rows = 0;
  for await (const batch of table.batches) {
    rows += batch.length;
    for (const row of batch) {
      try {
        read(row);
      } catch (error) {
        if (table.format === 'CSV' || !(error instanceof CellError)) throw error;
        firstProblem ??= error;
        problems++;
        omissions.unread(row.file, row.line, JSON.stringify(row.fields));
      }
    }
  }
  if (problems > rows / 2) throw firstProblem;
}

export function unusedNote({ others, otherTimes }: TimedTable, used: (Column | undefined)[]): string[] {
  const unused = [...otherTimes, ...others].filter((column) => !used.includes(column));
  return unused.length > 0 ? [`Columns not used: ${titlesOf(unused)}.`] : [];
}
