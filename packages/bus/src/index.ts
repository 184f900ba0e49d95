export { type Bus, connectBus } from './bus.ts';
export * from './connection/settings.ts';
export type { Decisions } from './decisions/decisions.ts';
export type { FollowEvent, FollowStart } from './decisions/follower.ts';
export type { RegistryListener, RegistryView, Subscription } from './registry/mirror.ts';
export type { Registry } from './registry/registry.ts';
export type { RegistryWriter } from './registry/writer.ts';
export { connectReporter, type Reporter } from './reports/reporter.ts';
export type { TapEvent } from './shards/tap.ts';
