// What `tidegate run` needs, without the Kubernetes client that the package's main entry loads.
export * from '../actuator.ts';
export type * from '../backend.ts';
export { checkCommand } from './command.ts';
export { ROUTE } from './instance.ts';
export { checkLocalPolicy } from './local-policy.ts';
export * from './process-backend.ts';
export type { RolloutProgress } from './rollout.ts';
