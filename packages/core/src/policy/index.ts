export type * from './key.ts';
export * from './kubernetes-keys.ts';
export * from './policy.ts';
export * from './queue-keys.ts';
export * from './scaling-keys.ts';
export * from './targets.ts';
export * from './traffic-keys.ts';
