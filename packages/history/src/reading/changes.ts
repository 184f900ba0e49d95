import { DAY_MS } from '@tidegate/base';
import type { History, HistoryChange } from '@tidegate/client';
import type { KeptDecision } from '@tidegate/protocol/history';
import { resolveStart, timeOf } from '../kept-decisions.ts';
import type { Past } from './past.ts';
import type { Range } from './range.ts';

/** More than anyone reads at once. A narrower range gives the rest. */
const MOST_CHANGES = 500;

function changeOf({ decision, changes, policyChanges, omittedAfter }: KeptDecision): HistoryChange {
  const { time, sequence, replicas, desiredReplicas, reason, explanation } = decision;
  const conditions = [...decision.conditions];
  return {
    time,
    sequence,
    kinds: changes,
    replicas,
    desiredReplicas,
    reason,
    explanation,
    conditions,
    policyChanges,
    omittedAfter,
  };
}

/** A revision that comes back after its open page was removed had nothing to be compared with when it was recorded. */
async function afterAbsence(past: Past, first: KeptDecision): Promise<KeptDecision> {
  return resolveStart(await keptAt(past, timeOf(first) - 1), first);
}

export async function changesIn(past: Past, range: Range): Promise<Pick<History, 'changes' | 'changesSince'>> {
  const latestFirst: KeptDecision[] = [];
  let changesSince: string | undefined;
  for await (const day of past.days({ ...range, sinceMs: Math.max(range.sinceMs, past.keptSinceMs) })) {
    if (changesSince && !day.hasPolicyChange) continue;
    for (const stored of day.read().reverse()) {
      const kept = stored.changes.includes('start') ? await afterAbsence(past, stored) : stored;
      // A sample is no change, but it may be all that tells of those that were dropped after it.
      if (kept.changes.length + kept.omittedAfter === 0) continue;
      if (latestFirst.length >= MOST_CHANGES) changesSince ??= latestFirst.at(-1)?.decision.time;
      if (!changesSince || kept.changes.includes('policy')) latestFirst.push(kept);
    }
  }
  return { changes: latestFirst.reverse().map(changeOf), ...(changesSince && { changesSince }) };
}

/** The last decision that was kept at or before this moment. */
export async function keptAt(past: Past, atMs: number): Promise<KeptDecision | undefined> {
  if (atMs < past.keptSinceMs) return undefined;
  // One from before the retention may still be in force within it. A sample is kept at least daily.
  for await (const day of past.days({ sinceMs: past.keptSinceMs - DAY_MS, untilMs: atMs + 1 })) {
    const last = day.read().at(-1);
    if (last) return last;
  }
  return undefined;
}
