import { editDistance, InputError, quote } from '@tidegate/base';
import {
  AUTOSCALER_KINDS,
  type Autoscaler,
  ENABLED_LABEL,
  fieldAt,
  indexSurroundings,
  isPartOf,
  isRecord,
  type KnativeService,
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
  'keda.k8s.io/ScaledObject': 'autoscalers',
  'http.keda.sh/HTTPScaledObject': 'autoscalers',
  'serving.knative.dev/Service': 'knativeServices',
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
  'keda.sh/ScaledJob',
]);

/** An object where it was found. `object` is part of its document's value, so a change to one shows in the other. */
export interface Entry {
  place: string;
  object: Record<string, unknown>;
}

function objectsIn(value: unknown): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap(objectsIn);
  if (!isRecord(value)) return [];
  // One that has lost its kind is refused later, where its place is known.
  if (typeof value.kind !== 'string') return isRecord(value.metadata) && isRecord(value.spec) ? [value] : [];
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

/** No two real kinds of one group are within two letters of each other. */
function isSlipFor(type: string, known: string): boolean {
  const [[group, kind = ''], [knownGroup, knownKind = '']] = [type.split('/'), known.split('/')];
  return (
    group === knownGroup &&
    editDistance(kind.slice(0, 100).normalize('NFKC').toLowerCase(), knownKind.toLowerCase()) <= 2
  );
}

/** A slip in `apiVersion` or `kind` must not make a workload, or its Service, count as some other kind. */
function checkType(entry: Entry, knownTypes: readonly string[]): void {
  const { apiVersion, kind } = entry.object;
  if (typeof kind !== 'string') throw new InputError(`${entry.place}: this object has no kind; add it, spelled kind:`);
  const type = typeOf(entry.object);
  const isWellFormed = /^([a-z0-9.-]+\/)?v\d+[a-z0-9]*$/.test(String(apiVersion));
  if (isWellFormed && (knownTypes.includes(type) || UNSCALABLE.has(type))) return;
  const known =
    knownTypes.find((each) => isSlipFor(type, each)) ??
    knownTypes.find((each) => each.toLowerCase().endsWith(`/${String(kind).toLowerCase()}`));
  // An Ingress of the old group `extensions` is no slip, and tells nothing that the rules need.
  if (!known || typeOf(entry.object) === 'extensions/Ingress') return;
  const [group, spelling] = known.split('/');
  // The groups of other projects always have a dot, and none has an autoscaler of these names.
  const isForeign = type.includes('.') && kind === spelling && !AUTOSCALER_KINDS.includes(String(kind));
  if (isWellFormed && isForeign) return;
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

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): (key: string) => T[] {
  const groups = new Map<string, T[]>(items.map((item) => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return (key) => groups.get(key) ?? [];
}

export interface Inventory {
  /** One of a listed kind shares its `metadata` and its template with the objects that they are read from. */
  workloads: Workload[];
  unscalable: KubernetesObject[];
  autoscalers: Autoscaler[];
  /** These are among the unscalable too. */
  knativeServices: KnativeService[];
  fallbackNamespace: string;
  /** The workload as it would be once applied, and what in its namespace bears on it. */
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
  const namespaceOf = ({ metadata }: KubernetesObject) => metadata.namespace ?? fallbackNamespace;
  // Here parsed text becomes the model. Each object has just passed the schema of its category.
  const all = <T>(category: Category, among: readonly Entry['object'][] = objects) =>
    among.filter((object) => CATEGORIES[typeOf(object)] === category) as T[];
  const placed = <T extends KubernetesObject>(object: T): T => ({
    ...object,
    metadata: { namespace: fallbackNamespace, ...object.metadata },
  });
  // Of two objects with one name, the later is the one that would be left after applying both.
  const latest = <T extends KubernetesObject>(candidates: readonly T[]) => [
    ...new Map(candidates.map((object) => [identityOf(object, fallbackNamespace), placed(object)])).values(),
  ];

  const builtIn = all<Workload>('workloads');
  const builtInOf = groupBy(builtIn.toReversed(), namespaceOf);
  const custom = objects.flatMap((object) => {
    const kind = kinds.get(typeOf(object));
    return kind ? [readCustom(object, kind, builtInOf(namespaceOf(object)))] : [];
  });
  const [objectsOf, customOf] = [groupBy(objects, namespaceOf), groupBy(custom, namespaceOf)];
  const isPart = (workload: Workload) => customOf(namespaceOf(workload)).some((each) => isPartOf(workload, each));
  const isUnscalable = (object: Entry['object']) =>
    UNSCALABLE.has(typeOf(object)) || (!kinds.has(typeOf(object)) && !CATEGORIES[typeOf(object)] && hasOptedIn(object));
  const namespaces = new Map(all<Namespace>('namespaces').map((each) => [each.metadata.name, each]));

  function readNamespace(name: string): Surroundings {
    const within = <T extends KubernetesObject>(category: Category) => latest(all<T>(category, objectsOf(name)));
    return {
      workloads: podOwners(within('workloads'), latest(customOf(name))),
      services: within('services'),
      autoscalers: within('autoscalers'),
      networkPolicies: within('networkPolicies'),
      monitors: within('monitors'),
      quotas: within('quotas'),
      limitRanges: within('limitRanges'),
      openShiftRoutes: within('openShiftRoutes'),
      ingresses: within('ingresses'),
      backendConfigs: within('backendConfigs'),
      namespace: namespaces.get(name),
    };
  }

  const indexes = new Map<string, (workload: Workload) => Surroundings>();
  return {
    workloads: [...builtIn.filter((workload) => !isPart(workload)), ...custom],
    unscalable: objects.filter(isUnscalable),
    autoscalers: all('autoscalers'),
    knativeServices: all<KnativeService>('knativeServices').filter(({ spec }) => spec.template),
    fallbackNamespace,
    situate(given) {
      const [workload, name] = [placed(given), namespaceOf(given)];
      const surroundingsOf = indexes.get(name) ?? indexSurroundings(readNamespace(name));
      indexes.set(name, surroundingsOf);
      return { workload, surroundings: surroundingsOf(workload) };
    },
  };
}
