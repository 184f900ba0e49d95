// The one model of Kubernetes' objects: the client library's types, as the API's JSON spells them.
import type * as models from '@kubernetes/client-node';

/** The library's types have `Date`s for times, and `_from` for `from`. */
// biome-ignore lint/style/noRestrictedGlobals: it names the type, and reads no clock.
type Json<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Json<Item>[]
    : T extends object
      ? { [Key in keyof T as Key extends `_${infer Name}` ? Name : Key]: Json<T[Key]> }
      : T;

export type Labels = Record<string, string>;
export type PortReference = models.IntOrString;
export type Metadata = Json<models.V1ObjectMeta>;
export type LabelSelector = Json<models.V1LabelSelector>;
export type Container = Json<models.V1Container>;
export type ContainerPort = Json<models.V1ContainerPort>;
export type PodSpec = Json<models.V1PodSpec>;
export type ServicePort = Json<models.V1ServicePort>;
export type NetworkRule = Json<models.V1NetworkPolicyIngressRule & models.V1NetworkPolicyEgressRule>;
export type NetworkPeer = Json<models.V1NetworkPolicyPeer>;
export type NetworkPort = Json<models.V1NetworkPolicyPort>;

export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata & { name: string };
}

/** The library leaves `name` and `spec` optional. The API server insists on them, and so does the reader of files. */
type Named<Model> = Json<Omit<Model, 'metadata'>> & KubernetesObject;
type WithSpec<Model extends { spec?: object }> = Named<Model> & { spec: Json<NonNullable<Model['spec']>> };

export type ConfigMap = Named<models.V1ConfigMap>;
export type EndpointSlice = Named<models.V1EndpointSlice>;
export type Event = Named<models.CoreV1Event>;
export type Ingress = WithSpec<models.V1Ingress>;
export type Lease = Named<models.V1Lease>;
export type LimitRange = WithSpec<models.V1LimitRange>;
export type Namespace = Named<models.V1Namespace>;
export type NetworkPolicy = WithSpec<models.V1NetworkPolicy>;
export type Pod = WithSpec<models.V1Pod>;
export type ResourceQuota = WithSpec<models.V1ResourceQuota>;
export type Scale = Named<models.V1Scale>;
export type Secret = Named<models.V1Secret>;
export type Service = WithSpec<models.V1Service>;
/** Mutating or validating. */
export type WebhookConfiguration = Named<models.V1ValidatingWebhookConfiguration>;

/** What a pod, a pod still being admitted and a workload's template have in common. */
export type PodTemplate = { metadata?: Metadata; spec: PodSpec };

/** A kind of workload that the operator has listed, beside Deployments and StatefulSets. */
export interface WorkloadKind {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Where its objects keep their pod template. */
  templatePath: readonly string[];
}

/** How an Argo Rollout runs two versions of its pods side by side. */
export interface Versions {
  /** The labels that the pods of the settled version have beside the template's. */
  settledLabels?: Labels;
  /** Those that a new version's pods have until it is promoted. */
  passingLabels?: Labels;
  /** The version that has all of `replicas` to itself, if one does. */
  whole?: string;
  /** A new version is neither promoted nor withdrawn yet. */
  isUpdating: boolean;
}

/** What sets a workload of a listed kind apart from a Deployment. */
export interface CustomTraits {
  kind: WorkloadKind;
  /** The workload whose pod template it has, for want of its own. */
  holder?: Workload;
  /** The workload that it controls, and that runs its pods. */
  child?: Workload;
  versions?: Versions;
  /** Why it cannot be scaled. */
  problem?: { code: 'no-template' | 'no-scale' | 'unsupported-kind'; message: string };
}

/** A Deployment, a StatefulSet, an object of a listed kind in their shape, or a DaemonSet, which cannot be scaled. */
export interface Workload extends KubernetesObject {
  spec: { replicas?: number; selector?: LabelSelector; template: PodTemplate };
  status?: Pick<Json<models.V1DeploymentStatus>, 'conditions'>;
  custom?: CustomTraits;
}

/** A HorizontalPodAutoscaler, or KEDA's ScaledObject or HTTPScaledObject. Only a conversion reads the rest of `spec`. */
export interface Autoscaler extends KubernetesObject {
  spec: {
    scaleTargetRef: Partial<Record<'kind' | 'name' | 'deploymentName' | 'deployment', string>>;
    [field: string]: unknown;
  };
}

type RevisionLimits = Partial<
  Record<'containerConcurrency' | 'timeoutSeconds' | 'responseStartTimeoutSeconds' | 'idleTimeoutSeconds', unknown>
>;

export interface KnativeService extends KubernetesObject {
  spec: { template: { metadata?: Metadata; spec: PodSpec & RevisionLimits } };
}

/** What the resource metrics API has for one pod. `window` is the time that was measured, which ended at `timestamp`. */
export interface PodMetrics extends KubernetesObject {
  timestamp?: string;
  window?: string;
  containers?: { name: string; usage?: Record<string, string> }[];
}

export type ScrapeEndpoint = { port?: string; portNumber?: number; targetPort?: PortReference; path?: string };

/** The Prometheus operator's ServiceMonitor or PodMonitor. */
export interface Monitor extends KubernetesObject {
  spec: { selector?: LabelSelector; endpoints?: ScrapeEndpoint[]; podMetricsEndpoints?: ScrapeEndpoint[] };
}

export interface OpenShiftRoute extends KubernetesObject {
  spec: { to: { name: string }; alternateBackends?: { name: string }[]; port?: { targetPort: PortReference } };
}

/** GKE's settings for the load balancer in front of a Service. */
export interface BackendConfig extends KubernetesObject {
  spec?: { healthCheck?: { port?: number; requestPath?: string } };
}

/** What shares a namespace with a workload. */
export interface Surroundings {
  services: readonly Service[];
  /** Labelled or not. The workload itself may be among them. */
  workloads: readonly Workload[];
  autoscalers: readonly Autoscaler[];
  networkPolicies: readonly NetworkPolicy[];
  /** This and the next two matter only to the advice given before adoption. */
  monitors?: readonly Monitor[];
  quotas?: readonly ResourceQuota[];
  limitRanges?: readonly LimitRange[];
  namespace?: Namespace;
  /** A platform's ways in, which also matter only before adoption. */
  openShiftRoutes?: readonly OpenShiftRoute[];
  ingresses?: readonly Ingress[];
  backendConfigs?: readonly BackendConfig[];
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const nameOf = (object: KubernetesObject): string => object.metadata.name;

/** `Service web`. */
export const titleOf = (object: KubernetesObject): string => `${object.kind} ${nameOf(object)}`;

type Typed = Pick<KubernetesObject, 'apiVersion' | 'kind'>;

/** `undefined` for Kubernetes' own groups, whose kinds need none to be told apart. */
export function groupOf({ apiVersion = '' }: Typed): string | undefined {
  const [group = ''] = apiVersion.split('/');
  return group.includes('.') && !group.endsWith('.k8s.io') ? group : undefined;
}

/** `Deployment`, or `Rollout.argoproj.io`, since another project may have a StatefulSet of its own. */
export const typeOf = (object: Typed): string => [object.kind, groupOf(object)].filter(Boolean).join('.');

export const isSameObject = (a: KubernetesObject, b: KubernetesObject): boolean =>
  typeOf(a) === typeOf(b) && a.metadata.name === b.metadata.name;

export const isTcp = ({ protocol = 'TCP' }: { protocol?: string }): boolean => protocol === 'TCP';

export const controllerOf = (metadata: Metadata = {}) => metadata.ownerReferences?.find((owner) => owner.controller);

/** The field managers that have set `spec.replicas`. */
export const replicasManagersOf = ({ managedFields = [] }: Metadata) =>
  managedFields.filter(({ fieldsV1 }) => fieldsV1?.['f:spec']?.['f:replicas'] !== undefined);

export const podLabelsOf = (workload: Workload): Labels => workload.spec.template.metadata?.labels ?? {};

/** An empty selector matches everything. */
export function matchesSelector(selector: LabelSelector = {}, labels: Labels = {}): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const exists = Object.hasOwn(labels, key);
      if (operator === 'Exists' || operator === 'DoesNotExist') return exists === (operator === 'Exists');
      return (exists && values.includes(labels[key] ?? '')) === (operator === 'In');
    })
  );
}
