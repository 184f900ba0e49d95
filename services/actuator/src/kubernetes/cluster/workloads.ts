import { isDeepStrictEqual } from 'node:util';
import { type Informer, type KubernetesClient, type ObjectName, resources, startInformer } from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import {
  controllerOf,
  isEnabled,
  isPartOf,
  type KubernetesObject,
  podOwners,
  readCustom,
  type ServedKind,
  type Workload,
  type WorkloadKind,
  workloadRefOf,
} from '@tidegate/workload-rules';
import { type KindWatch, watchKind } from './listed-kind.ts';
import { trimObject } from './trim.ts';
import { idOf } from './workload.ts';

export interface WorkloadsOptions {
  client: KubernetesClient;
  kinds: readonly WorkloadKind[];
  log: Log;
  onWorkload(id: string): void;
  /** Which pods the Services of a namespace select may have changed. */
  onNamespace(namespace: string): void;
}

export type Workloads = ReturnType<typeof watchWorkloads>;

/** What the rules for one workload see of another. */
const seenByOthers = ({ spec, custom }: Workload) => [
  spec.template.metadata?.labels,
  custom?.versions?.settledLabels,
  custom?.versions?.passingLabels,
  custom?.holder?.metadata.name,
];

/** The Deployments, the StatefulSets and the objects of the listed kinds, all in one shape. */
export function watchWorkloads({ client, kinds, log, onWorkload, onNamespace }: WorkloadsOptions) {
  const informers: Informer<Workload>[] = [resources.deployments, resources.statefulSets].map((resource) =>
    startInformer<Workload>({ client, resource, log, trim: trimObject, onChange: onBuiltIn }),
  );
  const listed: KindWatch[] = kinds.map((kind, at) =>
    watchKind({ client, kind, log, onChange: (...change) => onCustom(listed[at]?.kind ?? kind, ...change) }),
  );

  const builtInNamed = (name: ObjectName) => informers.flatMap((informer) => informer.get(name) ?? []);
  const builtInOf = (namespace = '') => informers.flatMap((informer) => informer.inGroup(namespace));

  function read(object: KubernetesObject, kind: ServedKind): Workload {
    const { namespace } = object.metadata;
    const name = workloadRefOf(object)?.name;
    return readCustom(object, kind, name === undefined ? builtInOf(namespace) : builtInNamed({ namespace, name }));
  }

  const customNamed = (name: ObjectName) =>
    listed.flatMap(({ kind, objects }) => {
      const object = objects?.get(name);
      return object ? [read(object, kind)] : [];
    });

  /** The names of the objects that control this workload, or refer to it. */
  function userNamesOf({ metadata }: Workload): string[] {
    const referring = listed
      .flatMap(({ objects }) => objects?.inGroup(metadata.namespace ?? '') ?? [])
      .filter((object) => workloadRefOf(object)?.name === metadata.name);
    const controller = listed.length > 0 ? controllerOf(metadata) : undefined;
    return [...referring.map((object) => object.metadata.name), ...(controller ? [controller.name] : [])];
  }

  const isPart = (workload: Workload) =>
    userNamesOf(workload)
      .flatMap((name) => customNamed({ namespace: workload.metadata.namespace, name }))
      .some((user) => isPartOf(workload, user));

  function tell(current: Workload | undefined, previous: Workload | undefined, essence: (each: Workload) => unknown) {
    const both = [current, previous].filter((each) => each !== undefined);
    const namespace = both[0]?.metadata.namespace ?? '';
    if (!current || !previous || !isDeepStrictEqual(essence(current), essence(previous))) onNamespace(namespace);
    const namesOf = (workload: Workload) => [
      workload.metadata.name,
      ...(workload.custom ? [] : userNamesOf(workload)),
      ...[workload.custom?.holder, workload.custom?.child].flatMap((part) => part?.metadata.name ?? []),
    ];
    for (const name of new Set(both.flatMap(namesOf))) onWorkload(`${namespace}/${name}`);
  }

  function onBuiltIn(current?: Workload, previous?: Workload): void {
    tell(current, previous, (each) => [seenByOthers(each), each.spec.replicas === 0 && isPart(each)]);
  }

  function onCustom(kind: ServedKind, current?: KubernetesObject, previous?: KubernetesObject): void {
    tell(current && read(current, kind), previous && read(previous, kind), seenByOthers);
  }

  return {
    informers,
    listed,
    /** Of every kind, labelled or not. */
    named: (name: ObjectName): Workload[] => [...builtInNamed(name), ...customNamed(name)],
    /** Whether a Deployment or StatefulSet only serves a workload of a listed kind. */
    isPart,
    /** The names under which the pods of an owner with this name may be scaled. */
    namesForPodsOf: (owner: ObjectName): string[] => [
      owner.name,
      ...builtInNamed(owner).flatMap(({ metadata }) => controllerOf(metadata)?.name ?? []),
    ],
    podOwnersIn: (namespace: string): Workload[] =>
      podOwners(
        builtInOf(namespace),
        listed.flatMap(({ kind, objects }) => objects?.inGroup(namespace).map((object) => read(object, kind)) ?? []),
      ),
    labelledIds: (): string[] =>
      [
        ...informers.flatMap((informer) => informer.all()),
        ...listed.flatMap(({ kind, objects }) => objects?.all().map((object) => read(object, kind)) ?? []),
      ]
        .filter(isEnabled)
        .map(idOf),
  };
}
