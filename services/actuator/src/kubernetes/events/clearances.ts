import { SECOND_MS } from '@tidegate/base';
import type { EventText } from './recorder.ts';
import type { Trouble, TroubleHistory } from './warnings.ts';

/** A condition that is back sooner than this had not cleared. */
const STAYS_AWAY_MS = 15 * SECOND_MS;

/** The conditions that have had a Warning and no word since, by the Warning's code. */
export type OpenConditions = ReadonlyMap<string, { condition: string; goneSinceMs?: number }>;

/** At most one Event follows each Warning, so the Warnings' rate limit holds for these too. */
export function dueClearances(
  open: OpenConditions,
  troubles: readonly Trouble[],
  warnings: TroubleHistory,
  nowMs: number,
) {
  const next = new Map(open);
  for (const { code, condition = open.get(code)?.condition } of troubles) {
    const { sinceMs = nowMs, reportedAtMs = -Infinity } = warnings.get(code) ?? {};
    if (condition && (open.has(code) || reportedAtMs >= sinceMs)) next.set(code, { condition });
  }

  const due: EventText[] = [];
  let againAtMs = Infinity;
  for (const [code, { condition, goneSinceMs = nowMs }] of open) {
    if (troubles.some((trouble) => trouble.code === code)) continue;
    if (nowMs - goneSinceMs >= STAYS_AWAY_MS) {
      due.push({ type: 'Normal', code: 'condition-cleared', message: `The condition ${condition} has cleared.` });
      next.delete(code);
    } else {
      next.set(code, { condition, goneSinceMs });
      againAtMs = Math.min(againAtMs, goneSinceMs + STAYS_AWAY_MS);
    }
  }
  return { open: next as OpenConditions, due, againAtMs };
}
