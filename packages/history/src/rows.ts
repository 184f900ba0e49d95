// Joins rows into those of longer times. Means are weighted by the seconds that are known, so unknown time never reads as zero.
import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { addToLevel, type Level, type Row } from '@tidegate/protocol/history';

/** Periods count from 1970 in UTC, so that every reader and writer agrees on them. */
export const floorTo = (timeMs: number, periodMs: number): number => Math.floor(timeMs / periodMs) * periodMs;
export const ceilTo = (timeMs: number, periodMs: number): number => Math.ceil(timeMs / periodMs) * periodMs;

export const byStart = (a: Row, b: Row): number => a.startMs - b.startMs;

/** Keyed by the start of each period, in the order of the items. */
export function byPeriod<T>(items: Iterable<T>, timeOf: (item: T) => number, periodMs: number): Map<number, T[]> {
  const periods = new Map<number, T[]>();
  for (const item of items) {
    const startMs = floorTo(timeOf(item), periodMs);
    periods.get(startMs)?.push(item) ?? periods.set(startMs, [item]);
  }
  return periods;
}

/** Seconds are recorded twice by shards whose clocks differ, or by one whose clock is set back. They count once. */
export function withinItsLength(row: Row): Row {
  const mostSeconds = (row.endMs - row.startMs) / SECOND_MS;
  for (const level of row.levels.values()) level.seconds = Math.min(level.seconds, mostSeconds);
  return row;
}

export function join(parts: readonly Row[]): Row {
  if (parts.length === 1 && parts[0]) return parts[0];
  const whole: Row = { startMs: Infinity, endMs: -Infinity, levels: new Map() };
  const add = ({ seconds, mean, peak }: Level, name: string) => addToLevel(whole.levels, name, seconds, mean, peak);
  for (const { startMs, endMs, levels } of parts) {
    whole.startMs = Math.min(whole.startMs, startMs);
    whole.endMs = Math.max(whole.endMs, endMs);
    levels.forEach(add);
  }
  return withinItsLength(whole);
}

/** One row for each period that has any. */
export const regroup = (rows: Iterable<Row>, periodMs: number): Row[] =>
  [...byPeriod(rows, ({ startMs }) => startMs, periodMs).values()].map(join).sort(byStart);

/**
 * Adds the rows of an open page to those that are filed. One that lies within a filed row is part of it already,
 * so filing twice, or reading halfway through a filing, counts nothing twice.
 */
export function withOpen(filed: readonly Row[], open: readonly Row[]): Row[] {
  const minutes = regroup(open, MINUTE_MS);
  const near = filed.filter(({ endMs }) => endMs > (minutes[0]?.startMs ?? Infinity));
  const isFiled = (minute: Row) => near.some(({ startMs, endMs }) => startMs < minute.endMs && minute.startMs < endMs);
  return [...filed, ...minutes.filter((minute) => !isFiled(minute))].sort(byStart);
}

export const withOnly = (row: Row, series: ReadonlySet<string>): Row => ({
  ...row,
  levels: new Map([...row.levels].filter(([name]) => series.has(name))),
});
