export * from './eventually.ts';
export * from './json-lines.ts';
export * from './nats.ts';
export * from './nats-cluster.ts';
export * from './ports.ts';
export * from './processes.ts';
export * from './release.ts';
