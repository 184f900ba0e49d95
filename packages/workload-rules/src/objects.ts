// The parts of Kubernetes' objects that the rules read, as the API's JSON spells them.

export type Labels = Record<string, string>;

export interface Metadata {
  name?: string;
  namespace?: string;
  uid?: string;
  creationTimestamp?: string;
  labels?: Labels;
  annotations?: Labels;
  ownerReferences?: { kind: string; name: string; controller?: boolean }[];
  managedFields?: {
    manager?: string;
    operation?: string;
    subresource?: string;
    fieldsV1?: Record<string, Record<string, unknown>>;
  }[];
}

export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export type PortReference = string | number;

export interface ContainerPort {
  name?: string;
  containerPort: number;
  hostPort?: number;
  protocol?: string;
}

/** A probe or a lifecycle hook. */
export interface Handler {
  httpGet?: { port: PortReference; path?: string; host?: string };
  tcpSocket?: { port: PortReference; host?: string };
  grpc?: { port: number };
  periodSeconds?: number;
  timeoutSeconds?: number;
}

export interface EnvironmentVariable {
  name: string;
  value?: string;
  valueFrom?: object;
}

export interface Container {
  name: string;
  image?: string;
  imagePullPolicy?: string;
  restartPolicy?: string;
  command?: string[];
  args?: string[];
  env?: EnvironmentVariable[];
  envFrom?: object[];
  ports?: ContainerPort[];
  resources?: object;
  securityContext?: object;
  volumeMounts?: object[];
  livenessProbe?: Handler;
  readinessProbe?: Handler;
  startupProbe?: Handler;
  lifecycle?: { postStart?: Handler; preStop?: Handler };
}

export interface PodSpec {
  containers: Container[];
  initContainers?: Container[];
  volumes?: { name: string; secret?: object }[];
  hostNetwork?: boolean;
  os?: { name: string };
  nodeSelector?: Labels;
  resources?: object;
  securityContext?: { runAsUser?: number };
  terminationGracePeriodSeconds?: number;
}

/** A pod, or the template of one. */
export interface Pod {
  metadata?: Metadata;
  spec: PodSpec;
}

/** Anything with a pod template. Only Deployments and StatefulSets can be scaled. */
export interface Workload extends KubernetesObject {
  spec: { replicas?: number; selector?: LabelSelector; template: Pod };
}

export interface ServicePort {
  name?: string;
  port: number;
  targetPort?: PortReference;
  protocol?: string;
  appProtocol?: string;
}

export interface Service extends KubernetesObject {
  spec: {
    type?: string;
    clusterIP?: string;
    selector?: Labels;
    ports?: ServicePort[];
    externalTrafficPolicy?: string;
    internalTrafficPolicy?: string;
    publishNotReadyAddresses?: boolean;
  };
}

/** A HorizontalPodAutoscaler, or KEDA's ScaledObject. */
export interface Autoscaler extends KubernetesObject {
  spec: {
    scaleTargetRef: { kind?: string; name: string };
    minReplicas?: number;
    maxReplicas?: number;
    minReplicaCount?: number;
    maxReplicaCount?: number;
  };
}

export interface NetworkPeer {
  podSelector?: LabelSelector;
  namespaceSelector?: LabelSelector;
  ipBlock?: { cidr: string; except?: string[] };
}

export interface NetworkPort {
  port?: PortReference;
  endPort?: number;
  protocol?: string;
}

export interface NetworkRule {
  from?: NetworkPeer[];
  to?: NetworkPeer[];
  ports?: NetworkPort[];
}

export interface NetworkPolicy extends KubernetesObject {
  spec: { podSelector?: LabelSelector; policyTypes?: string[]; ingress?: NetworkRule[]; egress?: NetworkRule[] };
}

export interface ScrapeEndpoint {
  port?: string;
  portNumber?: number;
  targetPort?: PortReference;
  path?: string;
}

/** The Prometheus operator's ServiceMonitor or PodMonitor. */
export interface Monitor extends KubernetesObject {
  spec: { selector?: LabelSelector; endpoints?: ScrapeEndpoint[]; podMetricsEndpoints?: ScrapeEndpoint[] };
}

export interface ResourceQuota extends KubernetesObject {
  spec: { hard?: Record<string, unknown> };
}

export interface LimitRange extends KubernetesObject {
  spec: { limits?: { type?: string; default?: { cpu?: unknown }; max?: { cpu?: unknown } }[] };
}

export type Namespace = KubernetesObject;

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
}

export const nameOf = (object: KubernetesObject): string => object.metadata.name ?? '';

/** `Service web`. */
export const titleOf = (object: KubernetesObject): string => `${object.kind} ${nameOf(object)}`;

export const isSameObject = (a: KubernetesObject, b: KubernetesObject): boolean =>
  a.kind === b.kind && a.metadata.name === b.metadata.name;

export const isTcp = ({ protocol = 'TCP' }: { protocol?: string }): boolean => protocol === 'TCP';

export const controllerOf = (metadata: Metadata = {}) => metadata.ownerReferences?.find((owner) => owner.controller);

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
