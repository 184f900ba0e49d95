// From stored rows to the steps that users see.
import type { HistoryStep, StepClaim } from '@tidegate/client';
import type { Level, Row } from '@tidegate/protocol/history';
import { floorTo, regroup } from '../rows.ts';
import { FAMILIES, PERCENTILES, SERIES } from '../series.ts';
import { isoOf, type Range } from './range.ts';

/** A mean of several rows has more digits than were stored. */
const meanOf = ({ mean }: Level): number => (Number.isInteger(mean) ? mean : Number(mean.toPrecision(4)));

const membersOf = ({ levels }: Row, family: string): string[] =>
  [...levels.keys()].filter((name) => name.startsWith(family)).map((name) => name.slice(family.length));

function loadOf({ levels }: Row): Partial<HistoryStep> {
  const [concurrency, rps] = [levels.get(SERIES.concurrency), levels.get(SERIES.rps)];
  const [queued, failed, refused] = [levels.get(SERIES.queued), levels.get(SERIES.failed), levels.get(SERIES.refused)];
  const latency = PERCENTILES.flatMap((percentile) => {
    const level = levels.get(FAMILIES.latency + percentile);
    return level ? [{ percentile, meanMs: meanOf(level), peakMs: level.peak }] : [];
  });
  return {
    ...(concurrency && { concurrency: meanOf(concurrency), peakConcurrency: concurrency.peak }),
    ...(rps && { rps: meanOf(rps), peakRps: rps.peak }),
    ...(queued && { peakQueued: queued.peak }),
    ...(failed && { failedRps: meanOf(failed), peakFailedRps: failed.peak }),
    ...(refused && { refusedRps: meanOf(refused), peakRefusedRps: refused.peak }),
    ...(latency.length > 0 && { latency }),
  };
}

function claimOf({ levels }: Row, signal: string): StepClaim {
  const [claim, load] = [levels.get(FAMILIES.claim + signal) as Level, levels.get(FAMILIES.claimLoad + signal)];
  const pods = { signal, replicas: claim.peak, meanReplicas: meanOf(claim) };
  return load ? { ...pods, load: meanOf(load), peakLoad: load.peak } : pods;
}

function scalingOf(row: Row): Partial<HistoryStep> {
  const { levels } = row;
  const [ready, desired, capacity] = [SERIES.ready, SERIES.desired, SERIES.capacity].map((name) => levels.get(name));
  if (!ready || !desired) return {};
  const states = membersOf(row, FAMILIES.state).filter((state) => state !== 'flowless');
  return {
    readyReplicas: ready.peak,
    desiredReplicas: desired.peak,
    meanReadyReplicas: meanOf(ready),
    meanDesiredReplicas: meanOf(desired),
    ...(capacity && { capacity: meanOf(capacity) }),
    claims: membersOf(row, FAMILIES.claim).map((signal) => claimOf(row, signal)),
    conditions: membersOf(row, FAMILIES.condition).sort(),
    states: (levels.has(SERIES.shadowPods) ? [...states, 'shadow'] : states).sort(),
  };
}

function stepOf(timeMs: number, row: Row | undefined): HistoryStep {
  const time = isoOf(timeMs);
  if (!row) return { time, known: false };
  const known = row.levels.get(SERIES.concurrency) ?? row.levels.get(`${FAMILIES.state}flowless`);
  if (!known) return { time, known: false, ...scalingOf(row) };
  return { time, known: true, knownSeconds: known.seconds, ...loadOf(row), ...scalingOf(row) };
}

/** Every step of the range, so that a reader sees each gap. The range starts on a whole step. */
export function stepsOf(rows: readonly Row[], { sinceMs, untilMs }: Range, stepMs: number): HistoryStep[] {
  const joined = new Map(regroup(rows, stepMs).map((row) => [floorTo(row.startMs, stepMs), row]));
  return Array.from({ length: Math.ceil((untilMs - sinceMs) / stepMs) }, (_, index) => {
    const timeMs = sinceMs + index * stepMs;
    return stepOf(timeMs, joined.get(timeMs));
  });
}
