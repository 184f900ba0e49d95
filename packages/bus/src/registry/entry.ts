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
import { type Latest, lastMessages } from '../connection/jetstream/latest.ts';
import { DECISIONS, REGISTRY } from '../connection/jetstream/stores.ts';
import { lastMessage, type StoredMessage } from '../connection/jetstream/streams.ts';
import type { Session } from '../connection/link.ts';
import { dropCheckpoint, readCheckpoint } from './checkpoint.ts';

const OPERATION = 'KV-Operation';
const REGISTERED = 'Tidegate-Registered';
const PREDECESSOR = 'Tidegate-Predecessor';

export interface RegistryEntry {
  record: RevisionRecord;
  /** When the revision was first stored. Where the shards are full, the older revisions keep their places. */
  registeredAtMs: number;
  /**
   * The last decision on an earlier revision of this name, or 0. It is passed over and not purged, because
   * a purge would tear a gap in the history for subscribers who are behind, and take down the fence.
   */
  predecessorSequence: number;
}

export const isTombstone = ({ headers }: StoredMessage): boolean => Boolean(headers?.get(OPERATION));

/** Without the header, as from another program, the revision counts as the oldest. */
export const registeredAtMsOf = ({ headers }: StoredMessage): number => Number(headers?.get(REGISTERED)) || 0;

export const predecessorSequenceOf = ({ headers }: StoredMessage): number => Number(headers?.get(PREDECESSOR)) || 0;

/** @throws DecodeError */
export function entryOf(message: StoredMessage, key: RevisionName): RegistryEntry {
  const record = decodeRevision(message.data);
  if (revisionId(record) !== revisionId(key)) throw new DecodeError('the record names another revision than its key');
  return { record, registeredAtMs: registeredAtMsOf(message), predecessorSequence: predecessorSequenceOf(message) };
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
  const all = await lastMessages(session, REGISTRY, filter, { headersOnly });
  return all.filter((message) => !isTombstone(message));
}

/** The `predecessorSequence` of a record that is about to take the place of `stored`. */
export async function findPredecessor(session: Session, record: RevisionRecord, stored?: RegistryEntry) {
  if (stored?.record.uid === record.uid) return stored.predecessorSequence;
  const last = await lastMessage(session, DECISIONS.stream, DECISIONS.subject(record));
  const { checkpoint } = await readCheckpoint(session, record);
  // Deleting a revision drops its checkpoint, so one that still has its own has only lost its record.
  return checkpoint?.uid === record.uid ? 0 : (last?.sequence ?? checkpoint?.decisionSequence ?? 0);
}

export function storeEntry(session: Session, entry: RegistryEntry, after?: number): Promise<number> {
  const { record, registeredAtMs, predecessorSequence } = entry;
  const headers: Record<string, string> = { [REGISTERED]: String(registeredAtMs) };
  if (predecessorSequence > 0) headers[PREDECESSOR] = String(predecessorSequence);
  return append(session, REGISTRY.subject(record), encodeRevision(record), { headers, after });
}

export async function deleteEntry(session: Session, revision: RevisionName): Promise<number> {
  const headers = { [OPERATION]: 'DEL' };
  const sequence = await append(session, REGISTRY.subject(revision), new Uint8Array(), { headers });
  await dropCheckpoint(session, revision);
  return sequence;
}
