// What is marked beneath a chart, and the words for each mark.
import { MINUTE_MS } from '@tidegate/base';
import type { History, HistoryStep } from '@tidegate/client';
import { lacksTime } from '@tidegate/client/past';
import type { Marks } from './chart.ts';

/** The latest minute may not have been saved yet, which is no gap. */
const UNSAVED_MS = 1.5 * MINUTE_MS;

export interface ExplainedMarks extends Marks {
  meaning: string;
}

function hasGap({ time, knownSeconds = 0 }: HistoryStep, history: History, nowMs: number): boolean {
  const startMs = Date.parse(time);
  const endMs = Math.min(startMs + history.stepMs, Date.parse(history.until), nowMs - UNSAVED_MS);
  return lacksTime(knownSeconds, endMs - startMs);
}

/** Only those that mark something. */
export function marksOf(history: History, nowMs: number): ExplainedMarks[] {
  const { steps, changes, since, stepMs } = history;
  const stepOf = (time: string) => Math.floor((Date.parse(time) - Date.parse(since)) / stepMs);
  const newPolicies = new Set(changes.filter(({ kinds }) => kinds.includes('policy')).map(({ time }) => stepOf(time)));
  const conditions = [...new Set(steps.flatMap((step) => step.conditions ?? []))];
  const inState = (state: string) => (step: HistoryStep) => step.states?.includes(state) ?? false;
  const marks = (
    label: string,
    symbol: string,
    meaning: string,
    holds: (step: HistoryStep, at: number) => boolean,
  ) => ({
    label,
    symbol,
    meaning,
    isMarked: steps.map(holds),
  });
  return [
    marks('trouble', '!', `a condition held: ${conditions.join(', ')}`, (step) => !!step.conditions?.length),
    marks('policy', 'P', 'the policy changed', (_, at) => newPolicies.has(at)),
    marks('schedule', '=', 'a span of the schedule applied', inState('scheduled')),
    marks('shadow', '~', 'in shadow, so decisions were not applied', inState('shadow')),
    marks('gaps', '?', 'the load is unknown for some or all of the time', (step) => hasGap(step, history, nowMs)),
  ].filter(({ isMarked }) => isMarked.includes(true));
}
