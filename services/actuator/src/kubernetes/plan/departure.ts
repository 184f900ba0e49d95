import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Situation } from '../../action.ts';
import { isServed } from '../routing/plan-routing.ts';
import type { Facts } from './facts.ts';

/** How long a workload that has opted out may take to get a ready pod before our slices go anyway. */
export const HANDBACK_MS = 2 * MINUTE_MS;
/** After our slices have gone, nodes may send to the activators a little longer. */
const LINGER_MS = 5 * SECOND_MS;

/** One that has opted out is woken, then loses our slices once a pod serves it, and a little later its record. */
export function departureOf(
  { services, ourSlices, memory, nowMs }: Facts,
  { replicas, isAsleep, isLeaving }: Required<Situation>,
) {
  const leftAtMs = isLeaving ? (memory.leftAtMs ?? nowMs) : undefined;
  const giveUpAtMs = (leftAtMs ?? Infinity) + HANDBACK_MS;
  const isHandedBack = isLeaving && !isAsleep && (replicas === 0 || services.every(isServed) || nowMs >= giveUpAtMs);
  const unroutedAtMs = isHandedBack && ourSlices.length === 0 ? (memory.unroutedAtMs ?? nowMs) : undefined;
  const endMs = (unroutedAtMs ?? Infinity) + LINGER_MS;
  return { isHandedBack, giveUpAtMs, endMs, memory: { leftAtMs, unroutedAtMs } };
}
