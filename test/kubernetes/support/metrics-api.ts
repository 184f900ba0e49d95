// Stands in for metrics-server, behind the real API server's aggregation layer. A test says what each pod uses.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import { listen } from '@tidegate/runtime';
import { eventually } from '@tidegate/testing';
import type { Resource } from './api.ts';
import type { Cluster } from './cluster.ts';

const [GROUP, VERSION] = ['metrics.k8s.io', 'v1beta1'];
const apiVersion = `${GROUP}/${VERSION}`;
const DISCOVERY = {
  apiVersion: 'v1',
  kind: 'APIResourceList',
  groupVersion: apiVersion,
  resources: [{ name: 'pods', singularName: '', namespaced: true, kind: 'PodMetrics', verbs: ['get', 'list'] }],
};

export interface PodFigures {
  pod: Resource;
  /** Quantities of `cpu` and `memory`, by the name of the container. */
  used: Record<string, Record<string, string>>;
  /** The time that was measured, which ends now. */
  window?: string;
}

export type MetricsApi = Awaited<ReturnType<typeof startMetricsApi>>;

export async function startMetricsApi({ api, kubeconfig }: Cluster) {
  const sources = new Map<string, () => PodFigures[] | Promise<PodFigures[]>>();

  async function answer({ pathname, searchParams }: URL): Promise<object | undefined> {
    if (pathname === `/apis/${apiVersion}`) return DISCOVERY;
    const [, namespace] = /\/namespaces\/([^/]+)\/pods$/.exec(pathname) ?? [];
    if (!namespace) return undefined;
    const [key = '', value] = searchParams.get('labelSelector')?.split('=') ?? [];
    const items = ((await sources.get(namespace)?.()) ?? [])
      .filter(({ pod }) => !key || pod.metadata.labels[key] === value)
      .map(({ pod, used, window = '1s' }) => ({
        metadata: { namespace, name: pod.metadata.name },
        timestamp: new Date().toISOString(),
        window,
        containers: Object.entries(used).map(([name, usage]) => ({ name, usage })),
      }));
    return { apiVersion, kind: 'PodMetricsList', metadata: {}, items };
  }

  // Any certificate will do, so it borrows the API server's.
  const [cert, key] = ['crt', 'key'].map((ending) => readFileSync(join(dirname(kubeconfig), `apiserver.${ending}`)));
  const server = createServer({ cert, key }, (request, response) =>
    answer(new URL(request.url ?? '', 'https://metrics')).then(
      (body) => response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      (error) => response.writeHead(503).end(error.message),
    ),
  );
  const { port } = await listen(server, { host: '127.0.0.1', port: 0 }, 'the metrics API');

  const service = { namespace: 'default', name: 'metrics' };
  const spec = { type: 'ExternalName', externalName: 'localhost' };
  await api.apply({ apiVersion: 'v1', kind: 'Service', metadata: service, spec });
  await api.call('POST', '/apis/apiregistration.k8s.io/v1/apiservices', {
    metadata: { name: `${VERSION}.${GROUP}` },
    spec: {
      group: GROUP,
      version: VERSION,
      service: { ...service, port },
      insecureSkipTLSVerify: true,
      groupPriorityMinimum: 100,
      versionPriority: 100,
    },
  });
  const isServed = () => api.call('GET', `/apis/${apiVersion}/namespaces/default/pods`);
  await eventually('the metrics API is served', isServed, { timeoutMs: 120_000 });

  return {
    /** `figures` is asked at each list. Its failure is a 503. */
    serve: (namespace: string, figures: () => PodFigures[] | Promise<PodFigures[]>) => sources.set(namespace, figures),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
