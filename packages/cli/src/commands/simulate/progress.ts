import { type Log, printable } from '@tidegate/runtime';

const LOG_EVERY_MS = 5000;
const REWRITE_EVERY_MS = 150;
const CLEAR_LINE = '\r\x1b[K';

/** One line that rewrites itself in a terminal; elsewhere, a log line every few seconds. */
export function createProgress(scenario: string, log: Log) {
  const { isTTY } = process.stderr;
  let shownMs = performance.now();
  function show(state: string): void {
    if (performance.now() - shownMs < (isTTY ? REWRITE_EVERY_MS : LOG_EVERY_MS)) return;
    shownMs = performance.now();
    if (isTTY) process.stderr.write(CLEAR_LINE + printable(`${scenario}, ${state}`));
    else log.info(`${scenario}, ${state}`);
  }
  return {
    show,
    progress: (step: string, share: number) => show(`${step}: ${Math.floor(100 * share)}%`),
    clear(): void {
      if (isTTY) process.stderr.write(CLEAR_LINE);
    },
  };
}
