// The words for a decision's figures, shared by the terminal and the dashboard. Nothing here needs Node.

import { figure, formatDuration, HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Decision } from '../types.ts';

export const LOAD_UNITS: Record<Decision['metric'], string> = {
  concurrency: 'in flight',
  rps: 'req/s',
  messages: 'messages',
};

/** In the unit of the decision's metric, and so comparable with its capacity. Undefined where it is unknown. */
export function loadOf(decision: Decision): { current: number; average: number } | undefined {
  if (!decision.loadKnown) return undefined;
  return decision.metric === 'rps'
    ? { current: decision.currentRps, average: decision.observedRps }
    : { current: decision.currentConcurrency, average: decision.observedConcurrency };
}

/** Drops the decimals that say nothing about a load of this size. */
export const roughly = (value: number): string =>
  figure(value >= 100 ? Math.round(value) : value >= 1 ? Math.round(value * 10) / 10 : value);

/** `12.5 in flight`, or `unknown`. */
export function describeLoad(decision: Decision): string {
  const load = loadOf(decision);
  return load ? `${roughly(load.current)} ${LOAD_UNITS[decision.metric]}` : 'unknown';
}

export const describeRouting = ({ routing }: Decision): string =>
  routing === 'PROXY' ? 'through the activator' : 'straight to the pods';

/** The flags and conditions that a decision's reason does not already name. */
export function marksOf(decision: Decision): string[] {
  const flags = (['panic', 'held', 'shadow'] as const).filter((flag) => decision[flag]);
  return [...flags, ...(decision.conditions ?? [])].filter((mark) => mark !== decision.reason);
}

/** In its largest whole unit: `5s`, `12m`, `3h`. */
export function formatAge(ageMs: number): string {
  const unitMs = [HOUR_MS, MINUTE_MS].find((size) => ageMs >= size) ?? SECOND_MS;
  return formatDuration(Math.floor(Math.max(0, ageMs) / unitMs) * unitMs);
}

/** Local time of day. */
export const formatClock = (time: string | number): string => new Date(time).toTimeString().slice(0, 8);
