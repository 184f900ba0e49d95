import { randomUUID } from 'node:crypto';
import { messageOf, SECOND_MS } from '@tidegate/base';
import type { Reporter } from '@tidegate/bus';
import { resourcesOf } from '@tidegate/core/policy';
import { isForbidden, isNotFound, type KubernetesClient, resources } from '@tidegate/kubernetes';
import { type Log, pause } from '@tidegate/runtime';
import type { Observation } from '../cluster/observation.ts';
import { isOptedIn } from '../cluster/workload.ts';
import { measure, type NamespaceMetrics } from './measure.ts';

const LIST_TIMEOUT_MS = 10 * SECOND_MS;
/** How often to look for namespaces that have gained their first target, or lost their last. */
const SURVEY_MS = SECOND_MS;

export interface UsageOptions {
  client: Pick<KubernetesClient, 'list'>;
  reporter: Pick<Reporter, 'report'>;
  /** The latest of each workload. */
  observations(): Observation[];
  intervalMs: number;
  /** Names this actuator in its reports. */
  id: string;
  log: Log;
}

const resourcesIn = ({ workload, assessment: { policy } }: Observation) =>
  policy && isOptedIn(workload) ? resourcesOf(policy) : [];

function causeAndFix(error: unknown): string {
  if (isNotFound(error)) return 'the cluster has no resource metrics API; install metrics-server';
  if (isForbidden(error)) {
    return 'the actuator may not list pods.metrics.k8s.io; upgrade the chart, or add that right to its ClusterRole';
  }
  return `${messageOf(error)}; check the metrics server, with kubectl get apiservice v1beta1.metrics.k8s.io`;
}

/** Each namespace has a loop of its own with one list at a time, so one that hangs delays no other. */
export function reportUsage({ client, reporter, observations, intervalMs, id, log }: UsageOptions) {
  const loops = new Map<string, AbortController>();
  /** The workloads that have a target, by namespace. */
  let targeted = new Map<string, Observation[]>();

  async function read(namespace: string, signal: AbortSignal): Promise<NamespaceMetrics> {
    if (!targeted.get(namespace)?.some(({ pods }) => pods.length > 0)) return new Map();
    const items = await client.list(resources.podMetrics, { namespace }, { signal, timeoutMs: LIST_TIMEOUT_MS });
    return new Map(items.map((item) => [item.metadata.name, item]));
  }

  async function follow(namespace: string, signal: AbortSignal): Promise<void> {
    const sender = { podName: id, source: 'RESOURCE', instanceId: randomUUID(), periodMs: intervalMs } as const;
    let lastError: string | undefined;
    // The first list is at once. Later ones have a phase of their own, so that many namespaces are not read together.
    for (let sequence = 1, periodMs = Math.random() * intervalMs; !signal.aborted; sequence++, periodMs = intervalMs) {
      const dueAtMs = performance.now() + periodMs;
      let valueError: string | undefined;
      let metrics: NamespaceMetrics = new Map();
      try {
        metrics = await read(namespace, signal);
      } catch (error) {
        valueError = causeAndFix(error);
      }
      if (signal.aborted) return;
      for (const observation of targeted.get(namespace) ?? []) {
        const revision = { namespace, name: observation.workload.metadata.name };
        for (const resource of resourcesIn(observation)) {
          const figures = valueError ? { valueError } : measure(observation, resource, metrics, Date.now());
          reporter.report(revision, { ...sender, ...figures, label: resource, sequence });
        }
      }
      if (valueError && !lastError) log.warn({ namespace, error: valueError }, 'cannot read the use of CPU and memory');
      if (lastError && !valueError) log.info({ namespace }, 'the use of CPU and memory can be read again');
      lastError = valueError;
      await pause(Math.max(0, dueAtMs - performance.now()), signal);
    }
  }

  function survey(): void {
    targeted = new Map();
    for (const observation of observations().filter((each) => resourcesIn(each).length > 0)) {
      const { namespace = '' } = observation.workload.metadata;
      const neighbours = targeted.get(namespace) ?? [];
      targeted.set(namespace, neighbours);
      neighbours.push(observation);
    }
    for (const [namespace, stop] of loops) {
      if (targeted.has(namespace)) continue;
      stop.abort();
      loops.delete(namespace);
    }
    for (const namespace of targeted.keys()) {
      if (loops.has(namespace)) continue;
      const stop = new AbortController();
      loops.set(namespace, stop);
      follow(namespace, stop.signal).catch((error) => {
        // The next survey starts it again.
        if (loops.get(namespace) === stop) loops.delete(namespace);
        log.error({ namespace, error: messageOf(error) }, 'the use of CPU and memory could not be reported');
      });
    }
  }

  const surveying = setInterval(survey, SURVEY_MS);
  return {
    close(): void {
      clearInterval(surveying);
      for (const stop of loops.values()) stop.abort();
    },
  };
}
