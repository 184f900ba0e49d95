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

const kindOf = ({ signal }: SignalClaim): string => signal.replace(/\..*/, '');

function shown(claim: SignalClaim, { metric }: Decision): ShownClaim {
  const kind = kindOf(claim);
  if (kind === 'memory') return { ...claim, load: claim.load / MEBIBYTE, target: claim.target / MEBIBYTE, unit: 'MiB' };
  const units: Record<string, string> = { requests: METRIC_UNITS[metric], queue: 'messages', cpu: 'cores' };
  return { ...claim, unit: units[kind] ?? `of ${claim.signal}` };
}

/** None where one signal says it all. An older gateway leaves them out. */
export const competingClaims = (decision: Decision): ShownClaim[] =>
  (decision.claims?.length ?? 0) > 1 ? (decision.claims ?? []).map((claim) => shown(claim, decision)) : [];

/** For a revision with neither requests nor a queue, the claim that stands for its load. */
export function leadingGauge(decision: Decision): ShownClaim | undefined {
  const [first] = decision.claims ?? [];
  return first && !['requests', 'queue'].includes(kindOf(first)) ? shown(first, decision) : undefined;
}

export const loadUnitOf = (decision: Decision): string => leadingGauge(decision)?.unit ?? METRIC_UNITS[decision.metric];

export const takesRequests = (decision: Decision): boolean => decision.algorithm !== 'queue' && !leadingGauge(decision);
