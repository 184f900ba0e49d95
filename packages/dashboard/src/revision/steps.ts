// From the history's steps to the charts' readings.
import { MINUTE_MS } from '@tidegate/base';
import type { History, HistoryStep } from '@tidegate/client';
import { signalUnitOf } from '@tidegate/client/claims';
import { lacksTime } from '@tidegate/client/past';
import type { Reading } from '../charts/reading.ts';
import { lengthOf, type Period } from '../time/range.ts';
import { conditionMark, LOAD_UNKNOWN, PARTLY_UNKNOWN, UNOBSERVED } from './marks.ts';

/** A shard with many revisions saves each one's latest minute this seldom. */
export const SAVING_LAG_MS = MINUTE_MS;

export const claimField = (signal: string): string => `claim:${signal}`;

/** A shard was deciding, whether or not it could see the load. */
export const isObserved = ({ values }: Reading): boolean => values.desired !== undefined;

/** For a revision with neither requests nor a queue, the signal that stands for its load. */
function gaugeOf(steps: HistoryStep[]): string | undefined {
  if (steps.some(({ concurrency }) => concurrency !== undefined)) return undefined;
  return steps.findLast(({ known, claims }) => known && claims?.length)?.claims?.[0]?.signal;
}

export function loadUnitIn(steps: HistoryStep[], metric: History['metric']): string {
  return signalUnitOf(gaugeOf(steps) ?? 'requests', metric).unit;
}

/** In the unit that `loadUnitIn` gives. */
export function loadIn(step: HistoryStep, metric: History['metric'], gauge = gaugeOf([step])) {
  if (!gauge) {
    return metric === 'rps'
      ? { mean: step.rps, peak: step.peakRps }
      : { mean: step.concurrency, peak: step.peakConcurrency };
  }
  const claim = step.claims?.find(({ signal }) => signal === gauge);
  const inUnit = (value?: number) => value && value / signalUnitOf(gauge, metric).size;
  return { mean: inUnit(claim?.load), peak: inUnit(claim?.peakLoad) };
}

/** @param saved The part of the step that has surely been saved. The rest is no gap, but still to come. */
function gapsOf({ known, knownSeconds = 0, desiredReplicas }: HistoryStep, saved: Period): string[] {
  if (lengthOf(saved) <= 0) return [];
  if (!known) return [desiredReplicas === undefined ? UNOBSERVED : LOAD_UNKNOWN];
  return lacksTime(knownSeconds, lengthOf(saved)) ? [PARTLY_UNKNOWN] : [];
}

function valuesOf(step: HistoryStep): Reading['values'] {
  const { knownSeconds, rps, capacity, failedRps, peakFailedRps, refusedRps, peakRefusedRps } = step;
  const latencies = (step.latency ?? []).flatMap(({ percentile, meanMs, peakMs }) => [
    [`p${percentile}`, meanMs],
    [`worstP${percentile}`, peakMs],
  ]);
  return {
    ...{ knownSeconds, rps, capacity, failedRps, peakFailedRps, refusedRps, peakRefusedRps },
    ready: step.readyReplicas,
    desired: step.desiredReplicas,
    ...Object.fromEntries(latencies),
    ...Object.fromEntries((step.claims ?? []).map(({ signal, replicas }) => [claimField(signal), replicas])),
  };
}

/** @param nowMs When the history was read. */
export function readingsOf({ steps, stepMs, metric }: History, nowMs: number): Reading[] {
  const gauge = gaugeOf(steps);
  return steps.map((step) => {
    const fromMs = Date.parse(step.time);
    const toMs = fromMs + stepMs;
    const gaps = gapsOf(step, { fromMs, toMs: Math.min(toMs, nowMs - SAVING_LAG_MS) });
    return {
      fromMs,
      toMs,
      values: { ...valuesOf(step), ...loadIn(step, metric, gauge) },
      marks: [...(step.conditions ?? []).map(conditionMark), ...(step.states ?? []), ...gaps],
    };
  });
}
