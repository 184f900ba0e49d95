import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { PROJECT_ROOT, RELEASE_COMMIT } from '@tidegate/testing';

/** The command of the last release, which is built from the git history. TIDEGATE_BENCH_COMPARE names another build. */
export function releasedCommand(): string {
  const given = process.env.TIDEGATE_BENCH_COMPARE;
  const folder = given ? resolve(given) : join(tmpdir(), `tidegate-${RELEASE_COMMIT}`);
  if (!given && !existsSync(join(folder, 'packages/cli/dist'))) {
    console.error(`Building ${RELEASE_COMMIT} in ${folder}…`);
    mkdirSync(folder, { recursive: true });
    const archive = execFileSync('git', ['archive', RELEASE_COMMIT], { cwd: PROJECT_ROOT, maxBuffer: Infinity });
    execFileSync('tar', ['--extract'], { cwd: folder, input: archive });
    execFileSync('npm', ['ci'], { cwd: folder, stdio: 'pipe' });
  }
  return join(folder, 'packages/cli/bin/tidegate.js');
}
