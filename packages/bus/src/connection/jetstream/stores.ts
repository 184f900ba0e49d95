import { randomUUID } from 'node:crypto';
import { values } from '@tidegate/base';
import { DECISIONS_PREFIX, type RevisionFilter, revisionTokens } from '@tidegate/protocol';
import { flag } from '@tidegate/runtime';
import { DiscardPolicy, nanos, StorageType, type StreamConfig, type StreamInfo } from 'nats';
import type { Session } from '../link.ts';
import { onStreams, purge } from './streams.ts';

const DECISION_BYTES = 256 * 2 ** 20;
const DECISION_AGE_MS = 24 * 3_600_000;
/** More than any stream takes in, yet the time in these units is a safe integer until the year 2255. */
const SEQUENCES_PER_MS = 1000;

/** For services that may be the first to need the buckets and streams. */
export const storageFlags = {
  natsReplicas: flag.withDefault(
    'nats-replicas',
    values.integer(1, 5),
    '1',
    'How many servers of a NATS cluster keep a copy of each bucket and stream.',
  ),
};

export interface Store {
  stream: string;
  subject(filter: RevisionFilter): string;
  config: Partial<StreamConfig>;
  /** Its sequences count up from the time at which it was made, so that one from a lost stream is known as such. */
  startsAboveEarlierStreams?: boolean;
}

export function store(stream: string, prefix: string, limits: Partial<StreamConfig>): Store {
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
export const DECISIONS: Store = {
  ...store('tidegate-decisions', DECISIONS_PREFIX, { max_bytes: DECISION_BYTES, max_age: nanos(DECISION_AGE_MS) }),
  startsAboveEarlierStreams: true,
};

export interface StoreState {
  /** Differs once the stream has been lost and made again. */
  incarnation: string;
  /** The sequence before its first message ever. */
  origin: number;
  /** Everything up to here has been dropped. */
  droppedThrough: number;
  /** When the oldest message that is left was stored. */
  keptSinceMs: number;
  lastSequence: number;
}

export const infoOf = (session: Session, { stream }: Store) => onStreams(session, (streams) => streams.info(stream));

/** nats-server 2.9 has no other place for it than the description. */
const originOf = ({ config }: StreamInfo): number => Number(/ after (\d+)$/.exec(config.description ?? '')?.[1] ?? 0);

export async function stateOf(session: Session, store: Store): Promise<StoreState | undefined> {
  const info = await infoOf(session, store);
  if (!info) return undefined;
  const { first_seq, first_ts, last_seq, messages } = info.state;
  return {
    incarnation: info.config.description ?? info.created,
    origin: last_seq < originOf(info) ? 0 : originOf(info),
    droppedThrough: messages === 0 ? last_seq : first_seq - 1,
    keptSinceMs: Date.parse(messages === 0 ? info.state.last_ts : first_ts),
    lastSequence: last_seq,
  };
}

/**
 * From 2.10 a stream can be given its first sequence. Before that a purge can move it, but only on a lone server:
 * a 2.9 cluster loses the writes that follow.
 */
function wayToSetOrigin({ nats }: Session, store: Store): 'first-sequence' | 'purge' | undefined {
  if (!store.startsAboveEarlierStreams) return undefined;
  if (!nats.info?.version.startsWith('2.9.')) return 'first-sequence';
  return nats.info.cluster ? undefined : 'purge';
}

async function ensureStore(session: Session, store: Store, replicas: number): Promise<void> {
  const [info, way] = [await infoOf(session, store), wayToSetOrigin(session, store)];
  if (!info) {
    const origin = Date.now() * SEQUENCES_PER_MS;
    const description = `Tidegate ${randomUUID()}${way ? ` after ${origin}` : ''}`;
    const first_seq = way === 'first-sequence' ? origin + 1 : undefined;
    const config = { ...store.config, num_replicas: replicas, description, first_seq };
    // Of two that make it at once, the loser is told that the name is in use, or that the subjects are.
    const made = await onStreams(session, (streams) => streams.add(config)).catch(async (error) => {
      if (!(await infoOf(session, store))) throw error;
    });
    if (!made || way === 'purge') await ensureStore(session, store, replicas);
  } else if (way === 'purge' && info.state.last_seq < originOf(info)) {
    // Every writer comes this way first, so it does not matter if the stream's maker has died.
    await purge(session, store.stream, { seq: originOf(info) + 1 });
  } else if (info.config.num_replicas < replicas) {
    await onStreams(session, (streams) => streams.update(store.stream, { num_replicas: replicas }));
  }
}

/** Makes what is missing, and raises replica counts. Limits that an operator has changed are left alone. */
export async function ensureStores(session: Session, stores: Store[], replicas = 1): Promise<void> {
  for (const each of stores) await ensureStore(session, each, replicas);
}
