import type { DecisionRecord } from '@tidegate/protocol';
import type { Resource } from '../../kubernetes/support/api.ts';
import { isReady } from '../../kubernetes/support/cluster.ts';
import { DEFAULTS, OPT_IN, RESTRICTED } from '../../kubernetes/support/installation.ts';
import { deployment, service, type WorkloadOptions } from '../../kubernetes/support/workloads.ts';
import { api, createNamespace, kubectl, until } from './cluster.ts';
import { decisionOf } from './gateway.ts';
import { IMAGE } from './images.ts';
import { type Load, type LoadOptions, program, send, startLoad } from './traffic.ts';

type Policy = Record<string, string | number>;

export interface AppOptions extends Pick<WorkloadOptions, 'container' | 'podSpec' | 'replicas'> {
  /** Added to `DEFAULTS`, under which times are short and a pod is for two requests in flight. */
  policy?: Policy;
  /** The keys that belong on the pod template, such as `capture`. */
  podPolicy?: Policy;
  /** Its Service has no selector, and every request passes through an activator. */
  alwaysProxied?: boolean;
  /** The same app as Kubernetes alone runs it. */
  withoutTidegate?: boolean;
}

export type Workload = ReturnType<typeof workloadAt>;

/** The tests run side by side on a node with one CPU to give out. */
const SMALL_CPU = '5m';

export const UNPRIVILEGED = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

const annotationsOf = (policy: Policy) =>
  Object.fromEntries(Object.entries(policy).map(([key, value]) => [`tidegate.dev/${key}`, `${value}`]));

export const probeOf = (path: string) => ({ httpGet: { path, port: 8080 }, periodSeconds: 1, timeoutSeconds: 10 });

/** `pods/app.cjs` as the Deployment and Service `web`, in a new namespace. */
export async function createApp(namespace: string, options: AppOptions = {}): Promise<Workload> {
  const { policy = {}, podPolicy = {}, alwaysProxied, withoutTidegate, container, ...rest } = options;
  const tidegate = {
    annotations: annotationsOf({ ...DEFAULTS, ...(alwaysProxied && { 'target-burst-capacity': -1 }), ...policy }),
    podLabels: OPT_IN,
    podAnnotations: annotationsOf({ 'sidecar-cpu-request': SMALL_CPU, ...podPolicy }),
  };
  const app = {
    image: IMAGE,
    // Node as process 1 would miss a SIGTERM that came while it started. A shell has its handler in place at once.
    command: ['sh', '-c', 'trap exit TERM; "$@" & wait', 'sh', ...program('app.cjs').command],
    readinessProbe: probeOf('/ready'),
    resources: { requests: { cpu: SMALL_CPU } },
    securityContext: UNPRIVILEGED,
    ...container,
  };
  // Only `redirect` captures a port that is given by number, and only `named-port` passes the `restricted` standard.
  const [targetPort, labels] = podPolicy.capture === 'redirect' ? [8080, {}] : ['http', RESTRICTED];
  const front = service('web', { ports: [{ name: 'http', port: 80, targetPort }] });
  if (alwaysProxied) {
    front.spec.selector = undefined;
    front.metadata.annotations = annotationsOf({ workload: 'web' });
  }
  const web = deployment('web', { ...(!withoutTidegate && tidegate), container: app, ...rest });
  await api.apply([front, web], await createNamespace(namespace, labels));
  return workloadAt(namespace, 'web');
}

/** A Deployment whose pods have the label `app=NAME`, behind a Service of the same name. */
export function workloadAt(namespace: string, name: string) {
  const url = `http://${name}.${namespace}`;
  const pods = () => api.list('Pod', namespace, `app=${name}`);
  const replicas = async (): Promise<number> => (await api.get('Deployment', namespace, name)).spec.replicas;

  /** Waits for a condition, and on failure adds the explanation of the current decision. */
  const untilIt = <T>(what: string, probe: () => T | Promise<T>) =>
    until(`${namespace}/${name} ${what}`, probe, namespace).catch(async (error) => {
      const decision = await decisionOf(namespace, name).catch(() => {});
      throw new Error(`${error.message}\n--- decision\n${decision?.explanation}`);
    });

  /** Waits until it has exactly this many pods, all of them ready and none on its way out. */
  const settlesAt = (count: number) =>
    untilIt(`settles at ${count}`, async () => {
      const current = await pods();
      return (await replicas()) === count && current.length === count && current.every(isReady) && current;
    });

  /** Gives the pod that answered. */
  async function request(): Promise<string> {
    const { status, body } = await send(url);
    if (status !== 200) throw new Error(`${url} answered ${status} ${body}`);
    return JSON.parse(body).pod;
  }

  /** Runs the steps under load, and fails if any request did, or if the steps went by with none. */
  async function underLoad<T>(options: LoadOptions, steps: (load: Load) => Promise<T>): Promise<T> {
    const load = await startLoad(url, options);
    const outcome = steps(load);
    await outcome.catch(() => {});
    const { succeeded, failures } = await load.stop();
    const result = await outcome;
    if (failures.length > 0 || succeeded === 0) {
      throw new Error(
        `${succeeded} requests succeeded and ${failures.length} failed:\n${failures.slice(0, 10).join('\n')}`,
      );
    }
    return result;
  }

  return {
    namespace,
    url,
    pods,
    replicas,
    until: untilIt,
    settlesAt,
    request,
    underLoad,
    /** Waits for its pods, and for kube-proxy to learn of a new Service. From then on no request may fail. */
    async serves(count: number) {
      const ready = await settlesAt(count);
      await untilIt('answers', request);
      return ready;
    },
    decides: (what: string, matches: (decision: DecisionRecord) => boolean) =>
      untilIt(`decides ${what}`, async () => {
        const decision = await decisionOf(namespace, name);
        return matches(decision) && decision;
      }),
    /** Waits until each of these pods has answered one of the load's requests. */
    isServedBy: (load: Load, wanted: Resource[]) =>
      untilIt(`is served by ${wanted.length} pods`, async () => {
        const answered = (await load.tally()).pods;
        return wanted.every(({ metadata }) => metadata.name in answered);
      }),
    /** Whether its Service leads to an activator. */
    async hasActivator(): Promise<boolean> {
      const slices = await api.list('EndpointSlice', namespace, `kubernetes.io/service-name=${name}`);
      return slices.some(({ metadata, endpoints }) => metadata.name.includes('-tidegate') && endpoints?.length > 0);
    },
    /** `kubectl rollout restart`. Gives the new pods once the old ones are gone. */
    async restart(count: number) {
      const old = new Set((await pods()).map(({ metadata }) => metadata.uid));
      await kubectl('rollout', 'restart', '--namespace', namespace, `deployment/${name}`);
      await untilIt('has no old pod', async () => (await pods()).every(({ metadata }) => !old.has(metadata.uid)));
      return settlesAt(count);
    },
    /** For an app that is process 1, as `program('app.cjs')` is: `USR2` fails its readiness probe, and `HUP` hangs it. */
    signal: (pod: string, signal: 'USR2' | 'HUP') =>
      kubectl('exec', '--namespace', namespace, pod, '--container', 'app', '--', 'sh', '-c', `kill -${signal} 1`),
    /** Gives the node's room back. */
    remove: () => api.delete('Deployment', namespace, name),
  };
}
