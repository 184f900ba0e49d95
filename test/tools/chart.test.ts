// What the chart renders. test/kubernetes installs it.
import { PROJECT_ROOT, startProcess, tidegate } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { parseManifests } from '../kubernetes/support/api.ts';

const CHART = `${PROJECT_ROOT}deploy/chart`;
const SERVICES = ['activator', 'actuator', 'aggregator', 'gateway', 'injector', 'queue-watcher'];

const helm = (args: string[], values: object = {}) =>
  startProcess('helm', [...args, CHART, '--namespace=scaling', '--values=-'], { input: JSON.stringify(values) }).exited;

async function render(values: object = {}) {
  const { code, stdout, stderr } = await helm(['template', 'tidegate'], values);
  if (code !== 0) throw new Error(stderr);
  const objects = parseManifests(stdout);
  const find = (kind: string, component: string) =>
    objects.find((object) => object.kind === kind && object.metadata.name === `tidegate-${component}`);
  const pod = (component: string) =>
    (find('Deployment', component) ?? find('StatefulSet', component)).spec.template.spec;
  return {
    text: stdout,
    find,
    pod,
    all: (kind: string) => objects.filter((object) => object.kind === kind),
    container: (component: string) => pod(component).containers[0],
  };
}

const OWN_NATS = {
  enabled: false,
  external: {
    url: 'tls://a.example:4222,tls://b.example:4222',
    existingSecret: 'bus',
    credsKey: 'user.creds',
    caKey: 'ca.crt',
  },
};

describe('by default', () => {
  test('it passes helm lint', async () => {
    expect(await helm(['lint', '--strict'])).toMatchObject({ code: 0 });
  });

  test('it renders the same text every time, with no secret in it', async () => {
    const [first, second] = await Promise.all([render(), render()]);
    expect(second.text).toBe(first.text);
    expect(first.all('Secret').map(({ data, stringData }) => data ?? stringData)).toEqual(Array(4).fill(undefined));
  });

  test('each service has two copies, probes, a memory limit, a disruption budget and its own account', async () => {
    const { find, pod, container } = await render();
    for (const name of SERVICES) {
      const { spec } = find('Deployment', name);
      expect(spec.replicas).toBe(2);
      expect(find('PodDisruptionBudget', name).spec).toEqual({ maxUnavailable: 1, selector: spec.selector });
      expect(pod(name).serviceAccountName).toBe(`tidegate-${name}`);
      expect(find('ServiceAccount', name).automountServiceAccountToken).toBe(['actuator', 'injector'].includes(name));
      expect(container(name)).toMatchObject({
        readinessProbe: { httpGet: { path: '/readyz' } },
        livenessProbe: { httpGet: { path: '/healthz' } },
        resources: { limits: { memory: expect.any(String) } },
      });
    }
  });

  test("no role has a wildcard, changes a workload's spec, or reaches a Secret but by name", async () => {
    const { all } = await render();
    const rules = [...all('ClusterRole'), ...all('Role')].flatMap((role) => role.rules);
    const on = (resource: string) => rules.filter(({ resources }) => resources.includes(resource));
    expect(JSON.stringify(rules)).not.toContain('*');
    expect(
      all('ClusterRole').flatMap(({ rules }) => rules.filter(({ resources }) => resources.includes('secrets'))),
    ).toEqual([
      { apiGroups: [''], resources: ['secrets'], resourceNames: ['tidegate-report-key'], verbs: ['create', 'patch'] },
    ]);
    expect(on('secrets').flatMap(({ resourceNames }) => resourceNames)).toEqual([
      'tidegate-report-key',
      'tidegate-injector',
      'tidegate-gateway',
      'tidegate-nats',
      'tidegate-reports',
    ]);
    expect(new Set(on('deployments').flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list', 'watch']));
  });
});

test('the actuator and the injector get the same policy defaults, as they were written', async () => {
  const { container } = await render({
    defaults: { 'min-scale': null, 'max-scale-limit': 2_000_000, target: 0.5, 'ignore-paths': '/a,/$(b)' },
  });
  for (const name of ['actuator', 'injector']) {
    expect(container(name).args.filter((arg) => arg.startsWith('--default='))).toEqual(
      ['ignore-paths=/a,/$$(b)', 'max-scale=100', 'max-scale-limit=2000000', 'target=0.5'].map(
        (pair) => `--default=${pair}`,
      ),
    );
  }
});

test('with existing Secrets, nothing is generated and nothing may write them', async () => {
  const { text, all, pod, find } = await render({
    nats: { existingSecret: 'bus' },
    gateway: { existingSecret: 'access' },
    reports: { existingSecret: 'signing' },
  });
  expect(all('Secret').map(({ metadata }) => metadata.name)).toEqual(['tidegate-injector']);
  expect(pod('injector').initContainers).toBeUndefined();
  expect(find('Role', 'injector').rules).toHaveLength(1);
  const named = [...SERVICES, 'nats']
    .flatMap((name) => pod(name).containers[0].env)
    .map((each) => each.valueFrom?.secretKeyRef?.name);
  expect(new Set(named)).toEqual(new Set([undefined, 'bus', 'access', 'signing']));
  expect(text).not.toContain('generate-secrets');
});

describe('signatures', () => {
  const variable = (container, name: string) => container.env.find((each) => each.name === `TIDEGATE_${name}`);

  test.each([
    [{}, 'false'],
    // As `helm upgrade --reuse-values` leaves it.
    [{ reports: null }, 'false'],
    [{ reports: { signatures: 'required' } }, 'true'],
  ])('with %j, the services that need the secret have it, and required is %s', async (values, isRequired) => {
    const { container } = await render(values);
    const holders = SERVICES.filter((name) => variable(container(name), 'REPORT_SECRET'));
    expect(holders).toEqual(['activator', 'actuator', 'aggregator', 'injector', 'queue-watcher']);
    expect(variable(container('aggregator'), 'REQUIRE_SIGNATURES').value).toBe(isRequired);
  });

  test('where they are disabled, nothing has a right to Secrets of other namespaces', async () => {
    const { all, text } = await render({ reports: { signatures: 'disabled' } });
    expect(JSON.stringify(all('ClusterRole'))).not.toContain('secrets');
    expect(text).not.toMatch(/REPORT_SECRET|tidegate-reports/);
  });
});

describe('history', () => {
  const volume = (size: string) => ({ nats: { persistence: { size } } });

  test.each([
    [{}, '35d', '320Mi'],
    // As `helm upgrade --reuse-values` leaves it.
    [{ history: null }, '35d', '320Mi'],
    [{ history: { retention: '400d', size: '100M' } }, '400d', '95Mi'],
    [{ history: { retention: 0 } }, '0', '320Mi'],
    [{ history: { size: '1Gi' }, ...volume('4864Mi') }, '35d', '1024Mi'],
    [volume('1.5Gi'), '35d', '192Mi'],
    [volume('10G'), '35d', '2192Mi'],
    [volume('1e10'), '35d', '2192Mi'],
    [volume('2147483648'), '35d', '320Mi'],
    [volume('2147483648000m'), '35d', '320Mi'],
    [volume('1Ti'), '35d', '261952Mi'],
    [volume('512Mi'), '0', undefined],
    [{ nats: { persistence: { enabled: false } } }, '35d', undefined],
    [{ nats: OWN_NATS }, '35d', undefined],
    [{ nats: OWN_NATS, history: { size: '20Gi' } }, '35d', '20480Mi'],
  ])('with %j, the retention is %s and the size %s', async (values, retention, size) => {
    const { args } = (await render(values)).container('aggregator');
    expect(args.filter((arg) => arg.startsWith('--history-'))).toEqual([
      `--history-retention=${retention}`,
      ...(size ? [`--history-size=${size}`] : []),
    ]);
  });

  test('changes nothing about NATS, so that an upgrade neither restarts it nor touches its volumes', async () => {
    const [usual, other] = await Promise.all([render(), render({ history: { retention: '7d', size: '64Mi' } })]);
    expect(other.find('StatefulSet', 'nats')).toEqual(usual.find('StatefulSet', 'nats'));
  });

  test('says so where the volume has no room for it', async () => {
    const { stdout } = await helm(
      ['install', 'tidegate', '--dry-run=client', '--kubeconfig=/dev/null'],
      volume('512Mi'),
    );
    expect(stdout).toContain("No history is recorded, since NATS' volume of 512Mi has no room to spare");
  });
});

test("with the user's own NATS, none is installed and only the named files are mounted", async () => {
  const { all, pod, container } = await render({ nats: OWN_NATS });
  expect([...all('StatefulSet'), ...all('ConfigMap')]).toEqual([]);
  expect(container('injector').args).toContain(`--sidecar-nats=${OWN_NATS.external.url}`);
  expect(container('aggregator').args).toEqual(
    expect.arrayContaining([`--nats=${OWN_NATS.external.url}`, '--nats-creds=/etc/tidegate/nats/creds']),
  );
  expect(pod('aggregator').volumes[0].secret).toEqual({
    secretName: 'bus',
    items: [
      { key: 'ca.crt', path: 'ca' },
      { key: 'user.creds', path: 'creds' },
    ],
  });
});

test("the aggregators' HPA takes the place of their replicas", async () => {
  const { find } = await render({ aggregator: { autoscaling: { enabled: true, maxReplicas: 5 } } });
  expect(find('Deployment', 'aggregator').spec).not.toHaveProperty('replicas');
  expect(find('HorizontalPodAutoscaler', 'aggregator').spec).toMatchObject({ minReplicas: 2, maxReplicas: 5 });
});

test("the activator's NetworkPolicy covers the ports that the actuator gives out, and always admits the actuator", async () => {
  const [from, metricsFrom] = [[{ ipBlock: { cidr: '192.0.2.0/24' } }], [{ ipBlock: { cidr: '198.51.100.0/24' } }]];
  const { find, container } = await render({
    activator: { ports: { first: 30_000, last: 30_099 }, networkPolicy: { from, metricsFrom } },
  });
  expect(container('actuator').args).toContain('--activator-ports=30000-30099');
  expect(find('NetworkPolicy', 'activator').spec.ingress).toEqual([
    { ports: [{ protocol: 'TCP', port: 30_000, endPort: 30_099 }], from },
    {
      ports: [{ protocol: 'TCP', port: 9090 }],
      from: [{ podSelector: find('Deployment', 'actuator').spec.selector }, ...metricsFrom],
    },
  ]);
});

test('the queue watcher allows nothing until told, and then the listed servers and those in its Secret', async () => {
  const allowed = async (queueWatcher: object) =>
    (await render({ queueWatcher })).container('queue-watcher').env.find(({ name }) => name === 'TIDEGATE_ALLOW')
      ?.value;
  expect(await allowed({})).toBeUndefined();
  expect(
    await allowed({ allow: ['beanstalk://a.example:11300', 'nats://b.example:4222'], allowSecret: 'queues' }),
  ).toBe('beanstalk://a.example:11300 nats://b.example:4222 $(SECRET_ALLOW)');
});

test("the queue watcher's Secret of files is mounted where the docs say", async () => {
  const { pod, container } = await render({ queueWatcher: { filesSecret: 'metrics-access' } });
  const { name } = container('queue-watcher').volumeMounts.find(
    ({ mountPath }) => mountPath === '/etc/tidegate/servers',
  );
  expect(pod('queue-watcher').volumes).toContainEqual({ name, secret: { secretName: 'metrics-access' } });
});

test("a service's own settings win over those for all pods", async () => {
  const { pod, container } = await render({
    image: { repository: 'registry.example/tidegate', digest: `sha256:${'a'.repeat(64)}` },
    pods: { nodeSelector: { pool: 'system' }, podSecurityContext: { runAsUser: null } },
    activator: { nodeSelector: { pool: 'edge' } },
  });
  expect([pod('activator').nodeSelector, pod('nats').nodeSelector]).toEqual([{ pool: 'edge' }, { pool: 'system' }]);
  expect(pod('gateway').securityContext).not.toHaveProperty('runAsUser');
  expect(container('injector').args).toContain(`--sidecar-image=registry.example/tidegate@sha256:${'a'.repeat(64)}`);
});

test('every flag that it can render is one that the service has', async () => {
  const { container } = await render({
    nats: { ...OWN_NATS, external: { ...OWN_NATS.external, certKey: 'tls.crt', keyKey: 'tls.key' } },
    gateway: { tlsSecret: 'tls' },
    injector: { sidecarSecret: 'sidecar' },
    history: { size: '1Gi' },
  });
  for (const name of SERVICES) {
    const known = (await tidegate([name, '--help'])).stdout.match(/--[a-z-]+/g);
    expect(known, name).toEqual(expect.arrayContaining(container(name).args.map((arg) => arg.split('=')[0])));
  }
});

test.each([
  [{ activator: { replica: 3 } }, /replica/],
  [{ nats: { replicas: 2 } }, /nats.replicas/],
  [{ nats: { enabled: false } }, /nats.external.url must name/],
  [{ nats: { enabled: false, external: { url: 'nats://user:password@a.example' } } }, /nats.external.url/],
  [{ nats: { enabled: false, external: { url: 'tls://a.example', caKey: 'ca.crt' } } }, /needs an existingSecret/],
  [{ activator: { ports: { first: 30_000 } } }, /first is above/],
  [{ queueWatcher: { allow: ['jobs.example'] } }, /queueWatcher.allow/],
  [{ history: { size: '321Mi' } }, /volume of 2048Mi can spare 320Mi.*at least 2052Mi/s],
  [{ history: { size: '1GB' } }, /history.size must be a quantity/],
  [{ history: { size: '0' } }, /history.size must be at least 1Mi/],
  [{ history: { retention: 7 } }, /history.retention must be whole hours or days/],
  [{ history: { retention: '401d' } }, /from 1h to 400d/],
  [{ nats: { persistence: { size: 'big' } } }, /nats.persistence.size must be a quantity/],
])('%j is refused, with the cause', async (values, cause) => {
  await expect(render(values)).rejects.toThrow(cause);
});
