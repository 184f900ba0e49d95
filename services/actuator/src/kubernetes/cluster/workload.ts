import { type CallOptions, type KubernetesClient, type Resource, resources, scaleOf } from '@tidegate/kubernetes';
import { isEnabled, type KubernetesObject, RELEASED_ANNOTATION, type Workload } from '@tidegate/workload-rules';

/** `tidegate release` opts a workload out by an annotation, which restarts no pod. */
export const isOptedIn = (workload: Workload): boolean =>
  isEnabled(workload) && workload.metadata.annotations?.[RELEASED_ANNOTATION] === undefined;

export const replicasOf = ({ spec }: Workload): number => spec.replicas ?? 1;

export const idOf = ({ metadata }: KubernetesObject): string => `${metadata.namespace}/${metadata.name}`;

export const resourceOf = ({ kind, custom }: Workload): Resource =>
  custom?.kind ?? (kind === 'StatefulSet' ? resources.statefulSets : resources.deployments);

/** A conflict where the workload has changed in any way since it was read. */
export async function writeScale(client: KubernetesClient, workload: Workload, replicas: number, call?: CallOptions) {
  const { namespace, name, uid, resourceVersion } = workload.metadata;
  const scale = { metadata: { namespace, name, uid, resourceVersion }, spec: { replicas } };
  await client.update(scaleOf(resourceOf(workload)), scale, call);
}

/**
 * Of the workloads that share a name, the one that the revision stands for: the one that it
 * stood for until now, else the oldest. The others are refused.
 */
export function chooseWorkload(sameName: readonly Workload[], heldUid: string | undefined) {
  const createdAt = ({ metadata }: Workload) => metadata.creationTimestamp ?? '';
  const candidates = sameName.filter(isOptedIn).sort((a, b) => createdAt(a).localeCompare(createdAt(b)));
  const chosen = sameName.find(({ metadata }) => metadata.uid === heldUid) ?? candidates[0];
  return { chosen, refused: candidates.filter((each) => each !== chosen) };
}
