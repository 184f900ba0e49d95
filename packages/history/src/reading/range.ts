// Settles what a question about the past covers, or says why it cannot be answered.
import { DAY_MS, figure, formatDuration, HOUR_MS, InputError, MINUTE_MS } from '@tidegate/base';
import { MINUTES, minutesStartMs, WEEKS } from '../layout.ts';
import { ceilTo, floorTo } from '../spans.ts';

const USUAL_RANGE_MS = DAY_MS;
/** About as many as a chart can show. */
const USUAL_STEPS = 360;
/** 35 days by ten minutes fit twice. */
const MOST_STEPS = 10_080;
const ROUND_STEPS_MS = [
  ...[1, 2, 5, 10, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
];

/** In Unix milliseconds. The start is included, and the end is not. */
export interface Range {
  sinceMs: number;
  untilMs: number;
}

export const isoOf = (timeMs: number): string => new Date(timeMs).toISOString();

/** The length of the shortest spans that reach back this far. */
export const finestSpanMs = (sinceMs: number, nowMs: number): number =>
  sinceMs >= minutesStartMs(nowMs) ? MINUTES.spanMs : WEEKS.spanMs;

export function rangeOf(asked: Partial<Range>, nowMs: number, usualMs = USUAL_RANGE_MS): Range {
  const untilMs = Math.min(asked.untilMs ?? nowMs, nowMs);
  const sinceMs = asked.sinceMs ?? Math.max(0, untilMs - usualMs);
  if (sinceMs < untilMs) return { sinceMs, untilMs };
  const end = untilMs === nowMs ? `now (${isoOf(nowMs)})` : `until (${isoOf(untilMs)})`;
  throw new InputError(`since (${isoOf(sinceMs)}) must be before ${end}`);
}

function checkStep(stepMs: number, lengthMs: number, spanMs: number): void {
  if (stepMs <= 0 || stepMs % spanMs !== 0) {
    const kept = spanMs === MINUTES.spanMs ? 'by the minute' : 'by ten minutes beyond the last 48h';
    const nearest = formatDuration(Math.max(spanMs, ceilTo(stepMs, spanMs)));
    throw new InputError(`history is kept ${kept}, so step cannot be ${formatDuration(stepMs)}; try ${nearest}`);
  }
  if (lengthMs / stepMs > MOST_STEPS) {
    const least = formatDuration(ceilTo(lengthMs / MOST_STEPS, spanMs));
    throw new InputError(`that is more than ${figure(MOST_STEPS)} steps; shorten the range, or use a step of ${least}`);
  }
}

export function steppedRangeOf(asked: Partial<Range> & { stepMs?: number }, nowMs: number): Range & { stepMs: number } {
  const { sinceMs, untilMs } = rangeOf(asked, nowMs);
  const [lengthMs, spanMs] = [untilMs - sinceMs, finestSpanMs(sinceMs, nowMs)];
  const leastMs = Math.max(spanMs, lengthMs / USUAL_STEPS);
  const stepMs = asked.stepMs ?? ROUND_STEPS_MS.find((roundMs) => roundMs >= leastMs) ?? ceilTo(leastMs, DAY_MS);
  checkStep(stepMs, lengthMs, spanMs);
  return { sinceMs: floorTo(sinceMs, stepMs), untilMs, stepMs };
}
