import { defaultExclude, defineConfig } from 'vitest/config';

// Workspaces resolve to their TypeScript source, so a unit test needs no build.
const conditions = ['source', 'node'];

/** Tests that sit through whole outages or cycles of scaling. They are apart so that `npm test` stays quick. */
const LONG = '{packages,services,test}/**/*.long.test.ts';

const suite = (name: string, include: string[], testTimeout: number) => ({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    name,
    include,
    exclude: include.includes(LONG) ? defaultExclude : [...defaultExclude, LONG],
    testTimeout,
    hookTimeout: testTimeout,
    // Importing the source afresh for each file of unit tests takes longer than running them.
    isolate: name !== 'unit',
  },
});

/** The tests that share one real node run side by side. Then come those that need it quiet, one at a time. */
const QUIET = 'test/node/*.quiet.test.ts';
/** This one is last, because it replaces Tidegate there. */
const INSTALLATION = 'test/node/installation.test.ts';
const onNode = (name: string, include: string, more: object) => {
  const { test, ...rest } = suite(name, [include], 900_000);
  return { ...rest, test: { ...test, globalSetup: 'test/node/support/setup.ts', ...more } };
};

export default defineConfig({
  test: {
    // Most tests wait on servers and clocks, so more files run at once than there are cores.
    maxWorkers: 3,
    projects: [
      suite('unit', ['{packages,services}/*/src/**/*.test.ts'], 60_000),
      suite('e2e', ['test/e2e/**/*.test.ts'], 120_000),
      suite('release', ['test/release/**/*.test.ts'], 120_000),
      suite('long', [LONG], 120_000),
      // The suites below need programs other than Node; .ci/run installs them.
      suite('kubernetes', ['test/kubernetes/**/*.test.ts'], 240_000),
      onNode('node', 'test/node/*.test.ts', { exclude: [QUIET, INSTALLATION] }),
      onNode('node-quiet', QUIET, { sequence: { groupOrder: 1 }, fileParallelism: false }),
      onNode('node-last', INSTALLATION, { sequence: { groupOrder: 2 } }),
      suite('browser', ['test/browser/**/*.test.ts'], 120_000),
      suite('queues', ['test/queues/**/*.test.ts'], 120_000),
      suite('tools', ['test/tools/**/*.test.ts'], 120_000),
    ],
  },
});
