export type { Resource } from '../../kubernetes/support/api.ts';
export { isReady } from '../../kubernetes/support/cluster.ts';
export { SYSTEM } from '../../kubernetes/support/installation.ts';
export { api, createNamespace, kubectl, statusOf, until } from './cluster.ts';
export { blockWith, shell } from './docs.ts';
export { historyOf, savingsOf, shardOverview } from './gateway.ts';
export { IMAGE, RELEASE } from './images.ts';
export { program } from './traffic.ts';
export { createApp, probeOf, type Workload, workloadAt } from './workload.ts';
