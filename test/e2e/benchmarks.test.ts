// No suite runs the benchmarks and no type checker reads them, so a move or a rename would break one unseen.
import { readdirSync } from 'node:fs';
import { PROJECT_ROOT } from '@tidegate/testing';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('every benchmark finds all that it imports', async () => {
  const folder = `${PROJECT_ROOT}test/bench/`;
  const entryPoints = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => folder + file);
  const { errors, outputFiles } = await build({
    entryPoints,
    bundle: true,
    splitting: true,
    write: false,
    outdir: 'unused',
    platform: 'node',
    format: 'esm',
    conditions: ['source'],
    external: ['esbuild', 'vitest'],
    logLevel: 'silent',
  });
  expect(errors).toEqual([]);
  expect(outputFiles.length).toBeGreaterThan(entryPoints.length);
});
