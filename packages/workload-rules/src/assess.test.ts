import { describe, expect, it } from 'vitest';
import { assess } from './assess.ts';
import { constraintsOf } from './findings.ts';
import { injectSidecar } from './injection/inject.ts';
import { missingSidecar } from './injection/layout.ts';
import { matchesSelector } from './objects.ts';
import { isBypassed, podPortOf } from './routes.ts';
import { autoscaler, networkPolicy, service, workload } from './test-support/objects.ts';
import { among, namespace, sidecar } from './test-support/surroundings.ts';

const judge = (subject, ...others) => assess(subject, among(subject, ...others));
const effects = (...objects) => judge(...objects).findings.map(({ code, effect }) => `${effect} ${code}`);
const injected = ({ spec }) => injectSidecar(spec.template, { workloadName: 'web', sidecar, defaults: {} }).pod;

const redirected = workload('web', { ports: [{ containerPort: 8080 }], template: { capture: 'redirect' } });
const numeric = service([{ port: 80, targetPort: 8080 }]);
const selectorless = service(
  [{ port: 80, targetPort: 8080 }],
  { selector: undefined },
  { name: 'direct', annotations: { 'tidegate.dev/workload': 'web' } },
);

describe('routes', () => {
  it('has one for each Service port that the sidecar serves', () => {
    const ports = [
      { name: 'http', containerPort: 8080 },
      { name: 'grpc', containerPort: 9000 },
      { name: 'metrics', containerPort: 9090 },
    ];
    const both = service(ports.map(({ name }, index) => ({ name, port: 80 + index, targetPort: name })));
    const unrelated = service(undefined, { selector: { app: 'other' } }, { name: 'other' });
    const alias = service(undefined, { type: 'ExternalName' }, { name: 'alias' });
    expect(
      judge(workload('web', { ports, template: { 'ignore-ports': 'metrics' } }), both, unrelated, alias),
    ).toMatchObject({
      findings: [],
      routingControl: 'AROUND_ZERO',
      routes: [
        { name: 'web:80', hasSelector: true, appPort: 8080, sidecarPort: 15301 },
        { name: 'web:81', hasSelector: true, appPort: 9000, sidecarPort: 15302 },
      ],
    });
  });

  it('has full control only if no Service has a selector', () => {
    expect(judge(workload(), selectorless)).toMatchObject({
      findings: [],
      routingControl: 'FULL',
      routes: [{ hasSelector: false }],
    });
    expect(judge(workload(), selectorless, service()).routingControl).toBe('AROUND_ZERO');
  });

  it('never puts the activator in a Service that other pods serve too', () => {
    const canary = workload('canary', { enabled: false, podLabels: { app: 'web' } });
    expect(judge(workload(), canary, service())).toMatchObject({ routes: [], routingControl: 'NEVER_PROXY' });
  });

  it('keeps its routes under an invalid policy, so that a workload at zero is not cut off', () => {
    const { policy, routes, findings } = judge(
      workload('web', { policy: { 'min-scael': '1' }, template: { timeout: 'soon' } }),
      service(),
    );
    expect([policy, routes.length]).toEqual([undefined, 1]);
    expect(constraintsOf(findings)).toEqual([
      {
        kind: 'HOLD',
        code: 'invalid-policy',
        message: expect.stringMatching(/did you mean tidegate.dev\/min-scale.*timeout/),
      },
    ]);
  });

  it("finds each pod's own way in during a rollout", () => {
    const [byNumber, byName] = judge(workload(), selectorless, service()).routes;
    const moved = workload('web', { template: { 'sidecar-port-base': '16000' } });
    const pods = [
      workload().spec.template,
      injected(workload()),
      injected(moved),
      injected(workload('web', { template: { capture: 'redirect' } })),
    ];
    expect(pods.map((pod) => podPortOf(pod, byName))).toEqual([8080, 15301, 16001, 8080]);
    expect(pods.map((pod) => podPortOf(pod, byNumber))).toEqual([8080, 15301, 16001, 8080]);
    expect(podPortOf(injected(redirected), byName)).toBeUndefined();
    expect(pods.map((pod) => missingSidecar(pod) !== undefined)).toEqual([true, false, false, false]);
  });
});

describe('policy', () => {
  it("puts the workload's annotations over the template's, and both over the operator's", () => {
    const subject = workload('web', { policy: { target: '5' }, template: { target: '7', 'concurrency-limit': '9' } });
    const { policy } = assess(subject, among(service()), { defaults: { target: '1', 'min-scale': '2' } });
    expect(policy).toMatchObject({ target: 5, concurrencyLimit: 9, minScale: 2 });
  });

  it("refuses the sidecar's settings anywhere but on the template", () => {
    const { annotations, findings } = judge(workload('web', { policy: { 'concurrency-limit': '1' } }), service());
    expect(annotations).toEqual({});
    expect(findings[0].message).toMatch(/belongs on the pod template/);
  });

  it('asks no port or Service of a queue worker', () => {
    const policy = { 'queue-uri': 'beanstalk://queue:11300/jobs', 'target-messages-per-worker': '5' };
    expect(judge(workload('web', { policy, ports: [] }))).toMatchObject({
      sidecarRole: undefined,
      findings: [],
      routes: [],
    });
  });
});

describe('ownership', () => {
  it('shadows a workload that an HPA targets, and no other', () => {
    expect(effects(workload(), service(), autoscaler())).toEqual(['shadow other-autoscaler']);
    expect(effects(workload(), service(), autoscaler('StatefulSet'), autoscaler('Deployment', 'other'))).toEqual([]);
  });

  it('refuses one that another controller owns', () => {
    const owned = (controller) =>
      workload('web', { metadata: { ownerReferences: [{ kind: 'Revision', name: 'web-1', controller }] } });
    expect(effects(owned(true), service())).toEqual(['refuse owned-by-controller']);
    expect(effects(owned(false), service())).toEqual([]);
  });

  it('gives a shared name to the older workload', () => {
    const newer = workload('web', {
      podLabels: { app: 'new' },
      metadata: { creationTimestamp: '2025-02-01T00:00:00Z' },
    });
    const older = workload('web', { kind: 'StatefulSet', metadata: { creationTimestamp: '2025-01-01T00:00:00Z' } });
    expect(effects(newer, older, service())).toEqual(['refuse name-taken']);
    expect(effects(older, newer, service())).toEqual([]);
  });
});

describe('a template that holds its sidecar', () => {
  const holding = (subject) => ({ ...subject, spec: { ...subject.spec, template: injected(subject) } });

  it('is judged as the same template without one', () => {
    expect(judge(holding(workload()), service())).toMatchObject({
      findings: [],
      routes: [{ appPort: 8080, sidecarPort: 15301 }],
    });
    expect(effects(holding(workload()), numeric)).toEqual(['hold numeric-target-port']);
  });

  it('is held if a port was named afterwards', () => {
    const subject = holding(workload('web', { ports: [{ containerPort: 8080 }] }));
    subject.spec.template.spec.containers[0].ports[0].name = 'http';
    expect(effects(subject, service())).toEqual(['hold stale-sidecar']);
  });
});

it('keeps one pod behind a Service that lists pods before they are ready', () => {
  const eager = service(undefined, { publishNotReadyAddresses: true });
  expect(effects(workload(), eager)).toEqual(['floor unready-endpoints']);
});

describe('a pod that is older than its template', () => {
  const [byName, byRedirect] = [injected(workload()), injected(redirected)];
  const headless = (ports) => service(ports, { clusterIP: 'None' });
  const wanted = workload('web', { template: { capture: 'redirect' } });
  const twoPorts = workload('web', { template: { capture: 'redirect', ports: '8080,9000' } });

  it.each([
    ['a named targetPort', wanted, [service()], byName, false],
    ['a numeric targetPort', wanted, [numeric], byName, true],
    ['a numeric targetPort, with redirect', wanted, [numeric], byRedirect, false],
    ['a Service that the actuator fills', wanted, [selectorless], byName, false],
    ['a headless Service', wanted, [headless([{ port: 80, targetPort: 'http' }])], byName, true],
    ['a headless Service with no ports', wanted, [service(), headless([])], byName, true],
    ['no Service', wanted, [], byName, true],
    ['a port that it does not proxy', twoPorts, [service([{ port: 9000 }])], byRedirect, true],
    ['a name that it lacks', wanted, [service()], byRedirect, false],
  ])('is judged by its own sidecar, given %s', (_, subject, services, pod, expected) => {
    expect(isBypassed(pod, judge(subject, ...services).dialledPorts)).toBe(expected);
  });
});

describe('meshes', () => {
  it.each([
    [{ podLabels: { 'sidecar.istio.io/inject': 'true' } }, namespace(), true],
    [{}, namespace({ 'istio-injection': 'enabled' }), true],
    [{}, namespace({ 'istio.io/rev': 'stable' }), true],
    [{}, namespace({ 'istio.io/dataplane-mode': 'ambient' }), true],
    [{}, namespace({}, { 'linkerd.io/inject': 'enabled' }), true],
    [{ podSpec: { initContainers: [{ name: 'linkerd-proxy', restartPolicy: 'Always' }] } }, namespace(), true],
    [{ podAnnotations: { 'sidecar.istio.io/inject': 'false' } }, namespace({ 'istio-injection': 'enabled' }), false],
    [{ podAnnotations: { 'linkerd.io/inject': 'disabled' } }, namespace({}, { 'linkerd.io/inject': 'enabled' }), false],
    [{ podLabels: { 'istio.io/dataplane-mode': 'none' } }, namespace({ 'istio.io/dataplane-mode': 'ambient' }), false],
  ])('keeps a pod only inside one (%#)', (options, where, isMeshed) => {
    expect(effects(workload('web', options), service(), where)).toEqual(isMeshed ? ['floor mesh'] : []);
  });
});

describe('NetworkPolicies', () => {
  const frontend = [{ podSelector: { matchLabels: { app: 'frontend' } } }];
  const system = [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'tidegate-system' } } }];
  const dns = { to: [{ namespaceSelector: {} }], ports: [{ port: 53, protocol: 'UDP' }] };
  const egress = (...rules) => ({ policyTypes: ['Egress'], egress: rules });
  const client = (...rules) => ({ podSelector: { matchLabels: { app: 'frontend' } }, ...egress(...rules) });
  const toWeb = [{ podSelector: { matchLabels: { app: 'web' } } }];
  const [sidecarBlocked, activatorBlocked] = ['hold sidecar-port-blocked', 'floor activator-blocked'];

  it.each([
    ["the app's port by number", { ingress: [{ ports: [{ port: 8080 }] }] }, [sidecarBlocked, activatorBlocked]],
    ['the port by name', { ingress: [{ ports: [{ port: 'http' }] }] }, []],
    ['a range with both ports', { ingress: [{ ports: [{ port: 8000, endPort: 16000 }] }] }, []],
    [
      "the sidecar's port for UDP only",
      { ingress: [{ ports: [{ port: 8080 }, { port: 15301, protocol: 'UDP' }] }] },
      [sidecarBlocked, activatorBlocked],
    ],
    [
      "the sidecar's port for others only",
      { ingress: [{ from: frontend, ports: [{ port: 8080 }] }, { from: system }] },
      [sidecarBlocked],
    ],
    ['its own namespace only', { ingress: [{ from: [{ podSelector: {} }] }] }, [activatorBlocked]],
    ['addresses only', { ingress: [{ from: [{ ipBlock: { cidr: '10.0.0.0/8' } }] }] }, [activatorBlocked]],
    ['nothing', { podSelector: {} }, [activatorBlocked]],
    ['nothing, to other pods', { podSelector: { matchLabels: { app: 'other' } } }, []],
    ['no egress', egress(), ['notice nats-blocked']],
    ['egress to NATS but not DNS', egress({ to: system }), ['notice nats-blocked']],
    ['egress to NATS and DNS', egress({ to: system, ports: [{ port: 4222 }] }, dns), []],
    [
      "a client to reach the app's port only",
      client({ to: toWeb, ports: [{ port: 8080 }] }),
      [sidecarBlocked, activatorBlocked],
    ],
    ['a client to reach the pods and the activator', client({ to: toWeb }, { to: system }), []],
  ])('one that allows %s', (_, spec, expected) => {
    expect(effects(workload(), service(), networkPolicy(spec))).toEqual(expected);
  });

  it('need no change for redirect capture', () => {
    expect(effects(redirected, numeric, networkPolicy({ ingress: [{ ports: [{ port: 8080 }] }] }))).toEqual([]);
  });

  it.each([
    ['In', ['a'], true],
    ['NotIn', ['a'], false],
    ['NotIn', ['b'], true],
    ['Exists', undefined, true],
    ['DoesNotExist', undefined, false],
  ])('select with the operator %s %s', (operator, values, expected) => {
    const selector = { matchExpressions: [{ key: 'tier', operator, values }] };
    expect(matchesSelector(selector, { tier: 'a' })).toBe(expected);
    expect(matchesSelector(selector, {})).toBe(operator === 'NotIn' || operator === 'DoesNotExist');
  });
});
