import { hostname } from 'node:os';
import { connectBus, natsFlags } from '@tidegate/bus';
import { reportSecretFlag } from '@tidegate/bus/signature';
import { adminFlag, defineService, flag } from '@tidegate/runtime';
import { allowedServer } from './read-entry.ts';
import { readingFlags, readingOptions } from './reading-flags.ts';
import { startQueueWatcher } from './watcher.ts';

export const queueWatcherCommand = defineService({
  name: 'queue-watcher',
  description: `Reports the backlog of each queue-uri, and the result of each query. A queue is a Redis list or stream, a
    RabbitMQ or Amazon SQS queue, a NATS JetStream consumer or a beanstalkd tube. It only reads counters, and never
    takes a message. Run two for availability; their readings replace each other and never add up.

    Whoever can annotate a workload chooses its queue-uri and query-server, so only the servers named with --allow are
    contacted. A server's user and password go in its entry, best through TIDEGATE_ALLOW. Its other settings follow a
    question mark: ca-file, cert-file and key-file for TLS, token-file and tenant for queries, and management for
    RabbitMQ. SQS uses the AWS SDK's usual credentials.`,
  examples: [
    'tidegate queue-watcher --nats nats://127.0.0.1:4222 --allow beanstalk://127.0.0.1:11300',
    'tidegate queue-watcher --nats nats://nats:4222 --allow https://sqs.eu-west-1.amazonaws.com --poll-interval 5s',
    "tidegate queue-watcher --nats nats://nats:4222 --allow 'https://mimir/prometheus?token-file=/secrets/token'",
  ],
  flags: {
    allow: flag.repeated('allow', allowedServer, 'A server that a queue-uri or a query-server may name.', {
      whenUnset: 'none',
    }),
    ...readingFlags,
    admin: adminFlag,
    ...natsFlags,
    reportSecret: reportSecretFlag,
  },
  start({ flags, log, metrics }) {
    const { allow } = flags;
    const bus = connectBus(flags, { name: 'queue-watcher', log });
    if (allow.length === 0) log.info('no server is allowed, so no queue or query will be read; see --allow');
    const watcher = startQueueWatcher({ ...readingOptions(flags), bus, allow, id: hostname(), log, metrics });
    return {
      whyNotReady: () => (bus.connected ? undefined : 'not connected to NATS'),
      stopSteps: [() => watcher.close(), () => bus.close()],
    };
  },
});
