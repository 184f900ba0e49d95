// The sidecar raises a pod's grace period to 330 s, so that requests can finish. A restart must not wait for that, and no
// wait here is long enough for it to pass.
import { expect, test } from 'vitest';
import { api, createApp, probeOf, program, statusOf } from './support/index.ts';

test('a hung app is restarted after its own grace period, while the other pod serves', async () => {
  const app = await createApp('hung', {
    replicas: 2,
    policy: { 'min-scale': 2, 'max-scale': 2 },
    container: {
      ...program('app.cjs'),
      startupProbe: { ...probeOf('/'), failureThreshold: 180 },
      livenessProbe: { ...probeOf('/'), timeoutSeconds: 5 },
    },
    podSpec: { terminationGracePeriodSeconds: 5 },
  });
  const [{ metadata }] = await app.serves(2);

  await app.underLoad({ clients: 2, holdMs: 200 }, async (load) => {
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
