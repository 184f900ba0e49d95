import type { DecimalMark } from '../reading/options.ts';
import { type Column, cellError, type Row, type Table } from './table.ts';

/** What exports write where there is no value. */
const NO_VALUE = /^(|-|–|—|n\/?a|#n\/a|null|none|nan|undefined)$/i;
/** Spaces and apostrophes between groups of digits never mean anything else. */
const GROUP_GAPS = /(?<=\d)[\s'’](?=\d{3})/g;
const PLAIN = /^\d{1,20}(\.\d+)?$/;
const WITH_UNIT = /^(.*\d)\s*([\p{L}/][\p{L}/ ]*)$/u;

const FORMS: Record<DecimalMark, RegExp> = {
  point: /^\+?(([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i,
  comma: /^\+?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)(e[+-]?\d+)?$/i,
};

function readAs(mark: DecimalMark, text: string): number | undefined {
  if (mark === 'point' && PLAIN.test(text)) return Number(text);
  const compact = text.replace(GROUP_GAPS, '');
  if (!FORMS[mark].test(compact)) return undefined;
  const value = Number(mark === 'point' ? compact.replaceAll(',', '') : compact.replaceAll('.', '').replace(',', '.'));
  return Number.isFinite(value) ? value : undefined;
}

export const isNumber = (text: string): boolean => (readAs('point', text) ?? readAs('comma', text)) !== undefined;

export const hasValue = (text: string): boolean => !NO_VALUE.test(text);

/** The first values of a column, without the empty ones. */
export const valuesOf = ({ sample }: Table, { textOf }: Column): string[] => sample.map(textOf).filter(hasValue);

/** `1.2K req/s` gives `1.2` and `K req/s`. */
export function splitUnit(text: string): [amount: string, unit: string] {
  const match = PLAIN.test(text) ? null : WITH_UNIT.exec(text);
  return [match?.[1] ?? text, match?.[2] ?? ''];
}

/** The mark of a value that can be read only one way, such as `0,5` or `12.25`. */
function markOf(text: string): DecimalMark | undefined {
  if (!/[.,]/.test(text)) return undefined;
  const [point, comma] = [readAs('point', text), readAs('comma', text)];
  if ((point === undefined) === (comma === undefined)) return undefined;
  return point === undefined ? 'comma' : 'point';
}

function firstMarkOf({ columns, sample }: Table, amountOf: (text: string) => string): DecimalMark | undefined {
  for (const column of columns) {
    for (const row of sample) {
      const mark = markOf(amountOf(column.textOf(row)));
      if (mark) return mark;
    }
  }
  return undefined;
}

/** Reads a cell, or the given part of it, as a number from zero up. `undefined` stands for no value. */
export type NumberReader = (column: Column, row: Row, text?: string) => number | undefined;

/** The whole table has one decimal mark: that of the first value that shows it. */
export function createNumberReader(table: Table, given: DecimalMark | undefined): NumberReader {
  let mark = given ?? (table.format === 'JSON' ? 'point' : firstMarkOf(table, (text) => text));
  mark ??= firstMarkOf(table, (text) => splitUnit(text)[0]);
  return (column, row, text = column.textOf(row)) => {
    mark ??= markOf(text);
    const value = readAs(mark ?? 'point', text);
    if (value === undefined) {
      if (!hasValue(text)) return undefined;
      const written = mark && isNumber(text) ? ` with a decimal ${mark}, as other values have` : ' from 0 up';
      throw cellError(column, row, `is not a number${written}`);
    }
    // Where commas separate the columns, a point is a decimal point.
    const settled = mark !== undefined || (table.separator === ',' && !text.includes(','));
    if (!settled && readAs('comma', text) !== value) {
      const fix = 'say which with --decimal point or --decimal comma';
      throw cellError(column, row, `could have decimals or thousands; ${fix}`);
    }
    return value;
  };
}
