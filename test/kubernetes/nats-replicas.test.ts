// The chart looks at the cluster before it changes NATS' servers or their volumes. No pod has to run for that.
import { eventually, PROJECT_ROOT } from '@tidegate/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from './support/control-plane.ts';
import { run } from './support/index.ts';
import { createNetwork } from './support/network.ts';

const SYSTEM = 'tidegate-system';
let controlPlane;
let cache;
beforeAll(async () => {
  const network = await createNetwork();
  cache = `${network.folder}/cache`;
  controlPlane = await startControlPlane(network);
});
afterAll(() => controlPlane?.close());

const helm = (...args) => run('helm', ['--kubeconfig', controlPlane.kubeconfig, '-n', SYSTEM, ...args]);
const kubectl = (...args) => run('kubectl', ['--kubeconfig', controlPlane.kubeconfig, '--cache-dir', cache, ...args]);
const installWith = (replicas, ...flags) =>
  helm(
    'upgrade',
    '--install',
    '--create-namespace',
    'tidegate',
    `${PROJECT_ROOT}deploy/chart`,
    `--set=nats.replicas=${replicas}`,
    ...flags,
  );
const untilVolumes = (count) =>
  eventually(
    `there are ${count} volumes`,
    async () => (await controlPlane.api.list('PersistentVolumeClaim', SYSTEM)).length === count,
  );

test('a change that NATS would not survive is refused, with steps that work', async () => {
  await installWith(3);
  await untilVolumes(3);
  await installWith(3);
  await expect(installWith(1)).rejects.toThrow('nats.replicas cannot go from 3 to 1');
  await installWith(5);
  await untilVolumes(5);
  await expect(installWith(3)).rejects.toThrow('cannot go from 5 to 3');

  await helm('uninstall', 'tidegate');
  const { message } = await installWith(1).catch((error) => error);
  expect(message).toContain('cannot go from 5 to 1');
  await kubectl(.../^ +kubectl (.+)$/m.exec(message)[1].split(' '), '--wait=false');
  // This control plane does not run the controller that lets go of unused volumes.
  for (const { metadata } of await controlPlane.api.list('PersistentVolumeClaim', SYSTEM)) {
    await controlPlane.api.patch('PersistentVolumeClaim', SYSTEM, metadata.name, { metadata: { finalizers: null } });
  }
  await installWith(1);
  await untilVolumes(1);
  await expect(installWith(3)).rejects.toThrow('cannot go from 1 to 3');
});

test('history goes by the claims that exist, where a larger size has not reached them', async () => {
  await installWith(1, '--set=nats.persistence.size=2048Mi');
  await untilVolumes(1);
  await kubectl('delete', 'statefulset', 'tidegate-nats', '-n', SYSTEM);
  const larger = '--set=nats.persistence.size=8Gi';
  expect(await installWith(1, larger)).toContain('History has 320Mi');
  await expect(installWith(1, larger, '--set=history.size=1Gi')).rejects.toThrow('of 2048Mi can spare 320Mi');
});
