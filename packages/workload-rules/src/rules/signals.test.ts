import { describe, expect, it } from 'vitest';
import { admitPod, reviewWorkload } from '../admission.ts';
import { planAdoption } from '../adoption-plan.ts';
import { assess } from '../assess.ts';
import { injectSidecar } from '../injection/inject.ts';
import { sidecarContainerOf } from '../injection/layout.ts';
import { withoutSidecar } from '../injection/remove.ts';
import { isBypassed } from '../routes.ts';
import { limitRange, service, workload } from '../test-support/objects.ts';
import { among, sidecar } from '../test-support/surroundings.ts';

const QUEUE = { 'queue-uri.mail': 'redis://jobs:6379/0/mail', 'target-messages-per-worker.mail': '5' };
const UNCOUNTED = { 'count-requests': 'false' };
const GAUGE = { 'app-metric': 'jobs_waiting', 'app-metric-target': '5' };
const METRICS_PORT = { name: 'metrics', containerPort: 9090 };

const web = (options) => workload('web', options);
const plan = (subject, ...others) => planAdoption(subject, among(subject, ...others));
const codes = ({ findings }) => findings.map(({ code }) => code);
const errorsOf = (options) => reviewWorkload(web(options), undefined, { defaults: {} }).errors;

function admitted(subject, defaults = {}) {
  const owner = { type: 'Deployment', name: 'web' };
  return admitPod(subject.spec.template, { sidecar, defaults, owner, workloads: [subject] }).pod;
}

const argumentsOf = (pod) => sidecarContainerOf(pod).args.join(' ');

it.each([
  ['CPU', { 'cpu-target': '1' }, {}, 'proxy'],
  ['CPU alone', { ...UNCOUNTED, 'cpu-target': '1' }, {}, undefined],
  ['CPU alone by default', { 'cpu-target': '1' }, UNCOUNTED, undefined],
  ['a labelled queue', QUEUE, {}, undefined],
  ['a malformed queue', { 'queue-uri': 'jobs' }, {}, undefined],
  ['a queue and requests', { ...QUEUE, 'count-requests': 'true' }, {}, 'proxy'],
  ['a queue, and requests by default', QUEUE, { 'count-requests': 'true' }, 'proxy'],
  ['a malformed count-requests', { 'count-requests': 'no' }, {}, 'proxy'],
  ['a queue and a gauge', { ...QUEUE, ...GAUGE }, {}, 'reader'],
])('the sidecar of a workload on %s', (_, template, defaults, role) => {
  const subject = web({ template });
  const { sidecarRole, routes } = assess(subject, among(subject, service()), { defaults });
  expect([sidecarRole, routes.length]).toEqual([role, role === 'proxy' ? 1 : 0]);
  expect(sidecarContainerOf(admitted(subject, defaults)) !== undefined).toBe(role !== undefined);
});

describe('app-metric', () => {
  const reader = (options = {}) =>
    web({ ...options, policy: UNCOUNTED, template: { ...GAUGE, capture: 'redirect', ...options.template } });

  it('reaches the sidecar, with its target on the workload', () => {
    const template = { 'app-metric': 'vllm:waiting', 'app-metrics-url': '/stats?$(HOME)' };
    const pod = admitted(web({ template, policy: { 'app-metric-target': '5' } }));
    expect(argumentsOf(pod)).toContain('--app-metric vllm:waiting --app-metrics-url /stats?$$(HOME)');
    expect(argumentsOf(admitted(web(), { 'app-metrics-url': '/stats' }))).not.toContain('app-metric');
  });

  it("without requests, adds a sidecar that changes nothing of the app's traffic, readiness or shutdown", () => {
    const subject = reader({ podSpec: { terminationGracePeriodSeconds: 330 } });
    const pod = admitted(subject);
    expect({ ...pod.spec, containers: pod.spec.containers.slice(0, -1) }).toEqual(subject.spec.template.spec);
    expect(argumentsOf(pod)).toContain('--listen 127.0.0.1:15301 --upstream 127.0.0.1:8080');
    expect(sidecarContainerOf(pod).readinessProbe).toBeUndefined();
    expect(withoutSidecar(pod)).toEqual(subject.spec.template);
    expect(plan(subject, service([{ port: 8080 }]))).toMatchObject({ verdict: 'ready', findings: [], steps: [] });
  });

  it("is then read at the URL's port, or at the only one, and asks for one if there is none", () => {
    const template = { 'app-metrics-url': 'http://localhost:7000/metrics' };
    expect(argumentsOf(admitted(reader({ ports: [], template })))).toContain('--upstream 127.0.0.1:7000');
    expect(argumentsOf(admitted(reader({ ports: [METRICS_PORT] })))).toContain('--upstream 127.0.0.1:9090');
    expect(plan(reader({ ports: [] })).findings).toMatchObject([
      { code: 'no-metrics-port', message: expect.stringContaining('app-metrics-url') },
    ]);
  });

  it('holds a workload that begins to count requests while it has such a sidecar', () => {
    const subject = web({ template: GAUGE });
    const options = { workloadName: 'web', sidecar, defaults: {}, role: 'reader' };
    const { pod } = injectSidecar(subject.spec.template, options);
    expect(isBypassed(pod, ['http'])).toBe(true);
    subject.spec.template = pod;
    expect(codes(assess(subject, among(subject, service())))).toEqual(['stale-sidecar']);
  });
});

describe('a workload with no port', () => {
  it.each([
    { 'cpu-target': '1' },
    { query: 'up', 'query-target': '1', 'query-server': 'http://prometheus' },
    { schedule: '08:00-18:00 min-scale=2' },
  ])('and %j is told to stop counting requests, and is then ready', (policy) => {
    const before = plan(web({ ports: [], policy }));
    expect([before.verdict, codes(before)]).toEqual(['needs-changes', ['no-requests']]);
    expect(JSON.stringify(before.steps)).toContain('"tidegate.dev/count-requests":"false"');
    expect(errorsOf({ ports: [], policy })).toEqual([expect.stringContaining('count-requests: "false"')]);

    const mended = { ports: [], policy, template: UNCOUNTED, podSpec: { hostNetwork: true } };
    expect([plan(web(mended)).verdict, errorsOf(mended)]).toEqual(['ready', []]);
  });
});

it('a bad schedule is named even where it leaves nothing to scale on', () => {
  const outcome = plan(web({ ports: [], policy: { schedule: 'Mon-Fry 08:00-18:00 min-scale=2' } }));
  expect(outcome.findings[0]).toMatchObject({ code: 'invalid-policy', message: expect.stringContaining('Fry') });
});

describe('a worker behind a Service', () => {
  it('is told that its requests go uncounted, with every step that counting them takes', () => {
    const outcome = plan(web({ policy: QUEUE }), service([{ port: 80, targetPort: 8080 }]));
    expect([outcome.verdict, codes(outcome)]).toEqual(['needs-changes', ['uncounted-requests', 'numeric-target-port']]);
    expect(outcome.findings[0].effect).toBe('notice');
    expect(outcome.policy.countRequests).toBe(true);
  });

  it.each([
    ['that was chosen', { policy: { ...QUEUE, ...UNCOUNTED } }, 'http'],
    ['the Service is for its metrics', { policy: QUEUE, ports: [METRICS_PORT] }, 'metrics'],
    ['the port is ignored', { policy: QUEUE, template: { 'ignore-ports': 'http' } }, 'http'],
  ])('is not where %s', (_, options, targetPort) => {
    expect(codes(plan(web(options), service([{ port: 80, targetPort }])))).toEqual([]);
  });
});

it('a percentage needs a request, which a limit or a LimitRange also gives', () => {
  const policy = { 'cpu-target': '70%', 'memory-target': '1Gi' };
  expect(plan(web({ policy }), service())).toMatchObject({
    verdict: 'needs-changes',
    findings: [{ code: 'no-resource-request', message: expect.stringContaining('the container app requests no cpu') }],
  });
  const limited = web({ policy, container: { resources: { limits: { cpu: '1' } } } });
  expect(plan(limited, service()).verdict).toBe('ready');
  expect(plan(web({ policy }), service(), limitRange({ defaultRequest: { cpu: '1' } })).verdict).toBe('ready');
});

it("a queue's target needs its queue, unless it is the operator's default", () => {
  const target = { 'target-messages-per-worker': '5' };
  const options = { ports: [], policy: { ...QUEUE, ...target } };
  const outcome = plan(web(options));
  expect([outcome.verdict, codes(outcome), errorsOf(options)]).toEqual(['needs-changes', ['no-queue-uri'], []]);
  const whole = web({ ports: [], policy: { ...target, 'queue-uri': 'redis://jobs:6379/0/all' } });
  expect(plan(whole).verdict).toBe('ready');
  const plain = web({ ports: [], policy: QUEUE });
  expect(planAdoption(plain, among(plain), { defaults: target }).verdict).toBe('ready');
});
