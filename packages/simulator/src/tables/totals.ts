import { InputError, quote, SECOND_MS } from '@tidegate/base';
import { openText, type TextFile } from '../reading/lines.ts';
import { NumberList, type Numbers, risingOrder } from '../reading/number-list.ts';
import type { ReadOptions } from '../reading/options.ts';
import { openCsv } from './csv.ts';
import { createNumberReader } from './numbers.ts';
import { type Column, cellError, chosenColumn, findColumn, nameOf, type Row } from './table.ts';
import { collectTimes } from './times.ts';

const SECOND_NAMES = ['second', 'seconds', 'time', 'timestamp'];

/** One second of a revision. A figure is `undefined` where the file has none. */
export interface TotalsRow {
  second: number;
  load: { concurrency: number; rps: number } | undefined;
  replicas: number | undefined;
  ready: number | undefined;
}

function checkSeconds(time: Column, timesMs: Numbers, lines: Numbers): void {
  let previousMs = Number.NaN;
  let hasNeighbours = timesMs.length === 1;
  for (const index of risingOrder(timesMs)) {
    const timeMs = timesMs.at(index);
    const refusal = (problem: string) =>
      new InputError(`line ${lines.at(index)}: "${timeMs / SECOND_MS}" in column ${quote(time.title)} ${problem}`);
    if (timeMs % SECOND_MS !== 0) throw refusal('is not a whole second');
    if (timeMs === previousMs) throw refusal('is there twice; give one row of totals for each second');
    hasNeighbours ||= timeMs - previousMs === SECOND_MS;
    previousMs = timeMs;
  }
  if (hasNeighbours) return;
  throw new InputError('the rows are more than a second apart; replay needs every second, but simulate takes any step');
}

/**
 * Gives the rows in order of time, once all have been checked.
 * @param metric The column that must be there.
 */
export async function readTotals(
  file: TextFile,
  metric: 'concurrency' | 'rps',
  options: ReadOptions = {},
): Promise<Iterable<TotalsRow>> {
  const { timeColumn } = options;
  const table = openCsv(await openText([file]), timeColumn ? [nameOf(timeColumn), ...SECOND_NAMES] : SECOND_NAMES);
  if (!table) {
    const wanted = `the columns second and ${metric} (a recording starts with "{")`;
    throw new InputError(`no header row was found; it needs ${wanted}`);
  }
  const readNumber = createNumberReader(table, options.decimal);
  const figures = (names: string[], { arePods = false } = {}) => {
    const column = findColumn(table, names);
    if (!column) return undefined;
    const values = new NumberList();
    return {
      add(row: Row) {
        const value = readNumber(column, row);
        if (arePods && !Number.isInteger(value ?? 0)) throw cellError(column, row, 'is not a whole number of pods');
        values.push(value ?? Number.NaN);
      },
      at: (index: number) => (Number.isNaN(values.at(index)) ? undefined : values.at(index)),
    };
  };

  const loads = { concurrency: figures(['concurrency']), rps: figures(['rps', 'requestspersecond']) };
  const measured = loads[metric];
  if (!measured) {
    const hint = "to try a policy on a log of requests, use 'tidegate simulate'";
    throw new InputError(`there is no column ${metric}, which is the policy's metric; ${hint}`);
  }
  const replicas = figures(['replicas'], { arePods: true });
  const ready = figures(['ready', 'readyreplicas'], { arePods: true });
  const time = timeColumn
    ? chosenColumn(table, timeColumn, '--time-column')
    : (findColumn(table, SECOND_NAMES) as Column);
  const times = collectTimes(table, time, readNumber, options);

  const collectors = [loads.concurrency, loads.rps, replicas, ready, times];
  const lines = new NumberList();
  for await (const rows of table.batches) {
    for (const row of rows) {
      for (const collector of collectors) collector?.add(row);
      lines.push(row.line);
    }
  }
  const { timesMs } = times.finish();
  checkSeconds(time, timesMs, lines);

  return {
    *[Symbol.iterator]() {
      for (const index of risingOrder(timesMs)) {
        const load = { concurrency: loads.concurrency?.at(index) ?? 0, rps: loads.rps?.at(index) ?? 0 };
        yield {
          second: timesMs.at(index) / SECOND_MS,
          load: measured.at(index) === undefined ? undefined : load,
          replicas: replicas?.at(index),
          ready: ready?.at(index),
        };
      }
    },
  };
}
