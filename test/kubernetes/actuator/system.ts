// A control plane with Tidegate's services beside it as processes, which a test can kill one by one.
// The actuators have only the rights that the chart gives them.
import { SECOND_MS } from '@tidegate/base';
import { connectBus } from '@tidegate/bus';
import {
  eventually,
  PROJECT_ROOT,
  quietLog,
  type Started,
  startNats,
  startTidegate,
  tidegate,
} from '@tidegate/testing';
import { injectSidecar } from '@tidegate/workload-rules';
import {
  type Cluster,
  deployment,
  isReady,
  parseManifests,
  type Resource,
  run,
  startCluster,
} from '../support/index.ts';
import type { WorkloadOptions } from '../support/workloads.ts';

export const SYSTEM_NAMESPACE = 'tidegate-system';
const ACTUATOR_USER = `system:serviceaccount:${SYSTEM_NAMESPACE}:tidegate-actuator`;

/** Short times, and the algorithm whose numbers are simplest to foresee: a pod for every 10 requests in flight. */
const DEFAULTS = {
  algorithm: 'knative',
  target: '10',
  'target-utilization-percentage': '100',
  'target-burst-capacity': '0',
  window: '6s',
  'scale-to-zero-grace-period': '2s',
};

export const policy = (keys: Record<string, string | null>) =>
  Object.fromEntries(Object.entries(keys).map(([key, text]) => [`tidegate.dev/${key}`, text])) as Record<
    string,
    string
  >;

async function grantActuatorRights(cluster: Cluster): Promise<string> {
  const chart = await run('helm', ['template', 'tidegate', `${PROJECT_ROOT}deploy/chart`, '-n', SYSTEM_NAMESPACE]);
  const rights = parseManifests(chart).filter(
    ({ kind, metadata }) => /ServiceAccount|Role/.test(kind) && metadata.name.includes('actuator'),
  );
  await cluster.api.apply(rights, SYSTEM_NAMESPACE);
  return cluster.kubeconfigFor(SYSTEM_NAMESPACE, 'tidegate-actuator');
}

function activatorService(host: string, adminPort: number): Resource[] {
  const name = 'tidegate-activator';
  return [
    { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { ports: [{ name: 'admin', port: 80 }] } },
    {
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { name, labels: { 'kubernetes.io/service-name': name } },
      addressType: 'IPv4',
      ports: [{ name: 'admin', port: adminPort }],
      endpoints: [{ addresses: [host], targetRef: { kind: 'Pod', name: 'activator' } }],
    },
  ];
}

export type System = Awaited<ReturnType<typeof startSystem>>;

export async function startSystem({ defaults = DEFAULTS as Record<string, string> } = {}) {
  const cluster = await startCluster();
  const { api, hostAddress } = cluster;
  const nats = await startNats({ host: hostAddress });
  await cluster.createNamespace(SYSTEM_NAMESPACE);
  const kubeconfig = await grantActuatorRights(cluster);

  const processes: Started[] = [];
  function start(command: string, ...flags: string[]): Started {
    const started = startTidegate([command, '--nats', nats.url, '--admin', `${hostAddress}:0`, ...flags]);
    processes.push(started);
    return started;
  }
  const defaultFlags = Object.entries(defaults).map(([key, text]) => `--default=${key}=${text}`);
  const startActuator = (...flags: string[]) =>
    start('actuator', '--kubeconfig', kubeconfig, ...defaultFlags, ...flags);

  start('aggregator', '--id', 'one');
  const activator = start('activator', '--id', 'activator', '--host', hostAddress);
  const adminPort = Number((await activator.addressOf('admin')).split(':')[1]);
  await api.apply(activatorService(hostAddress, adminPort), SYSTEM_NAMESPACE);

  const bus = connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog });
  const closing = new AbortController();
  const pods = api.watch('Pod', () => {}, closing.signal);

  // The pods of an inert workload run nothing, so their sidecars' reports are made up here.
  const loads = new Map<string, number>();
  // Without an uptime, a new pod's first report also stands for the seconds before it, whose load others have reported.
  const reportingSinceMs = new Map<string, number>();
  function report(): void {
    const ready = new Map<string, Resource[]>();
    for (const pod of pods.values()) {
      const id = `${pod.metadata.namespace}/${pod.metadata.labels?.app}`;
      if (isReady(pod) && pod.spec.initContainers) ready.set(id, [...(ready.get(id) ?? []), pod]);
    }
    for (const [id, total] of loads) {
      const [namespace = '', name = ''] = id.split('/');
      const reporting = ready.get(id) ?? [];
      const share = total / reporting.length;
      for (const { metadata } of reporting) {
        const load = { averageConcurrentRequests: share, requestCount: share, runningRequests: Math.round(share) };
        const sinceMs = reportingSinceMs.get(metadata.uid) ?? performance.now() - SECOND_MS;
        reportingSinceMs.set(metadata.uid, sinceMs);
        const processUptime = (performance.now() - sinceMs) / SECOND_MS;
        bus.report({ namespace, name }, { podName: metadata.name, processUptime, ...load });
      }
    }
  }
  const reporting = setInterval(report, SECOND_MS);

  /** A labelled Deployment with the sidecar in its template, as `tidegate inject` leaves it. */
  function served(name: string, options: WorkloadOptions = {}): Resource {
    const podAnnotations = { ...policy({ 'drain-quiet-period': '1s' }), ...options.podAnnotations };
    const workload = deployment(name, { ...options, podAnnotations, podLabels: policy({ enabled: 'true' }) });
    const sidecar = { image: 'tidegate', nats: [nats.url] };
    workload.spec.template = injectSidecar(workload.spec.template, { workloadName: name, sidecar, defaults: {} }).pod;
    return workload;
  }

  /** The last of what the services have said of one namespace, or of none. */
  function logs(namespace: string): string {
    const isRelevant = (line: string) => line.includes(`"${namespace}/`) || !line.includes('"revision"');
    return processes.flatMap(({ output }) => output.stderr.split('\n').filter(isRelevant).slice(-12)).join('\n');
  }

  /** One workload, called `web` unless named, in a namespace of its own. */
  function workloadIn(namespace: string, { kind = 'Deployment', name = 'web' } = {}) {
    const replicas = async (): Promise<number> => (await api.get(kind, namespace, name)).spec.replicas;
    const decision = async () => (await bus.decisions.latest({ namespace, name }))[0];
    const record = () => bus.registry.get({ namespace, name });
    const slices = () => api.list('EndpointSlice', namespace, 'endpointslice.kubernetes.io/managed-by=tidegate.dev');
    const events = async (reason: string) =>
      (await api.list('Event', namespace)).filter(
        (each) => each.reason === reason && each.source.component === 'tidegate',
      );

    async function until<T>(what: string, probe: () => T | Promise<T>) {
      try {
        return await eventually(what, probe, { timeoutMs: 90_000, intervalMs: 200 });
      } catch (error) {
        const state = JSON.stringify({ record: await record(), decision: await decision() });
        throw new Error(`${(error as Error).message}\n${state}\n${logs(namespace)}`);
      }
    }

    return {
      namespace,
      replicas,
      decision,
      record,
      slices,
      events,
      until,
      apply: (...manifests: Resource[]) => api.apply(manifests, namespace),
      annotate: (keys: Record<string, string | null>) =>
        api.patch(kind, namespace, name, { metadata: { annotations: policy(keys) } }),
      scale: (count: number) => cluster.kubectl(['scale', '-n', namespace, `${kind}/${name}`, `--replicas=${count}`]),
      removeLabel: () =>
        api.patch(kind, namespace, name, { spec: { template: { metadata: { labels: policy({ enabled: null }) } } } }),
      /** Requests in flight, shared among the ready pods of an inert workload. */
      setLoad: (total: number) => void loads.set(`${namespace}/${name}`, total),
      untilReplicas: (count: number) =>
        until(`${namespace} has ${count} replicas`, async () => (await replicas()) === count),
      untilReady: (count: number) => cluster.readyPods(namespace, `app=${name}`, count),
      untilEvent: (reason: string) =>
        until(`${namespace} has the Event ${reason}`, async () => (await events(reason))[0]),
      untilUnrouted: () => until(`${namespace} has no slice of ours`, async () => (await slices()).length === 0),
      /** The actuator's successful writes in this namespace, by the API server's own record. */
      writes: (resource: string) =>
        writes().filter(
          ({ objectRef }) =>
            objectRef.namespace === namespace && (objectRef.subresource ?? objectRef.resource) === resource,
        ),
    };
  }

  const requests = (): Resource[] => cluster.audit().filter(({ user }) => user.username === ACTUATOR_USER);
  const writes = () =>
    requests().filter(({ verb, responseStatus }) => !/get|list|watch/.test(verb) && responseStatus?.code < 300);

  return {
    cluster,
    nats,
    bus,
    startActuator,
    served,
    inert: (name: string, options: WorkloadOptions = {}) =>
      served(name, { ...options, container: { image: 'inert', ...options.container } }),
    workloadIn,
    async newWorkload(namespace: string, options?: Parameters<typeof workloadIn>[1]) {
      return workloadIn(await cluster.createNamespace(namespace), options);
    },
    requests,
    writes,
    release: (...args: string[]) => tidegate(['release', '--kubeconfig', cluster.kubeconfig, ...args]),
    async close() {
      clearInterval(reporting);
      closing.abort();
      await Promise.all([bus.close(), ...processes.map((each) => each.stop('SIGKILL'))]);
      await Promise.all([nats.close(), cluster.close()]);
    },
  };
}
