import { ApiError, isForbidden, isNotFound, type KubernetesClient, resources, scaleOf } from '@tidegate/kubernetes';
import {
  type EndpointSlice,
  isEnabled,
  isPartOf,
  type KubernetesObject,
  ROLLOUT,
  readCustom,
  typeOf,
  type Workload,
  type WorkloadKind,
  workloadKind,
} from '@tidegate/workload-rules';
import { idOf, resourceOf } from '../cluster/workload.ts';
import { OUR_SLICES, workloadNameOf } from '../routing/slices.ts';
import { readStates, STATE_NAME, type WorkloadState } from '../state/state.ts';

/** All that Tidegate has to do with one name. */
export interface Managed {
  id: string;
  workloads: Workload[];
  slices: EndpointSlice[];
  state: WorkloadState | undefined;
}

export interface Search {
  systemNamespace: string;
  /** Without it, the whole cluster. */
  namespace?: string;
  /** Looked for beside Rollouts and the kinds that the saved state names. */
  workloadKinds: readonly WorkloadKind[];
}

/** The workload with its present number and version. For a listed kind, only `scale` tells which field has the number. */
export async function reread(client: KubernetesClient, workload: Workload): Promise<Workload | undefined> {
  const { metadata, spec, custom } = workload;
  if (!custom) return client.get(resourceOf(workload), metadata) as Promise<Workload | undefined>;
  try {
    const scale = await client.get(scaleOf(custom.kind), metadata);
    if (!scale) return undefined;
    const { resourceVersion } = scale.metadata;
    return {
      ...workload,
      metadata: { ...metadata, resourceVersion },
      spec: { ...spec, replicas: scale.spec?.replicas ?? 0 },
    };
  } catch (error) {
    // That is the answer for an object whose number has never been set, and so is not zero.
    if (error instanceof ApiError && /replicas field .* does not exist/.test(error.message)) return workload;
    throw error;
  }
}

async function listCustom(client: KubernetesClient, known: WorkloadKind[], builtIn: Workload[], namespace?: string) {
  const kinds = new Map([ROLLOUT, ...known].map((kind) => [typeOf(kind), kind]));
  const lists = [...kinds.values()].map(async (kind) => {
    const objects = await client.list(kind, { namespace }).catch((error): KubernetesObject[] => {
      // Nothing says that there are Rollouts, and a user without rights is told "forbidden" either way.
      if (isNotFound(error) || (isForbidden(error) && !known.includes(kind))) return [];
      throw error;
    });
    const beside = ({ metadata }: KubernetesObject) =>
      builtIn.filter((each) => each.metadata.namespace === metadata.namespace);
    return objects.map((object) => readCustom(object, kind, beside(object)));
  });
  return (await Promise.all(lists)).flat();
}

export async function findManaged(client: KubernetesClient, search: Search): Promise<Managed[]> {
  const { systemNamespace, namespace } = search;
  const [deployments, statefulSets, slices, saved] = await Promise.all([
    client.list(resources.deployments, { namespace }),
    client.list(resources.statefulSets, { namespace }),
    client.list(resources.endpointSlices, { namespace, labelSelector: OUR_SLICES }),
    // It may be gone with the rest of Tidegate, or be closed to this user. Every zero is then taken for ours.
    client
      .get(resources.configMaps, { namespace: systemNamespace, name: STATE_NAME })
      .then((configMap) => readStates(configMap).states)
      .catch((): WorkloadState[] => []),
  ]);
  const savedKinds = saved
    .filter(({ id }) => namespace === undefined || id.startsWith(`${namespace}/`))
    .flatMap(({ kind = '' }) => workloadKind.read(kind) ?? []);
  const builtIn = [...deployments, ...statefulSets];
  const custom = await listCustom(client, [...savedKinds, ...search.workloadKinds], builtIn, namespace);

  const states = new Map(saved.map((state) => [state.id, state]));
  const allManaged = new Map<string, Managed>();
  function managedAs(id: string): Managed {
    const found = allManaged.get(id) ?? { id, workloads: [], slices: [], state: states.get(id) };
    allManaged.set(id, found);
    return found;
  }
  const isPart = (workload: Workload) =>
    custom.some((each) => each.metadata.namespace === workload.metadata.namespace && isPartOf(workload, each));
  function isManaged(workload: Workload): boolean {
    const id = idOf(workload);
    if (states.get(id)?.uid === workload.metadata.uid) return true;
    // Its label may have been removed while no actuator ran.
    const hasSlices = !states.has(id) && !!allManaged.get(id)?.slices.length;
    return (isEnabled(workload) || hasSlices) && !isPart(workload);
  }
  for (const slice of slices) managedAs(`${slice.metadata.namespace}/${workloadNameOf(slice)}`).slices.push(slice);
  for (const listed of [...builtIn, ...custom].filter(isManaged)) {
    const workload = listed.custom ? await reread(client, listed) : listed;
    if (workload) managedAs(idOf(workload)).workloads.push(workload);
  }
  return [...allManaged.values()].sort((a, b) => a.id.localeCompare(b.id));
}
