import { InputError, messageOf, quote } from '@tidegate/base';
import { type Options, parse } from 'csv-parse/sync';

const SEPARATORS = [',', ';', '\t', '|'];
const MOST_TITLE_ROWS = 20;
const READING: Options = {
  bom: true,
  trim: true,
  relax_column_count: true,
  relax_quotes: true,
  skip_records_with_empty_values: true,
  skip_empty_lines: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};

export interface Cell {
  text: string;
  line: number;
}

export interface Column {
  /** As written. */
  title: string;
  /** Lower case, letters and digits only: `Requests / s` is `requestss`. */
  name: string;
  cells: Cell[];
}

export interface Table {
  separator: string;
  columns: Column[];
}

export const nameOf = (title: string): string => title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

export function cellError({ title }: Column, { line, text }: Cell, problem: string): InputError {
  return new InputError(`line ${line}: ${quote(text)} in column ${quote(title)} ${problem}`);
}

/** The column with the earliest of `names` that the table has. */
export function findColumn({ columns }: Table, names: readonly string[]): Column | undefined {
  const name = names.find((wanted) => columns.some((column) => column.name === wanted));
  const [found, twin] = columns.filter((column) => column.name === name);
  if (twin) throw new InputError(`two columns are called ${quote(twin.title)}; remove or rename one`);
  return found;
}

interface Row {
  cells: string[];
  line: number;
}

function readRows(bytes: Buffer, options: Options): Row[] {
  const rows: Row[] = [];
  const on_record = (cells: string[], { lines }: { lines: number }) => {
    rows.push({ cells: cells.map((cell) => cell.trim()), line: lines });
    return null;
  };
  parse(bytes, { ...READING, ...options, on_record });
  return rows;
}

function findHeader(bytes: Buffer, keyNames: readonly string[]): { separator: string; header: Row } | undefined {
  const candidates = SEPARATORS.flatMap((separator) => {
    const rows = readRows(bytes, { delimiter: separator, to_line: 2 * MOST_TITLE_ROWS, skip_records_with_error: true });
    return rows
      .filter(({ cells }) => cells.some((cell) => keyNames.includes(nameOf(cell))))
      .map((header) => ({ separator, header }));
  });
  // A title may hold one of the names too, but the header has more columns.
  const width = ({ cells }: Row) => cells.filter(Boolean).length;
  return candidates.sort((a, b) => width(b.header) - width(a.header))[0];
}

/**
 * Reads CSV as people save it: any usual separator, title rows, blank rows and comments.
 * @param keyNames The header is the row that holds one of these.
 * @param wanted Describes the header, for a file that has none.
 */
export function readTable(bytes: Buffer, keyNames: readonly string[], wanted: string): Table {
  const found = findHeader(bytes, keyNames);
  if (!found) throw new InputError(`no header row was found; it needs ${wanted}`);
  const { separator, header } = found;

  let rows: Row[];
  try {
    rows = readRows(bytes, { delimiter: separator, from_line: header.line + 1 });
  } catch (cause) {
    throw new InputError(`not valid CSV: ${messageOf(cause)}`, { cause });
  }
  // Files that were joined repeat the header.
  rows = rows.filter(({ cells }) => !cells[0]?.startsWith('#') && cells.some((cell, at) => cell !== header.cells[at]));
  if (rows.length === 0) throw new InputError(`there are no rows under the header on line ${header.line}`);

  const overlong = rows.find(({ cells }) => cells.slice(header.cells.length).some(Boolean));
  if (overlong) {
    const fix = `put quotes around a value that holds ${quote(separator)}`;
    throw new InputError(`line ${overlong.line}: more values than the header's ${header.cells.length}; ${fix}`);
  }
  const columns = header.cells.map((title, index) => ({
    title,
    name: nameOf(title),
    cells: rows.map(({ cells, line }) => ({ text: cells[index] ?? '', line })),
  }));
  return { separator, columns };
}
