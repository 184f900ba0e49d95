import { hostname } from 'node:os';
import { MINUTE_MS, values } from '@tidegate/base';
import { connectBus, natsFlags } from '@tidegate/bus';
import { reportSecretFlag } from '@tidegate/bus/signature';
import { adminFlag, defineService, flag } from '@tidegate/runtime';
import { allowedServer } from './allowed-servers.ts';
import { startQueueWatcher } from './watcher.ts';

const file = values.text('FILE');

export const queueWatcherCommand = defineService({
  name: 'queue-watcher',
  description: `Reports the backlog of every revision that has a queue-uri: a NATS JetStream consumer, a beanstalkd tube or
    an Amazon SQS queue. It only reads counters, and never receives a message. Run two for availability; their readings
    replace each other and never add up.

    Whoever can annotate a workload chooses its queue-uri, so only the servers named with --allow are contacted. A NATS
    user and password go in that entry, best through TIDEGATE_ALLOW. SQS uses the AWS SDK's usual credentials.`,
  examples: [
    'tidegate queue-watcher --nats nats://127.0.0.1:4222 --allow beanstalk://127.0.0.1:11300',
    'tidegate queue-watcher --nats nats://nats:4222 --allow https://sqs.eu-west-1.amazonaws.com --poll-interval 5s',
  ],
  flags: {
    allow: flag.repeated('allow', allowedServer, 'A queue server that a queue-uri may name.', { whenUnset: 'none' }),
    pollIntervalMs: flag.withDefault(
      'poll-interval',
      values.duration({ minMs: 100, maxMs: MINUTE_MS }),
      '1s',
      'How often each queue is read.',
    ),
    admin: adminFlag,
    ...natsFlags,
    reportSecret: reportSecretFlag,
    queueCreds: flag.optional(
      'queue-nats-creds',
      file,
      'A credentials file for allowed NATS servers that have no user.',
    ),
    queueCa: flag.optional('queue-nats-ca', file, 'The authority to trust for allowed tls:// servers.'),
    queueCert: flag.optional('queue-nats-cert', file, 'A client certificate for them.'),
    queueKey: flag.optional('queue-nats-key', file, 'Its private key.'),
  },
  start({ flags, log, metrics }) {
    const { allow, pollIntervalMs, queueCreds, queueCa, queueCert, queueKey } = flags;
    const natsFiles = { natsCreds: queueCreds, natsCa: queueCa, natsCert: queueCert, natsKey: queueKey };
    const bus = connectBus(flags, { name: 'queue-watcher', log });
    if (allow.length === 0) log.info('no queue server is allowed, so no queue will be read; see --allow');
    const watcher = startQueueWatcher({ bus, allow, pollIntervalMs, natsFiles, id: hostname(), log, metrics });
    return {
      whyNotReady: () => (bus.connected ? undefined : 'not connected to NATS'),
      stopSteps: [() => watcher.close(), () => bus.close()],
    };
  },
});
