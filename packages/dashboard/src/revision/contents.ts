// Which charts a revision has, and their lines.
import { MINUTE_MS } from '@tidegate/base';
import type { ObjectiveStatus } from '@tidegate/client';
import { describeGoal } from '@tidegate/client/objective';
import type { ChartContent, Line, Reading } from '../charts/reading.ts';
import { GAPS, PARTLY_UNKNOWN, UNOBSERVED } from './marks.ts';
import { claimField, isObserved } from './steps.ts';

const CAPACITY: Line = { label: 'Capacity', field: 'capacity', colour: 'pods', look: 'dashed', isStepped: true };
const OBJECTIVE: Line = { label: 'Objective', field: 'objectiveMs', colour: 'failed', look: 'dashed', isStepped: true };

const SAMPLED_LOAD: Line[] = [
  { label: 'Load', field: 'current', colour: 'load', look: 'filled' },
  { label: 'Average', field: 'average', colour: 'ink' },
  CAPACITY,
];

const STEPPED_LOAD: Line[] = [
  { label: 'Peak', field: 'peak', colour: 'load', look: 'band' },
  { label: 'Mean', field: 'mean', colour: 'load' },
  CAPACITY,
];

const PODS: Line[] = [
  { label: 'Ready', field: 'ready', colour: 'pods', look: 'filled', isStepped: true },
  { label: 'Desired', field: 'desired', colour: 'ink', look: 'dashed', isStepped: true },
];

const FAILURES: Line[] = [
  { label: 'Refused', field: 'refusedRps', colour: 'refused' },
  { label: 'Peak refused', field: 'peakRefusedRps', colour: 'refused', look: 'band' },
  { label: 'Failed', field: 'failedRps', colour: 'failed' },
  { label: 'Peak failed', field: 'peakFailedRps', colour: 'failed', look: 'band' },
];

const PERCENTILES: Line[] = [
  { label: 'p50', field: 'p50', colour: 'pods' },
  { label: 'p95', field: 'p95', colour: 'load' },
  { label: 'p99', field: 'p99', colour: 'violet' },
];
const WORST_MINUTE: Line = { label: "Worst minute's p99", field: 'worstP99', colour: 'violet', look: 'band' };

/** Pods are known wherever a shard was deciding, even if it could not see the load. */
const POD_GAPS = [UNOBSERVED, PARTLY_UNKNOWN];

const CLAIM_COLOURS = ['load', 'refused', 'violet', 'pods', 'failed', 'ink'];

export interface Sources {
  readings: Reading[];
  /** Undefined where they are by the second. */
  stepMs: number | undefined;
  loadUnit: string;
  objective: ObjectiveStatus | undefined;
}

const has = (readings: Reading[], field: string) => readings.some(({ values }) => values[field] !== undefined);

function loadChart({ readings, stepMs, loadUnit }: Sources): ChartContent {
  // The history has no capacity for a gauge.
  const isGauge = has(readings, 'mean') && !has(readings, 'capacity');
  const lines = (stepMs ? STEPPED_LOAD : SAMPLED_LOAD).filter((line) => !(isGauge && line === CAPACITY));
  return { title: 'Load', unit: loadUnit, lines, gaps: GAPS, isTall: true };
}

function podsChart({ stepMs }: Sources): ChartContent {
  const unit = stepMs ? 'the most in each step' : '';
  return { title: 'Pods', unit, lines: PODS, gaps: POD_GAPS, hasWholeNumbers: true };
}

function claimsChart({ readings }: Sources): ChartContent | undefined {
  const prefix = claimField('');
  const fields = new Set(readings.flatMap(({ values }) => Object.keys(values).filter((key) => key.startsWith(prefix))));
  if (fields.size < 2) return undefined;
  const lines = [...fields].map(
    (field, index): Line => ({
      label: field.slice(prefix.length),
      field,
      colour: CLAIM_COLOURS[index % CLAIM_COLOURS.length] ?? 'ink',
      // So that two signals that ask for the same can both be seen.
      look: index % 2 === 0 ? 'line' : 'dashed',
      isStepped: true,
    }),
  );
  return { title: 'Claims', unit: 'pods for each signal', lines, gaps: POD_GAPS, hasWholeNumbers: true };
}

/** Decisions do not carry these figures, so they are the history's even beside charts by the second. */
const byStep = (unit: string, { stepMs }: Sources) => (stepMs ? unit : `${unit}, by the minute`);

function failuresChart(sources: Sources): ChartContent | undefined {
  if (!has(sources.readings, 'refusedRps')) return undefined;
  return { title: 'Failures and refusals', unit: byStep('req/s', sources), lines: FAILURES, gaps: GAPS };
}

function latencyChart(sources: Sources): ChartContent | undefined {
  const { readings, stepMs = 0, objective } = sources;
  const common = { title: 'Latency', gaps: GAPS };
  const unit = objective ? `ms, for ${describeGoal(objective)}` : 'ms';
  if (!stepMs && objective) {
    const percentile: Line = { label: `p${objective.percentile}`, field: 'latencyMs', colour: 'load', look: 'filled' };
    return { ...common, unit, lines: [percentile, OBJECTIVE] };
  }
  if (!has(readings, 'p50')) return undefined;
  const extras = [...(stepMs > MINUTE_MS ? [WORST_MINUTE] : []), ...(has(readings, 'objectiveMs') ? [OBJECTIVE] : [])];
  return {
    ...common,
    unit: byStep(unit, sources),
    lines: [...PERCENTILES, ...extras],
    isNone: (reading, { field }) => (field === OBJECTIVE.field ? isObserved(reading) : reading.values.rps === 0),
  };
}

export const chartsOf = (sources: Sources): ChartContent[] =>
  [loadChart, podsChart, claimsChart, failuresChart, latencyChart].flatMap((chartOf) => chartOf(sources) ?? []);
