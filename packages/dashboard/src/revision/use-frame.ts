import { HOUR_MS, SECOND_MS } from '@tidegate/base';
import { RETENTION_MS } from '@tidegate/base/retention';
import type { RevisionName } from '@tidegate/protocol';
import { useMemo } from 'preact/hooks';
import type { System } from '../gateway/system.ts';
import { periodOf, type Range } from '../time/range.ts';
import { fitsTimeline, frameOf } from './frame.ts';
import { useBackfill } from './use-backfill.ts';
import type { Live } from './use-live.ts';
import { type Past, usePast } from './use-past.ts';

/** To the hour, since it is read from two clocks. Before any history has been stored it comes to nothing. */
const retentionOf = (past: Past | undefined): number =>
  (past && Math.round((past.readAtMs - Date.parse(past.history.keptSince)) / HOUR_MS) * HOUR_MS) || RETENTION_MS.usual;

/** Reads what a range needs, and makes its frame again only when something in it has changed. */
export function useFrame(system: System, revision: RevisionName, range: Range, { timeline, detail }: Live) {
  const nowMs = Math.ceil(system.nowMs / SECOND_MS) * SECOND_MS;
  const period = periodOf(range, nowMs);
  const isShort = fitsTimeline(period, nowMs);
  const answer = usePast(system, revision, range);
  const isFilled = useBackfill(system, revision, timeline, isShort ? period.fromMs : undefined);
  const past = answer.value;

  const frame = useMemo(
    () =>
      frameOf({
        period,
        mayTrim: 'lastMs' in range,
        past,
        isBySecond: isShort && isFilled,
        timeline,
        latest: detail?.decision,
        shardStartMs: system.startOfShard(detail?.shard ?? ''),
      }),
    [period.fromMs, period.toMs, past, isShort && isFilled, timeline.version],
  );
  const isLoading = isShort ? !isFilled : answer.isPending;
  return { frame, answer, isLoading, nowMs, retentionMs: retentionOf(past) };
}
