// The rest of the quick start in docs/kubernetes.md. Its first block has made the cluster; see support/setup.ts.
import { afterAll, expect, test } from 'vitest';
import { api, blockWith, IMAGE, isReady, kubectl, SYSTEM, shell, workloadAt } from './support/index.ts';

const hello = workloadAt('default', 'hello');
const stepWith = (command: string) => blockWith('kubernetes.md', 'Quick start', command);

afterAll(() => shell('kubectl delete -f deploy/example/hello.yaml --wait=false'));

test('with no requests, hello goes to zero', () => hello.settlesAt(0));

test('the load wakes it and brings more pods, and an Event explains each change', async () => {
  const printed = shell(stepWith('kubectl run load'));
  const woken = hello.until('wakes', async () => (await hello.pods()).some(isReady));
  await Promise.race([printed, woken]);
  // The quick start's own load does not look at statuses.
  await hello.underLoad({ clients: 1 }, () => printed);

  const watched = [...(await printed).matchAll(/^hello +(\d+)\/(\d+)/gm)].map(([, ready, wanted]) => ({
    ready: Number(ready),
    wanted: Number(wanted),
  }));
  expect(watched[0]).toEqual({ ready: 0, wanted: 0 });
  // 40 requests in flight, at 10 for each pod.
  expect(
    watched.some(({ ready, wanted }) => ready > 1 && wanted >= 4),
    await printed,
  ).toBe(true);
  expect(await printed).toMatch(/Normal .* tidegate/);
});

test('`tidegate explain` reaches the gateway through a forwarded port', async () => {
  // Pasted all at once, the last command can be quicker than the first.
  const printed = await hello.until('is explained', () => shell(stepWith('tidegate explain')));
  expect(printed).toContain('default/hello');
});

test('no service of the image prints a warning of Node.js', async () => {
  const pods = await api.list('Pod', SYSTEM);
  const ours = pods.filter(({ spec }) => spec.containers[0].image === IMAGE);
  expect(ours).toHaveLength(6);
  for (const { metadata } of ours) {
    expect(await kubectl('logs', '--namespace', SYSTEM, metadata.name, '--all-containers')).not.toMatch(/\(node:\d+\)/);
  }
});
