// How each namespace gets its key for signing reports, from an injector with only the rights that the chart gives it.
import { reportKeyOf } from '@tidegate/bus/signature';
import { startInjector } from '@tidegate/injector';
import { connectKubernetes, resources } from '@tidegate/kubernetes';
import { Metrics } from '@tidegate/runtime';
import { eventually, PROJECT_ROOT, quietLog } from '@tidegate/testing';
import { sidecarContainerOf } from '@tidegate/workload-rules';
import { workload } from '@tidegate/workload-rules/test-support';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parseManifests, pathOf, run, startCluster } from './support/index.ts';

const [SYSTEM, INJECTOR, KEY_SECRET] = ['tidegate-system', 'tidegate-injector', 'tidegate-report-key'];
const reportSecret = 'secret'.repeat(6);
let cluster;
let client;
let injector;

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.createNamespace(SYSTEM);
  const chart = parseManifests(
    await run('helm', ['template', 'tidegate', `${PROJECT_ROOT}deploy/chart`, '-n', SYSTEM]),
  );
  const own = (kinds) => chart.filter(({ kind, metadata }) => kinds.test(kind) && metadata.name === INJECTOR);
  await cluster.api.apply(own(/ServiceAccount|Role|Secret/), SYSTEM);
  client = connectKubernetes({ kubeconfig: await cluster.kubeconfigFor(SYSTEM, INJECTOR) });
  const { hostAddress } = cluster;
  injector = await startInjector({
    client,
    address: { host: hostAddress, port: 0 },
    certificate: {
      secret: { namespace: SYSTEM, name: INJECTOR },
      webhookConfiguration: INJECTOR,
      hosts: [hostAddress],
    },
    sidecar: { image: 'inert', nats: ['nats://nats:4222'] },
    reportSecret,
    defaults: {},
    log: quietLog,
    metrics: new Metrics(),
  });
  const [configuration] = own(/Mutating/);
  const clientConfig = { url: `https://${hostAddress}:${injector.address.port}/mutate` };
  Object.assign(configuration.webhooks[0], { clientConfig, timeoutSeconds: 30 });
  await cluster.api.apply(configuration);
  await eventually('pods are reviewed', async () => sidecarContainerOf(await createPod('default', '?dryRun=All')));
});

afterAll(async () => {
  await injector?.close();
  client?.close();
  await cluster?.close();
});

/** With an owner that does not exist, so the pod may be collected at any time. */
function createPod(namespace, query = '') {
  const { metadata, spec } = workload('web', { container: { image: 'inert' } }).spec.template;
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'web', uid: '1', controller: true }];
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, generateName: 'web-', ownerReferences }, spec };
  return cluster.api.call('POST', pathOf('Pod', namespace) + query, pod);
}

const secretsIn = async (namespace) => cluster.api.list('Secret', namespace);
const keysIn = async (namespace) => (await secretsIn(namespace)).map(({ data }) => atob(data.key));

it('puts the key in a Secret of the namespace, and never in the answer, which anyone can ask for', async () => {
  for (const namespace of ['shop', 'blog']) {
    await cluster.createNamespace(namespace);
    const pod = await createPod(namespace);
    const key = reportKeyOf(reportSecret, namespace);
    expect(await keysIn(namespace)).toEqual([key]);
    expect(sidecarContainerOf(pod).env).toContainEqual({
      name: 'TIDEGATE_REPORT_KEY',
      valueFrom: { secretKeyRef: { name: KEY_SECRET, key: 'key', optional: true } },
    });
    expect(JSON.stringify(pod)).not.toContain(key);
  }
});

it('writes nothing for a dry run, and mends a Secret that was changed', async () => {
  const namespace = await cluster.createNamespace('mended');
  await createPod(namespace, '?dryRun=All');
  expect(await keysIn(namespace)).toEqual([]);
  await createPod(namespace);
  await cluster.api.patch('Secret', namespace, KEY_SECRET, { stringData: { key: 'wrong' } });
  await createPod(namespace);
  expect(await keysIn(namespace)).toEqual([reportKeyOf(reportSecret, namespace)]);
});

it('gives a pod its sidecar where the Secret cannot be written', async () => {
  const namespace = await cluster.createNamespace('locked');
  const locked = { apiVersion: 'v1', kind: 'Secret', metadata: { name: KEY_SECRET }, immutable: true };
  await cluster.api.apply(locked, namespace);
  expect(sidecarContainerOf(await createPod(namespace))).toMatchObject({ name: 'tidegate-proxy' });
});

it('may write no other Secret, and read none', async () => {
  const other = { metadata: { namespace: 'default', name: 'other' } };
  await expect(client.apply(resources.secrets, other)).rejects.toThrow(/forbidden/);
  await expect(client.create(resources.secrets, other)).rejects.toThrow(/forbidden/);
  await expect(client.list(resources.secrets, { namespace: 'default' })).rejects.toThrow(/forbidden/);
});

it('leaves no key behind when the chart is removed', async () => {
  const namespace = await cluster.createNamespace('removed');
  await createPod(namespace);
  expect(await keysIn(namespace)).toHaveLength(1);
  await cluster.kubectl(['delete', 'mutatingwebhookconfiguration', INJECTOR]);
  await eventually('the Secret is collected', async () => (await secretsIn(namespace)).length === 0);
});
