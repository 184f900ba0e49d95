import type { Scheme } from '../source.ts';

const TLS = ['ca-file', 'cert-file', 'key-file'] as const;
const QUERY = ['token-file', 'tenant'] as const;

/** A new kind of queue is a file in this folder, and a line here. An http or https server may also answer queries. */
export const schemes: ReadonlyMap<string, Scheme> = new Map<string, Scheme>([
  ['beanstalk', { defaultPort: 11300, load: () => import('./beanstalk.ts') }],
  ['nats', { defaultPort: 4222, load: () => import('./jetstream.ts') }],
  ['tls', { defaultPort: 4222, load: () => import('./jetstream.ts') }],
  ['https', { defaultPort: 443, settings: [...QUERY, ...TLS], load: () => import('./sqs.ts') }],
  ['http', { defaultPort: 80, settings: QUERY, load: () => import('./sqs.ts') }],
]);
