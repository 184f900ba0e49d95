import { messageOf } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import { type KubernetesClient, type ObjectName, type Resource, resources } from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import {
  admitPod,
  isScalableType,
  type KubernetesObject,
  ownerOf,
  type PodTemplate,
  reviewWorkload,
  type SidecarOptions,
  typeOf,
  type WorkloadKind,
} from '@tidegate/workload-rules';
import jsonPatch from 'fast-json-patch';
import type { GiveReportKey } from './report-keys.ts';
import { createWorkloadFinder } from './workloads.ts';

/** Well inside the webhook's own timeout, past which the pod would start without a sidecar. */
const LOOKUP_TIMEOUT_MS = 1500;

export interface AdmissionRequest {
  uid: string;
  operation?: string;
  kind?: { kind?: string };
  subResource?: string;
  namespace?: string;
  dryRun?: boolean;
  object?: unknown;
  oldObject?: unknown;
}

export interface Answer {
  /** For the metrics. */
  outcome: 'patched' | 'unchanged' | 'not-injected' | 'allowed' | 'denied' | 'failed';
  allowed: boolean;
  warnings?: string[];
  status?: { code: number; message: string };
  patchType?: 'JSONPatch';
  patch?: string;
}

export type Review = (request: AdmissionRequest) => Promise<Answer>;

export interface ReviewOptions {
  client: Pick<KubernetesClient, 'get' | 'list'>;
  sidecar: SidecarOptions;
  defaults: Annotations;
  kinds?: readonly WorkloadKind[];
  giveReportKey?: GiveReportKey;
  log: Log;
}

export function createReviews({
  client,
  sidecar,
  defaults,
  kinds = [],
  giveReportKey,
  log,
}: ReviewOptions): Record<'mutate' | 'validate', Review> {
  const underWay = new Map<string, Promise<unknown>>();

  /** The pods of one scale-up share a request. Without an answer, the pod alone decides. */
  function shared<T>(resource: Resource, name: Partial<ObjectName>, read: () => Promise<T>): Promise<T | undefined> {
    const kind = typeOf(resource);
    const key = `${kind}/${name.namespace}/${name.name}`;
    const lookup =
      underWay.get(key) ??
      read()
        .catch((error) => void log.warn({ ...name, error: messageOf(error) }, `cannot read the ${kind}`))
        .finally(() => underWay.delete(key));
    underWay.set(key, lookup);
    return lookup as Promise<T | undefined>;
  }

  const lookUp = <T extends KubernetesObject>(resource: Resource<T>, name: ObjectName) =>
    shared(resource, name, () => client.get(resource, name, { timeoutMs: LOOKUP_TIMEOUT_MS }));

  const listIn = <T extends KubernetesObject>(resource: Resource<T>, { namespace = 'default' }: AdmissionRequest) =>
    shared(resource, { namespace }, () => client.list(resource, { namespace }, { timeoutMs: LOOKUP_TIMEOUT_MS }));

  const namespaceOf = ({ namespace = 'default' }: AdmissionRequest) =>
    lookUp(resources.namespaces, { name: namespace });

  const finder = createWorkloadFinder(lookUp, kinds);

  async function mutate(request: AdmissionRequest): Promise<Answer> {
    // A pod's containers cannot change after it is created.
    if (request.kind?.kind !== 'Pod' || request.operation !== 'CREATE' || request.subResource) {
      return { outcome: 'unchanged', allowed: true };
    }
    const given = request.object as PodTemplate;
    const owner = ownerOf(given);
    const [namespace, limitRanges, quotas, found] = await Promise.all([
      namespaceOf(request),
      listIn(resources.limitRanges, request),
      listIn(resources.resourceQuotas, request),
      owner ? finder.forPodOf(owner, request.namespace) : { workloads: [] },
    ]);
    const { pod, obstacle } = admitPod(given, {
      sidecar,
      defaults,
      namespace,
      limitRanges,
      quotas,
      kinds,
      ...found,
    });
    if (obstacle) log.warn({ namespace: request.namespace, owner: owner?.name, code: obstacle.code }, obstacle.message);

    const operations = jsonPatch.compare(given, (await giveReportKey?.(pod, request)) ?? pod);
    if (operations.length === 0) return { outcome: 'unchanged', allowed: true };
    return {
      outcome: obstacle ? 'not-injected' : 'patched',
      allowed: true,
      warnings: obstacle && [`Tidegate added no sidecar. ${obstacle.message}`],
      patchType: 'JSONPatch',
      patch: Buffer.from(JSON.stringify(operations)).toString('base64'),
    };
  }

  async function validate(request: AdmissionRequest): Promise<Answer> {
    const [object, oldObject] = [request.object, request.oldObject] as (KubernetesObject | null | undefined)[];
    if (!object || request.subResource || !isScalableType(typeOf(object), kinds)) {
      return { outcome: 'allowed', allowed: true };
    }
    const [namespace, workload, previous] = await Promise.all([
      namespaceOf(request),
      finder.read(object, request.namespace),
      oldObject ? finder.read(oldObject, request.namespace) : undefined,
    ]);
    const review = reviewWorkload(workload, previous, { defaults, namespace, kinds });
    const warnings = review.warnings.map((warning) => `Tidegate: ${warning}`);
    if (review.errors.length === 0) return { outcome: 'allowed', allowed: true, warnings };
    return { outcome: 'denied', allowed: false, warnings, status: { code: 400, message: review.errors.join('; ') } };
  }

  return { mutate, validate };
}
