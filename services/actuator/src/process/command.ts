import { existsSync } from 'node:fs';
import { InputError, quote } from '@tidegate/base';
import { findExecutable } from '@tidegate/processes';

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
