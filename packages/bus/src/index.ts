export { connectBus } from './bus.ts';
export type { LinkOptions } from './connection/link.ts';
export * from './connection/settings.ts';
export { connectReporter } from './reports/reporter.ts';
export type * from './types.ts';
