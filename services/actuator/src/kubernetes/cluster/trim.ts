// The actuator holds every pod and workload of the cluster, so it keeps only what it reads.

import { STATUS_PREFIX } from '@tidegate/core/policy';
import {
  type Container,
  ENABLED_LABEL,
  isPodEnabled,
  type KubernetesObject,
  type Metadata,
  ownerLabelsOf,
  type Pod,
  replicasManagersOf,
  sidecarContainerOf,
} from '@tidegate/workload-rules';
import { COST_ANNOTATION } from '../plan/deletion-cost.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const ENABLED = { [ENABLED_LABEL]: 'true' };
const REPLICAS_ONLY = { 'f:spec': { 'f:replicas': {} } };

const annotationsWhere = ({ annotations = {} }: Metadata, keep: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(annotations).filter(([name]) => keep(name)));

const requestsOf = ({ resources }: Pick<Container, 'resources'>) =>
  resources?.requests && { requests: resources.requests };

export function trimObject<T extends KubernetesObject>(object: T): T {
  const { metadata } = object;
  const managedFields = replicasManagersOf(metadata).map(({ manager }) => ({ manager, fieldsV1: REPLICAS_ONLY }));
  const annotations = annotationsWhere(metadata, (name) => name !== LAST_APPLIED);
  return { ...object, metadata: { ...metadata, annotations, managedFields } };
}

export function trimPod(pod: Pod): Pod {
  const { metadata, spec, status = {} } = pod;
  const { namespace, name, uid, resourceVersion, deletionTimestamp, ownerReferences } = metadata;
  const annotations = annotationsWhere(metadata, (each) => each === COST_ANNOTATION || each.startsWith(STATUS_PREFIX));
  const waiting = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])].filter(
    ({ state }) => state?.waiting,
  );
  const labels = { ...ownerLabelsOf(pod), ...(isPodEnabled(pod) && ENABLED) };
  const sidecar = sidecarContainerOf(pod);
  const trimContainer = (container: Container) => {
    const { name, args, ports, restartPolicy } = container;
    return {
      name,
      ports,
      restartPolicy,
      resources: requestsOf(container),
      args: container === sidecar ? args : undefined,
    };
  };
  return {
    metadata: { namespace, name, uid, resourceVersion, deletionTimestamp, ownerReferences, labels, annotations },
    spec: {
      nodeName: spec.nodeName,
      resources: requestsOf(spec),
      overhead: spec.overhead,
      containers: spec.containers.map(trimContainer),
      initContainers: spec.initContainers?.map(trimContainer),
    },
    status: {
      phase: status.phase,
      startTime: status.startTime,
      podIP: status.podIP,
      podIPs: status.podIPs,
      conditions: status.conditions?.filter(({ type }) => type === 'Ready' || type === 'PodScheduled'),
      containerStatuses: waiting,
    },
  };
}
