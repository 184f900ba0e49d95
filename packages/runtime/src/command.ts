import type { Annotations } from '@tidegate/core';
import type { Flag, Flags, FlagValues } from './flags.ts';
import type { Log } from './log.ts';

export interface Invocation<Values> {
  flags: Values;
  positionals: string[];
  /** What follows `--`. */
  rest: string[];
  /** The policy flags and `-a`, as annotations that are each well formed. They may be only a part of a policy. */
  annotations: Annotations;
  log: Log;
  /** Aborts on SIGINT or SIGTERM, which asks the command to finish. A second SIGINT ends the process. */
  signal: AbortSignal;
}

export interface PolicyFlags {
  flags: readonly Flag[];
  /** @param read Gives a flag's value and the text that it was last given, or throws if that is malformed. */
  annotationsFrom(read: (flag: Flag) => { value: unknown; text: string | undefined }): Annotations;
}

export interface Command<Table extends Flags = Flags> {
  name: string;
  /** What follows the name on the usage line: `NAMESPACE/NAME [flags]`. */
  usage?: string;
  /** Paragraphs with a blank line between them. They are wrapped when shown. */
  description: string;
  examples?: readonly string[];
  flags: Table;
  /** The names of its arguments; `[NAME]` is optional, and `[NAME…]` takes any number. */
  positionals?: readonly string[];
  /** It takes a command after `--`. */
  takesRest?: boolean;
  /** `policyFlags`, for a command that takes them and `-a`. Others, such as the sidecar, are bundled without. */
  policy?: PolicyFlags;
  /** A long-running service, whose logs are JSON unless a person is watching. */
  isService?: boolean;
  /** An `InputError` exits 2 and any other error 1, each with its message on one line. A number is the exit code. */
  run(invocation: Invocation<FlagValues<Table>>): Promise<void> | Promise<number>;
}

export function defineCommand<Table extends Flags>(command: Command<Table>): Command {
  return command as Command;
}
