import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RELEASE_COMMIT } from '@tidegate/testing';
import { shell } from './docs.ts';

/** The one that the quick start builds. */
export const IMAGE = 'tidegate:0.1.0';

const releaseFolder = join(tmpdir(), 'tidegate-release');

/** The last release, from which the tests upgrade. */
export const RELEASE = { tag: 'released', chart: join(releaseFolder, 'deploy/chart') };

export async function requireReleaseCommit(): Promise<void> {
  await shell(`git cat-file -e ${RELEASE_COMMIT}`).catch(() => {
    throw new Error(
      `the upgrade test starts from commit ${RELEASE_COMMIT.slice(0, 7)}, which this checkout does not have. ` +
        'In a shallow clone, run `git fetch --unshallow`. A copy with no history needs a clone in its place.',
    );
  });
}

/** Builds it by its own Dockerfile. */
export const buildRelease = () =>
  shell(`
    mkdir -p '${releaseFolder}'
    git archive ${RELEASE_COMMIT} | tar --extract --directory '${releaseFolder}'
    cd '${releaseFolder}'
    docker build -f deploy/Dockerfile -t tidegate:${RELEASE.tag} .`);
