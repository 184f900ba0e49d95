// History is in four streams, because NATS gives back the disk of replaced messages by the block: pages that are
// replaced every minute would leave holes between those that are kept for weeks.
import { HOUR_MS, messageOf, type ValueType, values } from '@tidegate/base';
import { RETENTION_MS } from '@tidegate/base/retention';
import { memoryAmount } from '@tidegate/core/policy';
import { flag } from '@tidegate/runtime';
import { DiscardPolicy, nanos, type StreamConfig } from 'nats';
import { DECISIONS, ensureStores, infoOf, type Store, store } from '../connection/jetstream/stores.ts';
import { onStreams } from '../connection/jetstream/streams.ts';
import type { Session } from '../connection/link.ts';
import type { NatsSettings } from '../connection/settings.ts';

/** With the decisions, this still fits a server that is limited to 1 GB. */
const USUAL_BYTES = 512 * 2 ** 20;
const LEAST_BYTES = 2 ** 20;

/** Each one's share of the room is about its share of a usual revision's history. */
const SHELVES = {
  open: { share: 0.04, longestMs: Infinity },
  minutes: { share: 0.12, longestMs: RETENTION_MS.byTheMinute },
  weeks: { share: 0.83, longestMs: Infinity },
  totals: { share: 0.01, longestMs: Infinity },
};

export type Shelf = keyof typeof SHELVES;

export const streamOf = (shelf: Shelf): string => `tidegate-history-${shelf}`;
export const prefixOf = (shelf: Shelf): string => `tidegate.history.${shelf}`;

type Limits = Pick<NatsSettings, 'historyRetentionMs' | 'historyBytes'>;

const someTime = values.duration({ minMs: HOUR_MS, maxMs: RETENTION_MS.longest });
const retention: ValueType<number> = {
  placeholder: 'DURATION',
  expected: 'a duration from 1h to 400d, such as 7d, or 0 to keep no history',
  read: (text) => (text === '0' ? 0 : someTime.read(text)),
};

const size: ValueType<number> = {
  placeholder: 'QUANTITY',
  expected: 'a quantity of at least 1Mi, such as 512Mi or 2Gi',
  read(text) {
    const bytes = memoryAmount.read(text);
    return bytes !== undefined && bytes >= LEAST_BYTES ? bytes : undefined;
  },
};

/** For whatever runs an aggregator. */
export const historyFlags = {
  historyRetentionMs: flag.optional(
    'history-retention',
    retention,
    'How long history is kept. Shortening it deletes what is older, and 0 records none.',
    { whenUnset: 'as NATS has it, and at first 35d' },
  ),
  historyBytes: flag.optional('history-size', size, 'The most room that history takes in NATS, for all revisions.', {
    whenUnset: 'as NATS has it, and at first 512Mi',
  }),
};

function limitsOf(shelf: Shelf, { historyRetentionMs, historyBytes }: Limits): Partial<StreamConfig> {
  const { share, longestMs } = SHELVES[shelf];
  return {
    ...(historyRetentionMs && { max_age: nanos(Math.min(historyRetentionMs, longestMs)) }),
    ...(historyBytes && { max_bytes: Math.floor(historyBytes * share) }),
  };
}

export function storeOf(shelf: Shelf, settings: Limits = {}): Store {
  return store(streamOf(shelf), prefixOf(shelf), {
    max_msgs_per_subject: 1,
    // A full stream refuses what is new, so that no revision can push out another's past.
    discard: DiscardPolicy.New,
    ...limitsOf(shelf, { historyRetentionMs: RETENTION_MS.usual, historyBytes: USUAL_BYTES }),
    ...limitsOf(shelf, settings),
  });
}

/** Makes what is missing, and applies the limits that are set. The largest is first, as the likeliest not to fit. */
export async function ensureShelves(session: Session, settings: NatsSettings): Promise<void> {
  // A stream reserves its room when it is made. If NATS has lost its storage, history must not get in first.
  await ensureStores(session, [DECISIONS], settings.natsReplicas);
  for (const shelf of ['weeks', 'minutes', 'totals', 'open'] as const) {
    const [own, limits] = [storeOf(shelf, settings), limitsOf(shelf, settings)];
    await ensureStores(session, [own], settings.natsReplicas);
    const config = (await infoOf(session, own))?.config;
    const isApplied = (['max_age', 'max_bytes'] as const).every((key) => !limits[key] || limits[key] === config?.[key]);
    if (isApplied) continue;
    // History goes on within the limits that it has.
    await onStreams(session, (streams) => streams.update(own.stream, limits)).catch((error) =>
      session.log.warn(
        { stream: own.stream, error: messageOf(error) },
        'cannot apply --history-size and --history-retention',
      ),
    );
  }
}
