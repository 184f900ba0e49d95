import { decimal, type ValueType } from '@tidegate/base/values';
import type { PolicyKeys } from './key.ts';

const queueUri: ValueType<string> = {
  placeholder: 'URI',
  expected: 'SCHEME://HOST[:PORT]/PATH with no credentials, query or fragment (the queue watcher holds credentials)',
  secret: true,
  read: (text) => (text.length <= 1024 && /^[a-z][a-z0-9+]*:\/\/[^\s/@?#]+\/[^\s@?#]+$/.test(text) ? text : undefined),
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
