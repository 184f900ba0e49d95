// Bundles the command with everything that it needs, so that installing Tidegate installs nothing else.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { thirdPartyNotices } from './notices.js';

const common = { outdir: 'dist', bundle: true, format: 'esm', conditions: ['source'], metafile: true };

rmSync('dist', { recursive: true, force: true });
const command = await build({
  ...common,
  entryPoints: { tidegate: 'src/main.ts', 'demo-app': 'src/commands/demo/app.ts' },
  // Each command loads only its own chunks. They all sit in dist itself, beside the files copied below.
  splitting: true,
  platform: 'node',
  target: 'node20',
  // The Kubernetes client's node-fetch loads Node's own punycode, for which Node 24 prints a warning at each start.
  alias: { punycode: 'punycode/punycode.js' },
  // CommonJS dependencies call require for Node's own modules.
  banner: {
    js: "import { createRequire as createNodeRequire } from 'node:module'; const require = createNodeRequire(import.meta.url);",
  },
  logLevel: 'warning',
});

cpSync('../../services/queue-proxy/dist', 'dist', { recursive: true });
cpSync('../dashboard/dist', 'dist/dashboard', { recursive: true });

// The sidecar and the client are parts of the command too, so only the dashboard has inputs that it lacks.
const dashboard = await build({ ...common, entryPoints: ['../dashboard/src/main.tsx'], write: false });
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices([command, dashboard]));
