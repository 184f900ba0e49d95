// Manifests for tests. Each builder gives the plainest object of its kind; a test states only what differs.
import type {
  Autoscaler,
  Container,
  ContainerPort,
  Labels,
  Metadata,
  NetworkPolicy,
  PodSpec,
  Service,
  ServicePort,
  Workload,
} from '../objects.ts';
import { annotationsFor } from '../steps.ts';

export interface WorkloadOptions {
  kind?: string;
  enabled?: boolean;
  ports?: ContainerPort[];
  /** Policy keys on the pod template, by bare name. */
  template?: Labels;
  /** Policy keys on the workload. */
  policy?: Labels;
  podLabels?: Labels;
  podAnnotations?: Labels;
  container?: Partial<Container>;
  podSpec?: Partial<PodSpec>;
  metadata?: Metadata;
  replicas?: number;
}

export function workload(name = 'web', options: WorkloadOptions = {}): Workload {
  const { kind = 'Deployment', enabled = true, ports = [{ name: 'http', containerPort: 8080 }] } = options;
  const labels = { app: name, ...options.podLabels };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, annotations: annotationsFor(options.policy ?? {}), ...options.metadata },
    spec: {
      replicas: options.replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: {
          labels: { ...labels, ...(enabled && { 'tidegate.dev/enabled': 'true' }) },
          annotations: { ...annotationsFor(options.template ?? {}), ...options.podAnnotations },
        },
        spec: { containers: [{ name: 'app', image: 'test-app', ports, ...options.container }], ...options.podSpec },
      },
    },
  };
}

export function service(
  ports: ServicePort[] = [{ port: 80, targetPort: 'http' }],
  spec: Service['spec'] = {},
  metadata: Metadata = {},
): Service {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web', ...metadata },
    spec: { selector: { app: 'web' }, ports, ...spec },
  };
}

export function networkPolicy(spec: NetworkPolicy['spec'], name = 'guard'): NetworkPolicy {
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name },
    spec: { podSelector: { matchLabels: { app: 'web' } }, ...spec },
  };
}

export function autoscaler(kind = 'Deployment', name = 'web'): Autoscaler {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind, name };
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name },
    spec: { scaleTargetRef, minReplicas: 2, maxReplicas: 9 },
  };
}

export const limitRange = (entry: object) => ({
  apiVersion: 'v1',
  kind: 'LimitRange',
  metadata: { name: 'team' },
  spec: { limits: [{ type: 'Container', ...entry }] },
});

export const quota = (hard: object, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  metadata: { name: 'team' },
  spec: { hard, ...spec },
});
