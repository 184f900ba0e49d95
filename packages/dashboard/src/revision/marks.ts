// What is marked along the time axis: gaps, states and conditions.
import { describeCondition } from '@tidegate/client/conditions';
import { type State, toneOf } from '../state.ts';

export const UNOBSERVED = 'unobserved';
export const LOAD_UNKNOWN = 'load-unknown';
export const PARTLY_UNKNOWN = 'partly-unknown';
export const GAPS = [UNOBSERVED, LOAD_UNKNOWN, PARTLY_UNKNOWN];

const CONDITION = 'condition:';

/** In the order in which they are listed, after the conditions. */
const MARKS = new Map<string, State>([
  ['panic', { label: 'Panic', tone: 'warning' }],
  ['held', { label: 'Held', tone: 'held' }],
  ['scheduled', { label: 'Schedule', tone: 'busy' }],
  ['shadow', { label: 'Shadow', tone: 'quiet' }],
  [UNOBSERVED, { label: 'Not observed', tone: 'quiet' }],
  [LOAD_UNKNOWN, { label: 'Load not seen', tone: 'quiet' }],
  [PARTLY_UNKNOWN, { label: 'Partly unknown', tone: 'quiet' }],
]);

export const conditionMark = (code: string): string => CONDITION + code;

/** A state of a later release is shown by its code. */
export function describeMark(mark: string): State {
  if (!mark.startsWith(CONDITION)) return MARKS.get(mark) ?? { label: mark, tone: 'quiet' };
  const condition = describeCondition(mark.slice(CONDITION.length));
  return { label: condition.label, tone: toneOf([condition]) };
}

export function inOrder(marks: Iterable<string>): string[] {
  const order = [...MARKS.keys()];
  return [...new Set(marks)].sort().sort((a, b) => order.indexOf(a) - order.indexOf(b));
}
