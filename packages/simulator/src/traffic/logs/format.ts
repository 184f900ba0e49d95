import type { ReadOptions } from '../../reading/options.ts';

export interface LoggedRequest {
  /** Which of the line's fields were used, for people. */
  fields: string;
  time: string;
  /** From the request's start to `time`. */
  elapsedMs: number;
  /** Its time at the app. */
  durationMs: number | undefined;
  /** The service that it was for, in the log of a proxy that has several. */
  upstream?: string;
}

/** Gives a request, or the kind of line that is no load on a pod, or `undefined` for a line that it cannot read. */
export type LineReader = (line: string) => LoggedRequest | string | undefined;

export interface LogFormat {
  /** With its article. */
  name: string;
  /** It is not anchored, so that it passes over what `kubectl logs`, a container runtime or syslog puts first. */
  pattern: RegExp;
  open(sample: string[], options: ReadOptions): LineReader;
}

/** The inside of a pair of quotes. Apache escapes a quote with a backslash. */
export const IN_QUOTES = String.raw`[^"\\]*(?:\\.[^"\\]*)*`;
