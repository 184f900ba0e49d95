import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '@tidegate/workload-rules';
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  Scalar,
  type Tags,
  visit,
  YAMLMap,
  YAMLSeq,
} from 'yaml';

/** Kubernetes reads YAML 1.1, where `yes` is true and `0644` is octal, but leaves dates and times as text. */
export const KUBERNETES_YAML = {
  version: '1.1',
  uniqueKeys: false,
  logLevel: 'error',
  customTags: (tags: Tags) =>
    tags.filter((tag) => typeof tag === 'string' || !(tag.format === 'TIME' || tag.tag.endsWith(':timestamp'))),
} as const;

/** Text that every YAML reader takes for text without quotes. */
const PLAIN_TEXT = /^(?!(y|n|yes|no|on|off|true|false|null)$)([a-z/$]|--[a-z]|\d+(m|Mi|Gi)$)/i;

function nodeFor(value: unknown): Node {
  if (Array.isArray(value)) return Object.assign(new YAMLSeq(), { items: value.map(nodeFor) });
  if (isRecord(value)) {
    const items = Object.entries(value).map(([key, item]) => new Pair(nodeFor(key), nodeFor(item)));
    return Object.assign(new YAMLMap(), { items });
  }
  const scalar = new Scalar(String(value));
  if (typeof value === 'string' && !PLAIN_TEXT.test(value)) scalar.type = 'QUOTE_DOUBLE';
  return scalar;
}

function unanchoredCopy(node: Node): Node {
  const copy = node.clone() as Node;
  visit(copy, { Value: (_, each) => void delete each.anchor });
  return copy;
}

/** Gives the aliases of a node their own copies, so that a change to it stays in one place. */
function detach(document: Document, node: Node): void {
  if (!node.anchor) return;
  visit(document, { Alias: (_, alias) => (alias.resolve(document) === node ? unanchoredCopy(node) : undefined) });
  delete node.anchor;
}

function updateMap(
  document: Document,
  map: YAMLMap,
  before: Record<string, unknown>,
  after: Record<string, unknown>,
): void {
  const isNamed = (key: string) => (pair: Pair) => isScalar(pair.key) && pair.key.value === key;
  for (const key of Object.keys(before)) {
    if (!(key in after)) map.items = map.items.filter((pair) => !isNamed(key)(pair));
  }
  for (const [key, value] of Object.entries(after)) {
    if (isDeepStrictEqual(before[key], value)) continue;
    const pair = map.items.findLast(isNamed(key));
    if (pair) pair.value = updated(document, pair.value, before[key], value);
    else map.items.push(new Pair(nodeFor(key), nodeFor(value)));
  }
}

function updated(document: Document, given: unknown, before: unknown, after: unknown): unknown {
  if (isDeepStrictEqual(before, after)) return given;
  if (!isNode(given)) return nodeFor(after);
  const node = isAlias(given) ? unanchoredCopy(given.resolve(document) as Node) : given;
  detach(document, node);
  if (isMap(node) && isRecord(before) && isRecord(after)) updateMap(document, node, before, after);
  else if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) {
    node.items = after.map((item, index) => updated(document, node.items[index], before[index], item));
  } else return Object.assign(nodeFor(after), { comment: node.comment, commentBefore: node.commentBefore });
  if (node.items.length > 0 && Object.keys(before as object).length === 0) node.flow = false;
  return node;
}

export const toYaml = (value: unknown): string => editYaml('', undefined, value);

/**
 * Rewrites one document so that what read as `before` reads as `after`, keeping its comments and its style.
 * Every scalar is handled as text, so that no value can change by being read and written again.
 */
export function editYaml(text: string, before: unknown, after: unknown): string {
  const document: Document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false });
  document.contents = updated(document, document.contents, before, after) as Node;
  const indentSeq = !/^( *)[^\s#-].*:\r?\n\1- /m.test(text);
  const indent = /^(?:metadata|spec):\r?\n( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2;
  const edited = document.toString({ lineWidth: 0, indent, indentSeq, flowCollectionPadding: /[[{] \S/.test(text) });
  return text.includes('\r\n') ? edited.replace(/\r?\n/g, '\r\n') : edited;
}
