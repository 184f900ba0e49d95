// Tidegate as a user gets it: `helm install`, and every service in a pod with its own service account.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Bus, connectBus } from '@tidegate/bus';
import type { DecisionRecord } from '@tidegate/protocol';
import { eventually, PROJECT_ROOT, quietLog } from '@tidegate/testing';
import type { Resource } from './api.ts';
import { type Cluster, isReady } from './cluster.ts';
import type { NodeEvent } from './node/node.ts';

export const SYSTEM = 'tidegate-system';
export const CHART = `${PROJECT_ROOT}deploy/chart`;
export const OPT_IN = { 'tidegate.dev/enabled': 'true' };
export const RESTRICTED = { 'pod-security.kubernetes.io/enforce': 'restricted' };

/** Cluster-wide policy with short times, under which a pod is for two requests in flight. */
export const DEFAULTS = {
  target: 2,
  'target-utilization-percentage': 100,
  'max-scale': 4,
  window: '6s',
  'scale-to-zero-grace-period': '3s',
};

const PATIENCE = { timeoutMs: 180_000, intervalMs: 250 };

/** Puts every decision beside the pods' logs, for whoever has to explain a failure. */
async function logDecisions(bus: Bus, file: string, signal: AbortSignal): Promise<void> {
  for await (const event of bus.decisions.follow({}, { from: 'current' }, signal)) {
    if (event.kind === 'decision') appendFileSync(file, `${JSON.stringify(event.decision)}\n`);
  }
}

export type Installation = Awaited<ReturnType<typeof install>>;

/** `nats` logs the test in as the control plane. Without it, the chart's own NATS and Secret are used. */
export async function install(cluster: Cluster, values: Resource = {}, nats?: Parameters<typeof connectBus>[0]) {
  const { api } = cluster;
  await cluster.createNamespace(SYSTEM, RESTRICTED);
  const helm = (verb: string, more: Resource = {}) =>
    cluster.helm(
      [verb, 'tidegate', CHART, '--namespace', SYSTEM, '--values', '-'],
      JSON.stringify({ defaults: DEFAULTS, ...values, ...more }),
    );

  /** Fails with what the services and the namespace's pods last said. */
  const until = <T>(what: string, probe: () => T | Promise<T>, namespace?: string) =>
    eventually(what, probe, PATIENCE).catch((error) => {
      throw new Error(`${error.message}\n${namespace ? cluster.describe(namespace) : ''}${cluster.describe(SYSTEM)}`);
    });

  const wasReady = ({ pod, container }: NodeEvent) =>
    cluster.node.events.some((each) => each.pod === pod && each.container === container && each.event === 'ready');

  /** Each time that one of Tidegate's containers failed, or had to be killed. */
  const crashes = (): string[] =>
    cluster.node.events
      .filter(({ namespace, container }) => namespace === SYSTEM || container.startsWith('tidegate-'))
      .filter(({ container, event }) => container !== 'nats' && /^exited [^0]|probe failed|SIGKILL/.test(event))
      // A pod that is deleted as it starts gets SIGTERM before Node can handle it.
      .filter((each) => each.event !== 'exited 143' || wasReady(each))
      .map(
        ({ namespace, pod, container, event }) =>
          `${pod} ${container} ${event}: ${cluster.node.logs(namespace, pod, container).slice(-500)}`,
      );

  /** Waits until each Deployment and StatefulSet has all of its current pods ready. Old ones may still be draining. */
  async function rolledOut(): Promise<void> {
    const isDone = ({ metadata, spec, status }: Resource) =>
      status.observedGeneration === metadata.generation &&
      [status.replicas, status.updatedReplicas, status.readyReplicas].every((count = 0) => count === spec.replicas);
    await until('Tidegate is rolled out', async () => {
      const workloads = [...(await api.list('Deployment', SYSTEM)), ...(await api.list('StatefulSet', SYSTEM))];
      return workloads.every(isDone) || crashes().length > 0;
    });
    if (crashes().length > 0) throw new Error(crashes().join('\n'));
  }

  async function secret(name: string): Promise<Record<string, string>> {
    const { data = {} } = await api.get('Secret', SYSTEM, name);
    return Object.fromEntries(Object.entries<string>(data).map(([key, value]) => [key, atob(value)]));
  }

  const addressOf = async (service: string): Promise<string> =>
    (await api.get('Service', SYSTEM, service)).spec.clusterIP;

  await helm('install');
  await rolledOut();
  const natsSettings = nats ?? {
    nats: [`nats://${await addressOf('tidegate-nats')}:4222`],
    natsUser: 'control',
    natsPassword: (await secret(values.nats?.existingSecret ?? 'tidegate-nats'))['control-password'],
  };
  const bus = connectBus(natsSettings, { name: 'test', log: quietLog });
  const closing = new AbortController();
  const logging = logDecisions(bus, join(cluster.node.logFolder, 'decisions.log'), closing.signal);

  const histories = new Map<string, number[]>();
  for (const kind of ['Deployment', 'StatefulSet']) {
    cluster.watch(kind, ({ metadata, spec }) => {
      const key = `${metadata.namespace}/${metadata.name}`;
      const history = histories.get(key) ?? [];
      if (history.at(-1) !== spec.replicas) histories.set(key, [...history, spec.replicas]);
    });
  }

  function workload(namespace: string, name: string) {
    /** Each number that `spec.replicas` has had. */
    const history = () => histories.get(`${namespace}/${name}`) ?? [];
    const pods = async () =>
      (await api.list('Pod', namespace)).filter(({ metadata }) => metadata.name.startsWith(`${name}-`));

    /** Waits for a condition, and on failure adds the explanation of the current decision. */
    const untilIt = <T>(what: string, probe: () => T | Promise<T>) =>
      until(`${namespace}/${name} ${what}`, probe, namespace).catch(async (error) => {
        const decision = await bus.explain({ namespace, name }).catch(() => {});
        throw new Error(`replicas: ${history()}; ${decision?.explanation}\n${error.message}`);
      });

    return {
      history,
      pods,
      until: untilIt,
      decides: (what: string, matches: (decision: DecisionRecord) => boolean) =>
        untilIt(`decides ${what}`, async () => {
          const decision = await bus.explain({ namespace, name });
          return decision && matches(decision) && decision;
        }),
      /** Waits until it has exactly this many pods, all of them ready and none on its way out. */
      settlesAt: (count: number) =>
        untilIt(`settles at ${count}`, async () => {
          const current = await pods();
          return history().at(-1) === count && current.length === count && current.every(isReady) && current;
        }),
      /** The messages of its Events of one type. */
      events: async (type: 'Normal' | 'Warning'): Promise<string[]> =>
        (await api.list('Event', namespace))
          .filter((event) => event.involvedObject.name === name && event.type === type)
          .filter((event) => /tidegate/.test(event.source?.component ?? event.reportingComponent))
          .map((event) => event.message),
    };
  }

  return {
    bus,
    natsSettings,
    secret,
    addressOf,
    until,
    rolledOut,
    workload,
    async upgrade(more?: Resource) {
      await helm('upgrade', more);
      await rolledOut();
    },
    /** Each request that RBAC refused to a service account. */
    refusals: (): string[] =>
      cluster
        .audit()
        .filter(({ responseStatus }) => responseStatus?.code === 403)
        .map(({ user, verb, requestURI }) => `${user.username} ${verb} ${requestURI}`),
    crashes,
    async close() {
      closing.abort();
      await Promise.all([logging, bus.close()]);
    },
  };
}
