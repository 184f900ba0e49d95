import { fileURLToPath } from 'node:url';
import { eventually, jsonLines, type StartOptions, startTidegate } from '@tidegate/testing';
import { onTestFinished } from 'vitest';
import { commandLineOf, descendantsOf } from './process-tree.ts';

export const APP = [process.execPath, fileURLToPath(new URL('../fixtures/local-app.mjs', import.meta.url))];

export const FREE_PORTS = ['--listen', '127.0.0.1:0', '--api', '127.0.0.1:0'];

/**
 * `tidegate run`, as soon as it has printed the app's address. It is killed at the end of the test.
 * A concurrent test must give its own `onTestFinished`.
 */
export async function startRun(
  flags: string[],
  command = APP,
  options: StartOptions & { onTestFinished?: typeof onTestFinished } = {},
) {
  const run = startTidegate(['run', '--json', ...FREE_PORTS, ...flags, '--', ...command], options);
  (options.onTestFinished ?? onTestFinished)(async () => void (await run.stop('SIGKILL')));
  const url = `http://${await run.addressOf('app')}`;
  const decisions = () => jsonLines(run.output.stdout);

  return {
    ...run,
    url,
    decisions,
    /** Waits until the latest decision is such. */
    decided: (what: string, isSuch) => eventually(what, () => isSuch(decisions().at(-1)), { timeoutMs: 60_000 }),
    /** Its descendants whose command line matches. */
    pids: (pattern = /^/) => descendantsOf(run.child.pid).filter((pid) => pattern.test(commandLineOf(pid))),
    async get(path = '/') {
      const response = await fetch(url + path);
      return { status: response.status, body: await response.text() };
    },
  };
}
