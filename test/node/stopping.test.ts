// How a pod stops, wherever its sidecar is placed.
import { describe, expect, test } from 'vitest';
import { api, createApp, kubectl, program } from './support/index.ts';

const ONE_POD = { replicas: 1, policy: { 'min-scale': 1, 'max-scale': 1 } };

describe.concurrent.each(['container', 'init-container'])('with the sidecar as %s', (placement) => {
  const podPolicy = { 'sidecar-placement': placement, 'drain-quiet-period': '5s' };

  test("a stopping pod is shown as draining, and serves for as long as the app's own hook lasts", async () => {
    const preStop = { exec: { command: ['sh', '-c', 'until [ -e /tmp/stop ]; do sleep 0.1; done'] } };
    const app = await createApp(`stopping-${placement}`, {
      ...ONE_POD,
      podPolicy,
      container: { lifecycle: { preStop } },
    });
    const [{ metadata }] = await app.serves(1);
    const inPod = (verb: string, container: string, ...rest: string[]) =>
      kubectl(verb, '--namespace', app.namespace, metadata.name, '--container', container, ...rest);
    // The pod has left its Service, so it is asked from inside.
    const statusAt = (portAndPath: string) => {
      const script = `fetch('http://127.0.0.1:${portAndPath}').then(({ status }) => process.stdout.write(\`\${status}\`))`;
      return inPod('exec', 'app', '--', 'node', '--eval', script);
    };

    await api.delete('Pod', app.namespace, metadata.name);
    await app.decides('with that pod draining', ({ pods }) =>
      pods.some(({ name, state }) => name === metadata.name && state === 'draining'),
    );
    // The sidecar answers this once its drain is over. An ordinary container is then sent SIGTERM.
    await statusAt('15300/wait-for-drain');
    await app.until('has signalled the sidecar, if it is going to', async () => {
      const drains = (await inPod('logs', 'tidegate-proxy')).match(/"draining"/g) ?? [];
      return placement === 'init-container' || drains.length === 2;
    });
    expect([await statusAt('15300/readyz'), await statusAt('15301/')]).toEqual(['200', '200']);

    // The app may be gone before this command has ended.
    await inPod('exec', 'app', '--', 'touch', '/tmp/stop').catch(() => {});
    await app.until('is gone', async () => !(await api.get('Pod', app.namespace, metadata.name)));
    const events = await api.list('Event', app.namespace);
    expect(events.filter(({ reason }) => reason === 'FailedPreStopHook')).toEqual([]);
    await app.remove();
  });

  test('an app that ignores SIGTERM is stopped after drain-timeout and its own grace period', async () => {
    const app = await createApp(`deaf-${placement}`, {
      ...ONE_POD,
      podPolicy: { ...podPolicy, 'drain-timeout': '6s' },
      container: { command: ['sh', '-c', '"$@"; exit', 'sh', ...program('app.cjs').command] },
      podSpec: { terminationGracePeriodSeconds: 4 },
    });
    const [{ metadata, spec }] = await app.serves(1);
    expect(spec.terminationGracePeriodSeconds).toBe(10);
    await api.delete('Pod', app.namespace, metadata.name);
    await app.until('is gone', async () => !(await api.get('Pod', app.namespace, metadata.name)));
    await app.remove();
  });
});
