import { expect, it } from 'vitest';
import { assess } from '../assess.ts';
import { injectSidecar } from '../injection/inject.ts';
import { limitRange, service, workload } from '../test-support/objects.ts';
import { among, sidecar } from '../test-support/surroundings.ts';
import { sidecarShareOf } from './sidecar-share.ts';

const requesting = (cpu, memory) => ({ resources: { requests: { ...(cpu && { cpu }), ...(memory && { memory }) } } });
const USUAL = requesting('500m', '1Gi');
const helper = (more) => ({ name: 'helper', ...requesting('500m', '1Gi'), ...more });

function shares(options, objects = []) {
  const web = workload('web', options);
  const surroundings = among(web, service(), ...objects);
  const { pod } = injectSidecar(web.spec.template, { workloadName: 'web', sidecar, defaults: {}, ...surroundings });
  const injectedByHand = { ...web, spec: { ...web.spec, template: pod } };
  return [
    sidecarShareOf(pod.spec, surroundings.limitRanges),
    ...[web, injectedByHand].map((each) => assess(each, surroundings).sidecarShare),
  ];
}

// The sidecar requests 50m and 64Mi unless it is told otherwise.
it.each([
  ['CPU is the larger share', { container: USUAL }, 0.1],
  ['memory is', { container: requesting('2', '256Mi') }, 0.25],
  ['the app requests only CPU', { container: requesting('250m') }, 0.2],
  ['the sidecar is the larger', { container: requesting('25m', '1Gi') }, 2],
  ['it is annotated', { container: USUAL, template: { 'sidecar-cpu-request': '250m' } }, 0.5],
  ['limits stand for requests', { container: { resources: { limits: { cpu: '2', memory: '512Mi' } } } }, 0.5],
  [
    'the app has a native sidecar',
    { container: USUAL, podSpec: { initContainers: [helper({ restartPolicy: 'Always' })] } },
    0.05,
  ],
  ['it has an init container, which ends', { container: USUAL, podSpec: { initContainers: [helper()] } }, 0.1],
  ['the redirect container outweighs the app', { container: requesting('25m'), template: { capture: 'redirect' } }, 2],
  ["the sidecar lives off the pod's budget", { podSpec: USUAL }, 0],
  ['it has a part of that budget', { podSpec: USUAL, template: { 'sidecar-cpu-request': '100m' } }, 0.25],
  ['nothing is requested', {}, undefined],
  ['only the sidecar requests anything', { template: { 'sidecar-cpu-request': '100m' } }, undefined],
])("a pod and its template give the same sidecar's share where %s", (_, options, share) => {
  expect(shares(options)).toEqual([share, share, share]);
});

it("a LimitRange's default counts as the app's request", () => {
  expect(shares({}, [limitRange({ defaultRequest: { cpu: '200m' } })])).toEqual([0.25, 0.25, 0.25]);
});

it('a workload that gets no sidecar has a share of 0, even if it requests nothing', () => {
  const worker = workload('worker', { template: { 'count-requests': 'false' }, policy: { 'cpu-target': '1' } });
  expect(assess(worker, among(worker)).sidecarShare).toBe(0);
  expect(sidecarShareOf(worker.spec.template.spec)).toBe(0);
});
