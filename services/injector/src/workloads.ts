import { type ObjectName, type Resource, resources } from '@tidegate/kubernetes';
import {
  controllerOf,
  type KubernetesObject,
  type Owner,
  ownerAmong,
  readCustom,
  typeOf,
  type Workload,
  type WorkloadKind,
  workloadRefOf,
} from '@tidegate/workload-rules';

/** Gives `undefined` where there is no such object, or no answer. */
export type LookUp = <T extends KubernetesObject>(resource: Resource<T>, name: ObjectName) => Promise<T | undefined>;

/** Finds the workloads that a review is about, whatever their kind. */
export function createWorkloadFinder(lookUp: LookUp, kinds: readonly WorkloadKind[]) {
  const kindOf = (object: { apiVersion?: string; kind?: string }) =>
    kinds.find((kind) => typeOf(kind) === typeOf(object));

  /** @param known A workload that it may control. */
  async function read(object: KubernetesObject, namespace?: string, known: Workload[] = []): Promise<Workload> {
    const kind = kindOf(object);
    if (!kind) return object as Workload;
    const name = workloadRefOf(object)?.name;
    const referred = name === undefined ? undefined : await lookUp(resources.deployments, { namespace, name });
    return readCustom(object, kind, referred ? [referred] : known);
  }

  async function named(name: ObjectName, known?: Workload[]): Promise<Workload[]> {
    const all: Resource[] = [resources.deployments, resources.statefulSets, ...kinds];
    const found = await Promise.all(all.map((resource) => lookUp(resource, name)));
    return Promise.all(found.flatMap((object) => (object ? [read(object, name.namespace, known)] : [])));
  }

  return {
    read,
    /** The owner under whose name a pod reports, with every workload of that name. */
    async forPodOf(owner: Owner, namespace?: string): Promise<{ owner: Owner; workloads: Workload[] }> {
      const workloads = await named({ namespace, name: owner.name });
      const nearest = ownerAmong(workloads, owner);
      const controller = controllerOf(nearest?.metadata);
      if (!nearest || nearest.custom || !controller || !kindOf(controller)) return { owner, workloads };
      const { name } = controller;
      return { owner: { type: typeOf(controller), name }, workloads: await named({ namespace, name }, [nearest]) };
    },
  };
}
