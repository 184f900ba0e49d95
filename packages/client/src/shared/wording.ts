// The words for a decision's figures, shared by the terminal and the dashboard. Nothing here needs Node.

import { figure, formatDuration, HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Decision } from '../types.ts';
import { leadingGauge, loadUnitOf, type ShownClaim } from './claims.ts';

/** In the unit that `loadUnitOf` gives. Undefined where it is unknown. */
export function loadOf(decision: Decision): { current: number; average: number; capacity: number } | undefined {
  const { capacity, readyReplicas } = decision;
  const gauge = leadingGauge(decision);
  if (gauge?.known) return { current: gauge.load, average: gauge.load, capacity: readyReplicas * gauge.target };
  if (!decision.loadKnown) return undefined;
  return decision.metric === 'rps'
    ? { current: decision.currentRps, average: decision.observedRps, capacity }
    : { current: decision.currentConcurrency, average: decision.observedConcurrency, capacity };
}

/** Drops the decimals that say nothing about a load of this size. */
export const roughly = (value: number): string =>
  figure(value >= 100 ? Math.round(value) : value >= 1 ? Math.round(value * 10) / 10 : value);

/** `12.5 in flight`, or `unknown`. */
export function describeLoad(decision: Decision): string {
  const load = loadOf(decision);
  return load ? `${roughly(load.current)} ${loadUnitOf(decision)}` : 'unknown';
}

/** The cells of a claim's row: its load, the load for each pod, its pods, and what became of it. */
export function describeClaim({
  known,
  load,
  target,
  unit,
  replicas,
  won,
}: ShownClaim): [string, string, string, string] {
  if (!known && replicas === 0) return ['unknown', '-', '-', ''];
  const remarks = [won && 'the largest', !known && 'partly unknown'].filter(Boolean).join(', ');
  return [
    `${roughly(load)}${unit.startsWith('of ') ? '' : ` ${unit}`}`,
    target > 0 ? roughly(target) : '-',
    figure(replicas),
    remarks,
  ];
}

export const describeRouting = ({ routing }: Decision): string =>
  routing === 'PROXY' ? 'through the activator' : 'straight to the pods';

/** The flags and conditions that a decision's reason does not already name. */
export function marksOf(decision: Decision): string[] {
  const flags = (['panic', 'held', 'shadow'] as const).filter((flag) => decision[flag]);
  return [...flags, ...(decision.conditions ?? [])].filter((mark) => mark !== decision.reason);
}

/** In whole seconds, minutes or hours: `5s`, `12m`, `3h`, `4d2h`. */
export function formatAge(ageMs: number): string {
  const unitMs = [HOUR_MS, MINUTE_MS].find((size) => ageMs >= size) ?? SECOND_MS;
  return formatDuration(Math.floor(Math.max(0, ageMs) / unitMs) * unitMs);
}

/** Local time of day. */
export const formatClock = (time: string | number): string => new Date(time).toTimeString().slice(0, 8);
