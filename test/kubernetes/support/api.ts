// The tests' own small client, so that they do not judge the product's client with itself.
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SecureContextOptions } from 'node:tls';
import { parseAllDocuments } from 'yaml';

// biome-ignore lint/suspicious/noExplicitAny: the real API server checks these shapes
export type Resource = any;

const GROUPS: Record<string, string[]> = {
  'apps/v1': ['Deployment', 'StatefulSet', 'ReplicaSet', 'DaemonSet'],
  'batch/v1': ['Job', 'CronJob'],
  'autoscaling/v2': ['HorizontalPodAutoscaler'],
  'policy/v1': ['PodDisruptionBudget'],
  'discovery.k8s.io/v1': ['EndpointSlice'],
  'coordination.k8s.io/v1': ['Lease'],
  'networking.k8s.io/v1': ['NetworkPolicy', 'Ingress'],
  'rbac.authorization.k8s.io/v1': ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
  'admissionregistration.k8s.io/v1': ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
};
const CLUSTER_SCOPED = /^(Namespace|Node|ClusterRole.*|.*WebhookConfiguration)$/;

export function pathOf(kind: string, namespace?: string, name?: string): string {
  const group = Object.keys(GROUPS).find((version) => GROUPS[version]?.includes(kind));
  const scope = namespace && !CLUSTER_SCOPED.test(kind) ? `/namespaces/${namespace}` : '';
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/ss$/, 'sse')}s`;
  return `${group ? `/apis/${group}` : '/api/v1'}${scope}/${plural}${name ? `/${name}` : ''}`;
}

export const parseManifests = (yaml: string): Resource[] =>
  parseAllDocuments(yaml)
    .map((document) => document.toJS())
    .filter(Boolean);

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export type Api = ReturnType<typeof createApi>;

/** It logs in with a token, or with a certificate and its key. */
export function createApi({ server, token, ...tls }: { server: string; token?: string } & SecureContextOptions) {
  const agent = new Agent({ ...tls, keepAlive: true });

  function send(method: string, path: string, body?: unknown, type = 'application/json', signal?: AbortSignal) {
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      'content-type': type,
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'test',
    };
    return new Promise<import('node:http').IncomingMessage>((resolve, reject) => {
      request(server + path, { method, headers, agent, signal }, resolve)
        .on('error', reject)
        .end(payload);
    });
  }

  async function call(method: string, path: string, body?: unknown, type?: string): Promise<Resource> {
    const response = await send(method, path, body, type);
    const reply = await text(response);
    const parsed = response.headers['content-type']?.includes('json') ? JSON.parse(reply) : reply;
    const status = response.statusCode ?? 0;
    if (status >= 300) throw new ApiError(status, `${method} ${path}: ${status} ${parsed.message ?? reply}`);
    return parsed;
  }

  const unlessMissing = (error: unknown) => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  };

  /** Keeps `items` current through API server restarts, and tells of each change. A deleted item has left `items`. */
  function watch(kind: string, onChange: (item: Resource, deleted: boolean) => void, signal: AbortSignal) {
    const items = new Map<string, Resource>();
    const change = (item: Resource, deleted: boolean) => {
      if (deleted) items.delete(item.metadata.uid);
      else items.set(item.metadata.uid, item);
      onChange(item, deleted);
    };
    async function follow() {
      const list = await call('GET', pathOf(kind));
      const listed = new Set(list.items.map((item: Resource) => item.metadata.uid));
      for (const [uid, item] of items) if (!listed.has(uid)) change(item, true);
      for (const item of list.items) change(item, false);
      const path = `${pathOf(kind)}?watch=true&resourceVersion=${list.metadata.resourceVersion}`;
      for await (const line of createInterface(await send('GET', path, undefined, undefined, signal))) {
        const { type, object } = JSON.parse(line);
        if (!object?.metadata?.uid) return;
        change(object, type === 'DELETED');
      }
    }
    void (async () => {
      while (!signal.aborted) await follow().catch(() => sleep(200));
    })();
    return items;
  }

  return {
    call,
    watch,
    /** Undefined if there is none. `name` may end in a subresource: `web/scale`. */
    get: (kind: string, namespace: string | undefined, name: string): Promise<Resource> =>
      call('GET', pathOf(kind, namespace, name)).catch(unlessMissing),
    list: async (kind: string, namespace?: string, labelSelector = ''): Promise<Resource[]> =>
      (await call('GET', `${pathOf(kind, namespace)}?${new URLSearchParams({ labelSelector })}`)).items,
    /** A JSON merge patch: `null` removes a key. */
    patch: (kind: string, namespace: string | undefined, name: string, patch: unknown) =>
      call('PATCH', pathOf(kind, namespace, name), patch, 'application/merge-patch+json'),
    delete: (kind: string, namespace: string | undefined, name: string, options: object = {}) =>
      call('DELETE', pathOf(kind, namespace, name), { propagationPolicy: 'Background', ...options }).catch(
        unlessMissing,
      ),
    /** Server-side apply of YAML text or objects, in order. Unknown fields are errors. */
    async apply(manifests: string | Resource | Resource[], namespace = 'default', fieldManager = 'test') {
      const applied: Resource[] = [];
      for (const item of typeof manifests === 'string' ? parseManifests(manifests) : [manifests].flat()) {
        const path = pathOf(item.kind, item.metadata.namespace ?? namespace, item.metadata.name);
        const query = new URLSearchParams({ fieldManager, force: 'true', fieldValidation: 'Strict' });
        applied.push(await call('PATCH', `${path}?${query}`, item, 'application/apply-patch+yaml'));
      }
      return applied;
    },
    close: () => agent.destroy(),
  };
}
