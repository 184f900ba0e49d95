import { InputError, messageOf } from '@tidegate/base';
import type { Command } from './command.ts';
import { commandHelp } from './help.ts';
import { createLog, printable } from './log.ts';
import { parseArguments } from './parse-arguments.ts';

const EXIT_FAILURE = 1;
const EXIT_USAGE = 2;
const EXIT_INTERRUPTED = 130;
/** Under npm one Ctrl-C arrives twice within this time: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

/** Writes one line of data to stdout. */
export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

function stopSignal(): AbortSignal {
  const stop = new AbortController();
  process.on('SIGTERM', () => stop.abort());
  let interruptedMs = Infinity;
  process.on('SIGINT', () => {
    if (performance.now() - interruptedMs > ECHO_MS) process.exit(EXIT_INTERRUPTED);
    interruptedMs = Math.min(interruptedMs, performance.now());
    stop.abort();
  });
  // `tidegate watch | head -1` should end quietly, and a service should outlive the reader of its logs.
  process.stdout.on('error', () => stop.abort());
  process.stderr.on('error', () => {});
  return stop.signal;
}

async function exitCodeOf(command: Command, args: string[]): Promise<number> {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (own.includes('--help') || own.includes('-h')) {
    process.stdout.on('error', () => {});
    print(commandHelp(command));
    return 0;
  }
  try {
    const { logging, ...invocation } = parseArguments(command, args, process.env);
    const format = logging.logFormat ?? (command.isService && !process.stderr.isTTY ? 'json' : 'text');
    const log = createLog(command.name, logging.logLevel, format);
    return (await command.run({ ...invocation, log, signal: stopSignal() })) ?? 0;
  } catch (error) {
    process.stderr.write(`tidegate ${command.name}: ${printable(messageOf(error).replace(/\s*\n\s*/g, ' '))}\n`);
    return error instanceof InputError ? EXIT_USAGE : EXIT_FAILURE;
  }
}

/** Runs the command as this whole process, and exits once its output is written. */
export async function runCommand(command: Command, args: string[]): Promise<never> {
  const code = await exitCodeOf(command, args);
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit(code);
}
