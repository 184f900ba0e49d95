import { randomBytes } from 'node:crypto';
import type { Bus } from '@tidegate/bus';
import type { Annotations } from '@tidegate/core';
import { connectKubernetes, runForLeader } from '@tidegate/kubernetes';
import { briefly, type Log, type Metrics, whenAborted } from '@tidegate/runtime';
import type { WorkloadKind } from '@tidegate/workload-rules';
import { startActuator } from '../actuator.ts';
import { createKubernetesBackend, type KubernetesBackend } from './backend.ts';
import { startClusterView } from './cluster/view.ts';
import { createEventRecorder } from './events/recorder.ts';
import { registerMetrics } from './metrics.ts';
import type { PortRange } from './routing/ports.ts';
import { openStateStore } from './state/store.ts';
import { reportUsage } from './usage/reporter.ts';

const LEASE_NAME = 'tidegate-actuator';
const EVENTS_PER_SECOND = 20;
const EVENT_FLUSH_MS = 2000;

export interface KubernetesActuatorOptions {
  bus: Bus;
  kubeconfig: string | undefined;
  id: string;
  systemNamespace: string;
  activatorService: string;
  activatorPorts: PortRange;
  defaults: Annotations;
  workloadKinds: readonly WorkloadKind[];
  leaseDurationMs: number;
  usageIntervalMs: number;
  writesPerSecond: number;
  log: Log;
  metrics: Metrics;
}

export interface KubernetesActuator {
  whyNotReady(): string | undefined;
  close(): Promise<void>;
}

/** Follows the cluster, stands for leader, and while it leads applies decisions. It waits for neither server. */
export function startKubernetesActuator(options: KubernetesActuatorOptions): KubernetesActuator {
  const { bus, kubeconfig, id, systemNamespace, log, metrics } = options;
  const onResponse = (method: string, code: number) => counters.apiRequests.inc({ method, code });
  const connect = (writesPerSecond?: number) =>
    connectKubernetes({ kubeconfig, userAgent: 'tidegate-actuator', writesPerSecond, onResponse });
  const client = connect(options.writesPerSecond);
  const eventClient = connect(EVENTS_PER_SECOND);
  // A 429 slows all of a client's writes, and one from a metrics server must not.
  const usageClient = connect();
  const events = createEventRecorder(eventClient, id, log);
  const view = startClusterView(client, systemNamespace, options.workloadKinds, log);
  let backend: KubernetesBackend | undefined;
  let election: ReturnType<typeof runForLeader> | undefined;
  let isClosed = false;

  const counters = registerMetrics(metrics, {
    isLeader: () => election?.isLeader ?? false,
    isPaused: () => view.pause !== undefined,
    isViewCurrent: () => view.problem === undefined,
    listedKinds: () => view.listedKinds,
    records: () => backend?.tracked().flatMap(({ plan }) => plan?.record ?? []) ?? [],
  });

  async function lead(signal: AbortSignal): Promise<void> {
    let onSuperseded = () => {};
    const superseded = new Promise<void>((resolve) => {
      onSuperseded = resolve;
    });
    const store = await openStateStore({ client, namespace: systemNamespace, log, signal, onSuperseded });
    const onFailure = () => counters.failures.inc();
    backend = createKubernetesBackend({ ...options, client, view, store, events, signal, onFailure });
    const actuator = await startActuator({ bus, backend, log, metrics });
    const usage = reportUsage({
      client: usageClient,
      reporter: bus,
      observations: () => backend?.tracked().flatMap(({ observation }) => observation ?? []) ?? [],
      intervalMs: options.usageIntervalMs,
      id,
      log,
    });
    await Promise.race([whenAborted(signal), superseded]);
    if (!signal.aborted) log.warn('the saved state has changed under us; reading it again');
    usage.close();
    await actuator.close();
    backend = undefined;
  }

  // Only a copy that knows the cluster may lead it.
  void view.loaded.then(() => {
    if (isClosed) return;
    const lease = { namespace: systemNamespace, name: LEASE_NAME };
    // Two copies may be given one name, as on one host.
    const identity = `${id}_${randomBytes(4).toString('hex')}`;
    election = runForLeader({ client, lease, identity, durationMs: options.leaseDurationMs, log, lead });
  });

  return {
    whyNotReady: () => (election ? undefined : view.problem),
    async close() {
      isClosed = true;
      await election?.close();
      await briefly(events.flushed(), EVENT_FLUSH_MS);
      await view.close();
      client.close();
      eventClient.close();
      usageClient.close();
    },
  };
}
