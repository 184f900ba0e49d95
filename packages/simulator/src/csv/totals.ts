import { InputError, SECOND_MS } from '@tidegate/base';
import { decimalMarkOf, readNumbers } from './numbers.ts';
import { type Cell, type Column, cellError, findColumn, readTable } from './table.ts';
import { type CsvOptions, readTimesMs } from './times.ts';

const SECOND_NAMES = ['second', 'seconds', 'time', 'timestamp'];

/** One second of a revision. A figure is `undefined` where the file has none. */
export interface TotalsRow {
  second: number;
  load: { concurrency: number; rps: number } | undefined;
  replicas: number | undefined;
  ready: number | undefined;
}

/** @param metric The column that must be there. */
export function readTotals(bytes: Buffer, metric: 'concurrency' | 'rps', given: CsvOptions = {}): TotalsRow[] {
  const table = readTable(bytes, SECOND_NAMES, `the columns second and ${metric} (a recording starts with "{")`);
  const options = { ...given, decimal: given.decimal ?? decimalMarkOf(table) };
  const numbers = (...names: string[]) => {
    const column = findColumn(table, names);
    return column && { column, values: readNumbers(table, column, options.decimal) };
  };
  const counts = (...names: string[]) => {
    const read = numbers(...names);
    const fraction = read?.column.cells[read.values.findIndex((value) => !Number.isInteger(value ?? 0))];
    if (read && fraction) throw cellError(read.column, fraction, 'is not a whole number of pods');
    return read?.values;
  };

  const loads = { concurrency: numbers('concurrency')?.values, rps: numbers('rps', 'requestspersecond')?.values };
  const measured = loads[metric];
  if (!measured) throw new InputError(`there is no column ${metric}, which is the policy's metric`);
  const [replicas, ready] = [counts('replicas'), counts('ready', 'readyreplicas')];
  const time = findColumn(table, SECOND_NAMES) as Column;

  const rows = readTimesMs(table, time, options).map((timeMs, row) => {
    const cell = time.cells[row] as Cell;
    if (timeMs % SECOND_MS !== 0) throw cellError(time, cell, 'is not a whole second');
    const load = { concurrency: loads.concurrency?.[row] ?? 0, rps: loads.rps?.[row] ?? 0 };
    const second = timeMs / SECOND_MS;
    return {
      cell,
      second,
      load: measured[row] === undefined ? undefined : load,
      replicas: replicas?.[row],
      ready: ready?.[row],
    };
  });
  rows.sort((a, b) => a.second - b.second);

  const steps = rows.slice(1).map(({ second }, previous) => second - (rows[previous]?.second ?? 0));
  const repeated = steps.includes(0) ? rows[steps.indexOf(0) + 1] : undefined;
  if (repeated) throw cellError(time, repeated.cell, 'is there twice; give one row of totals for each second');
  if (steps.length > 0 && !steps.includes(1)) {
    throw new InputError(
      'the rows are more than a second apart; replay needs every second, but simulate takes any step',
    );
  }
  return rows.map(({ cell: _, ...row }) => row);
}
