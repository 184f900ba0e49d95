import { describe, expect, it } from 'vitest';
import { planAdoption } from '../adoption-plan.ts';
import { service, workload } from '../test-support/objects.ts';
import { among } from '../test-support/surroundings.ts';

const codes = ({ findings }) => findings.map(({ code }) => code);
const changesTo = ({ steps }, kind) => steps.filter(({ change }) => change?.target.kind === kind).map((s) => s.change);
const named = [{ name: 'web', port: 80, targetPort: 'http' }];

describe('an OpenShift Route', () => {
  const route = (targetPort, backends = { to: { name: 'web' } }) => ({
    apiVersion: 'route.openshift.io/v1',
    kind: 'Route',
    metadata: { name: 'front' },
    spec: { ...backends, port: targetPort && { targetPort } },
  });
  const plan = (objects, options) => planAdoption(workload('web', { enabled: false, ...options }), among(...objects));

  it.each([8080, '8080'])('that picks endpoints by the number %j is given the name before pods change', (port) => {
    const planned = plan([service(named), route(port)]);
    expect([planned.verdict, codes(planned)]).toEqual(['needs-changes', ['numeric-route-port']]);
    expect(planned.findings[0].message).toContain('would lose each pod that gets the sidecar');
    expect(planned.steps.map(({ change }) => change.target.kind)).toEqual(['Route', 'Deployment']);
    expect(planned.steps[0].change.patch).toEqual({ spec: { port: { targetPort: 'web' } } });
  });

  it("loses its port where the Service's has no name", () => {
    expect(changesTo(plan([service(), route(8080)]), 'Route')).toMatchObject([{ patch: { spec: { port: null } } }]);
  });

  it('would miss only the activator under redirect', () => {
    const { findings } = plan([service(named), route(8080)], { template: { capture: 'redirect' } });
    expect(findings).toMatchObject([{ message: expect.stringContaining('would not reach the activator') }]);
  });

  it('may lead to a port that oc has named, which is not taken for raw TCP unless its number says so', () => {
    const planFor = (port) =>
      plan([service([{ name: `${port}-tcp`, port, targetPort: 'main' }]), route(`${port}-tcp`)], {
        ports: [{ name: 'main', containerPort: 3000 }],
      });
    expect([planFor(3000).verdict, codes(planFor(5432))[0]]).toEqual(['ready', 'not-http']);
  });

  it('is read for its alternate backends too', () => {
    const backends = { to: { name: 'other' }, alternateBackends: [{ name: 'web' }] };
    expect(codes(plan([service(named), route(8080, backends)]))).toEqual(['numeric-route-port']);
  });

  it.each([route('web'), route(undefined), route(9090), route(8080, { to: { name: 'other' } })])(
    'is left alone with $spec',
    (harmless) => expect(codes(plan([service(named), harmless]))).toEqual([]),
  );
});

describe("a Service behind GKE's Ingress", () => {
  const NEG = { 'cloud.google.com/neg': '{"ingress":true}' };
  const CONFIGURED = { 'cloud.google.com/backend-config': '{"ports":{"80":"checks"}}' };
  const container = { readinessProbe: { httpGet: { path: '/ready', port: 'http' } } };
  const config = (healthCheck) => ({ kind: 'BackendConfig', metadata: { name: 'checks' }, spec: { healthCheck } });
  const ingress = (annotations, port = { name: 'web' }) => ({
    kind: 'Ingress',
    metadata: { name: 'front', annotations },
    spec: { rules: [{ http: { paths: [{ backend: { service: { name: 'web', port } } }] } }] },
  });
  const plan = (metadata, objects = [], options = {}) =>
    planAdoption(workload('web', { container, ...options }), among(service(named, {}, metadata), ...objects));

  it("gets a health check on the probe's path that is not counted, and a firewall rule for the sidecar", () => {
    const planned = plan({ annotations: NEG });
    expect(planned.verdict).toBe('needs-changes');
    expect(codes(planned)).toEqual(['gke-health-check', 'gke-firewall', 'gke-check-counted']);
    expect(
      planned.steps.map(({ change, description }) => change?.object?.spec ?? change?.patch ?? description),
    ).toEqual([
      { healthCheck: { requestPath: '/ready' } },
      { metadata: { annotations: { 'cloud.google.com/backend-config': '{"default":"web-tidegate"}' } } },
      expect.stringContaining(`port ${planned.sidecar.ports[0].sidecarPort} from 130.211.0.0/22 and 35.191.0.0/16`),
      { spec: { template: { metadata: { annotations: { 'tidegate.dev/ignore-paths': '/ready' } } } } },
    ]);
  });

  it("loses a check's fixed port if that is the app's", () => {
    const planned = plan({ annotations: CONFIGURED }, [config({ port: 8080, requestPath: '/up' })]);
    const patch = { spec: { healthCheck: { port: null, requestPath: '/up' } } };
    expect(changesTo(planned, 'BackendConfig')).toMatchObject([{ patch }]);
    expect(codes(plan({ annotations: CONFIGURED }, [config({ port: 9090 })]))).toEqual(['gke-firewall']);
  });

  it('is ready once its check has a path that is ignored', () => {
    const options = { template: { 'ignore-paths': '/up' } };
    const planned = plan({ annotations: CONFIGURED }, [config({ requestPath: '/up' })], options);
    expect([planned.verdict, codes(planned)]).toEqual(['ready', ['gke-firewall']]);
  });

  it('is never told to ignore the root, nor given a second BackendConfig', () => {
    const root = plan({ annotations: NEG }, [], { container: {} });
    expect([codes(root), changesTo(root, 'Deployment')]).toEqual([['gke-check-counted', 'gke-firewall'], []]);
    expect(changesTo(plan({ annotations: CONFIGURED }), 'BackendConfig')).toEqual([]);
  });

  it.each([
    ['an Ingress of its class', true, {}, [ingress({ 'kubernetes.io/ingress.class': 'gce-internal' })]],
    ['an Ingress with its annotations', true, {}, [ingress({ 'networking.gke.io/managed-certificates': 'shop' })]],
    ['a NEG in use', true, { uid: '1', annotations: { 'cloud.google.com/neg-status': '{}' } }, []],
    ['the annotation that GKE gives every Service', false, { uid: '1', annotations: NEG }, []],
    ['an Ingress of another class', false, {}, [ingress({ 'kubernetes.io/ingress.class': 'nginx' })]],
    ['an Ingress to another port', false, {}, [ingress({ 'kubernetes.io/ingress.class': 'gce' }, { number: 81 })]],
  ])('is known by %s: %s', (_, isKnown, metadata, objects) => {
    expect(codes(plan(metadata, objects)).includes('gke-firewall')).toBe(isKnown);
  });
});
