import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { MINUTE_MS } from '@tidegate/base';

/** Gives a program's stdout, or fails with the last thing that it said. */
export function runTool(
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv; signal?: AbortSignal } = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...options, timeout: 3 * MINUTE_MS }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const said = error.killed ? 'it took too long' : stderr.trim().split('\n').at(-1);
      reject(new Error(`${basename(program)} failed: ${said || error.message}`, { cause: error }));
    });
  });
}
