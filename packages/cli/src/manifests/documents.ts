import { InputError, messageOf } from '@tidegate/base';
import { isRecord } from '@tidegate/workload-rules';
import jsonPatch from 'fast-json-patch';
import { type Document, parseDocument, visit } from 'yaml';
import { documentAsItem, itemAsDocument, splitList } from './list-items.ts';
import type { Source } from './sources.ts';
import { editYaml, KUBERNETES_YAML } from './yaml-edit.ts';

/** One YAML document, item of a YAML List, or JSON value of a file. The texts of a file's documents add up to the file. */
export interface ManifestDocument {
  /** `FILE:LINE`. */
  place: string;
  format: 'yaml' | 'json';
  text: string;
  /** Without the nulls, which Kubernetes takes for absent fields. */
  value: unknown;
  /** For an item of a List, the spaces before its dash. */
  itemIndent?: string;
}

type OnRead = (characters: number) => void;

/** Past this, an item's error is given as it is, since parsing the whole List to be sure would take gigabytes. */
const LARGEST_WHOLE_LIST = 2 ** 20;

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

const lineBreaksIn = (text: string) => text.split('\n').length - 1;

const cutAt = (text: string, starts: number[]) => starts.map((start, index) => text.slice(start, starts[index + 1]));

/** JSON values may follow one another, as `jq` prints them. Gives `undefined` for text that is not JSON. */
function splitJson(text: string): string[] | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  const starts: number[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g)) {
    if ('[{'.includes(token) && depth++ === 0) starts.push(starts.length === 0 ? 0 : index);
    else if (']}'.includes(token)) depth--;
  }
  try {
    const parts = cutAt(text, starts);
    for (const part of parts) JSON.parse(part);
    return parts;
  } catch {
    // It may be YAML in flow style; if not, the YAML parser's error gives a line.
    return undefined;
  }
}

/** At each `---` line, as kubectl does. */
function splitYaml(text: string): string[] {
  const markers = [...text.matchAll(/^---(?=\s|$)/gm)].map(({ index }) => index);
  const parts = cutAt(text, [...new Set([0, ...markers])]);
  // Directives belong to the document after them.
  return /^%(YAML|TAG) /m.test(parts[0] ?? '') ? [parts.slice(0, 2).join(''), ...parts.slice(2)] : parts;
}

/** `name: {{ .Name }}` is valid YAML, for a map whose key is a map. */
function templateActionAt(document: Document, text: string): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Map(_, { range }) {
      if (!range || !text.startsWith('{{', range[0])) return undefined;
      offset = range[0];
      return visit.BREAK;
    },
  });
  return offset;
}

function parseYaml(text: string, name: string, firstLine: number): unknown {
  const document = parseDocument(text, { ...KUBERNETES_YAML, prettyErrors: false });
  const placeOf = (offset: number) => `${name}:${firstLine + lineBreaksIn(text.slice(0, offset))}`;
  const action = text.includes('{{') ? templateActionAt(document, text) : undefined;
  if (action !== undefined)
    throw new InputError(`${placeOf(action)}: this is a template; render it first, as with helm template`);
  const [error] = document.errors;
  if (error) throw new InputError(`${placeOf(error.pos[0])}: not valid YAML or JSON: ${error.message}`);
  return document.toJS();
}

/** Gives `undefined` where only the whole can be parsed, as when items share an anchor, or has the right error. */
function parseItems(text: string, name: string, firstLine: number, onRead: OnRead): ManifestDocument[] | undefined {
  const list = splitList(text);
  if (!list) return undefined;
  const { head, items, tail, indent } = list;
  const frame = (part: string): ManifestDocument => ({
    place: `${name}:${firstLine}`,
    format: 'yaml',
    text: part,
    value: null,
  });
  let nextLine = firstLine + lineBreaksIn(head);
  try {
    parseYaml(head + tail, name, firstLine);
    const documents = items.map((item): ManifestDocument => {
      const line = nextLine;
      nextLine += lineBreaksIn(item);
      const value = withoutNulls(parseYaml(itemAsDocument(item, indent), name, line));
      onRead(item.length);
      return { place: `${name}:${line}`, format: 'yaml', text: item, value, itemIndent: indent };
    });
    return [frame(head), ...documents, frame(tail)];
  } catch (error) {
    if (error instanceof InputError && text.length > LARGEST_WHOLE_LIST) throw error;
    return undefined;
  }
}

export const parseDocuments = (source: Source): ManifestDocument[] => parseSource(source, () => {});

/** Gives the documents of each source. */
export function parseSources(sources: readonly Source[], onProgress?: (share: number) => void): ManifestDocument[][] {
  const total = sources.reduce((sum, { text }) => sum + text.length, 0);
  let read = 0;
  return sources.map((source) =>
    parseSource(source, (length) => {
      read += length;
      onProgress?.(Math.min(1, read / total));
    }),
  );
}

function parseSource({ name, text }: Source, onRead: OnRead): ManifestDocument[] {
  const json = splitJson(text);
  let nextLine = 1;
  return (json ?? splitYaml(text)).flatMap((part): ManifestDocument[] => {
    const firstLine = nextLine;
    nextLine += lineBreaksIn(part);
    const place = `${name}:${firstLine}`;
    const items = json ? undefined : parseItems(part, name, firstLine, onRead);
    if (items) return items;
    try {
      const value = withoutNulls(json ? JSON.parse(part) : parseYaml(part, name, firstLine));
      onRead(part.length);
      return [{ place, format: json ? 'json' : 'yaml', text: part, value }];
    } catch (cause) {
      // An alias that is unknown, circular or multiplied past the parser's limit, or nesting too deep for the stack.
      throw cause instanceof InputError
        ? cause
        : new InputError(`${place}: cannot be read: ${messageOf(cause)}`, { cause });
    }
  });
}

/** The document's text with `after` as its value. An unchanged document is returned byte for byte. */
export function rewrite({ format, text, value, place, itemIndent }: ManifestDocument, after: unknown): string {
  const differences = (from: unknown) => jsonPatch.compare(from as object, after as object);
  if (typeof value !== 'object' || value === null || differences(value).length === 0) return text;
  if (format === 'json') {
    const { newDocument } = jsonPatch.applyPatch(JSON.parse(text), differences(value));
    return `${JSON.stringify(newDocument, null, /\n([ \t]+)/.exec(text)?.[1])}\n`;
  }
  const edited = editYaml(itemIndent === undefined ? text : itemAsDocument(text, itemIndent), value, after);
  // A field that comes from a merge key cannot be removed in place. Wrong manifests are worse than none.
  if (differences(withoutNulls(parseYaml(edited, place, 1))).length > 0) {
    throw new InputError(`${place}: cannot be changed safely in place; write out its merge keys (<<) and tags in full`);
  }
  return itemIndent === undefined ? edited : documentAsItem(edited, itemIndent);
}
