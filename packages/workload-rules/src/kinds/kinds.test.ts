import { describe, expect, it } from 'vitest';
import { admitPod, reviewWorkload } from '../admission.ts';
import { planAdoption } from '../adoption-plan.ts';
import { assess } from '../assess.ts';
import { sidecarContainerOf } from '../injection/layout.ts';
import { autoscaler, service, workload } from '../test-support/objects.ts';
import { among, sidecar } from '../test-support/surroundings.ts';
import { podOwners, readCustom } from './custom.ts';
import { formatKind, ROLLOUT, workloadKind } from './kind.ts';
import { ownerOf } from './owner.ts';
import { isExtraPod, VERSION_LABEL } from './rollout.ts';

const FACTORY = workloadKind.read('example.com/v1/Factory,plural=factories,template=spec.line.pod');
const REFERENCE = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const MANAGED_BY = 'argo-rollouts.argoproj.io/managed-by-rollouts';

const objectOf = ({ apiVersion, kind }, spec, status?) => ({
  apiVersion,
  kind,
  metadata: { name: 'web' },
  spec,
  status,
});
const rollout = (spec = {}, status = {}) =>
  readCustom(objectOf(ROLLOUT, { ...workload().spec, ...spec }, status), ROLLOUT, []);
const referring = (source, workloadRef = REFERENCE) =>
  readCustom(objectOf(ROLLOUT, { workloadRef }), ROLLOUT, [source]);
const ownedBy = ({ apiVersion, kind }, name) => ({ ownerReferences: [{ apiVersion, kind, name, controller: true }] });
const codes = ({ findings }) => findings.map(({ code }) => code);

const beside = (custom, builtIn, ...others) => ({ ...among(...others), workloads: podOwners(builtIn, [custom]) });

describe('a listed kind', () => {
  it.each(['argoproj.io/v1alpha1/Rollout', 'example.com/v1/Factory,plural=factories,template=spec.line.pod'])(
    'is written as it was read: %s',
    (text) => expect(formatKind(workloadKind.read(text))).toBe(text),
  );

  it.each([
    'Rollout',
    'apps/v1/ReplicaSet',
    'a.io/Rollout',
    'a.io/v1/rollout',
    'a.io/v1/A,size=2',
    'a.io/v1/A,template=status',
  ])('cannot be %s', (text) => expect(workloadKind.read(text)).toBeUndefined());
});

describe('the Services of a Rollout', () => {
  const routesOf = (subject, ...services) =>
    assess(subject, beside(subject, [], ...services)).routes.map(({ name }) => name);
  const selecting = (name, selector, annotations?) => service(undefined, { selector }, { name, annotations });

  it('are found whichever version Argo has pointed them at, unless another Rollout manages them', () => {
    const services = [
      selecting('stable', { app: 'web', [VERSION_LABEL]: 'old' }, { [MANAGED_BY]: 'web' }),
      selecting('bare', { [VERSION_LABEL]: 'new' }, { [MANAGED_BY]: 'web' }),
      selecting('foreign', { [VERSION_LABEL]: 'new' }, { [MANAGED_BY]: 'other' }),
      selecting('unrelated', { app: 'other', [VERSION_LABEL]: 'new' }),
    ];
    expect(routesOf(rollout(), ...services)).toEqual(['stable:80', 'bare:80']);
  });

  it('may select by the labels that Argo adds, but wake it only if they have pods between updates', () => {
    const canary = { stableMetadata: { labels: { role: 'stable' } }, canaryMetadata: { labels: { role: 'canary' } } };
    const subject = rollout({ strategy: { canary } });
    const services = ['stable', 'canary'].map((role) => selecting(role, { app: 'web', role }));
    expect(routesOf(subject, ...services)).toEqual(['stable:80']);
    services[1].spec.ports[0].targetPort = 8080;
    expect(codes(assess(subject, beside(subject, [], ...services)))).toEqual(['numeric-target-port']);
  });
});

it.each([
  [{ canary: {} }, false],
  [{ canary: { trafficRouting: { nginx: {} } } }, true],
  [{ canary: { trafficRouting: { nginx: {} }, dynamicStableScale: true } }, false],
  [{ blueGreen: {} }, true],
])("under %j, a new version's pods run on top of the replicas: %s", (strategy, isExtra) => {
  const subject = rollout(
    { strategy },
    { stableRS: 'old', currentPodHash: 'new', blueGreen: { activeSelector: 'old' } },
  );
  const pods = ['old', 'new'].map((version) => ({ metadata: { labels: { [VERSION_LABEL]: version } } }));
  expect(pods.map((pod) => isExtraPod(pod, subject))).toEqual([false, isExtra]);
});

describe('a Rollout with a workloadRef', () => {
  it("has its Deployment's name and policy without a quarrel, and its own keys win", () => {
    const source = workload('web', { replicas: 0, policy: { 'max-scale': '7', target: '3' } });
    const subject = referring(source);
    subject.metadata.annotations = { 'tidegate.dev/target': '5' };
    const { findings, policy } = assess(subject, beside(subject, [source], service()));
    expect([findings, policy.maxScale, policy.target]).toEqual([[], 7, 5]);
  });

  it('keeps a pod while the Deployment has its own, and is in shadow beside its HPA', () => {
    const source = workload('web', { replicas: 2 });
    const subject = referring(source);
    const assessment = assess(subject, beside(subject, [source], service(), autoscaler('Rollout')));
    expect(codes(assessment)).toEqual(['shared-service', 'other-autoscaler']);
  });

  it("is adopted by patching the Deployment's template once, and waiting for the Rollout", () => {
    const source = workload('web', { replicas: 2, enabled: false, ports: [] });
    const subject = referring(source);
    const surroundings = beside(subject, [source], service([{ port: 80, targetPort: 8080 }]));
    const { steps } = planAdoption(subject, surroundings, { kinds: [ROLLOUT] });
    expect(steps.map(({ change, rolls }) => [change.target.kind, rolls?.kind])).toEqual([
      ['Deployment', 'Rollout'],
      ['Service', undefined],
      ['Deployment', 'Rollout'],
    ]);
    expect(steps[0].change.patch.filter(({ op }) => op === 'add')).toHaveLength(1);
  });

  it.each([
    [{ ...REFERENCE, name: 'lost' }, 'no-template', /from Deployment lost, which was not found/],
    [{ ...REFERENCE, kind: 'PodTemplate' }, 'unsupported-kind', /from PodTemplate web\. Refer to a Deployment/],
  ])('is unsupported with %j', (workloadRef, code, message) => {
    const subject = referring(workload(), workloadRef);
    const { verdict, findings } = planAdoption(subject, beside(subject, []));
    expect([verdict, findings]).toMatchObject(['unsupported', [{ code, message: expect.stringMatching(message) }]]);
  });
});

describe('a kind of another shape', () => {
  it('has its number and its template read, and patched, where it keeps them', () => {
    const { template } = workload('web', { enabled: false, ports: [{ containerPort: 8080 }] }).spec;
    const kind = { ...FACTORY, replicasPath: ['spec', 'size'] };
    const subject = readCustom(objectOf(FACTORY, { size: 3, line: { pod: template } }), kind, []);
    expect(subject.spec).toMatchObject({ replicas: 3, template });
    const { steps } = planAdoption(subject, beside(subject, [], service([{ port: 80, targetPort: 8080 }])), {
      kinds: [kind],
    });
    expect(steps[0].change).toMatchObject({
      target: { kind: 'Factory', group: 'example.com' },
      patch: [
        { path: '/spec/line/pod/spec/containers/0/name' },
        { path: '/spec/line/pod/spec/containers/0/ports/0/name' },
      ],
    });
    expect(steps[2].change.patch).toEqual({
      spec: { line: { pod: { metadata: { labels: { 'tidegate.dev/enabled': 'true' } } } } },
    });
  });

  it('takes the template of the Deployment that it controls, which is then not patched behind its back', () => {
    const child = workload('server', { enabled: false, podLabels: { app: 'web' }, metadata: ownedBy(FACTORY, 'web') });
    const subject = readCustom(objectOf(FACTORY, {}), FACTORY, [child]);
    const plan = planAdoption(subject, beside(subject, [child], service()), { kinds: [FACTORY] });
    expect([plan.verdict, plan.findings]).toEqual(['ready', []]);
    expect(plan.steps).toMatchObject([
      { change: undefined, description: expect.stringContaining('Set Factory web so that') },
    ]);
    const warningsOf = (kinds) =>
      reviewWorkload(workload('server', child), undefined, { defaults: {}, kinds }).warnings;
    expect([warningsOf([FACTORY]), warningsOf([]).length]).toEqual([[], 1]);
  });

  it.each([{}, { line: { pod: { spec: { containers: 'app' } } } }, { line: 3 }])('has no template in %j', (spec) => {
    expect(readCustom(objectOf(FACTORY, spec), FACTORY, []).custom.problem.message).toContain('at spec.line.pod');
  });
});

describe('a pod', () => {
  const REPLICA_SET = { apiVersion: 'apps/v1', kind: 'ReplicaSet' };
  function podOf(controller, name, podLabels = {}) {
    const { metadata, spec } = workload('web', { podLabels }).spec.template;
    return { metadata: { ...metadata, ...ownedBy(controller, name) }, spec };
  }
  const admit = (pod, kinds, workloads = []) => admitPod(pod, { sidecar, defaults: {}, kinds, workloads });
  const ofRollout = podOf(REPLICA_SET, 'my-web-abc', { [VERSION_LABEL]: 'abc' });

  it('of a Rollout reports under its name, if Rollouts are listed', () => {
    expect(JSON.stringify(sidecarContainerOf(admit(ofRollout, [ROLLOUT]).pod))).toMatch(/\bmy-web"/);
    expect(admit(ofRollout, []).obstacle.message).toMatch(/workloadKinds .* Rollout\.argoproj\.io gets no sidecar/);
  });

  it("of an Argo experiment, or of another project's StatefulSet, is no workload's", () => {
    expect(ownerOf(podOf(REPLICA_SET, 'web-abc-2-baseline', { [VERSION_LABEL]: 'abc' })).type).toBe('ReplicaSet');
    const foreign = podOf({ apiVersion: 'apps.example.com/v1', kind: 'StatefulSet' }, 'web');
    expect(admit(foreign, [ROLLOUT]).obstacle.code).toBe('unsupported-kind');
  });

  it('of a ReplicaSet belongs to the listed workload that the ReplicaSet is named after', () => {
    const factory = readCustom(objectOf(FACTORY, { line: { pod: workload().spec.template } }), FACTORY, []);
    const pod = podOf(REPLICA_SET, 'web-7');
    expect([admit(pod, [FACTORY], [factory]).obstacle, admit(pod, [FACTORY]).obstacle.code]).toEqual([
      undefined,
      'unsupported-kind',
    ]);
  });
});
