import { ROLLOUT } from '@tidegate/workload-rules';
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
