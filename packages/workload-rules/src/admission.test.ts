import { describe, expect, it } from 'vitest';
import { admitPod, reviewWorkload } from './admission.ts';
import { missingSidecar, sidecarOf } from './injection/layout.ts';
import { workload } from './test-support/objects.ts';
import { sidecar } from './test-support/surroundings.ts';

function podOf(options = {}, kind = 'ReplicaSet', name = 'web-v2-5d4f') {
  const { metadata, spec } = workload('web', { podLabels: { 'pod-template-hash': '5d4f' }, ...options }).spec.template;
  return { metadata: { ...metadata, ownerReferences: [{ kind, name, controller: true }] }, spec };
}
const admit = (pod, context = {}) => admitPod(pod, { sidecar, defaults: {}, workloads: [], ...context });
const queue = { 'queue-uri': 'beanstalk://queue:11300/jobs', 'target-messages-per-worker': '5' };

describe('a pod', () => {
  it.each([
    ['ReplicaSet', 'web-v2-5d4f', 'web-v2'],
    ['StatefulSet', 'db-5d4f', 'db-5d4f'],
  ])('of a %s reports under the name of its workload', (kind, owner, name) => {
    expect(admit(podOf({}, kind, owner)).pod.spec.containers[1].args).toContain(`$(POD_NAMESPACE)/${name}`);
  });

  it('of a labelled Job gets no sidecar, so the Job ends as it would have', () => {
    const given = podOf({}, 'Job', 'migrate');
    const { pod } = admit(given);
    expect(pod.spec).toEqual(given.spec);
    expect(missingSidecar(pod)).toMatch(/a Job gets no sidecar/);
  });

  it('is left alone without the label, or as a queue worker by either annotation', () => {
    for (const [pod, workloads] of [
      [podOf({ enabled: false }), []],
      [podOf({ template: queue }), []],
      [podOf(), [workload('web', { policy: queue })]],
    ]) {
      expect(admit(pod, { workloads })).toEqual({ pod });
    }
  });

  it("does not report into another workload's count", () => {
    const workloads = [workload(), workload('web', { kind: 'StatefulSet' })];
    expect(admit(podOf({}, 'StatefulSet', 'web'), { workloads }).obstacle.code).toBe('name-taken');
    expect(admit(podOf(), { workloads }).obstacle).toBeUndefined();
  });

  it('that is injected twice has one sidecar, as other webhooks left it', () => {
    const { pod } = admit(podOf());
    pod.spec.containers[1].image = 'mirror/tidegate:test';
    expect(admit(pod).pod).toEqual(pod);
  });

  it('that was injected offline gets the credentials, once', () => {
    const context = { sidecar: { ...sidecar, credentials: { token: 'secret' } } };
    const { pod } = admit(admit(admit(podOf()).pod, context).pod, context);
    expect(pod.spec.containers[1].env.filter(({ value }) => value)).toEqual([
      { name: 'TIDEGATE_NATS_TOKEN', value: 'secret' },
    ]);
  });

  it('loses its redirect if a mesh takes it in afterwards', () => {
    const first = admit(
      podOf({ template: { capture: 'redirect' }, container: { livenessProbe: { grpc: { port: 8080 } } } }),
    ).pod;
    first.spec.containers.push({ name: 'istio-proxy' });
    const { pod, obstacle } = admit(first);
    expect([obstacle.code, sidecarOf(pod), pod.spec.containers[0].livenessProbe]).toEqual([
      'redirect-in-mesh',
      undefined,
      { grpc: { port: 8080 } },
    ]);
  });
});

describe('a workload', () => {
  const review = (next, previous = undefined) =>
    reviewWorkload(workload('web', next), previous && workload('web', previous), { defaults: {} });
  const bad = { policy: { window: '1s' } };

  it('is refused for a new mistake, or for opting in with an old one', () => {
    expect(review(bad).errors).toEqual([expect.stringMatching(/tidegate.dev\/window must be/)]);
    expect(review(bad, {}).errors).toHaveLength(1);
    expect(review(bad, { ...bad, enabled: false }).errors).toHaveLength(1);
    expect(review({ ports: [{ containerPort: 1 }, { containerPort: 2 }] }).errors).toEqual([
      expect.stringMatching(/tidegate.dev\/ports/),
    ]);
  });

  it('can always take an unrelated change, a partial fix, or opt out', () => {
    expect(review({ ...bad, container: { image: 'new' } }, bad)).toEqual({
      errors: [],
      warnings: [expect.stringMatching(/window/)],
    });
    expect(review(bad, { policy: { ...bad.policy, target: 'x' } }).errors).toEqual([]);
    expect(review({ ...bad, enabled: false }, bad)).toEqual({ errors: [], warnings: [] });
  });

  it('is warned of a label that has no effect', () => {
    expect(review({ enabled: false, metadata: { labels: { 'tidegate.dev/enabled': 'true' } } }).warnings[0]).toMatch(
      /pod template/,
    );
    expect(review({ enabled: false, podLabels: { 'tidegate.dev/enabled': 'yes' } }).warnings[0]).toMatch(/not "yes"/);
  });
});
