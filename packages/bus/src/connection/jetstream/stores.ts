import { randomUUID } from 'node:crypto';
import { DECISIONS_PREFIX, type RevisionFilter, revisionTokens } from '@tidegate/protocol';
import { nanos, type StreamInfo } from 'nats';
import type { Session } from '../link.ts';
import { callApi, hasCode, lookUp, STREAM_EXISTS } from './calls.ts';

const HISTORY_BYTES = 256 * 2 ** 20;
const HISTORY_AGE_MS = 24 * 3_600_000;

export interface Store {
  stream: string;
  subject(filter: RevisionFilter): string;
  config: object;
}

function store(stream: string, prefix: string, limits: object): Store {
  return {
    stream,
    subject: (filter) => `${prefix}.${revisionTokens(filter)}`,
    config: { name: stream, subjects: [`${prefix}.>`], storage: 'file', ...limits },
  };
}

/** A stream laid out as NATS lays out a key-value bucket, so that `nats kv` can read it. */
function bucket(name: string): Store {
  const layout = { max_msgs_per_subject: 1, discard: 'new', allow_rollup_hdrs: true, deny_delete: true };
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

const infoOf = (session: Session, { stream }: Store) => lookUp<StreamInfo>(session, `STREAM.INFO.${stream}`);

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

async function ensureStore(session: Session, store: Store, replicas: number): Promise<void> {
  const config = (await infoOf(session, store))?.config;
  if (!config) {
    const fresh = { ...store.config, num_replicas: replicas, description: `Tidegate ${randomUUID()}` };
    await callApi(session, `STREAM.CREATE.${store.stream}`, fresh).catch((error) => {
      if (!hasCode(error, STREAM_EXISTS)) throw error;
      return ensureStore(session, store, replicas);
    });
  } else if (config.num_replicas < replicas) {
    await callApi(session, `STREAM.UPDATE.${store.stream}`, { ...config, num_replicas: replicas });
  }
}

/** Makes what is missing, and raises replica counts. Limits that an operator has changed are left alone. */
export async function ensureStores(session: Session, stores: Store[], replicas = 1): Promise<void> {
  for (const each of stores) await ensureStore(session, each, replicas);
}
