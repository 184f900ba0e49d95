import { describe, expect, it } from 'vitest';
import { planAdoption } from './adoption-plan.ts';
import { applyChange } from './apply-change.ts';
import { autoscaler, limitRange, networkPolicy, quota, service, workload } from './test-support/objects.ts';
import { among, namespace } from './test-support/surroundings.ts';

const web = (options = {}) => workload('web', { enabled: false, ...options });
const plan = (objects, options = {}) => planAdoption(objects[0], among(...objects), options);
const unnamed = (...numbers) => ({ ports: numbers.map((containerPort) => ({ containerPort })) });
const http = { name: 'http', containerPort: 8080 };
const byName = (...names) => service(names.map((name, index) => ({ name, port: 7000 + index, targetPort: name })));
const numeric = service([{ port: 80, targetPort: 8080 }]);
const quic = { name: 'quic', containerPort: 8080, protocol: 'UDP' };
const withUdp = service([
  { port: 80, targetPort: 'http' },
  { port: 8080, protocol: 'UDP' },
]);
const headless = service(undefined, { clusterIP: 'None' });
const redirect = { capture: 'redirect' };
const scraped = { 'prometheus.io/scrape': 'true' };
const monitor = (kind, spec) => ({ kind, metadata: { name: 'web' }, spec });
const unlimitedSidecar = web({
  template: { 'sidecar-cpu-limit': 'none' },
  container: { resources: { limits: { cpu: '1' } } },
});
const lockedDown = networkPolicy({
  policyTypes: ['Ingress', 'Egress'],
  ingress: [{ from: [{ podSelector: { matchLabels: { app: 'frontend' } } }], ports: [{ port: 8080 }] }],
});

const FIXABLE = [
  ['a named port', [web(), service()], 'ready', []],
  ['a numeric targetPort', [web(), numeric], 'needs-changes', ['numeric-target-port']],
  [
    'no targetPort and an unnamed port',
    [web(unnamed(7070)), service([{ port: 7070 }])],
    'needs-changes',
    ['numeric-target-port'],
  ],
  ['a numeric targetPort, with redirect', [web(unnamed(8080)), numeric], 'ready', [], redirect],
  [
    'no declared port',
    [web({ ports: undefined, container: { ports: undefined } }), numeric],
    'needs-changes',
    ['ambiguous-port', 'numeric-target-port'],
  ],
  [
    'HTTP and gRPC by name',
    [web({ ports: [http, { name: 'grpc', containerPort: 9000 }] }), byName('http', 'grpc')],
    'ready',
    [],
  ],
  [
    'HTTP and gRPC by number',
    [
      web(unnamed(9898, 9999)),
      service([
        { name: 'http', port: 9898 },
        { name: 'grpc', port: 9999 },
      ]),
    ],
    'needs-changes',
    ['ambiguous-port', 'numeric-target-port'],
  ],
  [
    'a second port that only its Service calls HTTP',
    [
      web({ ports: [http, { name: 'api', containerPort: 9000 }] }),
      service([
        { port: 80, targetPort: 'http' },
        { port: 81, targetPort: 'api', appProtocol: 'kubernetes.io/h2c' },
      ]),
    ],
    'needs-changes',
    ['unproxied-port'],
  ],
  [
    'TLS and metrics beside HTTP',
    [
      web({ ports: [http, { name: 'https', containerPort: 8443 }, { name: 'metrics', containerPort: 9090 }] }),
      byName('http', 'https', 'metrics'),
    ],
    'needs-changes',
    ['unproxied-port'],
  ],
  [
    'UDP beside HTTP',
    [
      web(),
      service([
        { port: 80, targetPort: 'http' },
        { port: 8125, protocol: 'UDP' },
      ]),
    ],
    'needs-changes',
    ['unproxied-port'],
  ],
  [
    'a headless Service',
    [web({ kind: 'StatefulSet' }), headless],
    'needs-changes',
    ['headless-bypass', 'headless-service'],
  ],
  [
    'a headless Service, with redirect',
    [web({ kind: 'StatefulSet' }), headless],
    'ready',
    ['headless-service'],
    redirect,
  ],
  [
    'a Service shared by number',
    [web(unnamed(8080)), workload('v2', { enabled: false, ...unnamed(8080), podLabels: { app: 'web' } }), numeric],
    'needs-changes',
    ['numeric-target-port', 'shared-service'],
  ],
  [
    'a Service shared under two names',
    [web(), workload('v2', { ports: [{ name: 'web', containerPort: 8080 }], podLabels: { app: 'web' } }), numeric],
    'needs-changes',
    ['numeric-target-port', 'shared-service'],
  ],
  [
    'a node-local Service',
    [web(), service(undefined, { externalTrafficPolicy: 'Local' })],
    'ready',
    ['node-local-service'],
  ],
  ['no Service, with redirect', [web()], 'ready', ['nothing-wakes'], redirect],
  ['UDP on the number of its HTTP port', [web(), withUdp], 'needs-changes', ['unproxied-port']],
  [
    'that UDP port ignored by name',
    [web({ ports: [http, quic], template: { 'ignore-ports': 'quic' } }), withUdp],
    'ready',
    [],
  ],
  [
    'an HPA',
    [web({ container: { resources: { requests: { cpu: '1' } } } }), service(), autoscaler()],
    'needs-changes',
    ['other-autoscaler', 'setting-differs'],
  ],
  [
    'a strict NetworkPolicy',
    [web(), service(), lockedDown],
    'needs-changes',
    ['sidecar-port-blocked', 'nats-blocked', 'activator-blocked'],
  ],
  ['a mesh', [web(), service(), namespace({ 'istio-injection': 'enabled' })], 'ready', ['mesh', 'mesh-ports']],
  [
    'a mesh, with redirect',
    [web(), numeric, namespace({ 'istio-injection': 'enabled' })],
    'needs-changes',
    ['redirect-in-mesh', 'mesh', 'mesh-ports', 'numeric-target-port'],
    redirect,
  ],
  [
    "the sidecar's port",
    [web({ ports: [http, { name: 'peers', containerPort: 15301 }] }), service()],
    'needs-changes',
    ['port-collision'],
  ],
  [
    'a quota on CPU limits, and a sidecar that is told to have none',
    [unlimitedSidecar, service(), quota({ 'limits.cpu': '20' })],
    'needs-changes',
    ['quota-needs-cpu-limit'],
  ],
  [
    'that quota and a default limit',
    [unlimitedSidecar, service(), quota({ 'limits.cpu': '20' }), limitRange({ default: { cpu: 1 } })],
    'ready',
    [],
  ],
  [
    'a release behind it',
    [web({ metadata: { annotations: { 'status.tidegate.dev/released': 'yes' } } }), service()],
    'needs-changes',
    ['released'],
  ],
  ['replicas', [web({ replicas: 3 }), service()], 'ready', ['replicas-in-manifest']],
  [
    'its own preStop',
    [web({ container: { lifecycle: { preStop: { exec: {} } } } }), service()],
    'ready',
    ['own-prestop'],
  ],
  ['a scrape by annotation', [web({ podAnnotations: scraped }), service()], 'ready', ['scrape-keeps-awake']],
  [
    "a scrape of the app's own number",
    [web({ podAnnotations: { ...scraped, 'prometheus.io/port': '8080' } }), service()],
    'ready',
    [],
  ],
  [
    'that scrape, with redirect',
    [web({ podAnnotations: { ...scraped, 'prometheus.io/port': '8080' } }), service()],
    'ready',
    ['scrape-keeps-awake'],
    redirect,
  ],
  [
    'a ServiceMonitor',
    [web(), byName('http'), monitor('ServiceMonitor', { endpoints: [{ port: 'http', path: '/stats' }] })],
    'ready',
    ['scrape-keeps-awake'],
  ],
  [
    'a PodMonitor',
    [web(), service(), monitor('PodMonitor', { podMetricsEndpoints: [{ port: 'http' }] })],
    'ready',
    ['scrape-keeps-awake'],
  ],
  [
    'a PodMonitor for another port',
    [web(), service(), monitor('PodMonitor', { podMetricsEndpoints: [{ port: 'metrics' }] })],
    'ready',
    [],
  ],
];

describe('a workload with', () => {
  it.each(FIXABLE)('%s gets its verdict, and is ready after its steps', (_, objects, verdict, codes, options = {}) => {
    const before = plan(objects, options);
    expect([before.verdict, [...new Set(before.findings.map(({ code }) => code))]]).toEqual([verdict, codes]);

    const state = before.steps.reduce(
      (now, { change }) => (change ? applyChange(now, change) : now),
      among(...objects),
    );
    const after = planAdoption(state.workloads[0], state);
    expect(after).toMatchObject({ verdict: 'ready', sidecar: before.sidecar });
    expect(after.steps.filter(({ change }) => change)).toEqual([]);
  });

  it.each([
    ['only a database port', [web(unnamed(6379)), service([{ name: 'tcp-redis', port: 6379 }])], 'no-http-port'],
    [
      'a port that its Service calls raw TCP',
      [web(unnamed(7000)), service([{ port: 7000, appProtocol: 'tcp' }])],
      'no-http-port',
    ],
    ["the node's network", [web({ podSpec: { hostNetwork: true } }), service()], 'host-network'],
    ['a pod on every node', [web({ kind: 'DaemonSet' }), service()], 'unsupported-kind'],
  ])('%s is unsupported', (_, objects, code) => {
    const { verdict, findings, steps } = plan(objects);
    expect([verdict, findings.at(-1).code, steps]).toEqual(['unsupported', code, []]);
  });

  it.each([
    ['no Service', [web()], 'no-service'],
    [
      'two ports that tell nothing',
      [web(unnamed(7000, 7001)), service([{ port: 7000 }, { port: 7001 }])],
      'ambiguous-port',
    ],
    ['a headless Service in a mesh', [web(), headless, namespace({ 'istio-injection': 'enabled' })], 'headless-bypass'],
    ['a bad policy', [web({ policy: { window: '1s' } }), service()], 'invalid-policy'],
  ])('%s is not told to opt in before a person has settled that', (_, objects, code) => {
    const { verdict, steps } = plan(objects);
    expect([verdict, steps]).toEqual([
      'needs-changes',
      [{ stage: 'network', optional: false, description: expect.stringContaining(code) }],
    ]);
  });
});

it('allows traffic first, names the port in every pod before the Service asks for it, and deletes the HPA last', () => {
  const v2 = workload('v2', { enabled: false, ...unnamed(8080), podLabels: { app: 'web' } });
  const { steps } = plan([
    web({ ...unnamed(8080), podAnnotations: scraped, policy: { 'count-requests': 'true' } }),
    v2,
    autoscaler(),
    numeric,
    lockedDown,
  ]);
  expect(steps.at(-2).stage).toBe('shadow');
  expect(
    steps
      .filter(({ change }) => change)
      .map(
        ({ change, optional }) => `${change.action} ${change.target.kind} ${change.target.name}${optional ? '?' : ''}`,
      ),
  ).toEqual([
    'create NetworkPolicy web-tidegate-sidecar',
    'create NetworkPolicy web-tidegate-nats',
    'create NetworkPolicy web-tidegate-activator?',
    'patch Deployment web',
    'patch Deployment v2',
    'patch Service web',
    'patch Deployment web',
    'patch Deployment web',
    'delete HorizontalPodAutoscaler web',
  ]);
  expect(steps[0].change.object.spec.ingress).toEqual([
    { from: lockedDown.spec.ingress[0].from, ports: [{ protocol: 'TCP', port: 15301 }] },
  ]);
  expect(steps[6].change.patch.metadata.annotations).toEqual({
    'tidegate.dev/min-scale': '2',
    'tidegate.dev/max-scale': '9',
    'tidegate.dev/cpu-target': '80%',
    'tidegate.dev/scale-down-delay': '5m',
  });
});

it("deletes KEDA's ScaledObject, not the HPA that it would make again", () => {
  const owned = {
    ...autoscaler(),
    metadata: { name: 'keda-hpa-web', ownerReferences: [{ kind: 'ScaledObject', name: 'web', controller: true }] },
  };
  expect(plan([web(), service(), owned]).steps.at(-1).change).toEqual({
    action: 'delete',
    target: { kind: 'ScaledObject', name: 'web' },
  });
});

it('adds a NetworkPolicy that replaces none, and isolates no pod that was open', () => {
  const subject = web({ podLabels: { tier: 'front' } });
  subject.spec.selector = { matchLabels: { app: 'web' } };
  const earlier = networkPolicy(
    { podSelector: { matchLabels: { tier: 'front' } }, ingress: [{ ports: [{ port: 8080 }] }] },
    'web-tidegate-sidecar',
  );
  expect(plan([subject, service(), earlier]).steps[0].change.object).toMatchObject({
    metadata: { name: 'web-tidegate-sidecar-2' },
    spec: { podSelector: { matchLabels: { app: 'web', tier: 'front' } } },
  });
});

it("adds to the ports that already skip a mesh, the namespace's included", () => {
  const meshed = namespace({}, { 'linkerd.io/inject': 'enabled', 'config.linkerd.io/skip-outbound-ports': '25, 3306' });
  expect(plan([web(), service(), meshed]).steps[0].change.patch.spec.template.metadata.annotations).toEqual({
    'config.linkerd.io/skip-inbound-ports': '15300',
    'config.linkerd.io/skip-outbound-ports': '25,3306,4222',
  });
});

it('never tells a workload in a mesh to use both ways of capture', () => {
  const { steps } = plan([web(), numeric, namespace({ 'istio-injection': 'enabled' })], redirect);
  expect(steps.flatMap(({ description }) => description.match(/Use \S+ capture/g) ?? [])).toEqual([
    'Use named-port capture',
  ]);
});
