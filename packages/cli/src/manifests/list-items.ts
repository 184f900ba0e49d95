// The YAML parser needs about a hundred times a document's size in memory, and `kubectl get -o yaml` writes a whole
// cluster as one document. So a List is cut into its items, and each is parsed by itself.

export interface ListParts {
  head: string;
  items: string[];
  tail: string;
  /** The spaces before each item's dash. */
  indent: string;
}

/** The parts add up to the text. `undefined` unless it is a List in block style. */
export function splitList(text: string): ListParts | undefined {
  const opening = /^items:[ \t]*(?:#.*)?\r?\n(?:[ \t]*(?:#.*)?\r?\n)*(?=( *)-\s)/m.exec(text);
  if (!opening || !/^kind: *["']?\w*List\b/m.test(text)) return undefined;
  const [start, indent = ''] = [opening.index + opening[0].length, opening[1]];
  const rest = text.slice(start);
  const body = rest.slice(0, /^(?!-\s)[^\s#]/m.exec(rest)?.index);
  const starts = [...body.matchAll(new RegExp(`^${indent}-\\s`, 'gm'))].map(({ index }) => index);
  const items = starts.map((from, index) => body.slice(from, starts[index + 1]));
  return { head: text.slice(0, start), items, tail: rest.slice(body.length), indent };
}

export const itemAsDocument = (item: string, indent: string): string =>
  item.replace('-', ' ').replace(new RegExp(`^ {1,${indent.length + 2}}`, 'gm'), '');

export const documentAsItem = (document: string, indent: string): string =>
  `${indent}- ${document.replace(/\n(?=[^\r\n])/g, `\n${indent}  `)}`;
