// Settles what a question about the past covers, or says why it cannot be answered.

import { DAY_MS, figure, formatDuration, HOUR_MS, InputError, MINUTE_MS } from '@tidegate/base';
import { isoOf } from '@tidegate/runtime';
import { MINUTES, minutesStartMs, WEEKS } from '../layout.ts';
import { ceilTo, floorTo } from '../rows.ts';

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

/** The length of the shortest rows that reach back this far. */
export const finestRowMs = (sinceMs: number, nowMs: number): number =>
  sinceMs >= minutesStartMs(nowMs) ? MINUTES.rowMs : WEEKS.rowMs;

export function rangeOf(asked: Partial<Range>, nowMs: number, usualMs = USUAL_RANGE_MS): Range {
  const untilMs = Math.min(asked.untilMs ?? nowMs, nowMs);
  const sinceMs = asked.sinceMs ?? Math.max(0, untilMs - usualMs);
  if (sinceMs < untilMs) return { sinceMs, untilMs };
  const end = untilMs === nowMs ? `now (${isoOf(nowMs)})` : `until (${isoOf(untilMs)})`;
  throw new InputError(`since (${isoOf(sinceMs)}) must be before ${end}`);
}

function checkStep(stepMs: number, lengthMs: number, rowMs: number): void {
  if (stepMs <= 0 || stepMs % rowMs !== 0) {
    const kept = rowMs === MINUTES.rowMs ? 'by the minute' : 'by ten minutes beyond the last 48h';
    const nearest = formatDuration(Math.max(rowMs, ceilTo(stepMs, rowMs)));
    throw new InputError(`history is kept ${kept}, so step cannot be ${formatDuration(stepMs)}; try ${nearest}`);
  }
  if (lengthMs / stepMs > MOST_STEPS) {
    const least = formatDuration(ceilTo(lengthMs / MOST_STEPS, rowMs));
    throw new InputError(`that is more than ${figure(MOST_STEPS)} steps; shorten the range, or use a step of ${least}`);
  }
}

export function steppedRangeOf(asked: Partial<Range> & { stepMs?: number }, nowMs: number): Range & { stepMs: number } {
  const { sinceMs, untilMs } = rangeOf(asked, nowMs);
  const [lengthMs, rowMs] = [untilMs - sinceMs, finestRowMs(sinceMs, nowMs)];
  const leastMs = Math.max(rowMs, lengthMs / USUAL_STEPS);
  const stepMs = asked.stepMs ?? ROUND_STEPS_MS.find((roundMs) => roundMs >= leastMs) ?? ceilTo(leastMs, DAY_MS);
  checkStep(stepMs, lengthMs, rowMs);
  return { sinceMs: floorTo(sinceMs, stepMs), untilMs, stepMs };
}
