// The sidecar raises a pod's grace period to 330 s, so that requests can finish. Nothing else may have to wait for that,
// and no wait here is long enough for it to pass.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { api, createApp, probeOf, program, type Resource, statusOf } from './support/index.ts';

const TWO_PODS = { replicas: 2, policy: { 'min-scale': 2, 'max-scale': 2 } };
const LOAD = { clients: 2, holdMs: 200 };

describe.concurrent('under load', () => {
  test('a hung app is restarted after its own grace period, while the other pod serves', async () => {
    const app = await createApp('hung', {
      ...TWO_PODS,
      container: {
        ...program('app.cjs'),
        startupProbe: { ...probeOf('/'), failureThreshold: 180 },
        livenessProbe: { ...probeOf('/'), timeoutSeconds: 5 },
      },
      podSpec: { terminationGracePeriodSeconds: 5 },
    });
    const [{ metadata }] = await app.serves(2);

    await app.underLoad(LOAD, async (load) => {
      // A request that reaches a hung app is lost with or without Tidegate, so this one leaves its Service first.
      await app.signal(metadata.name, 'USR2');
      let last = await load.tally();
      await app.until('sends nothing more to that pod', async () => {
        const now = await load.tally();
        if (now.pods[metadata.name] !== last.pods[metadata.name]) last = now;
        return now.succeeded > last.succeeded + 40;
      });
      await app.signal(metadata.name, 'HUP');

      const restarted = await app.until('is restarted', async () => {
        const pod = await api.get('Pod', app.namespace, metadata.name);
        return statusOf(pod, 'app').restartCount > 0 && pod;
      });
      expect(statusOf(restarted, 'app').lastState.terminated).toMatchObject({ exitCode: 137 });
      expect(statusOf(restarted, 'tidegate-proxy').restartCount).toBe(0);
      const answered = async () => (await load.tally()).pods[metadata.name] ?? 0;
      await app.until('is served by that pod again', async () => (await answered()) > (last.pods[metadata.name] ?? 0));
    });
    await app.remove();
  });

  test('a pod that is removed while it starts goes away, however far it had come', async () => {
    const app = await createApp('removed', TWO_PODS);
    const [first, second] = await app.serves(2);
    const seen = new Set([first, second].map(({ metadata }) => metadata.uid));
    const remove = (pod: Resource) => api.delete('Pod', app.namespace, pod.metadata.name);

    await app.underLoad(LOAD, async () => {
      await remove(second);
      // Each replacement is removed a little later in its start than the one before.
      for (const ageMs of [0, 500, 1000, 1500, 2000]) {
        const isNew = ({ metadata }: Resource) => !seen.has(metadata.uid);
        const pod = await app.until('has a new pod', async () => (await app.pods()).find(isNew));
        seen.add(pod.metadata.uid);
        await sleep(ageMs);
        await remove(pod);
      }
      await app.settlesAt(2);
    });
    await app.remove();
  });
});
