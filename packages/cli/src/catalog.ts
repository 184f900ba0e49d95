import type { Command } from '@tidegate/runtime';

export interface CatalogEntry {
  name: string;
  summary: string;
  /** Loaded on demand, so that `status` does not wait for the Kubernetes client or the AWS SDK. */
  load(): Promise<{ command: Command }>;
}

const entry = (name: string, summary: string, load: CatalogEntry['load']): CatalogEntry => ({ name, summary, load });

export const catalog: Record<string, CatalogEntry[]> = {
  'On this machine': [
    entry('demo', 'Watch a sample app scale from zero and back', () => import('./commands/demo/index.ts')),
    entry('run', 'Scale copies of your own command', () => import('./commands/run.ts')),
    entry('restart', "Replace a run's replicas, with no failed request", () => import('./commands/restart.ts')),
  ],
  'Look at a running system': [
    entry('status', "Each revision's latest decision", () => import('./commands/status.ts')),
    entry(
      'explain',
      'Why a revision has the pods it has, or had them at some moment',
      () => import('./commands/explain.ts'),
    ),
    entry('watch', 'Follow decisions as they are made', () => import('./commands/watch/index.ts')),
    entry('shards', 'Which aggregator owns what', () => import('./commands/shards.ts')),
  ],
  'Look back': [
    entry(
      'history',
      "Chart a revision's load and pods, and list what changed",
      () => import('./commands/history/index.ts'),
    ),
    entry('savings', 'The pod time that scaling has saved', () => import('./commands/savings/index.ts')),
  ],
  'Try a policy in advance': [
    entry(
      'simulate',
      'Compare policies on a scenario or on your own traffic',
      () => import('./commands/simulate/index.ts'),
    ),
    entry('record', "Save a revision's reports and decisions", () => import('./commands/record.ts')),
    entry('replay', 'Decide again on a recording or a CSV, under any policy', () => import('./commands/replay.ts')),
  ],
  Kubernetes: [
    entry('check', 'Say what each workload needs before it can be adopted', () => import('./commands/check/index.ts')),
    entry(
      'convert',
      "Turn an HPA's, KEDA's or Knative's settings into Tidegate's",
      () => import('./commands/convert/index.ts'),
    ),
    entry('inject', 'Add the sidecar to manifests', () => import('./commands/inject/index.ts')),
    entry('release', 'Hand workloads back to Kubernetes', () => import('./commands/release.ts')),
  ],
  'Apply decisions yourself': [
    entry('set', "Register a revision, or change its policy or a run's", () => import('./commands/set.ts')),
    entry('delete', 'Forget a revision', () => import('./commands/delete.ts')),
  ],
  Services: [
    entry('queue-proxy', 'The sidecar: counts, limits and forwards requests', () => import('@tidegate/queue-proxy')),
    entry('aggregator', 'One shard: turns reports into decisions', () => import('@tidegate/aggregator')),
    entry('actuator', 'Applies decisions to Kubernetes workloads', () => import('@tidegate/actuator')),
    entry('activator', 'Holds requests until a pod is ready', () => import('@tidegate/activator')),
    entry('injector', 'The webhook that adds the sidecar to pods', () => import('@tidegate/injector')),
    entry('gateway', 'Decision streams over gRPC and HTTP, and the dashboard', () => import('@tidegate/gateway')),
    entry('queue-watcher', 'Reports the backlog of job queues', () => import('@tidegate/queue-watcher')),
  ],
};
