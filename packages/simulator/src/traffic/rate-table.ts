import { figure, formatDuration, InputError, MINUTE_MS, quote, SECOND_MS } from '@tidegate/base';
import { NumberList, type Numbers, risingOrder } from '../reading/number-list.ts';
import { type NumberReader, splitUnit } from '../tables/numbers.ts';
import { type Column, cellError, findColumn, type Row, titlesOf } from '../tables/table.ts';
import { isLowerBucket, type RateColumn, readCellUnit } from './rate-columns.ts';
import { rateLoad, ratesOfTotal, type Series, UNIT_WORDS, usualStepMs } from './rates.ts';
import { forEachRow, type TimedTable, unusedNote } from './timed-table.ts';
import type { Traffic } from './traffic.ts';

/** The column that tells series apart where they are listed one below another, as older Grafana does. */
const SERIES_NAMES = ['series', 'metric', 'pod', 'instance'];

/** A rate is given for one second. */
function readAmount({ column, periodMs }: RateColumn, row: Row, readNumber: NumberReader): number | undefined {
  const [amount, written] = splitUnit(column.textOf(row));
  const unit = readCellUnit(written);
  if (!unit) throw cellError(column, row, 'is not a number of requests');
  const value = readNumber(column, row, amount);
  return value && value * unit.multiple * (SECOND_MS / (unit.periodMs ?? periodMs));
}

interface Rows extends Series {
  lines: Numbers;
}

/** Puts the rows in order of time, and adds up those of different series that share a time. */
function sumByTime(rows: Rows, seriesIds: Numbers, column: Column): Rows {
  const [timesMs, values, lines] = [new NumberList(), new NumberList(), new NumberList()];
  let seen: number[] = [];
  let sum = 0;
  for (const index of risingOrder(rows.timesMs)) {
    if (seen.length === 0 || Math.round(rows.timesMs.at(index) - timesMs.at(timesMs.length - 1)) > 0) {
      if (seen.length > 0) values.push(sum);
      timesMs.push(rows.timesMs.at(index));
      lines.push(rows.lines.at(index));
      [seen, sum] = [[], 0];
    }
    if (seen.includes(seriesIds.at(index))) {
      throw new InputError(
        `line ${rows.lines.at(index)}: column ${quote(column.title)} has a second value for the same time`,
      );
    }
    seen.push(seriesIds.at(index));
    sum += rows.values.at(index);
  }
  values.push(sum);
  return { timesMs, values, lines };
}

function describe(columns: RateColumn[], seriesCount: number): string {
  const meanings = columns.map(({ unit, periodMs }) => {
    if (unit === 'step' || unit === 'total') return UNIT_WORDS[unit];
    if (periodMs === SECOND_MS) return UNIT_WORDS.second;
    return periodMs === MINUTE_MS ? UNIT_WORDS.minute : `requests in ${formatDuration(periodMs)}`;
  });
  const titles = `${columns.length > 1 ? 'the sum of ' : ''}${titlesOf(columns.map(({ column }) => column))}`;
  const series = seriesCount > 1 ? `, added up over ${figure(seriesCount)} series,` : '';
  return `${titles}${series} as ${[...new Set(meanings)].join(' or ')}`;
}

/** Reads a table that has a row for each step of time. */
export async function readRateTable(timed: TimedTable, columns: RateColumn[]): Promise<Traffic> {
  const { table, time, times, readNumber, omissions } = timed;
  const { column: first, unit, byName } = columns[0] as RateColumn;
  const seriesColumn = findColumn(table, SERIES_NAMES);
  const ids = new Map<string, number>();
  const [values, lines, seriesIds] = [new NumberList(), new NumberList(), new NumberList()];
  let inexact: Row | undefined;
  await forEachRow(timed, (row) => {
    const series = seriesColumn?.textOf(row) ?? '';
    if (isLowerBucket(series)) return omissions.leaveOut('lower histogram bucket');
    const amounts = columns.flatMap((column) => readAmount(column, row, readNumber) ?? []);
    if (amounts.length === 0) {
      if (!byName) return omissions.leaveOut('empty row');
      throw cellError(
        first,
        row,
        `has no value; write 0 for no traffic, or give --rate-unit ${unit} to skip such rows`,
      );
    }
    const sum = amounts.reduce((a, b) => a + b);
    times.add(row);
    values.push(sum);
    lines.push(row.line);
    if (!ids.has(series)) ids.set(series, ids.size);
    seriesIds.push(ids.get(series) as number);
    // A multiple, as in `1.2 K`, hides any fraction.
    if (unit === 'step' && (!Number.isInteger(sum) || splitUnit(first.textOf(row))[1])) inexact ??= row;
  });
  if (unit === 'total' && (columns.length > 1 || ids.size > 1)) {
    throw new InputError('counters that restart at different times cannot be added up; export their rate instead');
  }
  const { timesMs, dateDoubt } = times.finish();
  const rows = sumByTime({ timesMs, values, lines }, seriesIds, first);
  if (inexact && !timed.options.rateUnit && usualStepMs(rows.timesMs) !== SECOND_MS) {
    const fix = 'give --rate-unit second for requests a second, or --rate-unit step for a count';
    throw cellError(first, inexact, `is not an exact count, so it could be a rate; ${fix}`);
  }

  const load = rateLoad(unit === 'total' ? ratesOfTotal(rows) : rows, unit === 'step' ? 'count' : 'rate', rows.lines);
  const used = [seriesColumn, ...columns.map(({ column }) => column)];
  return {
    ...load,
    dateDoubt,
    reading: `${timed.format}, with ${quote(time.title)} as the time and ${describe(columns, ids.size)}`,
    notes: [...load.notes, ...unusedNote(timed, used)],
  };
}
