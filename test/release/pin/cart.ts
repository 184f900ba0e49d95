import { parse } from 'yaml';
import type { Checkout } from '../support/checkout.ts';
import type { ObjectsByPlural } from '../support/cluster.ts';

const metadataOf = (name: string) => ({ namespace: 'shop', name, uid: `uid-of-${name}`, resourceVersion: '1' });

/** The workload shop/cart, with whatever makes an actuator fill in every field of its record. */
export async function cartObjects(release: Checkout): Promise<ObjectsByPlural> {
  const selector = { app: 'cart' };
  const labels = { ...selector, 'tidegate.dev/enabled': 'true' };
  const annotations = { 'tidegate.dev/algorithm': 'knative', 'autoscaling.knative.dev/target': '10' };
  const containers = [{ name: 'app', image: 'cart', ports: [{ name: 'http', containerPort: 8080 }] }];
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { ...metadataOf('cart'), generation: 1, annotations },
    spec: {
      replicas: 3,
      selector: { matchLabels: selector },
      template: { metadata: { labels }, spec: { containers } },
    },
  };
  const { template } = parse(await release.run(['inject', '-f', '-'], JSON.stringify(deployment))).spec;

  const ownerReferences = [{ kind: 'ReplicaSet', name: 'cart-abc', controller: true }];
  const pod = (name: string, status: object) => ({
    metadata: { ...template.metadata, ...metadataOf(name), ownerReferences },
    spec: template.spec,
    status,
  });
  const ready = { phase: 'Running', podIP: '127.0.0.1', conditions: [{ type: 'Ready', status: 'True' }] };
  const stuck = {
    phase: 'Pending',
    conditions: [{ type: 'PodScheduled', status: 'False', message: 'no node has room' }],
  };
  const ports = [{ name: 'http', port: 80, targetPort: 'http', protocol: 'TCP' }];
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'cart' };
  return {
    deployments: [deployment],
    pods: [pod('cart-1', ready), pod('cart-2', ready), pod('cart-3', stuck)],
    services: [{ metadata: metadataOf('cart'), spec: { type: 'ClusterIP', selector, ports } }],
    horizontalpodautoscalers: [{ metadata: metadataOf('cart'), spec: { scaleTargetRef, maxReplicas: 5 } }],
  };
}
