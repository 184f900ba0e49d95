import { InputError, listSome, nearest, quote } from '@tidegate/base';

export interface Row {
  file: string;
  line: number;
  /** A CSV's cells, or a JSON object. */
  fields: unknown;
}

export interface Column {
  /** As written. */
  title: string;
  /** Lower case, letters and digits only: `Requests / s` is `requestss`. */
  name: string;
  textOf(row: Row): string;
}

export interface Table {
  format: 'CSV' | 'JSON';
  separator?: string;
  columns: Column[];
  /** The first rows. They come again in `batches`. */
  sample: Row[];
  batches: AsyncIterable<Row[]> | Iterable<Row[]>;
}

const MOST_LISTED = 12;

export const nameOf = (title: string): string => title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

export const titlesOf = (columns: readonly Column[]): string =>
  listSome(
    columns.map(({ title }) => quote(title)),
    MOST_LISTED,
  );

/** A fault of one row, which leaves the others readable. */
export class CellError extends InputError {}

export function cellError(column: Column, row: Row, problem: string): CellError {
  return new CellError(`line ${row.line}: ${quote(column.textOf(row))} in column ${quote(column.title)} ${problem}`);
}

/** The column with the earliest of `names` that the table has. */
export function findColumn({ columns, format }: Table, names: readonly string[]): Column | undefined {
  const name = names.find((wanted) => columns.some((column) => column.name === wanted));
  const [found, twin] = columns.filter((column) => column.name === name);
  // Log shippers add an `@timestamp` beside the `timestamp` that a line came with.
  if (twin && format === 'CSV')
    throw new InputError(`two columns are called ${quote(twin.title)}; remove or rename one`);
  return found;
}

/** The column that the user named with `flag`. */
export function chosenColumn(table: Table, title: string, flag: string): Column {
  const exact = table.columns.filter((column) => column.title === title);
  const found = exact.length === 1 ? exact[0] : findColumn(table, [nameOf(title)]);
  if (found) return found;
  const guess = nearest(
    title,
    table.columns.map((column) => column.title),
  );
  throw new InputError(`${flag}: there is no column ${quote(title)}; did you mean ${quote(guess ?? '')}?`);
}
