import { decimal, type ValueType } from '@tidegate/base/values';
import type { PolicyKeys } from './key.ts';

/** Those that the queue watcher reads. */
export const QUEUE_SCHEMES = ['redis', 'rediss', 'amqp', 'amqps', 'beanstalk', 'nats', 'tls', 'https', 'http'] as const;

const QUEUE_URI = new RegExp(`^(${QUEUE_SCHEMES.join('|')})://[^\\s/@?#]+/[^\\s@?#]+$`);

function unknownSchemeIn(text: string): string | undefined {
  const scheme = /^([a-z][a-z0-9+]{0,31}):\/\//.exec(text)?.[1];
  if (!scheme || QUEUE_SCHEMES.some((known) => known === scheme)) return undefined;
  return `no queue watcher reads ${scheme}://; the schemes are ${QUEUE_SCHEMES.join(', ')}. Other queues need a query`;
}

const queueUri: ValueType<string> = {
  placeholder: 'URI',
  expected: 'SCHEME://HOST[:PORT]/PATH with no credentials, query or fragment (the queue watcher holds credentials)',
  secret: true,
  read: (text) => (text.length <= 1024 && QUEUE_URI.test(text) ? text : undefined),
  mistakeIn: unknownSchemeIn,
};

/** For workers that read a job queue. */
export const queueKeys = {
  queueUri: {
    name: 'queue-uri',
    type: queueUri,
    help: 'Scale on the backlog of this queue: redis://HOST:PORT/DB/KEY (a list), redis://HOST:PORT/DB/KEY/GROUP (a stream), amqp://HOST:PORT/VHOST/QUEUE, beanstalk://HOST:PORT/TUBE, nats://HOST:PORT/STREAM/CONSUMER or an SQS queue URL.',
    takesLabel: true,
  },
  targetMessagesPerWorker: {
    name: 'target-messages-per-worker',
    type: decimal(0.01, 1e9),
    help: 'The backlog, ready and in flight together, that one worker is for.',
    takesLabel: true,
  },
  secondsToProcessOneJob: {
    name: 'seconds-to-process-one-job',
    type: decimal(0, 86_400),
    help: 'How long one job takes one worker. With it, workers are kept for arrivals as well as for the backlog. 0 turns that off.',
    whenUnset: 'measured, where the queue tells its completions',
    takesLabel: true,
  },
} satisfies PolicyKeys;
