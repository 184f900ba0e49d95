import { describe, expect, it } from 'vitest';
import { activator, createScene, HPA, PORT } from '../test-support/scene.ts';
import { HANDBACK_MS } from './departure.ts';

const codes = ({ record }) => record.constraints.map(({ code }) => code);

it('a steady workload needs no write and no timer', () => {
  const scene = createScene({ replicas: 2 });
  const before = scene.settle();
  const plan = scene.insist(2, 120);
  expect(plan).toMatchObject({ state: before.state, slices: [], troubles: [], againAtMs: Infinity });
  expect(plan.record).toMatchObject({
    manager: 'KUBERNETES',
    routingControl: 'AROUND_ZERO',
    routes: [{ name: 'web:80', activatorPort: PORT }],
    pods: [0, 1].map((index) => ({ name: `web-${index}`, ready: true, ports: { 'web:80': 15_301 }, problem: '' })),
  });
});

describe('the last pod', () => {
  it('goes once the activators have been in the path for the grace period; the others go at once', () => {
    const scene = createScene({ replicas: 3 });
    scene.decide(0);
    scene.settle();
    expect([scene.replicas, scene.targets()]).toEqual([1, ['one']]);
    scene.insist(0, 29);
    expect(scene.replicas).toBe(1);
    scene.insist(0, 1);
    expect(scene.replicas).toBe(0);
  });

  it.each([
    ['no activator is ready', []],
    ['other did not open a port', [activator('one'), activator('other', { listening: {} })]],
    ['one did not open a port', [activator('one', { listening: { 'web:80': PORT + 1 } })]],
    ['one is not connected', [activator('one', { problem: 'is not connected to NATS' })]],
    ['no activator has an IPv4 address', [activator('one', { addresses: ['fd00::1'] })]],
  ])('stays, with a warning, while %s', (why, activators) => {
    const scene = createScene();
    scene.facts.activators = activators;
    const { troubles } = scene.insist(0, 60);
    expect(scene.replicas).toBe(1);
    expect(troubles).toMatchObject([{ code: 'last-pod-kept', message: expect.stringContaining(why) }]);
    expect(scene.targets()).not.toContain('other');
  });

  it('stays when decisions stop, and the activators leave the path', () => {
    const scene = createScene();
    scene.insist(0, 15);
    scene.settle(20_000);
    expect([scene.replicas, scene.targets()]).toEqual([1, []]);
  });

  it.each([
    ['a request', (scene) => scene.insist(1, 1)],
    ['a change of leader', (scene) => scene.changeLeader()],
  ])('waits a whole grace period again after %s', (_, interrupt) => {
    const scene = createScene();
    scene.insist(0, 25);
    interrupt(scene);
    scene.insist(0, 25);
    expect(scene.replicas).toBe(1);
  });

  it('stays where no activator port is left', () => {
    const scene = createScene();
    scene.facts.ports = {};
    expect(codes(scene.insist(0, 60))).toEqual(['no-activator-port']);
    expect(scene.replicas).toBe(1);
  });
});

describe('waking', () => {
  it("keeps the activators in the path until Kubernetes' own slice lists a ready pod", () => {
    const scene = createScene();
    scene.sleep();
    scene.insist(1, 5);
    scene.setReadyPods(1, { listed: false });
    scene.settle();
    expect([scene.replicas, scene.targets()]).toEqual([1, ['one']]);
    scene.setReadyPods(1);
    scene.settle();
    expect(scene.targets()).toEqual([]);
  });

  it('does not count on a pod that our zero is about to stop', () => {
    const scene = createScene();
    while (scene.replicas > 0) scene.insist(0, 1);
    scene.decide(1);
    scene.settle(50);
    expect([scene.replicas, scene.targets()]).toEqual([1, ['one']]);
  });

  it('works under a new leader, which keeps an activator that it has not yet asked', () => {
    const scene = createScene();
    scene.sleep();
    scene.changeLeader();
    scene.facts.activators = [activator('one', { listening: {}, problem: 'has not answered yet' })];
    scene.insist(1, 1);
    expect([scene.replicas, scene.targets()]).toEqual([1, ['one']]);
  });

  it('works for a workload that opted in at zero, but a hold does not start it', () => {
    const scene = createScene({ replicas: 0 });
    scene.annotate({ target: 'many' });
    scene.settle();
    expect(scene.replicas).toBe(0);
    scene.annotate({ target: '10' });
    scene.insist(1, 1);
    expect(scene.replicas).toBe(1);
  });

  it.each([
    ['its policy turns invalid', (scene) => scene.annotate({ target: 'many' })],
    ['it is put in shadow mode', (scene) => scene.annotate({ mode: 'shadow' })],
    ['an HPA appears', (scene) => scene.autoscalers.push(HPA)],
    [
      'its Service starts to bypass the sidecar',
      (scene) => Object.assign(scene.service.spec.ports[0], { targetPort: 8080 }),
    ],
  ])('needs no request when %s', (_, change) => {
    const scene = createScene();
    scene.sleep();
    change(scene);
    scene.settle();
    expect(scene.replicas).toBe(1);
  });
});

describe('another writer', () => {
  it('is answered at once, then later and later, up to 8 s', () => {
    const scene = createScene({ replicas: 12 });
    const waits = Array.from({ length: 6 }, () => {
      scene.setReplicas(1);
      scene.decide(12);
      let seconds = 0;
      for (scene.settle(); scene.replicas === 1; scene.settle(1000)) seconds++;
      return seconds;
    });
    expect(waits).toEqual([0, 1, 2, 4, 8, 8]);
    expect(codes(scene.settle())).toEqual(['foreign-writer']);
    expect(codes(scene.settle(600_000))).toEqual([]);
  });

  it('keeps its zero, under the next leader too, and may end it without a warning', () => {
    const scene = createScene({ replicas: 3 });
    scene.setReplicas(0);
    scene.setReadyPods(0);
    scene.changeLeader();
    expect(codes(scene.insist(3, 5))).toEqual(['stopped']);
    expect([scene.replicas, scene.targets()]).toEqual([0, []]);
    scene.setReplicas(1);
    expect(codes(scene.insist(3, 1))).toEqual([]);
    expect(scene.replicas).toBe(3);
  });

  it('is not suspected of a zero of ours whose answer was lost', () => {
    const scene = createScene();
    scene.facts.state.sleptAtGeneration = scene.workload.metadata.generation;
    scene.facts.memory.replicasInDoubt = 0;
    scene.insist(1, 2);
    scene.setReplicas(0);
    expect(codes(scene.settle())).toEqual([]);
  });
});

describe('hands off', () => {
  it('beside an HPA, and for a window after it has gone, even under a new leader; but a rise is not held', () => {
    const scene = createScene({ replicas: 4 });
    scene.autoscalers.push(HPA);
    scene.insist(0, 40);
    expect([scene.replicas, scene.targets()]).toEqual([4, []]);
    scene.autoscalers.pop();
    scene.changeLeader();
    scene.insist(5, 1);
    expect(codes(scene.insist(2, 58))).toEqual(['handover']);
    expect(scene.replicas).toBe(5);
    scene.insist(2, 2);
    expect(scene.replicas).toBe(2);
  });

  it('while the cluster is paused, but for paused-replicas', () => {
    const scene = createScene({ replicas: 2 });
    scene.facts.clusterPause = {};
    scene.insist(9, 1);
    scene.insist(1, 1);
    expect(scene.replicas).toBe(2);
    scene.annotate({ 'paused-replicas': '4' });
    scene.settle();
    expect(scene.replicas).toBe(4);
  });

  it('at paused-replicas 0 with no decision or activator, and wakeable once that is lifted', () => {
    const scene = createScene({ replicas: 2 });
    scene.facts.activators = [];
    scene.annotate({ 'paused-replicas': '0' });
    scene.settle();
    expect(scene.replicas).toBe(0);
    scene.workload.metadata.annotations = {};
    scene.insist(1, 1);
    expect(scene.replicas).toBe(1);
  });

  it('for removals while a watch is down', () => {
    const scene = createScene({ replicas: 3 });
    scene.facts.isViewCurrent = false;
    scene.insist(1, 1);
    expect(scene.replicas).toBe(3);
    scene.insist(4, 1);
    expect(scene.replicas).toBe(4);
  });
});

describe('a count that was wrong', () => {
  /** Its Service targets the app's number, so its sidecars see none of its requests. */
  function bypassed() {
    const scene = createScene({ replicas: 4 });
    scene.service.spec.ports[0].targetPort = 8080;
    expect(codes(scene.insist(0, 90))).toEqual(['numeric-target-port']);
    return scene;
  }

  it('removes no pod for a window after its cause is fixed, though pods may be added', () => {
    const scene = bypassed();
    scene.service.spec.ports[0].targetPort = 'http';
    scene.insist(5, 1);
    expect(codes(scene.insist(2, 58))).toEqual(['recounting']);
    expect(scene.replicas).toBe(5);
    expect(codes(scene.insist(2, 2))).toEqual([]);
    expect(scene.replicas).toBe(2);
  });

  it('is still wrong in the pods that started before it asked for redirect', () => {
    const scene = bypassed();
    scene.workload.spec.template.metadata.annotations = { 'tidegate.dev/capture': 'redirect' };
    const { troubles } = scene.insist(0, 120);
    expect(scene.replicas).toBe(4);
    expect(troubles).toMatchObject([{ code: 'pods-bypassed', message: expect.stringContaining('web-0') }]);
  });

  it('is not suspected of older pods whose sidecars the Service still reaches', () => {
    const scene = createScene({ replicas: 4 });
    scene.workload.spec.template.metadata.annotations = { 'tidegate.dev/capture': 'redirect' };
    expect(codes(scene.insist(2, 1))).toEqual([]);
    expect(scene.replicas).toBe(2);
  });
});

describe('a Service without a selector', () => {
  it('is reported while it has the endpoints that Kubernetes left when its selector was removed', () => {
    const scene = createScene({ selector: false });
    scene.listed = scene.pods;
    expect(scene.settle().troubles).toMatchObject([{ code: 'foreign-endpoints' }]);
    scene.listed = [];
    expect(scene.settle().troubles).toEqual([]);
  });

  it('follows the routing of decisions, and keeps its path under a new leader', () => {
    const scene = createScene({ replicas: 2, selector: false });
    expect(scene.targets()).toEqual(['web-0', 'web-1']);
    scene.decide(2, { routing: 'PROXY' });
    scene.settle();
    scene.changeLeader();
    scene.settle();
    expect(scene.targets()).toEqual(['one']);
    scene.insist(2, 1);
    expect(scene.targets()).toEqual(['web-0', 'web-1']);
  });

  it('gets the pods while no activator is ready', () => {
    const scene = createScene({ selector: false });
    scene.facts.activators = [];
    scene.decide(1, { routing: 'PROXY' });
    scene.settle();
    expect(scene.targets()).toEqual(['web-0']);
  });

  it('sends a port that the sidecar does not serve straight to the pods', () => {
    const scene = createScene({ selector: false });
    scene.workload.spec.template.metadata.annotations = { 'tidegate.dev/ignore-ports': '9090' };
    scene.service.spec.ports.push({ name: 'metrics', port: 9090 });
    scene.decide(1, { routing: 'PROXY' });
    scene.settle();
    expect(scene.facts.ourSlices.map(({ ports }) => ports)).toMatchObject([
      [{ name: 'http', port: PORT }],
      [{ name: 'metrics', port: 9090 }],
    ]);
  });

  it('keeps our pods when it is given a selector, until Kubernetes lists them', () => {
    const scene = createScene({ selector: false });
    scene.facts.activators = [];
    scene.service.spec.selector = { app: 'web' };
    scene.settle();
    expect(scene.targets()).toEqual(['web-0']);
    scene.listed = scene.pods;
    scene.settle();
    expect(scene.targets()).toEqual([]);
  });
});

describe('opting out', () => {
  it('wakes it, forwards to its pod without a sidecar, and only then lets go', () => {
    const scene = createScene();
    scene.sleep();
    scene.unlabel();
    scene.settle();
    expect(scene.settle(30_000).isFinished).toBe(false);
    expect([scene.replicas, scene.targets()]).toEqual([1, ['one']]);
    scene.setReadyPods(1, { sidecars: false });
    const plan = scene.settle();
    expect(plan).toMatchObject({ isFinished: false, record: { pods: [{ ports: { 'web:80': 8080 }, problem: '' }] } });
    expect(scene.targets()).toEqual([]);
    expect(scene.settle(plan.againAtMs - scene.facts.nowMs).isFinished).toBe(true);
  });

  it('does not start a workload that paused-replicas holds at 0', () => {
    const scene = createScene({ keys: { 'paused-replicas': '0' } });
    scene.unlabel();
    scene.settle();
    expect([scene.replicas, scene.targets()]).toEqual([0, []]);
  });

  it('leaves no slice behind where no pod ever gets ready', () => {
    const scene = createScene();
    scene.sleep();
    scene.unlabel();
    scene.settle();
    scene.settle(HANDBACK_MS);
    expect(scene.targets()).toEqual([]);
  });
});
