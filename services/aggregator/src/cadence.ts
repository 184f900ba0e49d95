// How often a revision is decided, published and saved.
import type { Decision } from '@tidegate/core';

/** However many urgent reports and registry changes arrive. */
export const LEAST_DECISION_GAP_MS = 20;
export const BUSY_INTERVAL_MS = 1000;
/** For a steady revision. Its reports are still glanced at every `BUSY_INTERVAL_MS`. */
export const STEADY_INTERVAL_MS = 5000;
const IDLE_INTERVAL_MS = 5000;
const REPEAT_INTERVAL_MS = { unapplied: 2000, busy: 30_000, idle: 300_000 };
/** A percentile that is close to its objective may cross it with every decision. */
const LEAST_CROSSING_GAP_MS = 5000;
const CHECKPOINT_INTERVAL_MS = { least: 8000, most: 60_000 };
/** A long window makes a large snapshot, which is saved less often, and loses a smaller part of itself by it. */
const CHECKPOINT_BYTES_PER_MS = 2;
/** A full shard makes at most one routine checkpoint in this time, whatever its revisions. A steady one has less to lose. */
const CHECKPOINT_SPACING_MS = { moving: 10, steady: 20 };

const NOTABLE = [
  'replicas',
  'readyReplicas',
  'recommendedReplicas',
  'desiredReplicas',
  'routing',
  'reason',
  'loadKnown',
  'algorithm',
  'metric',
  'panic',
  'held',
  'shadow',
] as const;

const isIdle = ({ replicas, readyReplicas, desiredReplicas }: Decision): boolean =>
  replicas + readyReplicas + desiredReplicas === 0;

export const decisionIntervalMs = (decision: Decision): number =>
  isIdle(decision) ? IDLE_INTERVAL_MS : BUSY_INTERVAL_MS;

/** An actuator removes pods only on a fresh decision, so one that is not yet applied is repeated often. */
export function repeatIntervalMs(decision: Decision): number {
  const isUnapplied = !decision.shadow && decision.desiredReplicas !== decision.replicas;
  return REPEAT_INTERVAL_MS[isUnapplied ? 'unapplied' : isIdle(decision) ? 'idle' : 'busy'];
}

const haveClaimsChanged = ({ claims }: Decision, { claims: before }: Decision): boolean =>
  claims.length !== before.length ||
  claims.some(({ known, replicas }, index) => known !== before[index]?.known || replicas !== before[index].replicas);

function hasObjectiveNews({ objective }: Decision, { objective: before }: Decision, publishedAgoMs: number): boolean {
  if (objective?.state === before?.state) return false;
  const isCrossing = [objective, before].every((each) => each?.state === 'met' || each?.state === 'missed');
  return !isCrossing || publishedAgoMs >= LEAST_CROSSING_GAP_MS;
}

export function isWorthPublishing(decision: Decision, published: Decision, publishedAgoMs: number): boolean {
  if (publishedAgoMs >= repeatIntervalMs(decision)) return true;
  if (NOTABLE.some((field) => decision[field] !== published[field])) return true;
  if (hasObjectiveNews(decision, published, publishedAgoMs)) return true;
  return String(decision.conditions) !== String(published.conditions) || haveClaimsChanged(decision, published);
}

/** Cooldowns, budgets and panic date from such a change, so the next owner must know of it. */
export const isWorthSaving = (decision: Decision, published: Decision | undefined): boolean =>
  decision.replicas !== published?.replicas ||
  decision.desiredReplicas !== published.desiredReplicas ||
  decision.panic !== published.panic;

export function checkpointIntervalMs(snapshotBytes: number, revisions: number, isSteady = false): number {
  const { least, most } = CHECKPOINT_INTERVAL_MS;
  const spacingMs = CHECKPOINT_SPACING_MS[isSteady ? 'steady' : 'moving'];
  return Math.min(most, Math.max(least, snapshotBytes / CHECKPOINT_BYTES_PER_MS, revisions * spacingMs));
}
