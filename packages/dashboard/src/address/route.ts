// Each view's address. It is in the fragment, so the page works under any path of a reverse proxy.
import {
  formatDuration,
  InputError,
  parseDurationMs,
  quote,
  readValue,
  SECOND_MS,
  type ValueType,
  values,
} from '@tidegate/base';
import { RETENTION_MS } from '@tidegate/base/retention';
import { pastMoment } from '@tidegate/client/start-values';
import { namespaceName, type RevisionFilter, type RevisionName, revisionName } from '@tidegate/protocol';
import { isoOf } from '../time/format.ts';
import type { Range } from '../time/range.ts';

export const ORDERS = ['attention', 'name', 'pods'] as const;

export interface ListPlace {
  query?: string;
  order?: (typeof ORDERS)[number];
  /** From 1. */
  pageNumber?: number;
}

export interface RevisionPlace {
  range?: Range;
  /** The chosen moment. */
  atMs?: number;
}

export interface SavingsPlace extends RevisionFilter {
  range?: Range;
  /** Of one pod for an hour. */
  price?: number;
}

export type Route =
  | { page: 'overview' }
  | { page: 'shards' }
  | { page: 'revisions'; place: ListPlace }
  | { page: 'revision'; revision: RevisionName; place: RevisionPlace }
  | { page: 'savings'; place: SavingsPlace }
  | { page: 'unreadable'; problem: string };

function linkTo(path: string, parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, `${value}`]],
  );
  // A colon needs no escape in a fragment, and times are easier to read with it.
  const query = String(new URLSearchParams(given)).replaceAll('%3A', ':');
  return `#/${path}${query && `?${query}`}`;
}

/** As both the address and the gateway take it. */
export function rangeParameters(range: Range | undefined): { since?: string; until?: string } {
  if (!range) return {};
  if ('lastMs' in range) return { since: formatDuration(range.lastMs) };
  return { since: isoOf(range.fromMs), until: range.toMs === Infinity ? undefined : isoOf(range.toMs) };
}

export const OVERVIEW_LINK = '#/';
export const SHARDS_LINK = '#/shards';

export const revisionsLink = ({ query, order, pageNumber }: ListPlace = {}): string =>
  linkTo('revisions', {
    q: query || undefined,
    order: order === 'attention' ? undefined : order,
    page: pageNumber === 1 ? undefined : pageNumber,
  });

export const revisionLink = (id: string, { range, atMs }: RevisionPlace = {}): string =>
  linkTo(`revisions/${id}`, { ...rangeParameters(range), at: atMs === undefined ? undefined : isoOf(atMs) });

export const savingsLink = ({ namespace, name, range, price }: SavingsPlace = {}): string =>
  linkTo(['savings', namespace, name].filter(Boolean).join('/'), { ...rangeParameters(range), price });

const fixedTime: ValueType<number> = {
  placeholder: 'TIME',
  expected: 'a time such as 2026-01-31T14:00:00Z',
  // In a query, the plus of an offset is read as a space.
  read: (text) => (parseDurationMs(text) === undefined ? pastMoment.read(text.replace(' ', '+')) : undefined),
};

const lastingTime = values.duration({ minMs: SECOND_MS, maxMs: RETENTION_MS.longest });

const rangeStart: ValueType<Range> = {
  placeholder: 'TIME',
  expected: `${fixedTime.expected}, or a duration from 1s to ${formatDuration(RETENTION_MS.longest)} such as 6h`,
  read(text) {
    const [lastMs, fromMs] = [lastingTime.read(text), fixedTime.read(text)];
    if (lastMs !== undefined) return { lastMs };
    return fromMs === undefined ? undefined : { fromMs, toMs: Infinity };
  },
};

export const podHourPrice = values.decimal(0, 1e9);

/** A misspelt parameter would otherwise show another time than was meant, without a word. */
function readerOf(query: URLSearchParams, names: string[]) {
  const stranger = [...query.keys()].find((name) => !names.includes(name));
  if (stranger !== undefined) {
    throw new InputError(`unknown parameter ${quote(stranger)}; this page takes ${names.join(', ') || 'none'}`);
  }
  return <T>(name: string, type: ValueType<T>): T | undefined => {
    const text = query.get(name);
    return text === null ? undefined : readValue(type, text, name);
  };
}

function readRange(read: ReturnType<typeof readerOf>): Range | undefined {
  const [start, toMs] = [read('since', rangeStart), read('until', fixedTime)];
  if (toMs === undefined) return start;
  if (!start || 'lastMs' in start) throw new InputError(`with until, since must be ${fixedTime.expected}`);
  if (start.fromMs >= toMs) throw new InputError('since must be before until');
  return { fromMs: start.fromMs, toMs };
}

function readRoute(path: string, query: URLSearchParams): Route {
  const [section, ...rest] = path.split('/');
  const subject = rest.join('/');
  if (path === '' || path === 'shards') {
    readerOf(query, []);
    return { page: path === '' ? 'overview' : 'shards' };
  }
  if (path === 'revisions') {
    const read = readerOf(query, ['q', 'order', 'page']);
    const [order, pageNumber] = [read('order', values.oneOf([...ORDERS])), read('page', values.integer(1))];
    return { page: 'revisions', place: { query: query.get('q') ?? undefined, order, pageNumber } };
  }
  if (section === 'revisions') {
    const read = readerOf(query, ['since', 'until', 'at']);
    const revision = readValue(revisionName, subject, 'the revision');
    return { page: 'revision', revision, place: { range: readRange(read), atMs: read('at', fixedTime) } };
  }
  if (section === 'savings') {
    const read = readerOf(query, ['since', 'until', 'price']);
    const scope =
      rest.length > 1
        ? readValue(revisionName, subject, 'the revision')
        : { namespace: subject ? readValue(namespaceName, subject, 'the namespace') : undefined };
    return { page: 'savings', place: { ...scope, range: readRange(read), price: read('price', podHourPrice) } };
  }
  throw new InputError(`there is no page ${quote(path)}`);
}

export function routeOf(hash: string): Route {
  const [, path = '', query] = /^#?\/?(.*?)\/?(?:\?(.*))?$/s.exec(hash) ?? [];
  try {
    return readRoute(path, new URLSearchParams(query));
  } catch (error) {
    if (error instanceof InputError) return { page: 'unreadable', problem: error.message };
    throw error;
  }
}
