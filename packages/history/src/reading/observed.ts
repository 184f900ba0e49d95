// Whether a shard was deciding at a moment.
import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Row } from '@tidegate/protocol/history';
import { SERIES } from '../series.ts';

/** An unchanged decision is published again within 5 minutes, so the one in force is no older than this. */
export const LONGEST_SILENCE_MS = 5 * MINUTE_MS + 10 * SECOND_MS;
/** A shard that is alive has saved within this time. */
export const LONGEST_UNSAVED_MS = MINUTE_MS + 10 * SECOND_MS;

/** One more second, for the rounding. */
const watchedMsOf = ({ levels }: Row): number => ((levels.get(SERIES.pods)?.seconds ?? -1) + 1) * SECOND_MS;

/**
 * A row says when watching began and for how long it was watched, but not where a gap lay. That is taken to be at its
 * end, unless the next row carries straight on, and then in its middle.
 */
export function wasWatched(rows: readonly Row[], atMs: number): boolean {
  const row = rows.find(({ startMs, endMs }) => startMs <= atMs && atMs < endMs);
  if (!row) return false;
  const carriesOn = rows.some(({ startMs }) => startMs === row.endMs);
  return atMs < row.startMs + watchedMsOf(row) || (carriesOn && atMs >= row.endMs - watchedMsOf(row));
}
