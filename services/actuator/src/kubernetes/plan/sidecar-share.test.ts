import { expect, it } from 'vitest';
import { trimPod } from '../cluster/trim.ts';
import { createScene } from '../test-support/scene.ts';

const requestingCpu = (cpu) => ({ requests: { cpu } });

/** The pods as the actuator holds them, whatever the template says. A pod's sidecar requests 50m. */
function shareWith(scene, appCpus) {
  scene.setReadyPods(appCpus.length);
  scene.pods = scene.pods.map((pod, index) => {
    const trimmed = trimPod(pod);
    for (const container of [...trimmed.spec.containers, ...(trimmed.spec.initContainers ?? [])]) {
      container.resources = requestingCpu(container.name === 'app' ? appCpus[index] : '50m');
    }
    return trimmed;
  });
  return scene.settle().record.sidecarShare;
}

it("the sidecar's share is the mean over the pods, and does not move with their number", () => {
  const scene = createScene();
  expect(shareWith(scene, ['500m', '100m'])).toBe(0.3);
  expect([1, 3, 7].map((count) => shareWith(scene, Array(count).fill('500m')))).toEqual([0.1, 0.1, 0.1]);
});

it("at zero it is the template's, and pods that have no sidecar yet cost nothing", () => {
  const scene = createScene();
  scene.workload.spec.template.spec.containers[0].resources = requestingCpu('200m');
  expect(scene.sleep().record).toMatchObject({ replicas: 0, sidecarShare: 0.25 });
  scene.setReadyPods(2, { sidecars: false });
  expect(scene.settle().record.sidecarShare).toBe(0);
});

it('it is unknown where the app requests nothing', () => {
  const scene = createScene();
  expect([scene.settle().record.sidecarShare, scene.sleep().record.sidecarShare]).toEqual([undefined, undefined]);
});
