// The life of a default install of the chart, in order: its NATS, an outage, restarts, new values and more room.
// An upgrade between versions, and its removal, are in test/node.
import { setTimeout as sleep } from 'node:timers/promises';
import { revisionRecord } from '@tidegate/protocol';
import { sidecarOf } from '@tidegate/workload-rules';
import { connect } from 'nats';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { blockWith, shell } from '../node/support/docs.ts';
import { type Cluster, deployment, fetchOnce, type Reply, service, startCluster } from './support/index.ts';
import { DEFAULTS, type Installation, install, OPT_IN, SYSTEM } from './support/installation.ts';

const TO_ZERO = { 'tidegate.dev/min-scale': '0' };
const WINDOW_MS = 6000;

let cluster: Cluster;
let system: Installation;
beforeAll(async () => {
  cluster = await startCluster();
  system = await install(cluster);
});
afterAll(async () => {
  await system?.close();
  await cluster?.close();
});

const podsOf = (component: string, count: number) =>
  cluster.readyPods(SYSTEM, `app.kubernetes.io/component=${component}`, count);

test("the chart's NATS is one cluster of three, with every stream on each server", async () => {
  for (const { status } of await podsOf('nats', 3)) {
    const read = async () => JSON.parse((await fetchOnce({ host: status.podIP, port: 8222 }, '/jsz')).body);
    await system.until('the streams are copied', async () => (await read()).streams === 3);
    expect(await read()).toMatchObject({ meta_cluster: { name: 'tidegate', cluster_size: 3 } });
  }
});

test("a sidecar's credential can report load and nothing else, and NATS wants a credential", async () => {
  const servers = system.natsSettings.nats;
  await expect(connect({ servers })).rejects.toThrow(/authorization/i);

  const sidecar = await connect({
    servers,
    user: 'sidecar',
    pass: (await system.secret('tidegate-nats'))['sidecar-password'],
  });
  const refused: string[] = [];
  void (async () => {
    for await (const { permissionContext } of sidecar.status())
      if (permissionContext) refused.push(permissionContext.subject);
  })();
  const forbidden = ['tidegate.decisions.a.b', '$KV.tidegate-registry.a.b', '$JS.API.STREAM.NAMES'];
  for (const subject of ['tidegate.stats.a.b', ...forbidden]) sidecar.publish(subject);
  sidecar.subscribe('tidegate.stats.>', { callback() {} });
  await system.until('the subscription is refused', () => refused.includes('tidegate.stats.>'));
  await sidecar.close();
  expect(refused).toEqual([...forbidden, 'tidegate.stats.>']);
});

test('pods that start without a sidecar while the webhook is down are reported, and not taken for idle', async () => {
  const namespace = await cluster.createNamespace('webhook-down');
  const workload = system.workload(namespace, 'web');
  const annotations = (minimum: number) => ({ 'tidegate.dev/min-scale': `${minimum}`, 'tidegate.dev/max-scale': '10' });
  const setMinimum = (minimum: number) =>
    cluster.api.patch('Deployment', namespace, 'web', { metadata: { annotations: annotations(minimum) } });
  const scaleInjector = async (replicas: number) => {
    await cluster.api.patch('Deployment', SYSTEM, 'tidegate-injector', { spec: { replicas } });
    await podsOf('injector', replicas);
  };
  const setFailurePolicy = (value: string) => {
    const patch = JSON.stringify([{ op: 'replace', path: '/webhooks/0/failurePolicy', value }]);
    return cluster.kubectl(['patch', 'mutatingwebhookconfiguration', 'tidegate-injector', '--type=json', '-p', patch]);
  };
  await cluster.api.apply(
    [service('web'), deployment('web', { replicas: 7, annotations: annotations(7), podLabels: OPT_IN })],
    namespace,
  );
  await workload.settlesAt(7);

  await scaleInjector(0);
  await setMinimum(10);
  const bare = (await workload.settlesAt(10)).filter((pod) => !sidecarOf(pod));
  expect(bare).toHaveLength(3);
  await setMinimum(1);
  await workload.decides('to hold', ({ held }) => held);
  const windowsPassed = sleep(2 * WINDOW_MS);

  // Even when the webhook must be obeyed, its own pods do not wait for it.
  await setFailurePolicy('Fail');
  await scaleInjector(2);
  await setFailurePolicy('Ignore');
  await workload.until('is reported', async () =>
    (await workload.events('Warning')).some((text) => /sidecar/.test(text)),
  );
  await windowsPassed;
  expect(workload.history()).toEqual([7, 10]);

  for (const pod of bare) await cluster.api.delete('Pod', namespace, pod.metadata.name);
  await workload.decides('to shrink, now that every pod reports', ({ replicas }) => replicas < 10);
  await cluster.api.delete('Deployment', namespace, 'web');
});

test('no request fails, held or flowing, as every service restarts in turn', { timeout: 400_000 }, async () => {
  const namespace = await cluster.createNamespace('restarts');
  const gate = { envFrom: [{ configMapRef: { name: 'gate' } }] };
  await cluster.api.apply(
    [
      service('direct'),
      deployment('direct', { podLabels: OPT_IN, annotations: { 'tidegate.dev/target': '10' } }),
      // With no selector and no burst capacity, every request passes through an activator.
      {
        ...service('proxied', { selector: undefined }),
        metadata: { name: 'proxied', annotations: { 'tidegate.dev/workload': 'proxied' } },
      },
      deployment('proxied', {
        podLabels: OPT_IN,
        annotations: { 'tidegate.dev/target': '10', 'tidegate.dev/target-burst-capacity': '-1' },
      }),
      // Its pods cannot start until the ConfigMap exists, so its requests stay in the activators.
      service('held'),
      deployment('held', {
        podLabels: OPT_IN,
        annotations: { ...TO_ZERO, 'tidegate.dev/max-scale': '1' },
        container: gate,
      }),
    ],
    namespace,
  );
  const [direct, proxied, held] = [
    cluster.service(namespace, 'direct'),
    cluster.service(namespace, 'proxied'),
    cluster.service(namespace, 'held'),
  ];
  const throughActivators = async () => {
    const endpoints = () => [...proxied.endpoints(), ...held.endpoints()];
    await system.until(
      'both activators serve both',
      () => endpoints().filter(({ slice }) => slice.includes('-tidegate')).length === 4,
      namespace,
    );
    return endpoints();
  };
  for (const name of ['direct', 'proxied']) await system.workload(namespace, name).settlesAt(1);
  const before = await throughActivators();

  const loads = [direct, proxied].map((port) => port.load({ clients: 2, holdMs: 200 }));
  const waiting: Promise<Reply | string>[] = [];
  const hold = () =>
    waiting.push(held.request('/', { method: 'POST', signal: AbortSignal.timeout(300_000) }).catch(String));
  for (const name of ['nats', 'aggregator', 'actuator', 'injector', 'gateway', 'queue-watcher', 'activator']) {
    hold();
    await cluster.kubectl([
      'rollout',
      'restart',
      '-n',
      SYSTEM,
      `${name === 'nats' ? 'statefulset' : 'deployment'}/tidegate-${name}`,
    ]);
    await system.rolledOut();
  }
  const isNew = ({ host }) => before.every((old) => old.host !== host);
  const after = await system.until('the new activators have taken over', async () => {
    const endpoints = await throughActivators();
    return endpoints.every(isNew) && endpoints;
  });
  hold();
  await cluster.api.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'gate' } }, namespace);

  expect(await Promise.all(waiting)).toEqual(waiting.map(() => expect.objectContaining({ status: 200 })));
  await podsOf('activator', 2);
  for (const { failures, succeeded } of await Promise.all(loads.map((load) => load.stop()))) {
    expect(failures).toEqual([]);
    expect(succeeded).toBeGreaterThan(0);
  }
  expect(after.map(({ port }) => port)).toEqual(before.map(({ port }) => port));
});

test('an upgrade keeps the generated secrets and the certificate, and applies new defaults', async () => {
  const generated = async () => [
    await Promise.all(['nats', 'gateway', 'injector'].map((name) => system.secret(`tidegate-${name}`))),
    (await cluster.api.get('MutatingWebhookConfiguration', undefined, 'tidegate-injector')).webhooks[0].clientConfig,
  ];
  const before = await generated();
  await system.upgrade({ defaults: { ...DEFAULTS, 'min-scale': 2 } });

  expect(await generated()).toEqual(before);
  const pods = await system.workload('restarts', 'direct').settlesAt(2);
  expect(pods.map(({ spec }) => spec.containers.at(-1).name)).toEqual(['tidegate-proxy', 'tidegate-proxy']);
  expect(system.refusals()).toEqual([]);
  expect(system.crashes()).toEqual([]);
});

/** This cluster has no storage driver, so the test says what one would have done. */
async function provisionClaims(storage: string) {
  const storageClass = { metadata: { name: 'growing' }, provisioner: 'example.com/none', allowVolumeExpansion: true };
  const manifest = JSON.stringify({ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', ...storageClass });
  await cluster.kubectl(['apply', '-f', '-'], manifest);
  const claims = await cluster.api.list('PersistentVolumeClaim', SYSTEM);
  for (const name of claims.map(({ metadata }) => metadata.name)) {
    await cluster.api.patch('PersistentVolumeClaim', SYSTEM, name, {
      spec: { storageClassName: 'growing', volumeName: name },
    });
    const status = JSON.stringify({ status: { phase: 'Bound', capacity: { storage } } });
    await cluster.kubectl(['patch', '-n', SYSTEM, `pvc/${name}`, '--subresource=status', '-p', status]);
  }
}

test("NATS' volumes grow as the manual says, and history keeps its past and takes the room", {
  timeout: 400_000,
}, async () => {
  const { nats: servers, natsUser: user, natsPassword: pass } = system.natsSettings;
  const nats = await connect({ servers, user, pass, maxReconnectAttempts: -1 });
  onTestFinished(() => nats.close());
  const untilHistoryHas = (mebibytes: number) =>
    system.until(`history has ${mebibytes}Mi`, async () => {
      const all = await (await nats.jetstreamManager()).streams.list().next();
      const streams = all.filter(({ config }) => config.name.startsWith('tidegate-history'));
      const bytes = streams.reduce((sum, { config }) => sum + config.max_bytes, 0);
      // A stream that was lost and made again has another description.
      return Math.round(bytes / 2 ** 20) === mebibytes && streams.map(({ config }) => config.description).sort();
    });
  await system.bus.registry.put(revisionRecord({ namespace: 'shop', name: 'web' }));
  const before = await untilHistoryHas(320);
  await provisionClaims('2Gi');
  const larger = { nats: { persistence: { size: '8Gi' } } };
  await expect(system.upgrade(larger)).rejects.toThrow(/cannot go from 2Gi to 8Gi.*Growing the volume/s);

  const steps = shell(
    `export KUBECONFIG='${cluster.kubeconfig}' KUBECACHEDIR=/run/kubectl\n${blockWith('upgrading.md', 'Growing the volume', 'kubectl')}`,
  );
  const driver = system
    .until('every claim asks for more', async () =>
      (await cluster.api.list('PersistentVolumeClaim', SYSTEM)).every(
        ({ spec }) => spec.resources.requests.storage === '8Gi',
      ),
    )
    .then(() => provisionClaims('8Gi'));
  await Promise.all([steps, driver]);
  await system.upgrade(larger);
  expect(await untilHistoryHas(1856)).toEqual(before);
  expect(system.crashes()).toEqual([]);
});
