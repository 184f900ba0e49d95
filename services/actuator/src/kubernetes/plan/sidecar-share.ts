import { sidecarShareOf } from '@tidegate/workload-rules';
import type { Facts } from './facts.ts';

/** So that the last bit of a mean does not pass for a change. */
const DIGITS = 3;

/**
 * The mean over its pods, which show what a LimitRange or another webhook has added, and whether they have a sidecar
 * yet. With no pods it is what the template leads one to expect.
 */
export function meanSidecarShare({ pods, assessment }: Facts): number | undefined {
  const shares = pods.length > 0 ? pods.map(({ spec }) => sidecarShareOf(spec)) : [assessment.sidecarShare];
  const known = shares.filter((share) => share !== undefined);
  if (known.length === 0) return undefined;
  return Number((known.reduce((sum, share) => sum + share) / known.length).toPrecision(DIGITS));
}
