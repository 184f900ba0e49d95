import { InputError } from '@tidegate/base';
import { isRecord } from '@tidegate/workload-rules';
import { type ManifestDocument, parseSources, rewrite } from './documents.ts';
import { type Entry, entriesOf } from './inventory.ts';
import { documentAsItem } from './list-items.ts';
import type { Source } from './sources.ts';
import { toYaml } from './yaml-edit.ts';

/** Files are joined as kubectl reads them: JSON values one after another, and anything else as YAML documents. */
function join(files: { format?: ManifestDocument['format']; text: string }[]): string {
  const allJson = files.every(({ format }) => format === 'json');
  return files
    .map(({ text }, index) => {
      const opening = index === 0 || allJson || /^---\s/.test(text) ? '' : '---\n';
      return `${opening}${text}${index === files.length - 1 || text.endsWith('\n') ? '' : '\n'}`;
    })
    .join('');
}

/** JSON parts what an alias has made one object. */
const copyOf = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** The text of a new object that follows this document. */
function beside({ format, text, itemIndent }: ManifestDocument, object: object): string {
  if (format === 'json') return `${JSON.stringify(object, null, /\n([ \t]+)/.exec(text)?.[1])}\n`;
  const yaml = itemIndent === undefined ? `---\n${toYaml(object)}` : documentAsItem(toYaml(object), itemIndent);
  return text.includes('\r\n') ? yaml.replaceAll('\n', '\r\n') : yaml;
}

/** A comment at the top of a file is about the file, and one that ends an item is about the next. */
function leftOver({ text, itemIndent }: ManifestDocument): string {
  const lines = text.split(/(?<=\n)/);
  const isContent = (line: string) => !/^\s*(#|$)/.test(line);
  const kept =
    itemIndent === undefined
      ? lines.slice(0, lines.findIndex(isContent))
      : lines.slice(lines.findLastIndex(isContent) + 1);
  return kept.join('');
}

/** Manifests whose objects can be changed in place, removed and replaced, and then written with their comments. */
export function openManifests(sources: readonly Source[], onProgress?: (share: number) => void) {
  const files = parseSources(sources, onProgress).map((file) =>
    file.map((document) => ({ document, copy: copyOf(document.value) })),
  );
  /** What stands in the place of an object. If anything does, the first is the object itself. */
  const successors = new Map<unknown, Entry['object'][]>();
  const entries = (): Entry[] =>
    files
      .flat()
      .flatMap(({ document: { place }, copy }) => entriesOf({ place, value: copy }))
      .flatMap(({ place, object }) => (successors.get(object) ?? [object]).map((each) => ({ place, object: each })));
  if (entries().length === 0)
    throw new InputError(`found no Kubernetes object in ${sources.map(({ name }) => name).join(', ')}`);

  function withSuccessors(value: unknown): unknown {
    if (Array.isArray(value)) return value.flatMap((item) => successors.get(item) ?? [withSuccessors(item)]);
    return isRecord(value) && Array.isArray(value.items) ? { ...value, items: withSuccessors(value.items) } : value;
  }

  function textOf({ document, copy }: { document: ManifestDocument; copy: unknown }): string {
    const [first, ...added] = successors.get(copy) ?? [withSuccessors(copy)];
    if (first === undefined) return leftOver(document);
    return rewrite(document, first) + added.map((object) => beside(document, object as object)).join('');
  }

  return {
    entries,
    remove: (object: object) => void successors.set(object, []),
    /** Gives the objects that now stand in its place. */
    replace(object: object, first: object, ...others: object[]): Entry['object'][] {
      for (const key of Object.keys(object)) Reflect.deleteProperty(object, key);
      const objects = [Object.assign(object, copyOf(first)), ...copyOf(others)] as Entry['object'][];
      successors.set(object, objects);
      return objects;
    },
    text: () => join(files.map((file) => ({ format: file[0]?.document.format, text: file.map(textOf).join('') }))),
  };
}
