// The tests' side of `pods/traffic.cjs`.
import { readFileSync } from 'node:fs';
import { pathOf, type Resource } from '../../kubernetes/support/api.ts';
import { isReady } from '../../kubernetes/support/cluster.ts';
import { api, createNamespace, until } from './cluster.ts';
import { IMAGE } from './images.ts';

const NAME = 'traffic';

export interface LoadOptions {
  /** Each has one request in flight at all times. */
  clients: number;
  /** How long the app takes over each request. */
  holdMs?: number;
  /** By default each request has a connection of its own, which kube-proxy may give to any endpoint. */
  keepAlive?: boolean;
}

export interface Tally {
  succeeded: number;
  /** Any error, and any status but 200. */
  failures: string[];
  /** How many requests each pod has answered. */
  pods: Record<string, number>;
}

export type Load = Awaited<ReturnType<typeof startLoad>>;

/** The image and command that run one of the programs in `pods/` with the image's own Node. */
export const program = (file: string) => ({
  image: IMAGE,
  command: ['node', '--eval', readFileSync(new URL(`pods/${file}`, import.meta.url), 'utf8')],
});

export async function startTrafficPod(): Promise<void> {
  await createNamespace(NAME);
  const container = {
    name: NAME,
    ...program('traffic.cjs'),
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 2 },
    resources: { requests: { cpu: '50m' } },
  };
  // A restart would lose the count of failures.
  const spec = { containers: [container], restartPolicy: 'Never' };
  await api.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name: NAME }, spec }, NAME);
  await until('the traffic pod is ready', async () => isReady(await api.get('Pod', NAME, NAME)), NAME);
}

const call = (command: string, argument: object): Promise<Resource> =>
  api.call('POST', `${pathOf('Pod', NAME, `${NAME}:8080`)}/proxy/${command}`, argument);

/** One request from inside the cluster. */
export const send = (url: string, options: { method?: string; headers?: object } = {}) =>
  call('send', { url, ...options }) as Promise<{ status: number; body: string; elapsedMs: number }>;

export async function startLoad(url: string, { clients, holdMs = 500, keepAlive = false }: LoadOptions) {
  const load = await call('start', { url, clients, holdMs, keepAlive });
  return {
    tally: (): Promise<Tally> => call('tally', load),
    /** Lets the requests in flight finish. */
    stop: (): Promise<Tally> => call('stop', load),
  };
}
