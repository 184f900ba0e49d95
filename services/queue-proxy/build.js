// The sidecar runs in every pod, so it is a bundle of its own that holds nothing of the other commands.
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** prom-client's index loads these, and with them Node's https, zlib and cluster, which slows the start. */
const withoutUnusedMetrics = {
  name: 'without-unused-metrics',
  setup(bundler) {
    bundler.onLoad({ filter: /prom-client\/lib\/(pushgateway|cluster)\.js$/ }, () => ({ contents: '' }));
  },
};

export const options = {
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: { 'queue-proxy-code': 'src/main.ts' },
  outdir: 'dist',
  bundle: true,
  // A script whose value is a function, as launch.js runs it.
  format: 'iife',
  globalName: 'sidecar',
  banner: { js: '(require) => {' },
  footer: { js: 'return sidecar; }' },
  platform: 'node',
  target: 'node20',
  conditions: ['source'],
  // V8 keeps the source in memory. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // One has a letter outside ASCII, which would double that memory. The package has the licences in a file.
  legalComments: 'none',
  plugins: [withoutUnusedMetrics],
  logLevel: 'warning',
};

/** Loading it first gives bytecode also for all that runs then, which V8 would otherwise compile at its first call. */
function bytecodeOf(filename) {
  const script = new Script(readFileSync(filename, 'utf8'), { filename });
  script.runInThisContext()(createRequire(import.meta.url));
  return script.createCachedData();
}

export async function buildSidecar(outdir) {
  const own = (name) => new URL(name, import.meta.url);
  rmSync(outdir, { recursive: true, force: true });
  await build({ ...options, outdir });
  const bytecode = bytecodeOf(join(outdir, 'queue-proxy-code.js'));
  writeFileSync(join(outdir, `queue-proxy-${process.version}-${process.arch}.bytecode`), bytecode);
  copyFileSync(own('launch.js'), join(outdir, 'queue-proxy.js'));
  copyFileSync(own('listen-first.pl'), join(outdir, 'listen-first.pl'));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildSidecar(join(options.absWorkingDir, 'dist'));
