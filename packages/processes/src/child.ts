import { spawn } from 'node:child_process';
import { pause } from '@tidegate/runtime';
import { isGroupRunning, signalGroup } from './group.ts';
import { readLines } from './lines.ts';
import { forgetGroup, rememberGroup, watchdogPipe } from './watchdog.ts';

export interface ChildOptions {
  command: readonly string[];
  /** The whole environment. Default: ours. */
  env?: NodeJS.ProcessEnv;
  /** Each line of its stdout and stderr. */
  onLine(line: string): void;
}

export interface Child {
  /** Also that of its process group and its session. It has none if it could not be started. */
  pid?: number;
  /** How the command itself ended, to follow its name in a sentence: `exited with code 1`. */
  ended: Promise<string>;
  /**
   * SIGTERM to it and all that it started, and SIGKILL to whatever is left after `graceMs`.
   * Call it after `ended` as well, since what the command started may live on.
   */
  stop(graceMs: number): Promise<'ended' | 'killed'>;
}

// The child tells the watchdog of itself before it becomes the command, so at no instant does it run unwatched.
const ANNOUNCE_AND_RUN = 'echo "watch $$" >&3 && exec "$@" 3>&-';
const POLL_MS = 100;
/** Its last words should come before the news of its death, but a grandchild may hold the pipes open. */
const LAST_OUTPUT_MS = 100;

/** Starts a command in a process group of its own, which ends when this process does, even by SIGKILL. */
export function startChild({ command, env, onLine }: ChildOptions): Child {
  const child = spawn('/bin/sh', ['-c', ANNOUNCE_AND_RUN, 'tidegate', ...command], {
    detached: true,
    env,
    stdio: ['ignore', 'pipe', 'pipe', watchdogPipe()],
  });
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(`could not be started (${error.message})`));
    child.once('exit', (code, signal) => {
      const finish = () => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`);
      child.once('close', finish);
      setTimeout(finish, LAST_OUTPUT_MS);
    });
  });
  const group = child.pid;
  if (group === undefined) return { ended, stop: async () => 'ended' };
  rememberGroup(group);
  for (const stream of [child.stdout, child.stderr]) if (stream) readLines(stream, onLine);

  const end = async (graceMs: number) => {
    const settled = new AbortController();
    const deadline = pause(graceMs, settled.signal).then(() => settled.abort());
    signalGroup(group, 'SIGTERM');
    signalGroup(group, 'SIGCONT');
    await Promise.race([ended, deadline]);
    // A shell or `npm start` may go at once while the program that it started is still finishing.
    while (!settled.signal.aborted && (await isGroupRunning(group))) await pause(POLL_MS, settled.signal);
    const outcome = settled.signal.aborted ? 'killed' : 'ended';
    settled.abort();
    signalGroup(group, 'SIGKILL');
    await ended;
    forgetGroup(group);
    return outcome;
  };

  let stopping: ReturnType<Child['stop']> | undefined;
  return { pid: group, ended, stop: (graceMs) => (stopping ??= end(graceMs)) };
}
