import { InputError } from '@tidegate/base';
import {
  discoverKind,
  isForbidden,
  isNotFound,
  type KubernetesClient,
  resource,
  resources,
} from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import { type KubernetesObject, ROLLOUT, type ServedKind, typeOf, type WorkloadKind } from '@tidegate/workload-rules';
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

/** These only add to the advice. Many clusters have no KEDA or monitors, and a user without rights is told "forbidden" either way. */
const OPTIONAL = [
  resource('keda.sh/v1alpha1', 'ScaledObject'),
  resource('http.keda.sh/v1alpha1', 'HTTPScaledObject'),
  resource('monitoring.coreos.com/v1', 'ServiceMonitor'),
  resource('monitoring.coreos.com/v1', 'PodMonitor'),
  resource('route.openshift.io/v1', 'Route'),
  resource('networking.k8s.io/v1', 'Ingress', 'ingresses'),
  resource('cloud.google.com/v1', 'BackendConfig'),
];

export interface Reading {
  entries: Entry[];
  /** The kinds of workload among them, beside Kubernetes' own. */
  kinds: readonly ServedKind[];
}

/** Rollouts are looked for unasked, so their absence is no news. */
async function servedKinds(client: KubernetesClient, listed: readonly WorkloadKind[], log: Log): Promise<ServedKind[]> {
  const wanted = new Map([ROLLOUT, ...listed].map((kind) => [typeOf(kind), kind]));
  const found = [...wanted.values()].map(async (kind) => {
    const { served, whyAbsent } = await discoverKind(client, kind);
    if (whyAbsent && listed.includes(kind)) log.warn(whyAbsent);
    return served ?? [];
  });
  return (await Promise.all(found)).flat();
}

/** Only reads. */
export async function readNamespace(
  client: KubernetesClient,
  namespace: string,
  listed: readonly WorkloadKind[],
  log: Log,
): Promise<Reading> {
  const kinds = await servedKinds(client, listed, log);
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
    ...kinds.map((kind) =>
      client
        .list(kind, { namespace })
        .catch(doWithout(`you may not list ${kind.plural}, so a Deployment that serves one is taken for a workload`)),
    ),
    ...ALLOWANCES.map((kind) =>
      client
        .list<KubernetesObject>(kind, { namespace })
        .catch(doWithout(`you may not list ${kind.kind}s, so the sidecar's resources are not checked against them`)),
    ),
    ...OPTIONAL.map((kind) => client.list(kind, { namespace }).catch(doWithout())),
  ]);
  return { entries: entriesOf({ place: namespace, value: lists.flat() }), kinds };
}
