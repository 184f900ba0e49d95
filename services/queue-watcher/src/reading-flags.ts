import { MINUTE_MS, values } from '@tidegate/base';
import { type FlagValues, flag } from '@tidegate/runtime';
import type { QueueWatcherOptions } from './watcher.ts';

const file = values.text('FILE');

/** How queues and queries are read. `tidegate run` takes these too. */
export const readingFlags = {
  pollIntervalMs: flag.withDefault(
    'poll-interval',
    values.duration({ minMs: 100, maxMs: MINUTE_MS }),
    '1s',
    'How often each queue is read.',
  ),
  queryIntervalMs: flag.withDefault(
    'query-interval',
    values.duration({ minMs: 100, maxMs: 5 * MINUTE_MS }),
    '5s',
    'How often each query is run.',
  ),
  queueCreds: flag.optional('queue-nats-creds', file, 'A credentials file for allowed NATS servers that have no user.'),
  queueCa: flag.optional('queue-nats-ca', file, 'The authority to trust for allowed tls:// servers.'),
  queueCert: flag.optional('queue-nats-cert', file, 'A client certificate for them.'),
  queueKey: flag.optional('queue-nats-key', file, 'Its private key.'),
};

export type ReadingOptions = Pick<QueueWatcherOptions, 'pollIntervalMs' | 'queryIntervalMs' | 'natsFiles'>;

export function readingOptions(flags: FlagValues<typeof readingFlags>): ReadingOptions {
  const { pollIntervalMs, queryIntervalMs, queueCreds, queueCa, queueCert, queueKey } = flags;
  const natsFiles = { natsCreds: queueCreds, natsCa: queueCa, natsCert: queueCert, natsKey: queueKey };
  return { pollIntervalMs, queryIntervalMs, natsFiles };
}
