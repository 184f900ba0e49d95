// Joins spans into longer ones. Means are weighted by the seconds that are known, so unknown time never reads as zero.
import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Level, Span } from '@tidegate/protocol/history';

/** Periods count from 1970 in UTC, so that every reader and writer agrees on them. */
export const floorTo = (timeMs: number, periodMs: number): number => Math.floor(timeMs / periodMs) * periodMs;
export const ceilTo = (timeMs: number, periodMs: number): number => Math.ceil(timeMs / periodMs) * periodMs;

export const byStart = (a: Span, b: Span): number => a.startMs - b.startMs;

/** Keyed by the start of each period, in the order of the items. */
export function byPeriod<T>(items: Iterable<T>, timeOf: (item: T) => number, periodMs: number): Map<number, T[]> {
  const periods = new Map<number, T[]>();
  for (const item of items) {
    const startMs = floorTo(timeOf(item), periodMs);
    periods.get(startMs)?.push(item) ?? periods.set(startMs, [item]);
  }
  return periods;
}

export function addToLevel(levels: Map<string, Level>, name: string, seconds: number, mean: number, peak = mean): void {
  const level = levels.get(name);
  if (!level) {
    levels.set(name, { seconds, mean, peak });
    return;
  }
  level.seconds += seconds;
  level.mean += ((mean - level.mean) * seconds) / level.seconds;
  level.peak = Math.max(level.peak, peak);
}

/** Seconds are recorded twice by shards whose clocks differ, or by one whose clock is set back. They count once. */
export function withinItsLength(span: Span): Span {
  const mostSeconds = (span.endMs - span.startMs) / SECOND_MS;
  for (const level of span.levels.values()) level.seconds = Math.min(level.seconds, mostSeconds);
  return span;
}

export function join(parts: readonly Span[]): Span {
  if (parts.length === 1 && parts[0]) return parts[0];
  const whole: Span = { startMs: Infinity, endMs: -Infinity, levels: new Map() };
  for (const { startMs, endMs, levels } of parts) {
    whole.startMs = Math.min(whole.startMs, startMs);
    whole.endMs = Math.max(whole.endMs, endMs);
    for (const [name, { seconds, mean, peak }] of levels) addToLevel(whole.levels, name, seconds, mean, peak);
  }
  return withinItsLength(whole);
}

/** One span for each period that has any. */
export const regroup = (spans: Iterable<Span>, periodMs: number): Span[] =>
  [...byPeriod(spans, ({ startMs }) => startMs, periodMs).values()].map(join).sort(byStart);

/**
 * Adds the spans of an open page to those that are filed. One that lies within a filed span is part of it already,
 * so filing twice, or reading halfway through a filing, counts nothing twice.
 */
export function withOpen(filed: readonly Span[], open: readonly Span[]): Span[] {
  const minutes = regroup(open, MINUTE_MS);
  const near = filed.filter(({ endMs }) => endMs > (minutes[0]?.startMs ?? Infinity));
  const isFiled = (minute: Span) => near.some(({ startMs, endMs }) => startMs < minute.endMs && minute.startMs < endMs);
  return [...filed, ...minutes.filter((minute) => !isFiled(minute))].sort(byStart);
}

export const withOnly = (span: Span, series: ReadonlySet<string>): Span => ({
  ...span,
  levels: new Map([...span.levels].filter(([name]) => series.has(name))),
});
