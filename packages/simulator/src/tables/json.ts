import { InputError, messageOf } from '@tidegate/base';
import { type Batch, MOST_WHOLE_BYTES, type Text } from '../reading/lines.ts';
import type { Omissions } from '../reading/omissions.ts';
import { type Column, nameOf, type Row, type Table } from './table.ts';

/** An object, after any words that `kubectl logs`, a container runtime or Docker Compose put before it. */
const OBJECT_LINE = /^\s*(?:[^\s,;"{]+\s+){0,5}\{.*\}\s*$/;
/** As deep as `request.headers.User-Agent`, inside a log shipper's envelope. */
const DEEPEST = 4;
/** Keys that are data, such as ids, would otherwise make columns without end. */
const MOST_COLUMNS = 1000;

type Fields = Record<string, unknown>;

export const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function objectOn(line: string): Fields | undefined {
  if (!(line.startsWith('{') || OBJECT_LINE.test(line))) return undefined;
  try {
    return JSON.parse(line.slice(line.indexOf('{')));
  } catch {
    return undefined;
  }
}

function columnAt(path: string[]): Column {
  const title = path.join('.');
  const textOf = ({ fields }: Row) => {
    let value = fields;
    for (const key of path) value = (value as Fields | undefined)?.[key];
    return typeof value === 'object' && !Array.isArray(value) ? '' : String(value ?? '').trim();
  };
  return { title, name: nameOf(title), textOf };
}

/** A column for each key, with a dot between the levels of a nested one. */
function columnsOf(sample: Row[]): Column[] {
  const paths = new Map<string, string[]>();
  const visit = (value: unknown, path: string[]) => {
    if (!isObject(value)) paths.set(path.join('.'), path);
    else if (path.length < DEEPEST) for (const key in value) visit(value[key], [...path, key]);
  };
  for (const { fields } of sample) if (paths.size < MOST_COLUMNS) visit(fields, []);
  return [...paths.values()].map(columnAt);
}

function rowsOf({ file, firstLine, texts }: Batch, omissions?: Omissions): Row[] {
  const rows: Row[] = [];
  for (const [at, text] of texts.entries()) {
    const fields = objectOn(text);
    if (fields) rows.push({ file, line: firstLine + at, fields });
    else if (text.trim()) omissions?.unread(file, firstLine + at, text);
  }
  return rows;
}

export function openJsonLines(text: Text, omissions: Omissions): Table {
  const sample = text.sample.flatMap((batch) => rowsOf(batch));
  async function* batches() {
    for await (const batch of text.batches) yield rowsOf(batch, omissions);
  }
  return { format: 'JSON', columns: columnsOf(sample), sample, batches: batches() };
}

/** A document that is a list of objects. Each counts as a line. */
export function tableOfList(file: string, items: Fields[]): Table {
  const rows = items.map((fields, at) => ({ file, line: at + 1, fields }));
  return { format: 'JSON', columns: columnsOf(rows), sample: rows, batches: [rows] };
}

export async function readDocument({ batches }: Text): Promise<unknown> {
  const oneALine = 'for a log, put one object on each line, as jq -c does';
  let whole = '';
  for await (const { texts } of batches) {
    whole += `${texts.join('\n')}\n`;
    if (whole.length > MOST_WHOLE_BYTES) throw new InputError(`a JSON document may be 32 MB at most; ${oneALine}`);
  }
  try {
    return JSON.parse(whole.trim());
  } catch (cause) {
    throw new InputError(`not one JSON document: ${messageOf(cause)}; ${oneALine}`, { cause });
  }
}
