// CRDs for the tests, and stand-ins for their controllers. The ReplicaSets, pods and EndpointSlices are Kubernetes' own.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Api, isReady, pathOf, type Resource } from '../support/index.ts';

const VERSION = 'rollouts-pod-template-hash';
/** On a Rollout: the version that a person has promoted. Until then an update waits. */
export const PROMOTED = 'test/promoted';

export const KINDS = {
  rollout: { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' },
  /** It owns its pods directly, and has its number and its template in places of its own. */
  factory: { apiVersion: 'test.example/v1', kind: 'Factory', plural: 'factories', templatePath: 'spec.line.pod' },
  /** An operator's object, which has no template and runs a Deployment. */
  shop: { apiVersion: 'test.example/v1', kind: 'Shop' },
  /** It has no `scale`. */
  statue: { apiVersion: 'test.example/v1', kind: 'Statue' },
  /** Its CRD is never installed. */
  ghost: { apiVersion: 'absent.example/v1', kind: 'Ghost' },
};

const pluralOf = ({ kind, plural = `${kind.toLowerCase()}s` }: Resource) => plural;

export const pathFor = (kind: Resource, namespace?: string, name?: string) =>
  ['/apis', kind.apiVersion, namespace && `namespaces/${namespace}`, pluralOf(kind), name].filter(Boolean).join('/');

export function definitionOf(kind: Resource, specReplicasPath?: string): Resource {
  const [group, name] = kind.apiVersion.split('/');
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const scale = specReplicasPath && { specReplicasPath, statusReplicasPath: '.status.HPAReplicas' };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${pluralOf(kind)}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: kind.kind, plural: pluralOf(kind) },
      versions: [{ name, served: true, storage: true, schema, subresources: { status: {}, scale } }],
    },
  };
}

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }: Resource) => [
  { apiVersion, kind, name, uid, controller: true },
];

const withLabels = (template: Resource, labels: object) => ({
  ...template,
  metadata: { ...template.metadata, labels: { ...template.metadata.labels, ...labels } },
});

/**
 * As Argo's controller does. A canary takes half of the replicas, and a blue-green's preview as many again. A canary's
 * Services are pointed only at a version that has a ready pod, so they fall behind while there are none.
 */
async function runRollout(api: Api, rollout: Resource): Promise<void> {
  const { metadata, spec, status = {} } = rollout;
  const { namespace, name } = metadata;
  const { replicas = 1, strategy, workloadRef } = spec;
  const { template } = workloadRef ? (await api.get('Deployment', namespace, workloadRef.name)).spec : spec;
  const current = createHash('sha256').update(JSON.stringify(template)).digest('hex').slice(0, 8);
  const pauses = strategy.canary?.steps || strategy.blueGreen?.autoPromotionEnabled === false;
  const waits = pauses && status.stableRS && metadata.annotations?.[PROMOTED] !== current;
  const stable = waits ? status.stableRS : current;

  const canaries = strategy.canary && stable !== current ? Math.ceil(replicas / 2) : 0;
  const sizes = { [current]: strategy.canary ? canaries : replicas, [stable]: replicas - canaries };
  const replicaSets = await api.list('ReplicaSet', namespace, VERSION);
  if (!replicaSets.some((each) => each.metadata.labels[VERSION] === current)) {
    const labels = { ...spec.selector.matchLabels, [VERSION]: current };
    await api.call('POST', pathOf('ReplicaSet', namespace), {
      metadata: { name: `${name}-${current}`, labels, ownerReferences: ownedBy(rollout) },
      spec: { replicas: 0, selector: { matchLabels: labels }, template: withLabels(template, labels) },
    });
  }
  for (const each of replicaSets) {
    const size = sizes[each.metadata.labels[VERSION]] ?? 0;
    if (size !== each.spec.replicas)
      await api.patch('ReplicaSet', namespace, each.metadata.name, { spec: { replicas: size } });
  }

  const { stableService, activeService, previewService } = strategy.canary ?? strategy.blueGreen;
  const pointings = [
    [stableService ?? activeService, stable],
    [previewService, current],
  ];
  for (const [service, version] of pointings.filter(([service]) => service)) {
    if (strategy.canary && !(await api.list('Pod', namespace, `${VERSION}=${version}`)).some(isReady)) continue;
    await api.patch('Service', namespace, service, {
      metadata: { annotations: { 'argo-rollouts.argoproj.io/managed-by-rollouts': name } },
      spec: { selector: { [VERSION]: version } },
    });
  }
  const next = {
    stableRS: stable,
    currentPodHash: current,
    blueGreen: strategy.blueGreen && { activeSelector: stable },
  };
  const path = `${pathFor(KINDS.rollout, namespace, name)}/status`;
  await api.call('PATCH', path, { status: next }, 'application/merge-patch+json');
}

async function runFactory(api: Api, factory: Resource): Promise<void> {
  const { namespace, name } = factory.metadata;
  const { size, line } = factory.spec;
  const pods = (await api.list('Pod', namespace)).filter(({ metadata }) => !metadata.deletionTimestamp);
  for (const pod of pods.slice(size)) await api.delete('Pod', namespace, pod.metadata.name);
  if (pods.length >= size) return;
  const metadata = { ...line.pod.metadata, generateName: `${name}-`, ownerReferences: ownedBy(factory) };
  await api.call('POST', pathOf('Pod', namespace), { metadata, spec: line.pod.spec });
}

async function runShop(api: Api, shop: Resource): Promise<void> {
  const { metadata, spec } = shop;
  const labels = { app: metadata.name };
  const containers = [{ name: 'app', image: 'test-app', ports: [{ name: 'http', containerPort: 8080 }] }];
  const template = withLabels({ metadata: { labels: spec.podLabels }, spec: { containers } }, labels);
  const child = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: `${metadata.name}-server`, ownerReferences: ownedBy(shop) },
    spec: { replicas: spec.replicas, selector: { matchLabels: labels }, template },
  };
  await api.apply(child, metadata.namespace);
}

export async function runControllers(api: Api, signal: AbortSignal): Promise<void> {
  const controllers = [
    [KINDS.rollout, runRollout],
    [KINDS.factory, runFactory],
    [KINDS.shop, runShop],
  ];
  while (!signal.aborted) {
    for (const [kind, run] of controllers) {
      // What is missing now, be it a CRD or a Service, is there on a later round.
      const { items = [] } = await api.call('GET', pathFor(kind)).catch(() => ({}));
      await Promise.allSettled(items.map((object) => run(api, object)));
    }
    await sleep(400);
  }
}
