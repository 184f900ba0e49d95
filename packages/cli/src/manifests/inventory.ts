import { InputError, quote } from '@tidegate/base';
import {
  ENABLED_LABEL,
  fieldAt,
  isPartOf,
  type KubernetesObject,
  type Namespace,
  podOwners,
  ROLLOUT,
  readCustom,
  type ServedKind,
  type Surroundings,
  type Workload,
} from '@tidegate/workload-rules';
import type { z } from 'zod';
import type { ManifestDocument } from './documents.ts';
import { customSchema, schemas } from './schemas.ts';
import { isRecord } from './yaml-edit.ts';

type Category = keyof typeof schemas;

/** By API group and kind, since other projects have a Service or a NetworkPolicy too. */
const CATEGORIES: Record<string, Category> = {
  'apps/Deployment': 'workloads',
  'apps/StatefulSet': 'workloads',
  'apps/DaemonSet': 'workloads',
  '/Service': 'services',
  '/ResourceQuota': 'quotas',
  '/LimitRange': 'limitRanges',
  '/Namespace': 'namespaces',
  'autoscaling/HorizontalPodAutoscaler': 'autoscalers',
  'keda.sh/ScaledObject': 'autoscalers',
  'networking.k8s.io/NetworkPolicy': 'networkPolicies',
  'monitoring.coreos.com/ServiceMonitor': 'monitors',
  'monitoring.coreos.com/PodMonitor': 'monitors',
  'route.openshift.io/Route': 'openShiftRoutes',
  // Older manifests have no group here, and oc still takes them.
  '/Route': 'openShiftRoutes',
  'networking.k8s.io/Ingress': 'ingresses',
  'cloud.google.com/BackendConfig': 'backendConfigs',
};

/** These run pods but are never scaled. Each gets a verdict, so that none is passed over in silence. */
const UNSCALABLE = new Set([
  'batch/Job',
  'batch/CronJob',
  'apps/ReplicaSet',
  '/ReplicationController',
  'extensions/Deployment',
  'apps.openshift.io/DeploymentConfig',
  'serving.knative.dev/Service',
]);

/** An object where it was found. `object` is part of its document's value, so a change to one shows in the other. */
export interface Entry {
  place: string;
  object: Record<string, unknown>;
}

function objectsIn(value: unknown): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap(objectsIn);
  if (!isRecord(value) || typeof value.kind !== 'string') return [];
  return value.kind.endsWith('List') && Array.isArray(value.items) ? objectsIn(value.items) : [value];
}

export const entriesOf = ({ place, value }: Pick<ManifestDocument, 'place' | 'value'>): Entry[] =>
  objectsIn(value).map((object) => ({ place, object }));

const typeOf = ({ apiVersion, kind }: Entry['object']) => `${String(apiVersion).split('/').slice(0, -1)}/${kind}`;

const hasMetadata = (object: Entry['object']): object is Entry['object'] & KubernetesObject =>
  isRecord(object.metadata);

export function describeEntry({ place, object: { kind, metadata } }: Entry): string {
  return `${place}: ${kind}${isRecord(metadata) && metadata.name ? ` ${metadata.name}` : ''}`;
}

/** A slip in `apiVersion` or `kind` must not make a workload, or its Service, count as some other kind. */
function checkType(entry: Entry, knownTypes: readonly string[]): void {
  const { apiVersion, kind } = entry.object;
  const known = knownTypes.find((type) => type.toLowerCase().endsWith(`/${String(kind).toLowerCase()}`));
  // An Ingress of the old group `extensions` is no slip, and tells nothing that the rules need.
  if (!known || typeOf(entry.object) === 'extensions/Ingress') return;
  const [group, spelling] = known.split('/');
  const isWellFormed = /^([a-z0-9.-]+\/)?v\d+[a-z0-9]*$/.test(String(apiVersion));
  const type = typeOf(entry.object);
  // The groups of other projects always have a dot.
  const isForeign = type.includes('.') && kind === spelling;
  if (isWellFormed && (knownTypes.includes(type) || isForeign || UNSCALABLE.has(type))) return;
  const given = apiVersion === undefined ? 'has no apiVersion' : `is not a kind of ${quote(String(apiVersion))}`;
  throw new InputError(
    `${describeEntry(entry)} ${given}; did you mean ${spelling} of ${group ? `the group ${group}` : 'v1'}?`,
  );
}

function check(entry: Entry, schema: z.ZodType): void {
  const error = (issue: { input?: unknown }) => (issue.input === undefined ? 'is missing' : undefined);
  const [issue] = schema.safeParse(entry.object, { error }).error?.issues ?? [];
  if (!issue) return;
  const path = issue.path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('');
  throw new InputError(`${describeEntry(entry)}: ${path.slice(1)}: ${issue.message}`);
}

const identityOf = ({ apiVersion, kind, metadata }: KubernetesObject, namespace: string) =>
  `${typeOf({ apiVersion, kind })}/${metadata.namespace ?? namespace}/${metadata.name}`;

/** Somebody expects Tidegate to scale it. */
export const hasOptedIn = (object: object) =>
  fieldAt(object, ['spec', 'template', 'metadata', 'labels', ENABLED_LABEL]) === 'true';

export interface Inventory {
  /** One of a listed kind shares its `metadata` and its template with the objects that they are read from. */
  workloads: Workload[];
  unscalable: KubernetesObject[];
  /** The workload as it would be once applied, and what shares its namespace. */
  situate(workload: Workload): { workload: Workload; surroundings: Surroundings };
}

/**
 * @param fallbackNamespace For objects that name none.
 * @param listed The kinds of workload to read beside Kubernetes' own and Argo's.
 */
export function takeInventory(
  entries: readonly Entry[],
  fallbackNamespace: string,
  listed: readonly ServedKind[] = [],
): Inventory {
  const kinds = new Map<string, ServedKind>([ROLLOUT, ...listed].map((kind) => [typeOf({ ...kind }), kind]));
  const knownTypes = [...Object.keys(CATEGORIES), ...kinds.keys()];
  for (const entry of entries) {
    checkType(entry, knownTypes);
    const category = CATEGORIES[typeOf(entry.object)];
    if (category) check(entry, schemas[category]);
    const kind = kinds.get(typeOf(entry.object));
    if (kind) check(entry, customSchema(kind));
  }
  const objects = entries.map(({ object }) => object).filter(hasMetadata);
  // Here parsed text becomes the model. Each object has just passed the schema of its category.
  const all = <T>(category: Category) => objects.filter((object) => CATEGORIES[typeOf(object)] === category) as T[];

  const placed = <T extends KubernetesObject>(object: T): T => ({
    ...object,
    metadata: { namespace: fallbackNamespace, ...object.metadata },
  });
  // Of two objects with one name, the later is the one that would be left after applying both.
  const latestIn = <T extends KubernetesObject>(namespace: string, candidates: T[]) => [
    ...new Map(
      candidates
        .map(placed)
        .filter(({ metadata }) => metadata.namespace === namespace)
        .map((object) => [identityOf(object, namespace), object]),
    ).values(),
  ];
  const within = <T extends KubernetesObject>(namespace: string, category: Category) =>
    latestIn(namespace, all<T>(category));
  const byNamespace = new Map<string, Surroundings>();

  const namespaceOf = ({ metadata }: KubernetesObject) => metadata.namespace ?? fallbackNamespace;
  const builtIn = all<Workload>('workloads');
  const custom = objects.flatMap((object) => {
    const kind = kinds.get(typeOf(object));
    const beside = () => builtIn.filter((other) => namespaceOf(other) === namespaceOf(object)).reverse();
    return kind ? [readCustom(object, kind, beside())] : [];
  });
  const isPart = (workload: Workload) =>
    custom.some((each) => namespaceOf(each) === namespaceOf(workload) && isPartOf(workload, each));
  const isUnscalable = (object: Entry['object']) =>
    !kinds.has(typeOf(object)) && !CATEGORIES[typeOf(object)] && (UNSCALABLE.has(typeOf(object)) || hasOptedIn(object));

  function situate(given: Workload) {
    const workload = placed(given);
    const name = workload.metadata.namespace ?? fallbackNamespace;
    const surroundings: Surroundings = byNamespace.get(name) ?? {
      workloads: podOwners(within(name, 'workloads'), latestIn(name, custom)),
      services: within(name, 'services'),
      autoscalers: within(name, 'autoscalers'),
      networkPolicies: within(name, 'networkPolicies'),
      monitors: within(name, 'monitors'),
      quotas: within(name, 'quotas'),
      limitRanges: within(name, 'limitRanges'),
      openShiftRoutes: within(name, 'openShiftRoutes'),
      ingresses: within(name, 'ingresses'),
      backendConfigs: within(name, 'backendConfigs'),
      namespace: all<Namespace>('namespaces').findLast(({ metadata }) => metadata.name === name),
    };
    byNamespace.set(name, surroundings);
    return { workload, surroundings };
  }
  return {
    workloads: [...builtIn.filter((workload) => !isPart(workload)), ...custom],
    unscalable: objects.filter(isUnscalable),
    situate,
  };
}
