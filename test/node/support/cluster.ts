// The cluster that `test/node/sandbox` or `test/node/on-kind` provides. Tests reach it only through its API server.
import { readFileSync } from 'node:fs';
import { eventually } from '@tidegate/testing';
import { parse } from 'yaml';
import { type Api, createApi, type Resource } from '../../kubernetes/support/api.ts';
import { SYSTEM } from '../../kubernetes/support/installation.ts';
import { run } from '../../kubernetes/support/programs.ts';
import { requireOwnCluster } from './own-cluster.ts';

/** Several times what any step takes on a slow machine, and still well short of a pod's grace period of 330 s. */
const PATIENCE = { timeoutMs: 240_000, intervalMs: 500 };

function connect(): Api {
  const { clusters, users } = parse(readFileSync(requireOwnCluster(), 'utf8'));
  const [{ cluster }, { user }] = [clusters[0], users[0]];
  return createApi({
    server: cluster.server,
    ca: atob(cluster['certificate-authority-data']),
    cert: atob(user['client-certificate-data']),
    key: atob(user['client-key-data']),
  });
}

export const api = connect();

export const kubectl = (...args: string[]) => run('kubectl', args);

export async function createNamespace(name: string, labels: Record<string, string> = {}): Promise<string> {
  await api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
  await until(`${name} can run pods`, () => api.get('ServiceAccount', name, 'default'));
  return name;
}

/** Waits for a condition. A failure shows the pods and the latest Events of the namespace, and of Tidegate's. */
export function until<T>(what: string, probe: () => T | Promise<T>, namespace = SYSTEM) {
  return eventually(what, probe, PATIENCE).catch(async (error) => {
    const described = await Promise.all([...new Set([namespace, SYSTEM])].map(describe));
    throw new Error([error.message, ...described].join('\n'));
  });
}

async function describe(namespace: string): Promise<string> {
  const events = await kubectl('events', '--namespace', namespace);
  return `--- ${namespace}\n${await kubectl('get', 'pods', '--namespace', namespace)}${events.split('\n').slice(-20).join('\n')}`;
}

/** It looks among the init containers too, as a sidecar can be either. */
export const statusOf = ({ status }: Resource, container: string): Resource =>
  [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])].find(({ name }) => name === container);
