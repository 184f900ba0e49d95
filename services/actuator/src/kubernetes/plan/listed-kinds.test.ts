import { ROLLOUT, sidecarContainerOf } from '@tidegate/workload-rules';
import { expect, it } from 'vitest';
import { createScene } from '../test-support/scene.ts';

function createRollout(replicas) {
  const scene = createScene({ replicas });
  Object.assign(scene.workload, { apiVersion: ROLLOUT.apiVersion, kind: ROLLOUT.kind, custom: { kind: ROLLOUT } });
  return scene;
}

it('a workload whose pods cannot be found is held, and keeps the activators out of its Service', () => {
  const scene = createRollout(3);
  scene.pods = [];
  const plan = scene.insist(0, 35);
  expect([scene.replicas, scene.targets()]).toEqual([3, []]);
  expect(plan.troubles).toMatchObject([{ code: 'pods-not-found' }]);
});

it('an update that begins at zero gets a pod, behind the activators, and no warning', () => {
  const scene = createRollout(1);
  expect(scene.sleep().state.kind).toBe('argoproj.io/v1alpha1/Rollout');
  scene.workload.custom.versions = { isUpdating: true };
  const plan = scene.insist(0, 35);
  expect([scene.replicas, scene.targets(), plan.troubles]).toEqual([1, ['one'], []]);
});

it("a pod that reports under its Deployment's name, and not its operator's, is named with the fix", () => {
  const scene = createRollout(1);
  const { args } = sidecarContainerOf(scene.pods[0]);
  args[args.indexOf('--revision') + 1] += '-server';
  expect(scene.settle().troubles).toMatchObject([
    {
      code: 'pod-problems',
      message: 'web-0: its sidecar reports for web-server; delete it to get a pod that reports for web.',
    },
  ]);
});
