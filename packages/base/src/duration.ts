export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  ms: 1,
  s: SECOND_MS,
  m: MINUTE_MS,
  h: HOUR_MS,
  d: DAY_MS,
};
// With the micro sign escaped, the sidecar's bundle is all ASCII, which V8 holds in half the memory.
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|\u00b5s|ms|s|m|h|d)/gy;

/** Reads Go's syntax, as Knative's annotations do: `90s`, `1m30s`, `1.5h`, or a bare `0`. It adds `3d`, of 24 hours each. */
export function parseDurationMs(text: string): number | undefined {
  if (text === '0') return 0;
  let totalMs = 0;
  let length = 0;
  for (const [part, amount, unit = ''] of text.matchAll(PART)) {
    totalMs += Number(amount) * (UNIT_MS[unit] ?? 0);
    length += part.length;
  }
  // Rounding to nanoseconds keeps 1.1h a whole number of seconds.
  return length > 0 && length === text.length ? Math.round(totalMs * 1e6) / 1e6 : undefined;
}

/** For what another program wrote. Go has no days, so `3d` there is something else, such as part of an id. */
export const parseGoDurationMs = (text: string): number | undefined =>
  text.includes('d') ? undefined : parseDurationMs(text);

/** A duration as a reader that knows no days takes it: `1d12h` is `36h`. Any other text stays as it is. */
export function withoutDays(text: string): string {
  const durationMs = text.includes('d') ? parseDurationMs(text) : undefined;
  if (durationMs === undefined) return text;
  return durationMs % HOUR_MS === 0 ? `${durationMs / HOUR_MS}h` : `${durationMs / SECOND_MS}s`;
}

/** The inverse of `parseDurationMs`, to a tenth of a second: `250ms`, `6s`, `1m30s`, `2h`, `35d`. Up to two days are given in hours. */
export function formatDuration(durationMs: number): string {
  if (durationMs > 0 && durationMs < SECOND_MS) return `${Math.round(durationMs)}ms`;
  const roundedMs = Math.round(durationMs / 100) * 100;
  const days = roundedMs > 2 * DAY_MS ? Math.floor(roundedMs / DAY_MS) : 0;
  const parts: [number, string][] = [
    [days, 'd'],
    [Math.floor((roundedMs - days * DAY_MS) / HOUR_MS), 'h'],
    [Math.floor((roundedMs % HOUR_MS) / MINUTE_MS), 'm'],
    [(roundedMs % MINUTE_MS) / SECOND_MS, 's'],
  ];
  return parts.map(([amount, unit]) => (amount > 0 ? `${amount}${unit}` : '')).join('') || '0s';
}

/** To three digits, since a latency is read against a limit that it may be close to: `2.5ms`, `287ms`, `1.25s`. */
export function formatLatency(latencyMs: number): string {
  const roundedMs = Number(latencyMs.toPrecision(3));
  return roundedMs < SECOND_MS ? `${roundedMs}ms` : `${Number((roundedMs / SECOND_MS).toPrecision(3))}s`;
}
