import type { Source } from '../source.ts';

/** By URI scheme. A new source is a file in this folder, and a line here. */
export const sources: ReadonlyMap<string, Source> = new Map([
  ['beanstalk', { defaultPort: 11300, load: () => import('./beanstalk.ts') }],
  ['nats', { defaultPort: 4222, load: () => import('./jetstream.ts') }],
  ['tls', { defaultPort: 4222, load: () => import('./jetstream.ts') }],
  ['https', { defaultPort: 443, load: () => import('./sqs.ts') }],
  ['http', { defaultPort: 80, load: () => import('./sqs.ts') }],
]);
