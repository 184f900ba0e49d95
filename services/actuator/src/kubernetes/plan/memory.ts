import type { Workload } from '@tidegate/workload-rules';
import { replicasOf } from '../cluster/workload.ts';
import type { OpenConditions } from '../events/clearances.ts';
import type { TroubleHistory } from '../events/warnings.ts';
import { FORGET_AFTER_MS, type ForeignWrites, replicasWriter } from './foreign-writes.ts';

/** What the leader has seen of a workload. Without it the next leader waits longer, except for `recountEndMs`. */
export interface LeaderMemory {
  /** As last seen or written. */
  replicas?: number;
  /** A number whose write got no answer, and so may still turn up. */
  replicasInDoubt?: number;
  foreignWrites?: ForeignWrites;
  /** Since when the activators have been in the path, and able to wake it. */
  coveredSinceMs?: number;
  /** What the API server said, while it refuses the activators' slices. */
  sliceRefusal?: string;
  /** When we last scaled it to zero. */
  sleptAtMs?: number;
  /** When its HPA was first seen to be gone. */
  unshadowedAtMs?: number;
  /** Until when its history holds a count that was wrong. Infinite while the count still is. */
  recountEndMs?: number;
  /** When it was first seen to have opted out, and when our slices were then gone. */
  leftAtMs?: number;
  unroutedAtMs?: number;
  troubles?: TroubleHistory;
  openConditions?: OpenConditions;
}

/** Adds a change of `replicas` that was not ours, and forgets old ones. */
export function foreignWritesAfter(memory: LeaderMemory, workload: Workload, nowMs: number): ForeignWrites | undefined {
  const replicas = replicasOf(workload);
  const { foreignWrites } = memory;
  const recent = foreignWrites && nowMs - foreignWrites.lastAtMs < FORGET_AFTER_MS ? foreignWrites : undefined;
  if (replicas === (memory.replicas ?? replicas) || replicas === memory.replicasInDoubt) return recent;
  return { count: (recent?.count ?? 0) + 1, lastAtMs: nowMs, replicas, writer: replicasWriter(workload.metadata) };
}

export function afterScaling(memory: LeaderMemory, replicas: number, nowMs: number): LeaderMemory {
  return { ...memory, replicas, replicasInDoubt: undefined, sleptAtMs: replicas === 0 ? nowMs : memory.sleptAtMs };
}
