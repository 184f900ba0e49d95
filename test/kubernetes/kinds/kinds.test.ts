// Listed kinds of workload. The actuator and the injector have the flags, the rights and the webhooks of the chart.
import { eventually, jsonLines, PROJECT_ROOT, type Started, startTidegate, tidegate } from '@tidegate/testing';
import { sidecarOf } from '@tidegate/workload-rules';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { policy, SYSTEM_NAMESPACE, type System, startSystem } from '../actuator/system.ts';
import { deployment, parseManifests, pathOf, type Resource, run, service } from '../support/index.ts';
import { definitionOf, KINDS, PROMOTED, pathFor, runControllers } from './controllers.ts';

const VERSION = 'rollouts-pod-template-hash';
const OPTED_IN = { podLabels: policy({ enabled: 'true' }), podAnnotations: policy({ 'drain-quiet-period': '1s' }) };

let system: System;
let actuator: Started;
let injector: Started;
let kindFlags: string[];
const closing = new AbortController();

async function define(...definitions: Resource[]) {
  const { kubectl } = system.cluster;
  await kubectl(['apply', '-f', '-'], definitions.map((each) => JSON.stringify(each)).join(''));
  await kubectl(['wait', '--for=condition=Established', ...definitions.map(({ metadata }) => `crd/${metadata.name}`)]);
}

const flagsOf = (chart: Resource[], component: string): string[] =>
  chart
    .find(({ kind, metadata }) => kind === 'Deployment' && metadata.name === `tidegate-${component}`)
    .spec.template.spec.containers[0].args.filter((flag) => flag.startsWith('--workload-kind'));

async function startInjector(chart: Resource[]) {
  const { api, hostAddress, kubeconfigFor } = system.cluster;
  injector = startTidegate([
    'injector',
    `--kubeconfig=${await kubeconfigFor(SYSTEM_NAMESPACE, 'tidegate-injector')}`,
    `--listen=${hostAddress}:0`,
    `--certificate-host=${hostAddress}`,
    '--webhook-configuration=tidegate-injector',
    '--sidecar-image=tidegate',
    `--sidecar-nats=${system.nats.url}`,
    ...flagsOf(chart, 'injector'),
  ]);
  const address = await injector.addressOf('webhook');
  const configurations = chart.filter(({ kind }) => kind.endsWith('WebhookConfiguration'));
  for (const webhook of configurations.flatMap(({ webhooks }) => webhooks)) {
    const clientConfig = { url: `https://${address}${webhook.clientConfig.service.path}` };
    Object.assign(webhook, { clientConfig, timeoutSeconds: 30 });
  }
  await api.apply(configurations);
  const pod = { ...deployment('bare', OPTED_IN).spec.template, metadata: { name: 'bare', labels: OPTED_IN.podLabels } };
  const review = () => api.call('POST', `${pathOf('Pod', 'default')}?dryRun=All`, pod);
  await eventually('pods are reviewed', async () => (await review()).metadata.annotations, { timeoutMs: 90_000 });
}

async function startActuator(flags = kindFlags) {
  await actuator?.stop();
  actuator = system.startActuator(...flags);
  await actuator.waitFor(/became the leader/, 90_000);
}

beforeAll(async () => {
  system = await startSystem();
  const values = JSON.stringify({ workloadKinds: Object.values(KINDS) });
  const helmArguments = ['template', 'tidegate', `${PROJECT_ROOT}deploy/chart`, '-n', SYSTEM_NAMESPACE, '-f', '-'];
  const chart = parseManifests(await run('helm', helmArguments, values));
  const rights = chart.filter(
    ({ kind, metadata }) => /ServiceAccount|Role|Secret/.test(kind) && /actuator|injector/.test(metadata.name),
  );
  await system.cluster.api.apply(rights, SYSTEM_NAMESPACE);
  await define(
    definitionOf(KINDS.rollout, '.spec.replicas'),
    definitionOf(KINDS.shop, '.spec.replicas'),
    definitionOf(KINDS.statue),
  );
  kindFlags = flagsOf(chart, 'actuator');
  await Promise.all([startInjector(chart), startActuator()]);
  void runControllers(system.cluster.api, closing.signal);
});
afterAll(async () => {
  closing.abort();
  await injector?.stop('SIGKILL');
  await system?.close();
});

/** An object called `web`, in a namespace of its own. */
async function newWorkload(namespace: string, kind: Resource) {
  const { api } = system.cluster;
  const web = await system.newWorkload(namespace);
  const path = pathFor(kind, namespace, 'web');
  const get = () => api.call('GET', path);
  const patch = (change: object) => api.call('PATCH', path, change, 'application/merge-patch+json');
  const replicas = async () => (await api.call('GET', `${path}/scale`)).spec.replicas ?? 0;
  return {
    ...web,
    get,
    patch,
    create: (spec: object, keys = {}) =>
      api.call('POST', pathFor(kind, namespace), {
        apiVersion: kind.apiVersion,
        kind: kind.kind,
        metadata: { name: 'web', annotations: policy(keys) },
        spec,
      }),
    annotate: (keys: Record<string, string | null>) => patch({ metadata: { annotations: policy(keys) } }),
    replicas,
    untilReplicas: (count: number) => web.until(`it has ${count} replicas`, async () => (await replicas()) === count),
    async untilAsleep() {
      await this.untilReplicas(0);
      await web.untilReady(0);
    },
    promote: async () => patch({ metadata: { annotations: { [PROMOTED]: (await get()).status.currentPodHash } } }),
    client: (name = 'web') => system.cluster.service(namespace, name),
  };
}

const rolloutSpec = (strategy: object, replicas = 1) => ({ ...deployment('web', OPTED_IN).spec, replicas, strategy });
const NEW_VERSION = { spec: { template: { metadata: { annotations: { version: '2' } } } } };
const podOf = ({ body }: Resource) => JSON.parse(body).pod;

describe.concurrent('a Rollout', () => {
  test('is scaled on the load of both its versions during a canary, and keeps a pod until that is promoted', async () => {
    const web = await newWorkload('canary', KINDS.rollout);
    await web.apply(service('web'));
    const keys = { 'min-scale': '2', 'max-scale': '4', target: '2' };
    await web.create(rolloutSpec({ canary: { steps: [{ setWeight: 50 }, { pause: {} }] } }, 2), keys);
    await web.untilReady(2);
    await web.patch(NEW_VERSION);
    const versionsIn = (pods) => new Set(pods.map(({ metadata }) => metadata.labels[VERSION])).size;
    await web.until('both versions run', async () => versionsIn(await web.untilReady(2)) === 2);

    const load = web.client().load({ clients: 16, holdMs: 2000 });
    await web.untilReplicas(4);
    const pods = await web.untilReady(4);
    expect(versionsIn(pods)).toBe(2);
    await web.until('all four are counted', async () => {
      const { pods: loads = [] } = (await system.bus.explain({ namespace: 'canary', name: 'web' })) ?? {};
      return pods.every(({ metadata }) =>
        loads.some(({ name, concurrency }) => name === metadata.name && concurrency > 0),
      );
    });
    expect((await load.stop()).failures).toEqual([]);

    await web.annotate({ 'min-scale': '0' });
    await web.untilReplicas(1);
    await web.until('it is kept for the update', async () =>
      /neither promoted/.test((await web.decision())?.explanation),
    );
    expect(await web.slices()).toEqual([]);
    await web.promote();
    await web.untilAsleep();
    expect((await web.client().request()).status).toBe(200);
    expect(await web.events('Updating')).toEqual([]);
    expect((await web.untilEvent('ScaledUp')).involvedObject).toMatchObject(KINDS.rollout);
  });

  test("keeps a blue-green's preview out of its capacity and of the active Service's route", async () => {
    const web = await newWorkload('blue-green', KINDS.rollout);
    await web.apply(service('web'), service('preview', { selector: { app: 'web' } }));
    await web.create(
      rolloutSpec({ blueGreen: { activeService: 'web', previewService: 'preview', autoPromotionEnabled: false } }),
    );
    await web.untilAsleep();

    await web.patch(NEW_VERSION);
    await web.untilReady(2);
    const { stableRS, currentPodHash } = (await web.get()).status;
    const pods = await web.until('both are in the registry', async () => {
      const ready = (await web.record())?.pods.filter(({ ready }) => ready);
      return ready?.length === 2 && ready;
    });
    const roles = pods.map(({ name, ports, extra }) => [name.split('-')[1], [Object.keys(ports), !!extra]]);
    expect(Object.fromEntries(roles)).toEqual({
      [stableRS]: [['web:80'], false],
      [currentPodHash]: [['preview:80'], true],
    });
    await web.until('one pod is its capacity', async () => (await web.decision())?.readyReplicas === 1);
    expect(podOf(await web.client().request())).toContain(stableRS);
    expect(podOf(await web.client('preview').request())).toContain(currentPodHash);

    await web.promote();
    await web.untilAsleep();
    expect(podOf(await web.client().request())).toContain(currentPodHash);
  });

  test('wakes though its Service still selects a version that has been replaced', async () => {
    const web = await newWorkload('behind', KINDS.rollout);
    await web.apply(service('web'));
    await web.create(rolloutSpec({ canary: { stableService: 'web' } }));
    await web.untilAsleep();
    const { stableRS: former } = (await web.get()).status;
    await web.patch(NEW_VERSION);
    await web.until('it is promoted', async () => (await web.get()).status.stableRS !== former);
    expect((await system.cluster.api.get('Service', 'behind', 'web')).spec.selector[VERSION]).toBe(former);
    expect(podOf(await web.client().request())).toContain((await web.get()).status.stableRS);
  });

  test.each(['web', 'source'])('is the workload, and not the Deployment %s that it refers to', async (name) => {
    const namespace = `refers-to-${name}`;
    const web = await newWorkload(namespace, KINDS.rollout);
    const source = deployment('web', { ...OPTED_IN, replicas: 0, annotations: policy({ 'max-scale': '7' }) });
    source.metadata.name = name;
    await web.apply(service('web'), source);
    await eventually('the Deployment is taken for one', () => system.bus.registry.get({ namespace, name }));

    const { selector } = source.spec;
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name };
    const { metadata } = await web.create({ selector, workloadRef, strategy: { canary: {} } });
    const [pod] = await web.untilReady(1);
    expect(sidecarOf(pod)).toBeDefined();
    await web.until('it has slept', () => web.get().then(({ spec }) => spec.replicas === 0));
    await web.untilReady(0);
    expect((await web.client().request()).status).toBe(200);
    expect(await web.record()).toMatchObject({ uid: metadata.uid, annotations: policy({ 'max-scale': '7' }) });
    expect(await system.bus.registry.get({ namespace, name: 'source' })).toBeUndefined();
    expect((await system.cluster.api.get('Deployment', namespace, name)).metadata.generation).toBe(1);

    const checked = await tidegate(['check', '-n', namespace, '--json', '--kubeconfig', system.cluster.kubeconfig]);
    expect(jsonLines(checked.stdout)).toMatchObject([
      { kind: 'Rollout', name: 'web', verdict: 'ready', enabled: true },
    ]);
    await expect(web.annotate({ window: 'wide' })).rejects.toThrow(/denied the request.*window/);

    await web.untilAsleep();
    const { code, stdout } = await system.release(`${namespace}/web`);
    expect([code, stdout]).toEqual([0, expect.stringContaining('scale it to 1')]);
    await web.untilUnrouted();
    expect(podOf(await web.client().request())).toContain((await web.get()).status.stableRS);
    expect((await system.cluster.api.get('Deployment', namespace, name)).spec.replicas).toBe(0);
  });
});

// Not beside the others: naming an operator's pod takes a look-up, which the injector gives up on a starved machine.
describe('another kind', () => {
  test('is scaled through its own object where an operator runs a Deployment for it', async () => {
    const web = await newWorkload('operated', KINDS.shop);
    await web.apply(service('web'));
    await web.create({ replicas: 1, podLabels: OPTED_IN.podLabels });
    await web.untilReady(1);
    await web.untilReplicas(0);
    await web.until('its Service has no pod', () =>
      web
        .client()
        .endpoints()
        .every(({ pod }) => pod === 'activator'),
    );
    expect(podOf(await web.client().request())).toMatch(/^web-server-/);
    expect(new Set(web.writes('scale').map(({ objectRef }) => objectRef.resource))).toEqual(new Set(['shops']));
    expect(await web.events('OwnedByController')).toEqual([]);
  });

  test('is named if it has no scale, or is not in the cluster', async () => {
    const web = await newWorkload('no-scale', KINDS.statue);
    await web.create(deployment('web', OPTED_IN).spec);
    expect((await web.untilEvent('NoScale')).message).toContain('Statue of test.example/v1 has no scale subresource');
    await actuator.waitFor(/The cluster has no Ghost of absent.example\/v1/);
    const metrics = await (await fetch(`http://${await actuator.addressOf('admin')}/metrics`)).text();
    const usable = (kind: string) => new RegExp(`workload_kind_usable.*"${kind}\\..* (\\d)`).exec(metrics)?.[1];
    expect(['Rollout', 'Statue', 'Ghost'].map(usable)).toEqual(['1', '0', '0']);

    const checked = await tidegate([
      'check',
      '-n',
      'no-scale',
      '--kubeconfig',
      system.cluster.kubeconfig,
      ...kindFlags,
    ]);
    expect(checked.stdout).toMatch(/Statue no-scale\/web: unsupported.*\n {2}no-scale/);
    expect(checked.stderr).toContain('The cluster has no Ghost');
  });
});

test('a kind of another shape is scaled once its CRD comes, and can be released after it has left the list', async () => {
  await actuator.waitFor(/The cluster has no Factory/);
  await define(definitionOf(KINDS.factory, '.spec.size'));
  const web = await newWorkload('late', KINDS.factory);
  await web.apply(service('web'));
  await web.create({ size: 1, line: { pod: deployment('web', OPTED_IN).spec.template } }, { 'min-scale': '2' });
  expect((await web.untilReady(2)).map(sidecarOf)).toEqual([expect.anything(), expect.anything()]);
  await web.annotate({ 'min-scale': '0' });
  await web.untilAsleep();

  await startActuator();
  expect((await web.client().request()).status).toBe(200);
  await web.untilAsleep();

  await startActuator([]);
  await actuator.waitFor(/late\/web.*no longer listed/);
  expect(await web.slices()).toHaveLength(1);
  expect((await system.release('late/web')).code).toBe(0);
  expect((await web.get()).spec.size).toBe(1);
  await web.until('it is forgotten', async () => (await web.record()) === undefined);
});

test('the chart has granted all that was asked for', () => {
  const refused = system.cluster.audit().filter(({ responseStatus }) => responseStatus?.code === 403);
  expect(refused.map(({ verb, requestURI }) => `${verb} ${requestURI}`)).toEqual([]);
});
