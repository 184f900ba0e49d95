// The life of an installation, in order: the quick start's is removed, and then the last release is installed, upgraded
// and rolled back. All of it runs with the small profile, on a node that has as much CPU to give out as kind on 2 CPUs.
import { beforeAll, describe, expect, test } from 'vitest';
import {
  api,
  blockWith,
  createApp,
  historyOf,
  IMAGE,
  isReady,
  RELEASE,
  SYSTEM,
  savingsOf,
  shardOverview,
  shell,
  until,
  type Workload,
} from './support/index.ts';

const SMALL = 'deploy/chart/values-small.yaml';
const LOAD = { clients: 2, holdMs: 300 };
const TO_ZERO = { policy: { 'min-scale': 0, 'max-scale': 1 } };

const sidecarImageOf = ({ spec }) =>
  [...(spec.initContainers ?? []), ...spec.containers].find(({ name }) => name === 'tidegate-proxy')?.image;

test('after `release` and `helm uninstall`, workloads are awake and serve without Tidegate', async () => {
  const [busy, asleep] = await Promise.all([createApp('left-busy'), createApp('left-asleep', TO_ZERO)]);
  await Promise.all([busy.serves(1), asleep.settlesAt(0)]);

  await busy.underLoad(LOAD, async () => {
    const [uninstall, deleteNamespace] = blockWith('upgrading.md', 'Uninstalling', 'helm uninstall').split(
      /^(?=kubectl delete)/m,
    );
    await shell(uninstall);
    expect((await api.list('Secret', SYSTEM)).map(({ metadata }) => metadata.name)).toEqual(['tidegate-reports']);
    await shell(deleteNamespace);
    // Its old sidecar carries the load until a pod with none has started.
    await api.patch('Deployment', busy.namespace, 'web', { spec: { replicas: 2 } });
    expect((await busy.settlesAt(2)).map(sidecarImageOf).sort()).toEqual([IMAGE, undefined]);
  });

  expect(await asleep.hasActivator()).toBe(false);
  expect(await asleep.request()).toMatch(/^web-/);
  await busy.until('has lost its report key', async () => (await api.list('Secret', busy.namespace)).length === 0);
  await Promise.all([busy.remove(), asleep.remove()]);
});

describe('an installation of the last release', () => {
  const releasedImage = `tidegate:${RELEASE.tag}`;
  let direct: Workload;
  let proxied: Workload;
  let asleep: Workload;

  beforeAll(async () => {
    await shell(
      `helm uninstall tidegate -n ${SYSTEM} --ignore-not-found; kubectl delete namespace ${SYSTEM} --ignore-not-found`,
    );
    await shell(
      `helm install tidegate '${RELEASE.chart}' -n ${SYSTEM} --create-namespace -f ${SMALL} --set image.tag=${RELEASE.tag} --wait`,
    );
    const onePod = { policy: { 'max-scale': 1 } };
    [direct, proxied, asleep] = await Promise.all([
      createApp('direct', onePod),
      createApp('proxied', { ...onePod, alwaysProxied: true }),
      createApp('asleep', TO_ZERO),
    ]);
    await Promise.all([direct.serves(1), proxied.serves(1), asleep.settlesAt(0)]);
  });

  const underLoad = (steps: () => Promise<unknown>) => direct.underLoad(LOAD, () => proxied.underLoad(LOAD, steps));

  /** Runs a Helm command, and waits until the pods that it replaced have gone too. */
  async function change(command: string, image: string) {
    await shell(command);
    await until(`Tidegate runs ${image} alone`, async () => {
      const pods = await api.list('Pod', SYSTEM);
      const images = pods.map(({ spec }) => spec.containers[0].image).filter((each) => !each.startsWith('nats'));
      return pods.every(isReady) && images.every((each) => each === image);
    });
  }

  const upgrade = (flags = '') =>
    change(
      `${blockWith('upgrading.md', 'Upgrading', 'helm upgrade').replace('your-values.yaml', SMALL).trim()} ${flags}`,
      IMAGE,
    );

  /** The pods that run are heard, and a request wakes the workload at zero with the sidecar of this image. */
  async function scalesWith(image: string) {
    for (const app of [direct, proxied]) {
      await app.decides(
        'on its reports',
        ({ pods, observedConcurrency }) => pods[0]?.state === 'reporting' && observedConcurrency > 1,
      );
    }
    await asleep.settlesAt(0);
    await asleep.underLoad({ clients: 1 }, async () => {
      expect((await asleep.settlesAt(1)).map(sidecarImageOf)).toEqual([image]);
    });
  }

  const outdated = async () =>
    (await shardOverview()).shards.flatMap(({ outdatedSenders = {} }) => Object.keys(outdatedSenders)).sort();

  /** NATS' pod and its claim, each of which has another uid if it is made again. */
  async function storage() {
    const pod = await api.get('Pod', SYSTEM, 'tidegate-nats-0');
    const claims = await api.list('PersistentVolumeClaim', SYSTEM);
    return [pod, ...claims].map(({ metadata, spec }) => ({ uid: metadata.uid, spec }));
  }

  test('is upgraded under load, on the same storage, and goes on scaling pods that have the released sidecar', async () => {
    const before = await storage();
    await underLoad(async () => {
      await upgrade();
      await scalesWith(IMAGE);
    });
    expect((await direct.pods()).map(sidecarImageOf)).toEqual([releasedImage]);
    expect(await storage()).toEqual(before);
    expect(before[1].spec.resources.requests.storage).toBe('2Gi');
  });

  test('has kept history since, and counts the sidecars in its savings', async () => {
    const { steps } = await direct.until('has its load in its history', async () => {
      const history = await historyOf(direct.namespace, 'web');
      return history.steps.some(({ concurrency = 0 }) => concurrency > 1) && history;
    });
    expect(steps[0]).toEqual({ time: expect.any(String), known: false });

    // Its sidecar requests as much CPU as its app, but the released actuator, which may lead at first, does not say so.
    const { podHours, sidecarPodHours, savedPodHours } = await direct.until('counts its sidecar', async () => {
      const savings = await savingsOf(direct.namespace);
      return (savings.sidecarPodHours ?? 0) > savings.podHours / 2 && savings;
    });
    expect(sidecarPodHours).toBeLessThanOrEqual(podHours);
    expect(savedPodHours).toBeCloseTo(-sidecarPodHours, 4);
  });

  test('names the released sidecars, and can require signatures once they are replaced', async () => {
    await underLoad(async () => {
      await until('both are named', async () => `${await outdated()}` === 'direct/web,proxied/web');
      await Promise.all([direct.restart(1), proxied.restart(1)]);
      await until('none is named', async () => (await outdated()).length === 0);
      await upgrade('--set reports.signatures=required');
      await scalesWith(IMAGE);
    });
  });

  test('is rolled back under load, and goes on scaling pods that have the new sidecar', async () => {
    await underLoad(async () => {
      await change(`helm rollback tidegate 1 -n ${SYSTEM} --wait`, releasedImage);
      await scalesWith(releasedImage);
    });
    expect((await direct.pods()).map(sidecarImageOf)).toEqual([IMAGE]);
  });

  test('never had a pod that did not fit the node', async () => {
    const events = await api.list('Event', SYSTEM);
    expect(events.filter(({ reason }) => reason === 'Scheduled').length).toBeGreaterThan(7);
    expect(events.map(({ message }) => message).filter((text) => /Insufficient/.test(text))).toEqual([]);
  });
});
