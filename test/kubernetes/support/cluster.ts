import { setMaxListeners } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@tidegate/testing';
import type { Resource } from './api.ts';
import { createServiceClient } from './client.ts';
import { type ControlPlaneOptions, startControlPlane } from './control-plane.ts';
import { startDns } from './dns.ts';
import { createNetwork } from './network.ts';
import { startNode } from './node/node.ts';
import { run } from './programs.ts';
import { followServices } from './services.ts';

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

export const isReady = (pod: Resource): boolean =>
  !pod.metadata.deletionTimestamp &&
  pod.status.conditions?.some(({ type, status }: Resource) => type === 'Ready' && status === 'True');

/** A real control plane with one test node. Starting one costs seconds of CPU, so a test file should share one. */
export async function startCluster(options?: ControlPlaneOptions) {
  const network = await createNetwork();
  const controlPlane = await startControlPlane(network, options);
  const { api, kubeconfig } = controlPlane;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const services = followServices(api, network, closing.signal);
  await startDns(network.hostAddress, services.resolve, closing.signal);
  const node = await startNode(api, network, closing.signal);

  /** The last of what the node and the containers of a namespace have said, for a failure's message. */
  function describe(namespace: string, lines = 8): string {
    const latest = new Map(
      node.events.filter((each) => each.namespace === namespace).map((each) => [each.pod + each.container, each]),
    );
    const tail = (pod: string, container: string) =>
      node
        .logs(namespace, pod, container)
        .split('\n')
        .slice(-lines - 1)
        .join('\n');
    return [...latest.values()]
      .map(({ pod, container, event }) => `--- ${pod} ${container}: ${event}\n${tail(pod, container)}`)
      .join('');
  }

  return {
    ...controlPlane,
    node,
    describe,
    /** Pods and the API server can reach a server that a test starts on this address. */
    hostAddress: network.hostAddress,
    kubectl: (args: string[], input?: string) =>
      run('kubectl', ['--kubeconfig', kubeconfig, '--cache-dir', join(network.folder, 'cache'), ...args], input),
    helm: (args: string[], input?: string) => run('helm', ['--kubeconfig', kubeconfig, ...args], input),
    /** Tells of every object of a kind, and of each change, until the cluster closes. */
    watch: (kind: string, onChange: (item: Resource, deleted: boolean) => void) =>
      api.watch(kind, onChange, closing.signal),
    /** A client for one port of a Service, by default its first. */
    service: (namespace: string, name: string, portName?: string) =>
      createServiceClient(services, namespace, name, portName),
    async createNamespace(name: string, labels: Record<string, string> = {}): Promise<string> {
      await api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
      await eventually(`${name} can run pods`, () => api.get('ServiceAccount', name, 'default'));
      return name;
    },
    /** Waits until exactly `count` pods match, all of them ready, and gives them. */
    async readyPods(namespace: string, labelSelector: string, count: number, timeoutMs = 90_000): Promise<Resource[]> {
      const probe = async () => {
        const pods = await api.list('Pod', namespace, labelSelector);
        if (pods.length === count && pods.every(isReady)) return pods;
        throw new Error(`${pods.filter(isReady).length} of ${pods.length} are ready`);
      };
      const what = `${namespace} has ${count} pods with ${labelSelector}`;
      return eventually(what, probe, { timeoutMs, intervalMs: 200 }).catch((error) => {
        throw new Error(`${error.message}\n${describe(namespace)}`);
      });
    },
    async close() {
      closing.abort();
      await controlPlane.close();
      rmSync(join(network.folder, 'etcd'), { recursive: true, force: true });
    },
  };
}
