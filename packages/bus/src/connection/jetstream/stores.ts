import { randomUUID } from 'node:crypto';
import {
  DECISIONS_PREFIX,
  type RevisionFilter,
  type RevisionName,
  revisionOfSubject,
  revisionTokens,
} from '@tidegate/protocol';
import { DiscardPolicy, nanos, StorageType, type StreamConfig } from 'nats';
import type { Session } from '../link.ts';
import { ignoring, STREAM_EXISTS } from './errors.ts';
import { type ReadOptions, readStream } from './stream-reader.ts';
import { lastMessage, onStreams, type StoredMessage } from './streams.ts';

const HISTORY_BYTES = 256 * 2 ** 20;
const HISTORY_AGE_MS = 24 * 3_600_000;

interface Store {
  stream: string;
  subject(filter: RevisionFilter): string;
  config: Partial<StreamConfig>;
}

function store(stream: string, prefix: string, limits: Partial<StreamConfig>): Store {
  return {
    stream,
    subject: (filter) => `${prefix}.${revisionTokens(filter)}`,
    config: { name: stream, subjects: [`${prefix}.>`], storage: StorageType.File, ...limits },
  };
}

/**
 * A stream laid out as a key-value bucket, so that `nats kv` can read it. The library's own buckets hide
 * the headers that the registry stores. See "key-value bucket" in library-limits.test.ts.
 */
function bucket(name: string): Store {
  const layout = { max_msgs_per_subject: 1, discard: DiscardPolicy.New, allow_rollup_hdrs: true, deny_delete: true };
  return store(`KV_${name}`, `$KV.${name}`, layout);
}

export const REGISTRY = bucket('tidegate-registry');
export const CHECKPOINTS = bucket('tidegate-checkpoints');
export const DECISIONS = store('tidegate-decisions', DECISIONS_PREFIX, {
  max_bytes: HISTORY_BYTES,
  max_age: nanos(HISTORY_AGE_MS),
});

export interface StoreState {
  /** Differs once the stream has been lost and made again, when its sequences start over. */
  incarnation: string;
  /** Everything up to here has been dropped. */
  droppedThrough: number;
  /** When the oldest message that is left was stored. */
  keptSinceMs: number;
  lastSequence: number;
}

const infoOf = (session: Session, { stream }: Store) => onStreams(session, (streams) => streams.info(stream));

export async function stateOf(session: Session, store: Store): Promise<StoreState | undefined> {
  const info = await infoOf(session, store);
  if (!info) return undefined;
  const { first_seq, first_ts, last_seq, messages } = info.state;
  return {
    incarnation: info.config.description ?? info.created,
    droppedThrough: messages === 0 ? last_seq : first_seq - 1,
    keptSinceMs: Date.parse(messages === 0 ? info.state.last_ts : first_ts),
    lastSequence: last_seq,
  };
}

export interface Latest extends StoredMessage {
  revision: RevisionName;
}

/** The last message of each revision that matches, in the order of the stream. A missing store has none. */
export async function lastMessages(
  session: Session,
  store: Store,
  filter: RevisionFilter,
  options: Pick<ReadOptions, 'start' | 'headersOnly'>,
): Promise<Latest[]> {
  const [stream, subject] = [store.stream, store.subject(filter)];
  const latest = new Map<string, Latest>();
  const keep = (message: StoredMessage | undefined) => {
    const revision = message && revisionOfSubject(message.subject);
    if (revision) latest.set(message.subject, { ...message, revision });
  };
  if (filter.namespace && filter.name) {
    keep(await lastMessage(session, stream, subject));
  } else if (await infoOf(session, store)) {
    for await (const message of readStream(session, { stream, subject, ...options })) {
      if (message === 'caught-up') break;
      keep(message);
    }
  }
  return [...latest.values()].sort((a, b) => a.sequence - b.sequence);
}

async function ensureStore(session: Session, store: Store, replicas: number): Promise<void> {
  const config = (await infoOf(session, store))?.config;
  if (!config) {
    const fresh = { ...store.config, num_replicas: replicas, description: `Tidegate ${randomUUID()}` };
    const made = await onStreams(session, (streams) => streams.add(fresh).catch(ignoring(STREAM_EXISTS)));
    if (!made) await ensureStore(session, store, replicas);
  } else if (config.num_replicas < replicas) {
    await onStreams(session, (streams) => streams.update(store.stream, { num_replicas: replicas }));
  }
}

/** Makes what is missing, and raises replica counts. Limits that an operator has changed are left alone. */
export async function ensureStores(session: Session, stores: Store[], replicas = 1): Promise<void> {
  for (const each of stores) await ensureStore(session, each, replicas);
}
