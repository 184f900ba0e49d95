import { messageOf } from '@tidegate/base';
import {
  DecodeError,
  decodeRevision,
  encodeRevision,
  type RevisionFilter,
  type RevisionName,
  type RevisionRecord,
  revisionId,
} from '@tidegate/protocol';
import type { Log } from '@tidegate/runtime';
import { append } from '../connection/jetstream/append.ts';
import { type Latest, lastMessages, REGISTRY } from '../connection/jetstream/stores.ts';
import type { StoredMessage } from '../connection/jetstream/streams.ts';
import type { Session } from '../connection/link.ts';
import { dropCheckpoint } from './checkpoint.ts';

const OPERATION = 'KV-Operation';
const REGISTERED = 'Tidegate-Registered';

export interface RegistryEntry {
  record: RevisionRecord;
  /** When the revision was first stored. Where the shards are full, the older revisions keep their places. */
  registeredAtMs: number;
}

export const isTombstone = ({ headers }: StoredMessage): boolean => Boolean(headers?.get(OPERATION));

/** Without the header, as from another program, the revision counts as the oldest. */
export const registeredAtMsOf = ({ headers }: StoredMessage): number => Number(headers?.get(REGISTERED)) || 0;

/** @throws DecodeError */
export function entryOf(message: StoredMessage, key: RevisionName): RegistryEntry {
  const record = decodeRevision(message.data);
  if (revisionId(record) !== revisionId(key)) throw new DecodeError('the record names another revision than its key');
  return { record, registeredAtMs: registeredAtMsOf(message) };
}

export function readableEntryOf(message: StoredMessage, key: RevisionName, log: Log): RegistryEntry | undefined {
  try {
    return entryOf(message, key);
  } catch (error) {
    log.warn({ revision: revisionId(key), error: messageOf(error) }, 'ignored a record of the registry');
    return undefined;
  }
}

/** The stored message of each registered revision that matches. */
export async function registered(
  session: Session,
  filter: RevisionFilter,
  { headersOnly = false } = {},
): Promise<Latest[]> {
  const all = await lastMessages(session, REGISTRY, filter, { start: 'all', headersOnly });
  return all.filter((message) => !isTombstone(message));
}

export function storeEntry(session: Session, { record, registeredAtMs }: RegistryEntry, after?: number) {
  const headers = { [REGISTERED]: String(registeredAtMs) };
  return append(session, REGISTRY.subject(record), encodeRevision(record), { headers, after });
}

export async function deleteEntry(session: Session, revision: RevisionName): Promise<number> {
  const headers = { [OPERATION]: 'DEL' };
  const sequence = await append(session, REGISTRY.subject(revision), new Uint8Array(), { headers });
  await dropCheckpoint(session, revision);
  return sequence;
}
