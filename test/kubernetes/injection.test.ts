// The webhook and `tidegate check`, against the real API server.

import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { startInjector } from '@tidegate/injector';
import { connectKubernetes } from '@tidegate/kubernetes';
import { Metrics } from '@tidegate/runtime';
import { eventually, jsonLines, quietLog, startProcess, tidegate } from '@tidegate/testing';
import { sidecarOf } from '@tidegate/workload-rules';
import { autoscaler, limitRange, networkPolicy, quota, service, workload } from '@tidegate/workload-rules/test-support';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { pathOf, run, startCluster } from './support/index.ts';

const [MUTATING, VALIDATING] = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'];
const SYSTEM = 'tidegate-system';
let cluster;
let client;
let replicas = [];

const startReplica = (name, certificate = {}, metrics = new Metrics()) =>
  startInjector({
    client,
    address: { host: cluster.hostAddress, port: 0 },
    certificate: {
      secret: { namespace: SYSTEM, name },
      webhookConfiguration: name,
      hosts: [cluster.hostAddress],
      intervalMs: 300,
      ...certificate,
    },
    sidecar: { image: 'inert', nats: ['nats://nats:4222'], credentials: { user: 'sidecar', password: 'secret' } },
    defaults: {},
    log: quietLog,
    metrics,
  });

/** Unlike the chart's, these fail closed, so a certificate that the API server does not trust fails the test. */
function configuration(kind, name, { address }, path, rule, objectSelector = {}) {
  const webhook = {
    name: `${path}.tidegate.dev`,
    clientConfig: { url: `https://${address.host}:${address.port}/${path}` },
    rules: [{ apiVersions: ['v1'], ...rule }],
    objectSelector,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 30,
  };
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name }, webhooks: [webhook] };
}

const forPods = (name, replica, matchLabels) =>
  configuration(
    MUTATING,
    name,
    replica,
    'mutate',
    { apiGroups: [''], resources: ['pods'], operations: ['CREATE'] },
    { matchLabels },
  );

const configurations = () => [
  forPods('tidegate', replicas[0], { 'tidegate.dev/enabled': 'true' }),
  configuration(VALIDATING, 'tidegate', replicas[1], 'validate', {
    apiGroups: ['apps'],
    resources: ['deployments', 'deployments/scale', 'statefulsets'],
    operations: ['CREATE', 'UPDATE', 'DELETE'],
  }),
];

const inert = (name, options = {}) =>
  workload(name, { ...options, container: { image: 'inert', ...options.container } });
const dryRun = (object) => cluster.api.call('POST', `${pathOf(object.kind, 'default')}?dryRun=All`, object);
const barePod = (labels) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'bare', labels },
  spec: inert('bare').spec.template.spec,
});

async function untilBothAreCalled() {
  await eventually(
    'pods are reviewed',
    async () => (await dryRun(barePod({ 'tidegate.dev/enabled': 'true' }))).metadata.annotations,
  );
  const refusal = () =>
    dryRun(inert('bad', { policy: { window: 'wide' } })).then(
      () => false,
      ({ message }) => /denied the request/.test(message),
    );
  await eventually('workloads are reviewed', refusal);
}

const firstPod = (namespace, app) =>
  eventually(`${app} has a pod`, async () => (await cluster.api.list('Pod', namespace, `app=${app}`))[0], {
    intervalMs: 200,
    timeoutMs: 90_000,
  });

async function servedBy({ address }) {
  const socket = connect({ ...address, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const { fingerprint } = socket.getPeerX509Certificate();
  socket.destroy();
  return fingerprint;
}

beforeAll(async () => {
  cluster = await startCluster();
  client = connectKubernetes({ kubeconfig: cluster.kubeconfig });
  await cluster.createNamespace(SYSTEM);
  replicas = await Promise.all([startReplica('tidegate'), startReplica('tidegate')]);
  await cluster.api.apply(configurations());
  await untilBothAreCalled();
});

afterAll(async () => {
  await Promise.all(replicas.map((replica) => replica.close()));
  client?.close();
  await cluster?.close();
});

describe('the certificate', () => {
  it('is one and the same for two replicas that start together, and both become ready', async () => {
    expect(await servedBy(replicas[0])).toBe(await servedBy(replicas[1]));
    await eventually('both are ready', () => replicas.every((replica) => replica.whyNotReady() === undefined));
  });

  it('comes back unchanged after its Secret is deleted and the webhook configurations are replaced', async () => {
    const before = await servedBy(replicas[0]);
    await Promise.all([
      cluster.api.delete('Secret', SYSTEM, 'tidegate'),
      ...[MUTATING, VALIDATING].map((kind) => cluster.api.delete(kind, undefined, 'tidegate')),
    ]);
    await cluster.api.apply(configurations());
    for (const kind of [MUTATING, VALIDATING]) {
      const bundle = await eventually(
        'it is published',
        async () => (await cluster.api.get(kind, undefined, 'tidegate')).webhooks[0].clientConfig.caBundle,
      );
      expect(new X509Certificate(atob(bundle)).fingerprint).toBe(before);
    }
    await eventually('it is stored', () => cluster.api.get('Secret', SYSTEM, 'tidegate'));
    await untilBothAreCalled();
  });

  it('is renewed with no failed review', async () => {
    // Asking for a longer lifetime ages the stored certificate, with no clock to wait for.
    const YEAR_MS = 365 * 86_400_000;
    const old = await startReplica('renewal');
    const pod = barePod({ renewal: 'true' });
    const reviewAt = async (replica) => {
      await cluster.api.apply(forPods('renewal', replica, pod.metadata.labels));
      await eventually('it is ready', () => replica.whyNotReady() === undefined);
    };
    await reviewAt(old);
    await eventually('the API server trusts it', () => dryRun(pod));
    const first = await servedBy(old);

    // With a quarter of its life left, a successor is published but not served.
    const renewing = await startReplica('renewal', { lifetimeMs: 4 * YEAR_MS });
    await eventually('it is ready', () => renewing.whyNotReady() === undefined);
    const { caBundle } = (await cluster.api.get(MUTATING, undefined, 'renewal')).webhooks[0].clientConfig;
    expect([atob(caBundle).match(/BEGIN/g).length, await servedBy(renewing)]).toEqual([2, first]);
    await dryRun(pod);

    // With a tenth left, the successor is served, and the API server accepts it.
    const metrics = new Metrics();
    const failures = [];
    const switched = await startReplica('renewal', { lifetimeMs: 10 * YEAR_MS }, metrics);
    await reviewAt(switched);
    expect(await servedBy(switched)).not.toBe(first);
    await eventually('it has answered a review', async () => {
      await dryRun(pod).catch((error) => failures.push(error.message));
      return /reviews_total{/.test(await metrics.metrics());
    });
    expect(failures).toEqual([]);
    await cluster.api.delete(MUTATING, undefined, 'renewal');
    await Promise.all([old, renewing, switched].map((replica) => replica.close()));
  });
});

describe('pods', () => {
  const restricted = {
    podSpec: { securityContext: { runAsNonRoot: true, runAsUser: 1000 } },
    container: {
      securityContext: {
        allowPrivilegeEscalation: false,
        capabilities: { drop: ['ALL'] },
        seccompProfile: { type: 'RuntimeDefault' },
      },
    },
  };
  beforeAll(() => cluster.createNamespace('strict', { 'pod-security.kubernetes.io/enforce': 'restricted' }));

  it('pass the restricted Pod Security Standard with their sidecar, and get credentials with no Secret', async () => {
    await cluster.api.apply(inert('web', restricted), 'strict');
    const [, proxy] = (await firstPod('strict', 'web')).spec.containers;
    expect(proxy.args).toContain('$(POD_NAMESPACE)/web');
    expect(proxy.env).toContainEqual({ name: 'TIDEGATE_NATS_PASSWORD', value: 'secret' });
    await expect(cluster.api.call('POST', pathOf('Pod', 'strict'), barePod({}))).rejects.toThrow(
      /violates PodSecurity/,
    );
  });

  it('start without a sidecar, and say why, once their namespace forbids redirect', async () => {
    const redirected = (name) => inert(name, { ...restricted, template: { capture: 'redirect' } });
    await expect(cluster.api.apply(redirected('new'), 'strict')).rejects.toThrow(/NET_ADMIN/);

    await cluster.createNamespace('tightened');
    await cluster.api.apply(redirected('old'), 'tightened');
    const before = await firstPod('tightened', 'old');
    expect(sidecarOf(before).capture).toBe('redirect');
    await cluster.api.patch('Namespace', undefined, 'tightened', {
      metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } },
    });
    await cluster.api.patch('Deployment', 'tightened', 'old/scale', { spec: { replicas: 2 } });
    const after = await eventually('there is a second pod', async () =>
      (await cluster.api.list('Pod', 'tightened')).find((pod) => !sidecarOf(pod)),
    );
    expect(after.metadata.annotations['status.tidegate.dev/not-injected']).toMatch(/Pod Security/);
  });

  it('of a StatefulSet get a sidecar, and those of a queue worker none', async () => {
    const policy = { 'queue-uri': 'beanstalk://queue:11300/jobs', 'target-messages-per-worker': '5' };
    await cluster.api.apply([inert('store', { kind: 'StatefulSet' }), inert('worker', { policy })]);
    expect((await firstPod('default', 'store')).spec.containers[1].args).toContain('$(POD_NAMESPACE)/store');
    expect(sidecarOf(await firstPod('default', 'worker'))).toBeUndefined();
  });
});

describe("the sidecar's resources", () => {
  const guaranteed = { limits: { cpu: '2', memory: '1Gi' } };
  const burstable = { requests: { cpu: '250m', memory: '256Mi' }, limits: { cpu: '500m', memory: '512Mi' } };
  const web = (resources, options = {}) => inert('web', { container: { resources }, replicas: 0, ...options });
  const ratio = { maxLimitRequestRatio: { cpu: '2.2', memory: '3' } };
  const pinned = { template: { 'sidecar-cpu-request': '20m' } };
  const budget = { podSpec: { resources: guaranteed } };
  const spentBudget = { podSpec: { resources: burstable } };
  let namespaces = 0;

  /** What the API server makes of a pod through the webhook, and of one through `inject`, and what `check` foresees. */
  async function admit(deployment, objects) {
    const namespace = await cluster.createNamespace(`resources-${namespaces++}`);
    await cluster.api.apply([...objects, deployment, service()], namespace);
    // The test cluster has no quota controller, and the API server enforces what that writes.
    for (const { metadata, spec } of await cluster.api.list('ResourceQuota', namespace)) {
      const used = Object.fromEntries(Object.keys(spec.hard).map((key) => [key, '0']));
      await cluster.api.patch('ResourceQuota', namespace, `${metadata.name}/status`, { status: { ...spec, used } });
    }
    const owner = { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'web', uid: 'none', controller: true };
    function outcomeOf({ metadata, spec }) {
      const pod = {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { ...metadata, name: 'web', ownerReferences: [owner] },
        spec,
      };
      return cluster.api.call('POST', `${pathOf('Pod', namespace)}?dryRun=All`, pod).then(
        (admitted) => (sidecarOf(admitted) ? admitted.status.qosClass : 'no sidecar'),
        ({ message }) => (/forbidden|is invalid/.test(message) ? 'refused' : message),
      );
    }
    const input = [deployment, service(), ...objects].map((object) => JSON.stringify(object)).join('\n');
    const [injected, ...checks] = await Promise.all([
      tidegate(['inject', '-f', '-'], { input }),
      tidegate(['check', '-f', '-', '--json'], { input }),
      tidegate(['check', '-n', namespace, '--json', '--kubeconfig', cluster.kubeconfig]),
    ]);
    return {
      outcomes: [
        await outcomeOf(deployment.spec.template),
        await outcomeOf(jsonLines(injected.stdout)[0].spec.template),
      ],
      verdicts: checks.map(({ stdout }) => JSON.parse(stdout).verdict),
      isWarnedOf: injected.stderr !== '',
    };
  }

  it.each([
    ['a Guaranteed pod', 'Guaranteed', web(guaranteed), []],
    ['one with redirect', 'Guaranteed', web(guaranteed, { template: { capture: 'redirect' } }), []],
    ['one with a budget for the whole pod', 'Guaranteed', web(undefined, budget), []],
    ["one with a LimitRange's defaults", 'Guaranteed', web(), [limitRange({ default: guaranteed.limits })]],
    ['a BestEffort pod', 'BestEffort', web(), []],
    ['a minimum', 'Burstable', web(burstable), [limitRange({ min: { cpu: '100m', memory: '128Mi' } })]],
    ['a low default limit', 'Burstable', web(burstable), [limitRange({ default: { cpu: '20m' } })]],
    ['a maximum', 'Burstable', web({ requests: { memory: '32Mi' } }), [limitRange({ max: { memory: '128Mi' } })]],
    ['a ratio', 'Burstable', web(burstable), [limitRange(ratio)]],
    ['a quota on limits', 'Burstable', web(burstable), [quota({ 'limits.cpu': '20', 'limits.memory': '20Gi' })]],
    ['an annotation below a minimum', 'refused', web(burstable, pinned), [limitRange({ min: { cpu: '100m' } })]],
    ["an annotation past the pod's budget", 'refused', web(burstable, { ...pinned, ...spentBudget }), []],
    ['a maximum for the pod', 'refused', web(burstable), [limitRange({ type: 'Pod', max: { memory: '600Mi' } })]],
    ['a quota with room for the app alone', 'refused', web(burstable), [quota({ cpu: '260m' })]],
  ])('%s: %s, as check and inject foresee', async (_, outcome, deployment, objects) => {
    const verdict = outcome === 'refused' ? 'needs-changes' : 'ready';
    expect(await admit(deployment, objects)).toEqual({
      outcomes: [outcome, outcome],
      verdicts: [verdict, verdict],
      isWarnedOf: outcome === 'refused',
    });
  });
});

describe('a bad policy', () => {
  it('is refused at kubectl apply, with the reason', async () => {
    const manifest = JSON.stringify(inert('typo', { policy: { 'min-scal': '1' } }));
    await expect(cluster.kubectl(['apply', '-f', '-'], manifest)).rejects.toThrow(
      /did you mean tidegate.dev\/min-scale/,
    );
  });

  it('that got in while the webhook was away blocks no rollout, scale write or deletion', async () => {
    await cluster.api.delete(VALIDATING, undefined, 'tidegate');
    await eventually('it is admitted', () =>
      cluster.api.apply(inert('legacy', { policy: { window: 'wide' }, replicas: 0 })),
    );
    await cluster.api.apply(configurations());
    await untilBothAreCalled();

    const rollout = await startProcess('kubectl', [
      '--kubeconfig',
      cluster.kubeconfig,
      '--cache-dir=',
      'set',
      'env',
      'deployment/legacy',
      'A=1',
    ]).exited;
    expect(rollout).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Warning: Tidegate: tidegate.dev\/window must be/),
    });
    await cluster.api.patch('Deployment', 'default', 'legacy/scale', { spec: { replicas: 1 } });
    expect(sidecarOf(await firstPod('default', 'legacy'))).toBeDefined();
    await cluster.api.delete('Deployment', 'default', 'legacy');
  });
});

describe('tidegate check -n', () => {
  async function check(namespace) {
    const { code, stdout, stderr } = await tidegate([
      'check',
      '-n',
      namespace,
      '--json',
      '--kubeconfig',
      cluster.kubeconfig,
    ]);
    expect([code, stderr]).toEqual([0, '']);
    const reports = jsonLines(stdout);
    return Object.fromEntries(reports.map((report) => [report.name, report]));
  }
  const codesOf = ({ findings }) => findings.map(({ code }) => code);

  it('gives commands that, run in order, adopt a workload without its Service ever lacking an endpoint', async () => {
    const namespace = await cluster.createNamespace('shop');
    const ports = [{ containerPort: 9898 }, { containerPort: 9999 }, { containerPort: 9797 }];
    const frontend = [{ podSelector: { matchLabels: { app: 'frontend' } } }];
    const objects = [
      inert('web', {
        enabled: false,
        ports,
        replicas: 2,
        policy: { 'count-requests': 'true', 'cpu-target': '500m' },
        podAnnotations: { 'prometheus.io/scrape': 'true' },
      }),
      service([
        { name: 'http', port: 9898 },
        { name: 'grpc', port: 9999 },
        { name: 'metrics', port: 9797 },
      ]),
      networkPolicy({
        policyTypes: ['Ingress', 'Egress'],
        ingress: [{ from: frontend, ports: [{ port: 9898 }, { port: 9999 }] }],
      }),
      autoscaler(),
    ];
    await cluster.api.apply(objects, namespace);
    const clients = ['http', 'grpc'].map((port) => cluster.service(namespace, 'web', port));
    const portsServed = () => clients.map((each) => [...new Set(each.endpoints().map(({ port }) => port))].join());
    await eventually('the Service has endpoints', () => portsServed().join() === '9898,9999', { timeoutMs: 90_000 });

    const { web } = await check(namespace);
    expect(web.verdict).toBe('needs-changes');
    expect(codesOf(web)).toEqual(
      expect.arrayContaining([
        'ambiguous-port',
        'unproxied-port',
        'numeric-target-port',
        'sidecar-port-blocked',
        'nats-blocked',
        'activator-blocked',
        'other-autoscaler',
        'scrape-keeps-awake',
        'replicas-in-manifest',
      ]),
    );

    let gaps = 0;
    const watch = setInterval(() => (gaps += portsServed().filter((served) => served === '').length), 5);
    const script = [
      `kubectl() { command kubectl --cache-dir=/run/kubectl "$@"; }`,
      ...web.steps.flatMap(({ commands }) => commands),
    ].join('\n');
    const outcome = await startProcess('sh', ['-e', '-c', script], { env: { KUBECONFIG: cluster.kubeconfig } }).exited;
    clearInterval(watch);
    expect([outcome, gaps]).toMatchObject([{ code: 0 }, 0]);

    await eventually('the Service leads to the sidecars', () => portsServed().join() === '15301,15302');
    const after = (await check(namespace)).web;
    expect([after.verdict, after.enabled, codesOf(after)]).toEqual(['ready', true, ['replicas-in-manifest']]);
  });

  it('finds the chart of helm create ready as it is, and so does check -f, but for its optional HPA', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'tidegate-chart-'));
    await run('helm', ['create', join(folder, 'site')]);
    const render = (...settings) =>
      run('helm', [
        'template',
        'site',
        join(folder, 'site'),
        '--skip-tests',
        '--set',
        ['image.repository=inert', ...settings].join(),
      ]);
    const [plain, scaled] = [await render(), await render('autoscaling.enabled=true')];
    rmSync(folder, { recursive: true });

    await cluster.api.apply(plain, await cluster.createNamespace('charted'));
    const { site } = await check('charted');
    expect([site.verdict, codesOf(site), site.steps[0].description]).toEqual([
      'ready',
      ['replicas-in-manifest'],
      'Opt in.',
    ]);
    const offline = JSON.parse((await tidegate(['check', '-f', '-', '--json'], { input: scaled })).stdout);
    expect([offline.verdict, codesOf(offline)]).toEqual([
      'needs-changes',
      ['other-autoscaler', 'no-resource-request', 'setting-differs'],
    ]);
  });

  it('needs only the right to read, and names a namespace that does not exist', async () => {
    const subjects = [{ kind: 'ServiceAccount', name: 'default', namespace: 'charted' }];
    const rules = [
      {
        apiGroups: ['', 'apps', 'autoscaling', 'networking.k8s.io'],
        resources: [
          'services',
          'deployments',
          'statefulsets',
          'daemonsets',
          'horizontalpodautoscalers',
          'networkpolicies',
        ],
        verbs: ['list'],
      },
    ];
    const base = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'reader' } };
    await cluster.api.apply(
      [
        { ...base, kind: 'Role', rules },
        {
          ...base,
          kind: 'RoleBinding',
          subjects,
          roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'reader' },
        },
      ],
      'charted',
    );
    const reader = await tidegate([
      'check',
      '-n',
      'charted',
      '--kubeconfig',
      await cluster.kubeconfigFor('charted', 'default'),
    ]);
    expect(reader).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/charted\/site: ready/),
      stderr: expect.stringMatching(/labels are not checked/),
    });

    const missing = await tidegate(['check', '-n', 'nowhere', '--kubeconfig', cluster.kubeconfig]);
    expect(missing).toMatchObject({ code: 2, stderr: expect.stringMatching(/there is no namespace nowhere/) });
  });
});
