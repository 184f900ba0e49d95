export * from './decision.ts';
export * from './decoding.ts';
export * from './glance.ts';
export * from './registry.ts';
export * from './revision-name.ts';
export * from './shard-overview.ts';
export * from './stat.ts';
export * from './subjects.ts';
