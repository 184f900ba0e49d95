import { InputError, messageOf, quote } from '@tidegate/base';
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { type Batch, sampleLines, type Text } from '../reading/lines.ts';
import { nameOf, type Row, type Table } from './table.ts';

const SEPARATORS = [',', ';', '\t', '|'];
const MOST_TITLE_LINES = 40;
/** A quote that stays open for longer than this was never meant as one. */
const MOST_QUOTED_LINES = 10_000;
const READING: Options = { trim: true, relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };

interface CsvRow extends Row {
  fields: string[];
}

const trimmed = (cell: string): string => cell.trim();

function parseRows({ file, firstLine, texts }: Batch, separator: string, options?: Options): CsvRow[] {
  // The parser takes several times as long as splitting, which gives the same where nothing is quoted.
  if (!texts.some((text) => text.includes('"'))) {
    return texts.map((text, at) => ({ file, line: firstLine + at, fields: text.split(separator).map(trimmed) }));
  }
  const rows: CsvRow[] = [];
  const on_record = (cells: string[], { lines }: { lines: number }) => {
    rows.push({ file, line: firstLine + lines - 1, fields: cells.map(trimmed) });
    return null;
  };
  const text = texts.map((line) => line.replace(/^\ufeff/, '')).join('\n');
  parse(text, { ...READING, ...options, delimiter: separator, on_record });
  return rows;
}

interface Header {
  separator: string;
  row: CsvRow;
}

function findHeader(text: Text, keyNames: readonly string[]): Header | undefined {
  const start = { file: text.sample[0]?.file ?? '', firstLine: 1, texts: sampleLines(text).slice(0, MOST_TITLE_LINES) };
  const candidates = SEPARATORS.flatMap((separator) =>
    parseRows(start, separator, { skip_records_with_error: true })
      .filter(({ fields }) => fields.some((cell) => keyNames.includes(nameOf(cell))))
      .map((row) => ({ separator, row })),
  );
  // A title may hold one of the names too, but the header has more columns.
  const width = ({ row }: Header) => row.fields.filter(Boolean).length;
  return candidates.sort((a, b) => width(b) - width(a))[0];
}

/** Gives the rows of data in each batch. A quoted value may run on from one batch into the next. */
class Body {
  readonly #header: Header;
  #open: Batch | undefined;

  constructor(header: Header) {
    this.#header = header;
  }

  rowsOf(next: Batch): CsvRow[] {
    const { separator, row: header } = this.#header;
    const titleLines = next.file === header.file ? Math.max(0, header.line + 1 - next.firstLine) : 0;
    const batch = this.#open
      ? { ...this.#open, texts: this.#open.texts.concat(next.texts) }
      : { ...next, firstLine: next.firstLine + titleLines, texts: next.texts.slice(titleLines) };
    const waited = this.#open?.texts.length ?? 0;
    let rows: CsvRow[];
    try {
      rows = parseRows(batch, separator);
      this.#open = undefined;
    } catch (cause) {
      if (!(cause instanceof CsvError)) throw cause;
      if (cause.code !== 'CSV_QUOTE_NOT_CLOSED') {
        const problem = messageOf(cause).replace(
          /line (\d+)/,
          (_, line) => `line ${batch.firstLine + Number(line) - 1}`,
        );
        throw new InputError(`not valid CSV: ${problem}`, { cause });
      }
      this.#open = batch;
      if (waited > MOST_QUOTED_LINES) this.end();
      return [];
    }
    return rows.filter((row) => this.#isData(row));
  }

  end(): void {
    if (this.#open)
      throw new InputError(`not valid CSV: a quote on line ${this.#open.firstLine} or later is not closed`);
  }

  #isData({ fields, line }: CsvRow): boolean {
    const { separator, row: header } = this.#header;
    if (!fields.some(Boolean) || fields[0]?.startsWith('#')) return false;
    if (fields.length > header.fields.length && fields.slice(header.fields.length).some(Boolean)) {
      const fix = `put quotes around a value that holds ${quote(separator)}`;
      throw new InputError(`line ${line}: more values than the header's ${header.fields.length}; ${fix}`);
    }
    // Files that were joined repeat the header.
    return fields.some((cell, at) => cell !== header.fields[at]);
  }
}

/**
 * Reads CSV as people save it: any usual separator, title rows, blank rows and comments.
 * @param keyNames The header is the row that holds one of these. With no such row, there is no table.
 */
export function openCsv(text: Text, keyNames: readonly string[]): Table | undefined {
  const header = findHeader(text, keyNames);
  if (!header) return undefined;
  const start = new Body(header);
  const sample = text.sample.flatMap((batch) => start.rowsOf(batch));
  if (sample.length === 0) {
    start.end();
    throw new InputError(`there are no rows under the header on line ${header.row.line}`);
  }

  async function* batches(body: Body) {
    for await (const batch of text.batches) yield body.rowsOf(batch);
    body.end();
  }
  const columns = header.row.fields.map((title, index) => ({
    title,
    name: nameOf(title),
    textOf: ({ fields }: Row) => (fields as string[])[index] ?? '',
  }));
  return { format: 'CSV', separator: header.separator, columns, sample, batches: batches(new Body(header)) };
}
