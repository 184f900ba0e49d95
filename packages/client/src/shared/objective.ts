// The words for a latency objective, shared by the terminal and the dashboard.

import { figure, finePercent, formatLatency, percent } from '@tidegate/base';
import type { Decision, ObjectiveState, ObjectiveStatus } from '../types.ts';
import { loadUnitOf } from './claims.ts';
import { roughly } from './wording.ts';

const AS_WITHOUT = 'so it is scaled as it would be with no objective';

const STATES: Record<ObjectiveState, string> = {
  met: 'It is being met.',
  missed: 'It is being missed just now.',
  unreachable: 'No number of pods would meet it.',
  'too-few-requests': `The revision has too few requests to tell, ${AS_WITHOUT}.`,
  'not-reported': `The revision's sidecars or activators are too old to report latency, ${AS_WITHOUT}.`,
};

export interface ObjectiveFigure {
  label: string;
  value: string;
  unit?: string;
  note: string;
}

/** `95% within 300ms`. */
export const describeGoal = ({
  percentile,
  objectiveMs,
}: Pick<ObjectiveStatus, 'percentile' | 'objectiveMs'>): string =>
  `${figure(percentile)}% within ${formatLatency(objectiveMs)}`;

/** The goal and how it stands, as sentences. A state of a later release is shown by its code. */
export function describeObjective(objective: ObjectiveStatus): string {
  const { state } = objective;
  const standing = Object.hasOwn(STATES, state) ? STATES[state] : `Its state is ${state}.`;
  return `The objective is ${describeGoal(objective)}. ${standing}`;
}

/** `p95 212ms ≤ 300ms`, or `p95 unknown`. */
export function describeLatency({ percentile, objectiveMs, latencyMs }: ObjectiveStatus): string {
  if (latencyMs === undefined) return `p${percentile} unknown`;
  return `p${percentile} ${formatLatency(latencyMs)} ${latencyMs > objectiveMs ? '>' : '≤'} ${formatLatency(objectiveMs)}`;
}

const orUnknown = (value: number | undefined, format: (value: number) => string) =>
  value === undefined ? 'unknown' : format(value);

/** None without an objective. */
export function objectiveFigures(decision: Decision): ObjectiveFigure[] {
  if (!decision.objective) return [];
  const { objectiveMs, percentile, latencyMs, slowShare, budgetLeft, learnedTarget, reachableMs } = decision.objective;
  const figures: ObjectiveFigure[] = [
    {
      label: `Latency, p${percentile}`,
      value: orUnknown(latencyMs, formatLatency),
      note: `against ${formatLatency(objectiveMs)}`,
    },
    {
      label: 'Slow requests',
      value: orUnknown(slowShare, finePercent),
      note: `with ${finePercent(1 - percentile / 100)} allowed`,
    },
    {
      label: 'Budget left',
      value: orUnknown(budgetLeft, percent),
      note: `of an hour's slow requests${(budgetLeft ?? 0) < 0 ? ', so it is overspent' : ''}`,
    },
    {
      label: 'Learned target',
      value: orUnknown(learnedTarget, roughly),
      unit: learnedTarget === undefined ? undefined : loadUnitOf(decision),
      note: 'for each pod',
    },
  ];
  if (reachableMs === undefined) return figures;
  return [...figures, { label: 'Within reach', value: formatLatency(reachableMs), note: 'with any number of pods' }];
}
