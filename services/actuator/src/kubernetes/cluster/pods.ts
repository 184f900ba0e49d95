import type { PodRecord } from '@tidegate/protocol';
import {
  isExtraPod,
  misnamedSidecar,
  missingSidecar,
  type Pod,
  podPortOf,
  portNumber,
  type Route,
  type Service,
  selectsPod,
  type Workload,
} from '@tidegate/workload-rules';
import type { EndpointPod } from '../routing/slices.ts';

/** Kubernetes shortens a very long name to make room for the hash in its ReplicaSet's. */
const OWNER_NAME_LENGTH = 240;
const PROBLEM_LENGTH = 200;
const ORDINARY_WAITS = ['ContainerCreating', 'PodInitializing'];

/** The group under which the pods of the owners with one name are kept. */
export const ownerKey = (namespace: string | undefined, name: string): string =>
  `${namespace}/${name.slice(0, OWNER_NAME_LENGTH)}`;

export const isLive = ({ metadata, status }: Pod): boolean =>
  !metadata.deletionTimestamp && status?.phase !== 'Succeeded' && status?.phase !== 'Failed';

export const conditionOf = ({ status }: Pod, type: string) => status?.conditions?.find((each) => each.type === type);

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

export function podRecord(pod: Pod, workload: Workload, routes: readonly Route[], needsSidecar: boolean): PodRecord {
  const whySilent = missingSidecar(pod) ?? misnamedSidecar(pod, workload.metadata.name);
  const problem = whyNotStarting(pod) ?? (needsSidecar ? whySilent : undefined);
  // So the activator, like the Service, keeps a preview's pods from the requests for the active ones.
  const served = routes.filter(({ service }) => selectsPod(service, pod, workload));
  return {
    name: pod.metadata.name,
    ready: isReady(pod),
    host: pod.status?.podIP ?? '',
    ports: definedPorts(served.map((route) => [route.name, podPortOf(pod, route)])),
    problem: problem?.slice(0, PROBLEM_LENGTH) ?? '',
    ...(isExtraPod(pod, workload) && { extra: true }),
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
