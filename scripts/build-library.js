// Builds the workspace that it is run in as a published library: one bundle, and types that stand alone.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build } from 'esbuild';

const TYPES = 'dist/types';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/index.ts'],
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'node20',
  conditions: ['source'],
  logLevel: 'warning',
});
execFileSync('tsc', ['-p', 'tsconfig.build.json'], { stdio: 'inherit' });

// The other workspaces are not published, so their types are found in the copy that tsc has just written.
for (const file of readdirSync(TYPES, { recursive: true }).filter((name) => name.endsWith('.d.ts'))) {
  const text = readFileSync(join(TYPES, file), 'utf8').replace(
    /(?<=['"])@tidegate\/([\w-]+)(?:\/([\w-]+))?(?=['"])/g,
    (_, workspace, entry = 'index') => relative(dirname(file), `${workspace}/src/${entry}.js`),
  );
  writeFileSync(join(TYPES, file), text);
}
