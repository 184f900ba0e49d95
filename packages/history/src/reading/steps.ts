// From stored rows to the steps that users see.

import type { HistoryStep, StepClaim } from '@tidegate/client';
import type { Level, Row } from '@tidegate/protocol/history';
import { isoOf } from '@tidegate/runtime';
import { floorTo, regroup } from '../rows.ts';
import { FAMILIES, PERCENTILES, SERIES } from '../series.ts';
import type { Range } from './range.ts';

const LATENCIES = PERCENTILES.map((percentile) => ({ percentile, series: FAMILIES.latency + percentile }));
const FLOWLESS = `${FAMILIES.state}flowless`;

/** A mean of several rows has more digits than were stored. */
const meanOf = ({ mean }: Level): number => (Number.isInteger(mean) ? mean : Number(mean.toPrecision(4)));

// Steps are filled in place, and by name. There may be thousands, and objects that are spread, or that get this many
// fields by computed keys, are slower to make and to turn into JSON.
function addLoad(step: HistoryStep, { levels }: Row): void {
  const [concurrency, rps] = [levels.get(SERIES.concurrency), levels.get(SERIES.rps)];
  const [queued, failed, refused] = [levels.get(SERIES.queued), levels.get(SERIES.failed), levels.get(SERIES.refused)];
  if (concurrency) [step.concurrency, step.peakConcurrency] = [meanOf(concurrency), concurrency.peak];
  if (rps) [step.rps, step.peakRps] = [meanOf(rps), rps.peak];
  if (queued) step.peakQueued = queued.peak;
  if (failed) [step.failedRps, step.peakFailedRps] = [meanOf(failed), failed.peak];
  if (refused) [step.refusedRps, step.peakRefusedRps] = [meanOf(refused), refused.peak];
}

function addPods(step: HistoryStep, { levels }: Row): void {
  const [ready, desired, capacity] = [
    levels.get(SERIES.ready),
    levels.get(SERIES.desired),
    levels.get(SERIES.capacity),
  ];
  if (ready) [step.meanReadyReplicas, step.readyReplicas] = [meanOf(ready), ready.peak];
  if (desired) [step.meanDesiredReplicas, step.desiredReplicas] = [meanOf(desired), desired.peak];
  if (capacity) step.capacity = meanOf(capacity);
}

function addLatency(step: HistoryStep, { levels }: Row): void {
  for (const { percentile, series } of LATENCIES) {
    const level = levels.get(series);
    if (!level) return;
    step.latency ??= [];
    step.latency.push({ percentile, meanMs: meanOf(level), peakMs: level.peak });
  }
}

function claimOf({ levels }: Row, signal: string, claim: Level): StepClaim {
  const pods = { signal, replicas: claim.peak, meanReplicas: meanOf(claim) };
  const load = levels.get(FAMILIES.claimLoad + signal);
  return load ? { ...pods, load: meanOf(load), peakLoad: load.peak } : pods;
}

function addFamilies(step: HistoryStep, row: Row): void {
  const [claims, conditions, states]: [StepClaim[], string[], string[]] = [[], [], []];
  for (const [name, level] of row.levels) {
    if (name.startsWith(FAMILIES.claim)) claims.push(claimOf(row, name.slice(FAMILIES.claim.length), level));
    else if (name.startsWith(FAMILIES.condition)) conditions.push(name.slice(FAMILIES.condition.length));
    else if (name.startsWith(FAMILIES.state) && name !== FLOWLESS) states.push(name.slice(FAMILIES.state.length));
    else if (name === SERIES.shadowPods) states.push('shadow');
  }
  step.claims = claims;
  step.conditions = conditions.sort();
  step.states = states.sort();
}

function stepOf(timeMs: number, row: Row | undefined): HistoryStep {
  const known = row?.levels.get(SERIES.concurrency) ?? row?.levels.get(FLOWLESS);
  const step: HistoryStep = { time: isoOf(timeMs), known: known !== undefined };
  if (row && known) {
    step.knownSeconds = known.seconds;
    addLoad(step, row);
    addLatency(step, row);
  }
  if (row?.levels.has(SERIES.pods)) {
    addPods(step, row);
    addFamilies(step, row);
  }
  return step;
}

/** Every step of the range, so that a reader sees each gap. The range starts on a whole step. */
export function stepsOf(rows: readonly Row[], { sinceMs, untilMs }: Range, stepMs: number): HistoryStep[] {
  const joined = new Map(regroup(rows, stepMs).map((row) => [floorTo(row.startMs, stepMs), row]));
  return Array.from({ length: Math.ceil((untilMs - sinceMs) / stepMs) }, (_, index) => {
    const timeMs = sinceMs + index * stepMs;
    return stepOf(timeMs, joined.get(timeMs));
  });
}
