import type { Namespace, PodTemplate } from './objects.ts';

export type Mesh = 'Istio' | 'Linkerd';

/** The mesh that a pod is in, or that will take it in when it is created. */
export function meshOf({ metadata = {}, spec }: PodTemplate, namespace?: Namespace): Mesh | undefined {
  const { labels = {}, annotations = {} } = metadata;
  const { labels: namespaceLabels = {}, annotations: namespaceAnnotations = {} } = namespace?.metadata ?? {};
  const containers = [...spec.containers, ...(spec.initContainers ?? [])].map(({ name }) => name);

  const linkerd = annotations['linkerd.io/inject'] ?? namespaceAnnotations['linkerd.io/inject'];
  if (containers.includes('linkerd-proxy') || linkerd === 'enabled' || linkerd === 'ingress') return 'Linkerd';

  const podChoice = labels['sidecar.istio.io/inject'] ?? annotations['sidecar.istio.io/inject'];
  const namespaceChoice = namespaceLabels['istio-injection'];
  const optedOut = podChoice === 'false' || namespaceChoice === 'disabled';
  const revision = labels['istio.io/rev'] ?? namespaceLabels['istio.io/rev'];
  const optedIn = podChoice === 'true' || namespaceChoice === 'enabled' || revision !== undefined;
  const isAmbient = (labels['istio.io/dataplane-mode'] ?? namespaceLabels['istio.io/dataplane-mode']) === 'ambient';
  return containers.includes('istio-proxy') || isAmbient || (optedIn && !optedOut) ? 'Istio' : undefined;
}
