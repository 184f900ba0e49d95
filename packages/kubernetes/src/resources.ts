import type * as model from '@tidegate/workload-rules';

export interface Resource<T extends model.KubernetesObject = model.KubernetesObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Set where the URL goes on after the name. */
  subresource?: { name: string; apiVersion: string; kind: string };
  /** Never set: it carries the type of the objects. */
  object?: T;
}

export function resource<T extends model.KubernetesObject>(
  apiVersion: string,
  kind: string,
  plural?: string,
): Resource<T> {
  return { apiVersion, kind, plural: plural ?? `${kind.toLowerCase()}s` };
}

export function scaleOf({ apiVersion, kind, plural }: Resource): Resource<model.Scale> {
  return { apiVersion, kind, plural, subresource: { name: 'scale', apiVersion: 'autoscaling/v1', kind: 'Scale' } };
}

const ADMISSION = 'admissionregistration.k8s.io/v1';

export const resources = {
  configMaps: resource<model.ConfigMap>('v1', 'ConfigMap'),
  daemonSets: resource<model.Workload>('apps/v1', 'DaemonSet'),
  deployments: resource<model.Workload>('apps/v1', 'Deployment'),
  endpointSlices: resource<model.EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice'),
  events: resource<model.Event>('v1', 'Event'),
  horizontalPodAutoscalers: resource<model.Autoscaler>('autoscaling/v2', 'HorizontalPodAutoscaler'),
  leases: resource<model.Lease>('coordination.k8s.io/v1', 'Lease'),
  limitRanges: resource<model.LimitRange>('v1', 'LimitRange'),
  mutatingWebhooks: resource<model.WebhookConfiguration>(ADMISSION, 'MutatingWebhookConfiguration'),
  namespaces: resource<model.Namespace>('v1', 'Namespace'),
  networkPolicies: resource<model.NetworkPolicy>('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies'),
  podMetrics: resource<model.PodMetrics>('metrics.k8s.io/v1beta1', 'PodMetrics', 'pods'),
  pods: resource<model.Pod>('v1', 'Pod'),
  resourceQuotas: resource<model.ResourceQuota>('v1', 'ResourceQuota'),
  secrets: resource<model.Secret>('v1', 'Secret'),
  services: resource<model.Service>('v1', 'Service'),
  statefulSets: resource<model.Workload>('apps/v1', 'StatefulSet'),
  validatingWebhooks: resource<model.WebhookConfiguration>(ADMISSION, 'ValidatingWebhookConfiguration'),
};

/** An object's `metadata` is one. */
export interface ObjectName {
  namespace?: string;
  name: string;
}

export function pathOf(
  { apiVersion, plural, subresource }: Resource,
  { namespace, name }: Partial<ObjectName>,
): string {
  const group = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  const segments = [...(namespace ? ['namespaces', namespace] : []), plural, name, subresource?.name];
  return [group, ...segments.flatMap((segment) => (segment ? [encodeURIComponent(segment)] : []))].join('/');
}
