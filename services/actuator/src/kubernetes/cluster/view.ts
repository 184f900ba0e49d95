import { isDeepStrictEqual } from 'node:util';
import { SECOND_MS } from '@tidegate/base';
import {
  type Informer,
  type InformerOptions,
  type KubernetesClient,
  type Resource,
  resources,
  startInformer,
} from '@tidegate/kubernetes';
import { briefly, type Log } from '@tidegate/runtime';
import {
  type EndpointSlice,
  type KubernetesObject,
  ownerAmong,
  ownerOf,
  type Pod,
  type Surroundings,
  typeOf,
  type Workload,
  type WorkloadKind,
} from '@tidegate/workload-rules';
import { serviceNameOf, workloadNameOf } from '../routing/slices.ts';
import type { KindWatch } from './listed-kind.ts';
import { ownerKey } from './pods.ts';
import { trimObject, trimPod } from './trim.ts';
import { watchWorkloads } from './workloads.ts';

/** While a ConfigMap of this name is in the system namespace, no decision is applied. */
export const PAUSE_NAME = 'tidegate-pause';

/** Until a Rollout is seen, the Deployment that it refers to looks like a workload. But no kind may hold up the rest. */
const KINDS_WAIT_MS = 15 * SECOND_MS;

/** What a change in the cluster may bear on. */
export type Change =
  | { scope: 'workload'; id: string }
  | { scope: 'service'; id: string }
  | { scope: 'namespace'; namespace: string }
  | { scope: 'cluster' };

export interface ClusterView {
  readonly loaded: Promise<unknown>;
  /** Why some part of it may be out of date, if it may. Each listed kind has a problem of its own. */
  readonly problem: string | undefined;
  /** Set while the whole cluster is paused. */
  readonly pause: { reason: string | undefined } | undefined;
  readonly listedKinds: readonly KindWatch[];
  watchOf(kind: WorkloadKind): KindWatch | undefined;
  /** Whether every watch that bears on this workload is open. */
  isCurrentFor(workload: Workload): boolean;
  /** The workloads of this name, of any kind, labelled or not. */
  workloadsNamed(id: string): Workload[];
  /** Labelled workloads, and any that still has a slice of ours. */
  ids(): string[];
  podsOf(workload: Workload): Pod[];
  /** The same object until something in it changes in a way that the rules can see. */
  surroundingsOf(namespace: string): Surroundings;
  ourSlices(id: string): EndpointSlice[];
  otherSlices(serviceId: string): EndpointSlice[];
  /** Gives the way to stop listening. */
  listen(listener: (change: Change) => void): () => void;
  close(): Promise<unknown>;
}

function sliceGroup(slice: EndpointSlice): string {
  const workloadName = workloadNameOf(slice);
  const { namespace } = slice.metadata;
  return workloadName ? `workload ${namespace}/${workloadName}` : `service ${namespace}/${serviceNameOf(slice)}`;
}

/** Every actuator keeps one, leader or not, so that a new leader can start at once. */
export function startClusterView(
  client: KubernetesClient,
  systemNamespace: string,
  kinds: readonly WorkloadKind[],
  log: Log,
): ClusterView {
  const listeners = new Set<(change: Change) => void>();
  const informers: Informer<unknown>[] = [];
  const surroundings = new Map<string, Surroundings>();
  const tell = (change: Change) => {
    for (const listener of listeners) listener(change);
  };

  function watch<T extends KubernetesObject>(
    resource: Resource<T>,
    options: Partial<InformerOptions<NoInfer<T>, NoInfer<T>>>,
  ): Informer<T> {
    const informer = startInformer<T>({ client, resource, log, trim: trimObject, ...options });
    informers.push(informer);
    return informer;
  }

  const either =
    <T>(handle: (object: T) => void) =>
    (current?: T, previous?: T) => {
      for (const object of [current, previous]) if (object) handle(object);
    };

  function onNamespace(namespace: string): void {
    surroundings.delete(namespace);
    tell({ scope: 'namespace', namespace });
  }

  /** Most changes are to a status, and must not have a whole namespace assessed again. */
  const whenDifferent =
    <T extends KubernetesObject>(essence: (object: T) => unknown) =>
    (current?: T, previous?: T) => {
      if (current && previous && isDeepStrictEqual(essence(current), essence(previous))) return;
      const { name = '', namespace = name } = (current ?? previous)?.metadata ?? {};
      onNamespace(namespace);
    };

  const onSpec = whenDifferent<KubernetesObject & { spec?: unknown }>(({ metadata, spec }) => [
    metadata.uid,
    metadata.labels,
    metadata.annotations,
    spec,
  ]);
  const onPodLabels = whenDifferent<Workload>(({ spec }) => spec.template.metadata?.labels);

  const workloads = watchWorkloads({
    client,
    kinds,
    log,
    onWorkload: (id) => tell({ scope: 'workload', id }),
    onNamespace,
  });
  informers.push(...workloads.informers);
  const daemonSets = watch(resources.daemonSets, { onChange: onPodLabels });
  const services = watch(resources.services, { onChange: onSpec });
  const autoscalers = watch(resources.horizontalPodAutoscalers, { onChange: onSpec });
  const networkPolicies = watch(resources.networkPolicies, { onChange: onSpec });
  const namespaces = watch(resources.namespaces, { onChange: onSpec });
  // All of them, not only the labelled: while a workload is being adopted, its older pods take requests too.
  const pods = watch(resources.pods, {
    trim: trimPod,
    groupOf(pod) {
      const owner = ownerOf(pod);
      return owner && ownerKey(pod.metadata.namespace, owner.name);
    },
    onChange: either((pod: Pod) => {
      const [{ namespace }, owner] = [pod.metadata, ownerOf(pod)];
      const names = owner ? workloads.namesForPodsOf({ namespace, name: owner.name }) : [];
      for (const name of names) tell({ scope: 'workload', id: `${namespace}/${name}` });
    }),
  });
  const slices = watch(resources.endpointSlices, {
    groupOf: sliceGroup,
    onChange: either((slice: EndpointSlice) => {
      const [scope, id = ''] = sliceGroup(slice).split(' ');
      tell({ scope: scope as 'workload' | 'service', id });
    }),
  });
  const pauses = watch(resources.configMaps, {
    namespace: systemNamespace,
    fieldSelector: `metadata.name=${PAUSE_NAME}`,
    onChange: () => tell({ scope: 'cluster' }),
  });

  const gather = (namespace: string): Surroundings => ({
    services: services.inGroup(namespace),
    workloads: [...workloads.podOwnersIn(namespace), ...daemonSets.inGroup(namespace)],
    autoscalers: autoscalers.inGroup(namespace),
    networkPolicies: networkPolicies.inGroup(namespace),
    namespace: namespaces.get({ name: namespace }),
  });

  function podsOf(workload: Workload): Pod[] {
    const { metadata } = workload.custom?.child ?? workload;
    const named = workloads.named(metadata);
    return pods.inGroup(ownerKey(metadata.namespace, metadata.name)).filter((pod) => {
      const owner = ownerOf(pod);
      return owner && ownerAmong(named, owner)?.metadata.uid === metadata.uid;
    });
  }

  const watchOf = (kind: WorkloadKind) => workloads.listed.find((each) => typeOf(each.kind) === typeOf(kind));

  async function load(): Promise<void> {
    await Promise.all(informers.map(({ loaded }) => loaded));
    await briefly(Promise.all(workloads.listed.map(({ answered }) => answered)), KINDS_WAIT_MS);
  }

  return {
    loaded: load(),
    listedKinds: workloads.listed,
    watchOf,
    isCurrentFor: ({ custom }) =>
      informers.every(({ isCurrent }) => isCurrent) && (!custom || !!watchOf(custom.kind)?.objects?.isCurrent),
    get problem() {
      return informers.find(({ problem }) => problem)?.problem;
    },
    get pause() {
      const [configMap] = pauses.inGroup(systemNamespace);
      return configMap && { reason: configMap.data?.reason };
    },
    workloadsNamed(id) {
      const [namespace, name = ''] = id.split('/');
      return workloads.named({ namespace, name }).filter((each) => each.custom || !workloads.isPart(each));
    },
    ids: () => [
      ...workloads.labelledIds(),
      ...slices.all().flatMap((slice) => {
        const name = workloadNameOf(slice);
        return name ? `${slice.metadata.namespace}/${name}` : [];
      }),
    ],
    podsOf,
    surroundingsOf(namespace) {
      const found = surroundings.get(namespace) ?? gather(namespace);
      surroundings.set(namespace, found);
      return found;
    },
    ourSlices: (id) => slices.inGroup(`workload ${id}`),
    otherSlices: (serviceId) => slices.inGroup(`service ${serviceId}`),
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close: () => Promise.all([...informers, ...workloads.listed].map((each) => each.close())),
  };
}
