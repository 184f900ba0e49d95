import { isDeepStrictEqual } from 'node:util';
import {
  type Informer,
  type InformerOptions,
  type KubernetesClient,
  type Resource,
  resources,
  startInformer,
} from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import {
  type EndpointSlice,
  isEnabled,
  type KubernetesObject,
  type Pod,
  type Surroundings,
  type Workload,
} from '@tidegate/workload-rules';
import { serviceNameOf, workloadNameOf } from '../routing/slices.ts';
import { ownerKey, ownerOf } from './pods.ts';
import { trimObject, trimPod } from './trim.ts';
import { idOf } from './workload.ts';

/** While a ConfigMap of this name is in the system namespace, no decision is applied. */
export const PAUSE_NAME = 'tidegate-pause';

/** What a change in the cluster may bear on. */
export type Change =
  | { scope: 'workload'; id: string }
  | { scope: 'service'; id: string }
  | { scope: 'namespace'; namespace: string }
  | { scope: 'cluster' };

export interface ClusterView {
  readonly loaded: Promise<unknown>;
  /** Why some part of it may be out of date, if it may. */
  readonly problem: string | undefined;
  /** Set while the whole cluster is paused. */
  readonly pause: { reason: string | undefined } | undefined;
  /** The Deployment and the StatefulSet of this name, labelled or not. */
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
export function startClusterView(client: KubernetesClient, systemNamespace: string, log: Log): ClusterView {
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

  /** Most changes are to a status, and must not have a whole namespace assessed again. */
  const whenDifferent =
    <T extends KubernetesObject>(essence: (object: T) => unknown) =>
    (current?: T, previous?: T) => {
      if (current && previous && isDeepStrictEqual(essence(current), essence(previous))) return;
      const { name = '', namespace = name } = (current ?? previous)?.metadata ?? {};
      surroundings.delete(namespace);
      tell({ scope: 'namespace', namespace });
    };

  const onSpec = whenDifferent<KubernetesObject & { spec?: unknown }>(({ metadata, spec }) => [
    metadata.uid,
    metadata.labels,
    metadata.annotations,
    spec,
  ]);
  const onPodLabels = whenDifferent<Workload>(({ spec }) => spec.template.metadata?.labels);
  function onWorkload(current?: Workload, previous?: Workload): void {
    onPodLabels(current, previous);
    either((workload: Workload) => tell({ scope: 'workload', id: idOf(workload) }))(current, previous);
  }

  const scalable = [resources.deployments, resources.statefulSets].map((kind) => watch(kind, { onChange: onWorkload }));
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
      return owner && ownerKey(owner.kind, pod.metadata.namespace, owner.name);
    },
    onChange: either((pod: Pod) => tell({ scope: 'workload', id: `${pod.metadata.namespace}/${ownerOf(pod)?.name}` })),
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
    workloads: [...scalable, daemonSets].flatMap((informer) => informer.inGroup(namespace)),
    autoscalers: autoscalers.inGroup(namespace),
    networkPolicies: networkPolicies.inGroup(namespace),
    namespace: namespaces.get({ name: namespace }),
  });

  return {
    loaded: Promise.all(informers.map(({ loaded }) => loaded)),
    get problem() {
      return informers.find(({ problem }) => problem)?.problem;
    },
    get pause() {
      const [configMap] = pauses.inGroup(systemNamespace);
      return configMap && { reason: configMap.data?.reason };
    },
    workloadsNamed(id) {
      const [namespace, name = ''] = id.split('/');
      return scalable.flatMap((informer) => informer.get({ namespace, name }) ?? []);
    },
    ids: () => [
      ...scalable.flatMap((informer) => informer.all().filter(isEnabled).map(idOf)),
      ...slices.all().flatMap((slice) => {
        const name = workloadNameOf(slice);
        return name ? `${slice.metadata.namespace}/${name}` : [];
      }),
    ],
    podsOf: ({ kind, metadata }) => pods.inGroup(ownerKey(kind, metadata.namespace, metadata.name)),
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
    close: () => Promise.all(informers.map((informer) => informer.close())),
  };
}
