import { expect, it } from 'vitest';
import { workload } from '../test-support/objects.ts';
import { sidecar } from '../test-support/surroundings.ts';
import { injectSidecar } from './inject.ts';
import { withoutSidecar } from './remove.ts';

const probe = { tcpSocket: { port: 9000 } };
const container = { livenessProbe: probe, startupProbe: probe, readinessProbe: probe };
const templateOf = (terminationGracePeriodSeconds, template = {}) =>
  workload('web', { container, template, podSpec: { terminationGracePeriodSeconds } }).spec.template;
const inject = (pod) => injectSidecar(pod, { workloadName: 'web', sidecar, defaults: {} }).pod;

function gracePeriods({ spec }) {
  const { livenessProbe, startupProbe, readinessProbe } = spec.containers[0];
  return [spec, livenessProbe, startupProbe, readinessProbe].map((each) => each.terminationGracePeriodSeconds);
}

it.each([
  [undefined, '5m', [330, 30, 30, undefined]],
  [60, '10m', [630, 60, 60, undefined]],
  [5, '10s', [15, 5, 5, undefined]],
  [0, '10s', [10, 1, 1, undefined]],
  [5, '0s', [5, undefined, undefined, undefined]],
  [330, '5m', [330, undefined, undefined, undefined]],
  [3600, '5m', [3600, undefined, undefined, undefined]],
])(
  "a grace period of %s makes room for a drain of %s, but a failed probe keeps the pod's own",
  (own, drain, expected) => {
    const given = templateOf(own, { 'drain-timeout': drain });
    const pod = inject(given);
    expect(gracePeriods(pod)).toEqual(expected);
    expect(inject(pod)).toEqual(pod);
    expect(withoutSidecar(pod)).toEqual({
      ...given,
      spec: { ...given.spec, terminationGracePeriodSeconds: own ?? 30 },
    });
  },
);

it("keeps a probe's own grace period, and covers the pod's own native sidecars", () => {
  const initContainers = [{ name: 'auth', restartPolicy: 'Always', livenessProbe: probe }];
  const own = { livenessProbe: { ...probe, terminationGracePeriodSeconds: 7 } };
  const { spec } = inject(workload('web', { container: own, podSpec: { initContainers } }).spec.template);
  const probed = [spec.containers[0], spec.initContainers[0]];
  expect(probed.map(({ livenessProbe }) => livenessProbe.terminationGracePeriodSeconds)).toEqual([7, 30]);
});

it('follows a shorter drain-timeout, or a new grace period, in a template that was injected before', () => {
  const shortened = inject(templateOf(45));
  shortened.metadata.annotations['tidegate.dev/drain-timeout'] = '20s';
  expect(gracePeriods(inject(shortened))).toEqual([50, 45, 45, undefined]);

  const edited = inject(templateOf(45));
  edited.spec.terminationGracePeriodSeconds = 90;
  expect(gracePeriods(inject(edited))).toEqual([330, 90, 90, undefined]);
});
