import type { PodRecord } from '@tidegate/protocol';
import {
  controllerOf,
  missingSidecar,
  type Pod,
  podPortOf,
  portNumber,
  type Route,
  type Service,
} from '@tidegate/workload-rules';
import type { EndpointPod } from '../routing/slices.ts';

/** Kubernetes shortens a very long name to make room for the hash in its ReplicaSet's. */
const OWNER_NAME_LENGTH = 240;
const PROBLEM_LENGTH = 200;
const ORDINARY_WAITS = ['ContainerCreating', 'PodInitializing'];

export const ownerKey = (kind: string | undefined, namespace: string | undefined, name: string): string =>
  `${kind}/${namespace}/${name.slice(0, OWNER_NAME_LENGTH)}`;

/** A Deployment names its ReplicaSets `NAME-HASH`, which spares us a watch on those. */
export function ownerOf({ metadata }: Pod): { kind: string; name: string } | undefined {
  const owner = controllerOf(metadata);
  if (owner?.kind === 'ReplicaSet') return { kind: 'Deployment', name: owner.name.replace(/-[^-]+$/, '') };
  return owner?.kind === 'StatefulSet' ? owner : undefined;
}

export const isLive = ({ metadata, status }: Pod): boolean =>
  !metadata.deletionTimestamp && status?.phase !== 'Succeeded' && status?.phase !== 'Failed';

const conditionOf = ({ status }: Pod, type: string) => status?.conditions?.find((each) => each.type === type);

export const isReady = (pod: Pod): boolean => conditionOf(pod, 'Ready')?.status === 'True' && !!pod.status?.podIP;

function whyNotStarting(pod: Pod): string | undefined {
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return `it cannot be scheduled: ${scheduled.message ?? scheduled.reason}`;
  const stuck = pod.status?.containerStatuses?.find(
    ({ state }) => state?.waiting?.reason && !ORDINARY_WAITS.includes(state.waiting.reason),
  );
  return stuck && `its container ${stuck.name} is in ${stuck.state?.waiting?.reason}`;
}

type Port = [name: string, number: number | undefined];

const definedPorts = (entries: Port[]) =>
  Object.fromEntries(entries.filter((entry): entry is [string, number] => entry[1] !== undefined));

export function podRecord(pod: Pod, routes: readonly Route[], needsSidecar: boolean): PodRecord {
  const problem = whyNotStarting(pod) ?? (needsSidecar ? missingSidecar(pod) : undefined);
  return {
    name: pod.metadata.name,
    ready: isReady(pod),
    host: pod.status?.podIP ?? '',
    ports: definedPorts(routes.map((route) => [route.name, podPortOf(pod, route)])),
    problem: problem?.slice(0, PROBLEM_LENGTH) ?? '',
  };
}

/** @param routes The Service's own. Its other ports go where their `targetPort` says. */
export function endpointPodOf(pod: Pod, service: Service, routes: readonly Route[]): EndpointPod {
  const { namespace = '', name, uid } = pod.metadata;
  const declared = [...pod.spec.containers, ...(pod.spec.initContainers ?? [])].flatMap(({ ports }) => ports ?? []);
  const ports = (service.spec.ports ?? []).map(({ name = '', port, targetPort = port }): Port => {
    const route = routes.find(({ servicePort }) => (servicePort.name ?? '') === name);
    return [name, route ? podPortOf(pod, route) : portNumber(declared, targetPort)];
  });
  const addresses = pod.status?.podIPs?.map(({ ip }) => ip) ?? [pod.status?.podIP ?? ''];
  return { namespace, name, uid, addresses, nodeName: pod.spec.nodeName, ports: definedPorts(ports) };
}
