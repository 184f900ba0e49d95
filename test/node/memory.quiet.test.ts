// The worst floods of the benchmark `proxy-memory`, under the memory limits that the chart and the injector set.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sumOf } from '../e2e/data-path/support/stack.ts';
import { api, createApp, IMAGE, kubectl, type Resource, SYSTEM, statusOf, type Workload } from './support/index.ts';
import { send } from './support/traffic.ts';
import { UNPRIVILEGED } from './support/workload.ts';

const MEBIBYTE = 2 ** 20;
const ONE_POD = { 'min-scale': 1, 'max-scale': 1 };

const benchProgram = (file: string, ...args: (string | number)[]) => ({
  image: IMAGE,
  command: [
    ...[
      'node',
      '--input-type=module',
      '--eval',
      readFileSync(new URL(`../bench/proxy/${file}`, import.meta.url), 'utf8'),
    ],
    ...args.map(String),
  ],
});

async function metricsOf({ status }: Resource, port: number) {
  const { body } = await send(`http://${status.podIP}:${port}/metrics`, { method: 'GET' });
  return (text: string) => sumOf(body, text);
}

/** Gives the proxy's metrics once it has met every request, and what it holds has stopped growing. */
async function flood(app: Workload, name: string, requests: number, proxy: Resource, adminPort: number) {
  const container = { name: 'flood', securityContext: UNPRIVILEGED, ...benchProgram('flood.js', name, 'web', 80) };
  const spec = { containers: [container], restartPolicy: 'Never', terminationGracePeriodSeconds: 1 };
  const revision = proxy.metadata.namespace === SYSTEM ? `{revision="${app.namespace}/web"` : '';
  await api.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'flood' }, spec }, app.namespace);
  let heldBytes = Infinity;
  return app.until(`has met ${requests} requests`, async () => {
    const metric = await metricsOf(proxy, adminPort);
    const before = heldBytes;
    heldBytes = metric(`memory_used_bytes${revision}`);
    const met = metric(`requests_in_flight${revision}`) + metric(`requests_total${revision}`);
    return met >= requests && heldBytes <= before && metric;
  });
}

const endFlood = ({ namespace }: Workload) => kubectl('delete', 'pod', '--namespace', namespace, 'flood');

const restartsOf = async ({ metadata }: Resource, container: string) =>
  statusOf(await api.get('Pod', metadata.namespace, metadata.name), container).restartCount;

test('a sidecar outlives 2,000 h2c uploads to a stalled app', async () => {
  const container = {
    ...benchProgram('flooded-app.js', 8081, 8080),
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 10 },
  };
  const app = await createApp('uploads', { policy: ONE_POD, container, podPolicy: { 'drain-timeout': '1s' } });
  const [pod] = await app.settlesAt(1);
  const metric = await flood(app, 'h2c-uploads', 2000, pod, 15_300);
  expect(Math.round(metric('memory_budget_bytes') / MEBIBYTE)).toBe(90);
  // How many fit depends on how many were let in before the windows shrank. Even then none takes over 150 KiB.
  expect(metric('requests_in_flight')).toBeGreaterThan(600);
  expect(await restartsOf(pod, 'tidegate-proxy')).toBe(0);
  await Promise.all([endFlood(app), app.remove()]);
});

test('the activator holds 10,000 uploads for a workload that does not start, and wakes another meanwhile', async () => {
  const toZero = { policy: { 'min-scale': 0, 'max-scale': 1 } };
  const [stuck, other] = await Promise.all([createApp('stuck', toZero), createApp('other', toZero)]);
  await Promise.all([stuck.settlesAt(0), other.settlesAt(0)]);
  const nowhere = { spec: { template: { spec: { nodeSelector: { 'example.com/pool': 'none' } } } } };
  await api.patch('Deployment', stuck.namespace, 'web', nowhere);
  const [activator] = await api.list('Pod', SYSTEM, 'app.kubernetes.io/component=activator');

  const metric = await flood(stuck, 'held-posts', 10_000, activator, 9090);
  expect(metric('requests_queued{revision="stuck/web"')).toBeGreaterThan(8000);
  expect(await other.request()).toMatch(/^web-/);
  expect(await restartsOf(activator, 'activator')).toBe(0);
  await Promise.all([endFlood(stuck), stuck.remove(), other.remove()]);
});
