import {
  DecodeError,
  decodeRevision,
  encodeRevision,
  type RevisionName,
  type RevisionRecord,
  revisionId,
} from '@tidegate/protocol';
import { append, purge, type StoredMessage } from '../connection/jetstream/calls.ts';
import { CHECKPOINTS, REGISTRY } from '../connection/jetstream/stores.ts';
import type { Session } from '../connection/link.ts';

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

export function storeEntry(session: Session, { record, registeredAtMs }: RegistryEntry, after?: number) {
  const headers = { [REGISTERED]: String(registeredAtMs) };
  return append(session, REGISTRY.subject(record), encodeRevision(record), { headers, after });
}

export async function deleteEntry(session: Session, revision: RevisionName): Promise<number> {
  const sequence = await append(session, REGISTRY.subject(revision), new Uint8Array(), {
    headers: { [OPERATION]: 'DEL' },
  });
  await purge(session, CHECKPOINTS.stream, CHECKPOINTS.subject(revision));
  return sequence;
}
