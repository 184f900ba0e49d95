// A workload's whole cycle, and a rollout, with each way of capture.
import { describe, expect, test } from 'vitest';
import { createApp } from './support/index.ts';

/** At two for each pod. */
const CLIENTS = 6;
const PODS_FOR_CLIENTS = 3;

describe.concurrent.each(['named-port', 'redirect'])('with %s capture', (capture) => {
  test('a workload wakes from zero, grows, shrinks and goes back to zero, and no request fails', async () => {
    const policy = { 'min-scale': 0, 'max-scale': PODS_FOR_CLIENTS };
    const app = await createApp(`cycle-${capture}`, { policy, podPolicy: { capture } });
    await app.until('answers', app.request);
    await app.settlesAt(0);

    // This client stays through all that follows, from the wake until the last extra pod has gone.
    await app.underLoad({ clients: 1, holdMs: 200 }, async () => {
      await app.settlesAt(1);
      await app.until('is served without the activator', async () => !(await app.hasActivator()));

      await app.underLoad({ clients: CLIENTS - 1, holdMs: 1000 }, async (load) => {
        await app.isServedBy(load, await app.settlesAt(PODS_FOR_CLIENTS));
        // Requests that went past the sidecar would read as less, and a double count as twice this.
        await app.decides(
          'on the whole load',
          ({ observedConcurrency }) => observedConcurrency > CLIENTS * 0.7 && observedConcurrency < CLIENTS * 1.1,
        );
      });
      await app.settlesAt(1);
    });

    // Reaching zero also shows that the kubelet's probes, one a second, are not counted.
    await app.settlesAt(0);
    expect(await app.hasActivator()).toBe(true);
    await app.remove();
  });

  test('a rollout fails no request, on new connections or on those that are kept open', async () => {
    const policy = { 'min-scale': 2, 'max-scale': 2 };
    const app = await createApp(`rollout-${capture}`, { replicas: 2, policy, podPolicy: { capture } });
    const old = await app.serves(2);

    await app.underLoad({ clients: 2, holdMs: 1000, keepAlive: true }, () =>
      app.underLoad({ clients: 2, holdMs: 300 }, async (load) => {
        await app.isServedBy(load, old);
        await app.isServedBy(load, await app.restart(2));
      }),
    );
    await app.remove();
  });
});
