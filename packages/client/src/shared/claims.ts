// What the terminal and the dashboard read from a decision's claims.

import type { Decision, SignalClaim } from '../types.ts';

const METRIC_UNITS: Record<Decision['metric'], string> = {
  concurrency: 'in flight',
  rps: 'req/s',
  messages: 'messages',
};
const MEBIBYTE = 2 ** 20;

/** A claim with its figures in `unit`. */
export interface ShownClaim extends SignalClaim {
  unit: string;
}

const kindOf = ({ signal }: { signal: string }): string => signal.replace(/\..*/, '');

/** The unit in which a signal's load is shown, and how much of the load as it is measured makes one. */
export function signalUnitOf(signal: string, metric: Decision['metric']): { unit: string; size: number } {
  const kind = kindOf({ signal });
  if (kind === 'memory') return { unit: 'MiB', size: MEBIBYTE };
  const units: Record<string, string> = { requests: METRIC_UNITS[metric], queue: 'messages', cpu: 'cores' };
  return { unit: units[kind] ?? `of ${signal}`, size: 1 };
}

function shown(claim: SignalClaim, { metric }: Decision): ShownClaim {
  const { unit, size } = signalUnitOf(claim.signal, metric);
  return { ...claim, load: claim.load / size, target: claim.target / size, unit };
}

/** An older gateway leaves them out. */
export const everyClaim = (decision: Decision): ShownClaim[] =>
  (decision.claims ?? []).map((claim) => shown(claim, decision));

/** None where one signal says it all. */
export const competingClaims = (decision: Decision): ShownClaim[] =>
  (decision.claims?.length ?? 0) > 1 ? everyClaim(decision) : [];

/** For a revision with neither requests nor a queue, the claim that stands for its load. */
export function leadingGauge(decision: Decision): ShownClaim | undefined {
  const [first] = decision.claims ?? [];
  return first && !['requests', 'queue'].includes(kindOf(first)) ? shown(first, decision) : undefined;
}

export const loadUnitOf = (decision: Decision): string => leadingGauge(decision)?.unit ?? METRIC_UNITS[decision.metric];

export const takesRequests = (decision: Decision): boolean => decision.algorithm !== 'queue' && !leadingGauge(decision);
