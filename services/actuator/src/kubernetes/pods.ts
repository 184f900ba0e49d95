import type { Pod, Service } from '@tidegate/kubernetes';
import type { PodRecord } from '@tidegate/protocol';
import { missingSidecar, podPortOf, type Route, type Pod as RulesPod } from '@tidegate/workload-rules';
import type { Target } from './slices.ts';

/** Kubernetes shortens a very long name to make room for the hash in its ReplicaSet's. */
const OWNER_NAME_LENGTH = 240;
const PROBLEM_LENGTH = 200;
const ORDINARY_WAITS = ['ContainerCreating', 'PodInitializing'];

export const ownerKey = (kind: string | undefined, namespace: string | undefined, name: string): string =>
  `${kind}/${namespace}/${name.slice(0, OWNER_NAME_LENGTH)}`;

/** A Deployment names its ReplicaSets `NAME-HASH`, which spares us a watch on those. */
export function ownerOf({ metadata }: Pod): { kind: string; name: string } | undefined {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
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

const definedPorts = (entries: [string, number | undefined][]) =>
  Object.fromEntries(entries.filter((entry): entry is [string, number] => entry[1] !== undefined));

export function podRecord(pod: Pod, routes: readonly Route[], needsSidecar: boolean): PodRecord {
  const problem = whyNotStarting(pod) ?? (needsSidecar ? missingSidecar(pod as RulesPod) : undefined);
  return {
    name: pod.metadata.name,
    ready: isReady(pod),
    host: pod.status?.podIP ?? '',
    ports: definedPorts(routes.map((route) => [route.name, podPortOf(pod as RulesPod, route)])),
    problem: problem?.slice(0, PROBLEM_LENGTH) ?? '',
  };
}

/** @param routes The Service's own. Its other ports go where their `targetPort` says. */
export function podTarget(pod: Pod, service: Service, routes: readonly Route[]): Target {
  const { namespace = '', name, uid } = pod.metadata;
  const declared = [...(pod.spec?.containers ?? []), ...(pod.spec?.initContainers ?? [])].flatMap(
    ({ ports }) => ports ?? [],
  );
  const ports = (service.spec?.ports ?? []).map(
    ({ name = '', port, targetPort = port }): [string, number | undefined] => {
      const route = routes.find(({ servicePort }) => (servicePort.name ?? '') === name);
      if (route) return [name, podPortOf(pod as RulesPod, route)];
      return [
        name,
        typeof targetPort === 'number' ? targetPort : declared.find((each) => each.name === targetPort)?.containerPort,
      ];
    },
  );
  const addresses = pod.status?.podIPs?.map(({ ip }) => ip) ?? [pod.status?.podIP ?? ''];
  return { namespace, name, uid, addresses, nodeName: pod.spec?.nodeName, ports: definedPorts(ports) };
}
