// What the terminal and the dashboard must agree on when they show a revision's past.
import { SECOND_MS } from '@tidegate/base';
import type { HistoryChange, PolicyChange } from '../history-types.ts';

/** A step may lack this much and count as whole, since a shard's seconds do not begin on the clock's. */
const TOLERANCE = { leastMs: 5 * SECOND_MS, share: 0.01 };

/** Whether the load is known for less than all of a time of this length. */
export const lacksTime = (knownSeconds: number, lengthMs: number): boolean =>
  lengthMs - knownSeconds * SECOND_MS > Math.max(TOLERANCE.leastMs, TOLERANCE.share * lengthMs);

function describeKey({ key, from, to }: PolicyChange): string {
  if (from === undefined) return `${key} set to ${to}`;
  return to === undefined ? `${key} removed (it was ${from})` : `${key} ${from} → ${to}`;
}

/** `max-scale 5 → 10, window set to 6s`. */
export const describePolicyChange = ({ policyChanges, reason }: HistoryChange): string =>
  policyChanges.map(describeKey).join(', ') || (reason === 'invalid-policy' ? 'became invalid' : 'became valid again');
