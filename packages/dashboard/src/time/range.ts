// The time that a view covers, and the ways of moving through it.
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';

/** In Unix milliseconds. The start is included, and the end is not. */
export interface Period {
  fromMs: number;
  toMs: number;
}

/** The last so long, which moves with the clock, or fixed times. An end of Infinity stands for now. */
export type Range = { lastMs: number } | Period;

const SHORTEST_ZOOM_MS = 10 * SECOND_MS;
/** Local hours: from when most people have gone home until they are back. */
const NIGHT = { fromHour: 18, toHour: 8 };

export const lengthOf = ({ fromMs, toMs }: Period): number => toMs - fromMs;
export const middleOf = ({ fromMs, toMs }: Period): number => Math.round((fromMs + toMs) / 2);
export const contains = ({ fromMs, toMs }: Period, timeMs: number): boolean => timeMs >= fromMs && timeMs < toMs;
export const overlaps = (a: Period, b: Period): boolean => a.fromMs < b.toMs && b.fromMs < a.toMs;

export const within = (period: Period, bounds: Period): Period => ({
  fromMs: Math.max(period.fromMs, bounds.fromMs),
  toMs: Math.min(period.toMs, bounds.toMs),
});

/** It ends no later than now, unless all of it is still to come. */
export function periodOf(range: Range, nowMs: number): Period {
  if ('lastMs' in range) return { fromMs: nowMs - range.lastMs, toMs: nowMs };
  return { fromMs: range.fromMs, toMs: Math.min(range.toMs, Math.max(nowMs, range.fromMs + SECOND_MS)) };
}

/** Widened to whole seconds, or to whole minutes where it is long, so that its address is easy to read. */
export function rounded(period: Period): Period {
  const unitMs = lengthOf(period) >= HOUR_MS ? MINUTE_MS : SECOND_MS;
  return { fromMs: Math.floor(period.fromMs / unitMs) * unitMs, toMs: Math.ceil(period.toMs / unitMs) * unitMs };
}

/** A period of this length around a moment, moved and cut to lie within `bounds`. */
export function around(centreMs: number, wantedMs: number, bounds: Period): Period {
  const lengthMs = Math.max(SHORTEST_ZOOM_MS, Math.min(wantedMs, lengthOf(bounds)));
  const fromMs = Math.min(Math.max(centreMs - lengthMs / 2, bounds.fromMs), bounds.toMs - lengthMs);
  return rounded({ fromMs, toMs: fromMs + lengthMs });
}

/** One that has come to end at the present follows it again. */
function following(period: Period, bounds: Period): Range {
  return period.toMs >= bounds.toMs ? { lastMs: Math.min(lengthOf(period), lengthOf(bounds)) } : period;
}

/** @param bounds From the oldest time that is kept until now. */
export const zoomedOut = (period: Period, bounds: Period): Range =>
  following(around(middleOf(period), 2 * lengthOf(period), bounds), bounds);

export const zoomedIn = (period: Period, centreMs: number): Period => around(centreMs, lengthOf(period) / 2, period);

/** By half its length, so that what was in the middle can still be seen. */
export const panned = (period: Period, direction: -1 | 1, bounds: Period): Range =>
  following(around(middleOf(period) + (direction * lengthOf(period)) / 2, lengthOf(period), bounds), bounds);

/** The night that began yesterday evening, in the browser's time zone. It may not be over yet. */
export function lastNight(nowMs: number): Period {
  const today = new Date(nowMs);
  const at = (days: number, hour: number) =>
    new Date(today.getFullYear(), today.getMonth(), today.getDate() + days, hour).getTime();
  return { fromMs: at(-1, NIGHT.fromHour), toMs: at(0, NIGHT.toHour) };
}
