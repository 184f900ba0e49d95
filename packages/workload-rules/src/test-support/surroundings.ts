import type { KubernetesObject, Surroundings } from '../objects.ts';

export function among(...objects: KubernetesObject[]): Surroundings {
  const ofKind = <T>(pattern: RegExp) => objects.filter(({ kind = '' }) => pattern.test(kind)) as T[];
  return {
    services: ofKind(/^Service$/),
    workloads: ofKind(/Deployment|Set$/),
    autoscalers: ofKind(/Autoscaler|ScaledObject/),
    networkPolicies: ofKind(/NetworkPolicy/),
    monitors: ofKind(/Monitor/),
    quotas: ofKind(/Quota/),
    openShiftRoutes: ofKind(/^Route$/),
    ingresses: ofKind(/^Ingress$/),
    backendConfigs: ofKind(/^BackendConfig$/),
    limitRanges: ofKind(/LimitRange/),
    namespace: objects.find(({ kind }) => kind === 'Namespace'),
  };
}

export const namespace = (labels = {}, annotations = {}) => ({
  kind: 'Namespace',
  metadata: { name: 'shop', labels, annotations },
});

export const sidecar = { image: 'tidegate:test', nats: ['nats://nats:4222'] };
