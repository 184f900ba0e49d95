import { type Log, printable } from '@tidegate/runtime';

const LOG_EVERY_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

/** One line that rewrites itself in a terminal; elsewhere, a log line every few seconds. */
export function createProgress(scenario: string, log: Log) {
  const { isTTY } = process.stderr;
  let loggedMs = performance.now();
  return {
    progress(policy: string, share: number): void {
      const text = `${scenario}, ${policy}: ${Math.floor(100 * share)}%`;
      if (isTTY) {
        process.stderr.write(CLEAR_LINE + printable(text));
      } else if (performance.now() - loggedMs >= LOG_EVERY_MS) {
        loggedMs = performance.now();
        log.info(text);
      }
    },
    clear(): void {
      if (isTTY) process.stderr.write(CLEAR_LINE);
    },
  };
}
