import { existsSync } from 'node:fs';
import { formatDuration, InputError, quote } from '@tidegate/base';
import { type Child, findExecutable } from '@tidegate/processes';
import type { Log } from '@tidegate/runtime';

/** Refuses a command that could never start, now rather than at the first request. @throws InputError */
export function checkCommand([program]: readonly string[]): void {
  if (!program) throw new InputError('the command to run is missing; put it after --, as in: -- node app.js');
  if (findExecutable(program)) return;

  let cause = program.includes('/') ? 'no such file' : 'command not found on PATH';
  if (existsSync(program)) {
    cause = program.includes('/')
      ? 'it is not an executable file; use chmod +x, or put its interpreter first'
      : `${cause}; for the file of that name, put its interpreter or ./ first`;
  } else if (/\s/.test(program)) {
    cause += "; give each word as its own argument, or use sh -c '…'";
  }
  throw new InputError(`cannot run ${quote(program)}: ${cause}`);
}

/** Ends the user's command, and says so if that took SIGKILL, since its work may have been cut short. */
export async function stopCommand(command: Child, timeoutMs: number, name: string, log: Log): Promise<void> {
  if ((await command.stop(timeoutMs)) !== 'killed') return;
  const cause = `the command was still running ${formatDuration(timeoutMs)} after SIGTERM, and was killed`;
  log.warn(`${name}: ${cause}. If it needs longer, raise --stop-timeout`);
}
