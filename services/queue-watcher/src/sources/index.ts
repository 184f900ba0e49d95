import type { QUEUE_SCHEMES } from '@tidegate/core/policy';
import type { Scheme } from '../source.ts';

const TLS = ['ca-file', 'cert-file', 'key-file'] as const;
const QUERY = ['token-file', 'tenant'] as const;

/** A new kind of queue is a file in this folder, and a line here. An http(s) server may also answer queries. */
const table: Record<(typeof QUEUE_SCHEMES)[number], Scheme> = {
  redis: { defaultPort: 6379, settings: [], load: () => import('./redis.ts') },
  rediss: { defaultPort: 6379, settings: TLS, load: () => import('./redis.ts') },
  amqp: { defaultPort: 5672, settings: ['management', ...TLS], load: () => import('./rabbitmq.ts') },
  amqps: { defaultPort: 5671, settings: ['management', ...TLS], load: () => import('./rabbitmq.ts') },
  beanstalk: { defaultPort: 11300, load: () => import('./beanstalk.ts') },
  nats: { defaultPort: 4222, load: () => import('./jetstream.ts') },
  tls: { defaultPort: 4222, load: () => import('./jetstream.ts') },
  https: { defaultPort: 443, settings: [...QUERY, ...TLS], load: () => import('./sqs.ts') },
  http: { defaultPort: 80, settings: QUERY, load: () => import('./sqs.ts') },
};

export const schemes: ReadonlyMap<string, Scheme> = new Map(Object.entries(table));
