// Runs once before all tests: the first block of the quick start makes the cluster that they share.
import { existsSync } from 'node:fs';
import { blockWith, shell } from './docs.ts';
import { buildRelease, RELEASE, requireReleaseCommit } from './images.ts';
import { requireOwnCluster } from './own-cluster.ts';

async function timed(title: string, work: Promise<unknown>): Promise<void> {
  const startedMs = performance.now();
  await work;
  console.log(`${title} in ${Math.round((performance.now() - startedMs) / 1000)} s`);
}

export const hasCluster = () => existsSync(requireOwnCluster());

/** Its first block builds the image, creates the cluster, and installs the chart and `hello`. */
export const followQuickStart = () =>
  timed('Followed the quick start', shell(blockWith('kubernetes.md', 'Quick start', 'kind create cluster')));

export async function setup(): Promise<void> {
  // Later projects find the first one's cluster, and so does a second run in `test/node/sandbox bash`.
  if (!hasCluster()) {
    await requireReleaseCommit();
    await Promise.all([followQuickStart(), timed('Built the last release', buildRelease())]);
    await shell(`kind load docker-image tidegate:${RELEASE.tag}`);
  }
  // That module connects to the cluster as it loads.
  await (await import('./traffic.ts')).startTrafficPod();
}

export async function teardown(): Promise<void> {
  if (process.env.TIDEGATE_TEST_POD_LOGS) await shell('kind export logs "$TIDEGATE_TEST_POD_LOGS"');
}
