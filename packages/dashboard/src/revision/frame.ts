// Puts together all that is drawn for one range, from the history and from recent decisions.
import { MINUTE_MS, parseDurationMs, SECOND_MS } from '@tidegate/base';
import type { Decision, HistoryChange } from '@tidegate/client';
import { loadUnitOf } from '@tidegate/client/claims';
import { lacksTime } from '@tidegate/client/past';
import { type ChartContent, type Reading, readingAt } from '../charts/reading.ts';
import { timeOf } from '../time/format.ts';
import { contains, lengthOf, overlaps, type Period, within } from '../time/range.ts';
import { chartsOf } from './contents.ts';
import { LOAD_UNKNOWN } from './marks.ts';
import { isObserved, loadUnitIn, readingsOf, SAVING_LAG_MS } from './steps.ts';
import { TIMELINE_KEPT_MS, type Timeline } from './timeline.ts';
import type { Past } from './use-past.ts';

/** Beyond this, a second is less than a pixel or two. */
const LONGEST_BY_SECOND_MS = 10 * MINUTE_MS;
const SHORTEST_TRIMMED_MS = 30 * SECOND_MS;
/** A shard's start is known to about a second, and its first decision can follow at once. */
const BEFORE_SHARD_START_MS = 1500;

export interface Frame {
  period: Period;
  /** Undefined where it is shown by the second. */
  stepMs: number | undefined;
  readings: Reading[];
  loadUnit: string;
  charts: ChartContent[];
  /** In order of time. */
  changes: HistoryChange[];
}

export interface FrameSources {
  period: Period;
  /** A revision that is younger than the period gets the whole width for the past that it has. */
  mayTrim: boolean;
  past: Past | undefined;
  /** The timeline has been filled for this period. */
  isBySecond: boolean;
  timeline: Timeline;
  latest: Decision | undefined;
  shardStartMs: number | undefined;
}

export const fitsTimeline = (period: Period, nowMs: number): boolean =>
  lengthOf(period) <= LONGEST_BY_SECOND_MS && period.fromMs >= nowMs - TIMELINE_KEPT_MS;

/** The history keeps no objective in its steps, so it is traced back from the last through the changes of policy. */
function withObjective(steps: Reading[], { history, objective }: Past): Reading[] {
  const moves = history.changes.flatMap((change) =>
    change.policyChanges.flatMap(({ key, from }) =>
      key === 'latency-objective' ? { atMs: timeOf(change), from } : [],
    ),
  );
  return steps.map((step) => {
    if (!isObserved(step)) return step;
    const next = moves.find(({ atMs }) => atMs >= step.toMs);
    const objectiveMs = next ? parseDurationMs(next.from ?? '') || undefined : objective?.objectiveMs;
    return { ...step, values: { ...step.values, objectiveMs } };
  });
}

/** The times at which a silence between two decisions may have been an outage. */
function doubtsOf(steps: Reading[], { past, timeline, shardStartMs }: FrameSources): Period[] {
  const saved = { fromMs: timeline.firstMs ?? 0, toMs: (past?.readAtMs ?? 0) - SAVING_LAG_MS };
  // With no history at all, as where none is kept, its gaps say nothing.
  const lacking = steps.some(isObserved)
    ? steps.filter((step) => lacksTime(step.values.knownSeconds ?? 0, lengthOf(within(step, saved))))
    : [];
  if (shardStartMs === undefined) return lacking;
  const fromMs = shardStartMs - BEFORE_SHARD_START_MS;
  return [...lacking, { fromMs, toMs: fromMs + 1 }];
}

/** Adds what only the history knows. A reading that runs into another minute is split there. */
function withMinutes(sample: Reading, steps: Reading[]): Reading[] {
  const step = isObserved(sample) ? readingAt(steps, sample.fromMs) : undefined;
  if (!step) return [sample];
  const { rps, failedRps, peakFailedRps, refusedRps, peakRefusedRps, p50, p95, p99 } = step.values;
  const outcomes = { rps, failedRps, peakFailedRps, refusedRps, peakRefusedRps, p50, p95, p99 };
  const values = sample.marks.includes(LOAD_UNKNOWN) ? sample.values : { ...sample.values, ...outcomes };
  const marks = step.marks.includes('scheduled') ? [...sample.marks, 'scheduled'] : sample.marks;
  if (sample.isSample || sample.toMs <= step.toMs) return [{ ...sample, values, marks }];
  return [{ ...sample, toMs: step.toMs, values, marks }, ...withMinutes({ ...sample, fromMs: step.toMs }, steps)];
}

/** Nothing where the history reaches further back than the decisions do, as after NATS has lost them. */
function bySecond(steps: Reading[], sources: FrameSources): { period: Period; samples: Reading[] } | undefined {
  const { timeline, mayTrim } = sources;
  const { fromMs, toMs } = sources.period;
  const firstMs = timeline.firstMs ?? Infinity;
  if (firstMs >= toMs || steps.some((step) => isObserved(step) && step.toMs < firstMs)) return undefined;
  const period = { fromMs: mayTrim ? Math.max(fromMs, Math.min(firstMs, toMs - SHORTEST_TRIMMED_MS)) : fromMs, toMs };
  const samples = timeline.readings(period, doubtsOf(steps, sources));
  return { period, samples: samples.flatMap((sample) => withMinutes(sample, steps)) };
}

export function frameOf(sources: FrameSources): Frame {
  const { past, timeline, latest } = sources;
  const { changes: kept = [], stepMs = MINUTE_MS, metric = 'concurrency', steps: given = [] } = past?.history ?? {};
  const all = past ? withObjective(readingsOf(past.history, past.readAtMs), past) : [];
  const steps = all.filter((step) => overlaps(step, sources.period));
  const { period = sources.period, samples } = (sources.isBySecond && bySecond(steps, sources)) || {};

  const loadUnit = samples && latest ? loadUnitOf(latest) : loadUnitIn(given, metric);
  const objective = samples && latest ? latest.objective : past?.objective;
  const lastKept = kept.at(-1);
  const changes = [...kept, ...timeline.changesAfter(lastKept ? timeOf(lastKept) : 0)];
  const drawn = { readings: samples ?? steps, stepMs: samples ? undefined : stepMs, loadUnit };
  return {
    ...drawn,
    period,
    charts: chartsOf({ ...drawn, objective }),
    changes: changes.filter((change) => contains(period, timeOf(change))),
  };
}
