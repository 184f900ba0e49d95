import { InputError } from '@tidegate/base';
import { isForbidden, isNotFound, type KubernetesClient, resource, resources } from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import type { KubernetesObject } from '@tidegate/workload-rules';
import { type Entry, entriesOf } from './inventory.ts';

/** A verdict given without any of these could be wrong. */
const NEEDED = [
  resources.deployments,
  resources.statefulSets,
  resources.daemonSets,
  resources.services,
  resources.horizontalPodAutoscalers,
  resources.networkPolicies,
];

/** Without these, a sidecar that the API server would refuse goes unnoticed. */
const ALLOWANCES = [resources.limitRanges, resources.resourceQuotas];

/** These only lead to advice. Many clusters have no monitors, and a user without rights is told "forbidden" either way. */
const OPTIONAL = [
  resource('monitoring.coreos.com/v1', 'ServiceMonitor'),
  resource('monitoring.coreos.com/v1', 'PodMonitor'),
  resource('route.openshift.io/v1', 'Route'),
  resource('networking.k8s.io/v1', 'Ingress', 'ingresses'),
  resource('cloud.google.com/v1', 'BackendConfig'),
];

/** Only reads. */
export async function readNamespace(client: KubernetesClient, namespace: string, log: Log): Promise<Entry[]> {
  const readOwnObject = async () => {
    const object = await client.get(resources.namespaces, { name: namespace });
    if (!object) throw new InputError(`there is no namespace ${namespace} at ${client.server}`);
    return [object];
  };
  const doWithout = (consequence?: string) => (error: unknown) => {
    if (!isForbidden(error) && !isNotFound(error)) throw error;
    if (consequence) log.warn(consequence);
    return [];
  };
  const lists: KubernetesObject[][] = await Promise.all([
    readOwnObject().catch(
      doWithout('you may not read the Namespace object, so its mesh and Pod Security labels are not checked'),
    ),
    ...NEEDED.map((kind) => client.list<KubernetesObject>(kind, { namespace })),
    ...ALLOWANCES.map((kind) =>
      client
        .list<KubernetesObject>(kind, { namespace })
        .catch(doWithout(`you may not list ${kind.kind}s, so the sidecar's resources are not checked against them`)),
    ),
    ...OPTIONAL.map((kind) => client.list(kind, { namespace }).catch(doWithout())),
  ]);
  return entriesOf({ place: namespace, value: lists.flat() });
}
