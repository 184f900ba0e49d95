import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { deployment, type Resource, service } from '../support/index.ts';
import { policy, type System, startSystem } from './system.ts';

let system: System;
beforeAll(async () => {
  system = await startSystem();
  await system.startActuator().waitFor(/became the leader/, 90_000);
});
afterAll(() => system?.close());

const asStatefulSet = (workload: Resource) => ({ ...workload, kind: 'StatefulSet' });

const autoscaler = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 10 },
};

describe.concurrent('with real sidecars and requests', () => {
  test('idle pods go first, and the one in a long request stays', async () => {
    const web = await system.newWorkload('idle-first');
    await web.apply(service('web'), system.served('web', { replicas: 6, annotations: policy({ 'min-scale': '6' }) }));
    const pods = await web.untilReady(6);
    const client = system.cluster.service(web.namespace, 'web');
    await web.until(
      'only pods are listed',
      () => client.endpoints().filter(({ pod }) => pod !== 'activator').length === 6,
    );
    await web.untilUnrouted();

    // Left to itself, Kubernetes removes the pod that became ready last.
    const readyAt = ({ status }: Resource) =>
      status.conditions.find(({ type }: Resource) => type === 'Ready').lastTransitionTime;
    const busy = pods.toSorted((a, b) => readyAt(a).localeCompare(readyAt(b))).at(-1);
    const { host, port } = client.endpoints().find(({ pod }) => pod === busy.metadata.name) ?? {};
    const hangUp = new AbortController();
    let outcome = 'in flight';
    fetch(`http://${host}:${port}/?sleep=600000`, { signal: hangUp.signal }).then(
      () => (outcome = 'answered'),
      () => (outcome = 'failed'),
    );
    const explain = () => system.bus.explain({ namespace: web.namespace, name: 'web' });
    await web.until('it is counted', async () => ((await explain())?.pods[0]?.concurrency ?? 0) > 0.5);
    expect(web.writes('pods')).toEqual([]);

    await web.annotate({ 'min-scale': '1' });
    const [survivor] = await web.untilReady(1);
    expect(survivor.metadata.name).toBe(busy.metadata.name);
    expect(outcome).toBe('in flight');
    expect(new Set(web.writes('pods').map(({ objectRef }) => objectRef.name))).toContain(busy.metadata.name);
    hangUp.abort();
  });

  test('a Service without a selector switches between activator and pods under load, and sleeps and wakes', async () => {
    const web = await system.newWorkload('selectorless');
    const filled = service('web', { selector: undefined });
    filled.metadata.annotations = policy({ workload: 'web' });
    await web.apply(filled, system.served('web', { annotations: policy({ 'min-scale': '1' }) }));
    const client = system.cluster.service(web.namespace, 'web');
    const untilVia = (pattern: RegExp) =>
      web.until(`the Service leads to ${pattern}`, () =>
        pattern.test(
          client
            .endpoints()
            .map(({ pod }) => pod)
            .join(),
        ),
      );
    await untilVia(/^web-[^,]+$/);

    const load = client.load({ clients: 2, holdMs: 100 });
    await web.annotate({ 'target-burst-capacity': '-1' });
    await untilVia(/^activator$/);
    const before = load.tally.succeeded;
    await web.until('requests pass through it', () => load.tally.succeeded > before + 5);
    await web.annotate({ 'target-burst-capacity': '0', 'min-scale': '0' });
    await untilVia(/^web-[^,]+$/);
    expect((await load.stop()).failures).toEqual([]);

    await web.untilReady(0);
    expect(await client.request()).toMatchObject({ status: 200, endpoint: { pod: 'activator' } });

    const { code, stdout } = await system.release('selectorless/web');
    expect([code, stdout]).toEqual([0, expect.stringContaining('give the Service web a selector')]);
    await web.untilUnrouted();
    await untilVia(/^web-[^,]+$/);
    expect((await client.request()).status).toBe(200);
  });

  test('a StatefulSet sleeps behind the activator, wakes on a request, and is woken when its label is removed', async () => {
    const web = await system.newWorkload('stateful', { kind: 'StatefulSet' });
    const container = { resources: { requests: { cpu: '200m', memory: '1Gi' } } };
    await web.apply(service('web'), asStatefulSet(system.served('web', { container })));
    await web.untilReplicas(0);
    await web.untilReady(0);
    const [slice] = await web.slices();
    expect(slice.metadata).toMatchObject({ name: 'web-tidegate', ownerReferences: [{ kind: 'Service', name: 'web' }] });

    const client = system.cluster.service(web.namespace, 'web');
    expect(JSON.parse((await client.request()).body).pod).toBe('web-0');
    await web.untilUnrouted();
    expect((await web.untilEvent('ScaledUp')).message).toMatch(/^From 0 to 1 pod\. \w/);
    expect(await web.record()).toMatchObject({ pods: [{ name: 'web-0' }], sidecarShare: 50 / 200 });

    await web.untilReplicas(0);
    await web.untilReady(0);
    await web.removeLabel();
    expect((await client.request()).status).toBe(200);
    await web.untilUnrouted();
    await web.until('it is forgotten', async () => (await web.record()) === undefined);
    expect(await web.replicas()).toBe(1);
  });
});

describe.concurrent('with made-up reports', () => {
  test('the decision stays within 5% through a rollout with 25% surge under flat load', async () => {
    const web = await system.newWorkload('rollout');
    web.setLoad(195);
    const workload = system.inert('web', { replicas: 20 });
    workload.spec.minReadySeconds = 2;
    workload.spec.strategy = { rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } };
    await web.apply(service('web'), workload);
    const before = await web.untilReady(20);
    await web.until('it has settled', async () => {
      const decision = await system.bus.explain({ namespace: web.namespace, name: 'web' });
      return (
        decision?.reason === 'load' && Math.abs(decision.observedConcurrency - 195) < 2 && decision.replicas === 20
      );
    });

    const decided: number[] = [];
    const done = new AbortController();
    const following = (async () => {
      for await (const event of system.bus.decisions.follow(
        { namespace: web.namespace },
        { from: 'current' },
        done.signal,
      )) {
        if (event.kind === 'decision') decided.push(event.decision.desiredReplicas);
      }
    })();
    await system.cluster.kubectl(['rollout', 'restart', '-n', web.namespace, 'deployment/web']);
    await system.cluster.kubectl(['rollout', 'status', '-n', web.namespace, 'deployment/web']);
    done.abort();
    await following;

    const pods = await system.cluster.api.list('Pod', web.namespace);
    const old = new Set(before.map(({ metadata }) => metadata.name));
    expect(pods.filter(({ metadata }) => old.has(metadata.name) && !metadata.deletionTimestamp)).toEqual([]);
    expect(decided.length).toBeGreaterThan(2);
    expect(decided.filter((replicas) => replicas < 19 || replicas > 21)).toEqual([]);
  });

  test("another writer's replicas are set back, with backoff and its name, but its zero stays", async () => {
    const web = await system.newWorkload('gitops');
    web.setLoad(115);
    const manifest = system.inert('web', { replicas: 1, annotations: policy({ 'max-scale': '12' }) });
    const sync = () => system.cluster.api.apply(manifest, web.namespace, 'argocd-controller');
    await web.apply(service('web'));
    await sync();

    let lastRestoreMs = 0;
    for (let round = 0; round < 3; round++) {
      await web.untilReplicas(12);
      await web.untilReady(12);
      const syncedAtMs = performance.now();
      await sync();
      await web.until('it is set back', async () => (await web.replicas()) > 1);
      lastRestoreMs = performance.now() - syncedAtMs;
    }
    expect(lastRestoreMs).toBeGreaterThanOrEqual(2000);
    const warning = await web.untilEvent('ForeignWriter');
    expect(warning).toMatchObject({
      type: 'Warning',
      message: expect.stringMatching(/"argocd-controller".*remove spec\.replicas/),
    });

    await web.untilReplicas(12);
    const warnings = ['get', 'events', '-n', web.namespace, '--field-selector', 'source=tidegate,type=Warning'];
    expect(await system.cluster.kubectl(warnings)).toContain('ForeignWriter');
    // The fix that the warning gives causes no dip.
    manifest.spec.replicas = undefined;
    expect((await sync())[0].spec.replicas).toBe(12);

    await web.annotate({ 'min-scale': '2' });
    await web.scale(0);
    await web.untilEvent('Stopped');
    expect(await web.replicas()).toBe(0);
    expect(await web.slices()).toEqual([]);
    await web.scale(1);
    await web.untilReplicas(12);
  });

  test('beside an HPA decisions flow and nothing is written, and deleting it causes no dip', async () => {
    const web = await system.newWorkload('shadow');
    web.setLoad(15);
    await web.apply(autoscaler, service('web'), system.inert('web', { replicas: 4 }));
    await web.untilEvent('OtherAutoscaler');
    await web.until('it would scale down', async () => {
      const decision = await web.decision();
      return decision?.shadow && decision.desiredReplicas === 2;
    });
    expect(['scale', 'endpointslices', 'pods'].flatMap(web.writes)).toEqual([]);

    const deletedAtMs = performance.now();
    await system.cluster.api.delete('HorizontalPodAutoscaler', web.namespace, 'web');
    await web.until('pods are removed', async () => (await web.replicas()) < 4);
    expect(performance.now() - deletedAtMs).toBeGreaterThanOrEqual(6000);
    expect(await web.replicas()).toBe(2);
  });

  test('pods without a sidecar, or with no node, are named, and their silence is not idleness', async () => {
    const web = await system.newWorkload('troubled');
    const bare = { replicas: 2, podLabels: policy({ enabled: 'true' }), container: { image: 'inert' } };
    const pending = system.inert('pending', { podSpec: { nodeSelector: { disk: 'none' } } });
    await web.apply(service('web'), deployment('web', bare), service('pending'), pending);
    // The test cluster has no scheduler to say this.
    const pod = await web.until(
      'it exists',
      async () => (await system.cluster.api.list('Pod', web.namespace, 'app=pending'))[0],
    );
    const conditions = [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }];
    await system.cluster.api.patch('Pod', web.namespace, `${pod.metadata.name}/status`, { status: { conditions } });
    const messages = await web.until('both are reported', async () => {
      const events = await web.events('PodProblems');
      return events.length === 2 && events.map(({ message }) => message).sort();
    });
    expect(messages).toEqual([expect.stringContaining('cannot be scheduled'), expect.stringContaining('no sidecar')]);
    expect(await web.replicas()).toBe(2);

    // The workload's Warning is not repeated while it lasts, so each pod has one of its own.
    const [first] = await system.cluster.api.list('Pod', web.namespace, 'app=web');
    await system.cluster.api.delete('Pod', web.namespace, first.metadata.name);
    const missed = await web.until('the new pod is reported too', async () => {
      const events = await web.events('NoSidecar');
      return events.length === 3 && events;
    });
    expect(missed).toMatchObject(Array(3).fill({ type: 'Warning', count: 1, involvedObject: { kind: 'Pod' } }));
  });

  test('a condition is a Warning when it begins, and a Normal Event when it has cleared', async () => {
    const web = await system.newWorkload('capped');
    web.setLoad(25);
    await web.apply(service('web'), system.inert('web'));
    await web.annotate({ 'max-scale': '2' });
    const warning = await web.untilEvent('AtMaxScale');
    expect(warning).toMatchObject({ type: 'Warning', message: expect.stringContaining('Raise max-scale') });
    await web.annotate({ 'max-scale': '5' });
    const cleared = await web.untilEvent('ConditionCleared');
    expect(cleared).toMatchObject({ type: 'Normal', message: 'The condition at-max-scale has cleared.' });
    expect(await web.events('AtMaxScale')).toMatchObject([{ count: 1 }]);
  });

  test("a controller's workload, and a second one of the same name, are refused with the reason", async () => {
    const web = await system.newWorkload('refused');
    const [owner] = await web.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'operator' } });
    const annotations = policy({ 'paused-replicas': '3' });
    const owned = system.inert('owned', { annotations });
    owned.metadata.ownerReferences = [
      { apiVersion: 'v1', kind: 'ConfigMap', name: 'operator', uid: owner.metadata.uid, controller: true },
    ];
    await web.apply(service('owned'), owned, service('web'), system.inert('web'));
    await web.until('the Deployment has the name', web.record);
    await web.apply(asStatefulSet(system.inert('web', { annotations })));

    expect((await web.untilEvent('OwnedByController')).message).toContain('ConfigMap operator');
    expect((await web.untilEvent('NameTaken')).involvedObject.kind).toBe('StatefulSet');
    expect(web.writes('scale')).toEqual([]);
  });

  test('a queue worker needs no Service or sidecar to go to zero and back', async () => {
    const worker = await system.newWorkload('queue');
    const annotations = policy({
      'queue-uri': 'beanstalk://jobs:11300/default',
      'target-messages-per-worker': '10',
      'scale-down-delay-after-last-scale-activity': '0s',
    });
    let backlog = 0;
    const stat = () =>
      ({ podName: 'watcher', source: 'QUEUE', queuedRequests: backlog, averageConcurrentRequests: backlog }) as const;
    const reporting = setInterval(() => system.bus.report({ namespace: 'queue', name: 'web' }, stat()), 1000);
    try {
      await worker.apply(
        deployment('web', {
          annotations,
          podLabels: policy({ enabled: 'true' }),
          container: { image: 'inert', ports: [], readinessProbe: undefined },
        }),
      );
      await worker.untilReplicas(0);
      backlog = 30;
      await worker.untilReplicas(3);
    } finally {
      clearInterval(reporting);
    }
    expect(await worker.record()).toMatchObject({ routes: [], constraints: [] });
    expect(worker.writes('endpointslices')).toEqual([]);
  });

  test('release keeps the activators in the path of a workload whose pod does not start, unless forced', async () => {
    const web = await system.newWorkload('unready');
    await web.apply(service('web'), system.inert('web', { replicas: 0, podSpec: { nodeSelector: { disk: 'none' } } }));
    await web.until('it is routed', async () => (await web.slices()).length === 1);

    const release = (...flags: string[]) => system.release('-n', web.namespace, 'web', '--timeout=1s', ...flags);
    expect(await release()).toMatchObject({ code: 1, stdout: expect.stringContaining('has no ready pod yet') });
    expect([await web.replicas(), (await web.slices()).length]).toEqual([1, 1]);
    expect((await release('--force')).code).toBe(0);
    await web.untilUnrouted();
  });

  test('a workload at zero is woken when it can no longer be woken by a request', async () => {
    const web = await system.newWorkload('stranded');
    web.setLoad(0);
    await web.apply(service('web'), system.inert('web'));
    await web.untilReplicas(0);
    await web.apply(autoscaler);
    await web.untilReplicas(1);
    await web.untilUnrouted();
  });
});

test("the chart's rights were enough", () => {
  expect(system.requests().length).toBeGreaterThan(0);
  expect(system.requests().filter(({ responseStatus }) => responseStatus?.code === 403)).toEqual([]);
});
