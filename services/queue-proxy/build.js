// The sidecar runs in every pod, so it is a bundle of its own that holds nothing of the other commands.
import { fileURLToPath } from 'node:url';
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
  entryPoints: { 'queue-proxy': 'src/main.ts', 'listen-first': 'listen-first.pl' },
  loader: { '.pl': 'copy' },
  outdir: 'dist',
  bundle: true,
  // The file is an ES module, but gets Node's own modules by require: importing one also loads all of its lazy parts.
  format: 'iife',
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  platform: 'node',
  target: 'node20',
  conditions: ['source'],
  // V8 keeps the source in memory. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [withoutUnusedMetrics],
  logLevel: 'warning',
};

if (process.argv[1] === fileURLToPath(import.meta.url)) await build(options);
