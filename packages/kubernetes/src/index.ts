export * from './client.ts';
export * from './errors.ts';
export * from './flags.ts';
export * from './informer.ts';
export * from './leader-election.ts';
export * from './listed-kinds.ts';
export * from './resources.ts';
export * from './sidecar-flags.ts';
