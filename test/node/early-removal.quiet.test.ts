// The sidecar raises a pod's grace period to 330 s, and a pod that misses its SIGTERM waits for all of it. No program can
// catch a signal before its first line, so this runs on a quiet node, with pods that ask for their usual CPU.
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { api, createApp, type Resource } from './support/index.ts';

test('a pod that is removed while it starts goes away, however far it had come', async () => {
  const app = await createApp('removed', {
    replicas: 2,
    policy: { 'min-scale': 2, 'max-scale': 2 },
    podPolicy: { 'sidecar-cpu-request': '50m' },
    container: { resources: { requests: { cpu: '20m' } } },
  });
  const [first, second] = await app.serves(2);
  const seen = new Set([first, second].map(({ metadata }) => metadata.uid));
  const remove = (pod: Resource) => api.delete('Pod', app.namespace, pod.metadata.name);

  await app.underLoad({ clients: 2, holdMs: 200 }, async () => {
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
