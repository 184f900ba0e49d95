// An open page has a section for each save since it was last packed, and they may overlap. This reads them as a whole.
import type { KeptDecision, Row, Section } from '@tidegate/protocol/history';
import { mergeDecisions } from './kept-decisions.ts';
import { byStart } from './rows.ts';
import { decisionsIn, rowsIn } from './sections.ts';
import { SERIES } from './series.ts';

const secondsIn = ({ levels }: Row): number =>
  (levels.get(SERIES.pods)?.seconds ?? 0) + (levels.get(SERIES.rps)?.seconds ?? 0);

/** Rows with the same start are states of one minute as it grew. Another shard's may be newer than our copy of it. */
export function openRows(page: readonly Section[], only?: ReadonlySet<string>): Row[] {
  const latest = new Map<number, Row>();
  for (const row of page.flatMap((section) => rowsIn(section, { only }))) {
    const other = latest.get(row.startMs);
    if (!other || secondsIn(row) >= secondsIn(other)) latest.set(row.startMs, row);
  }
  return [...latest.values()].sort(byStart);
}

export const openDecisions = (page: readonly Section[]): KeptDecision[] => mergeDecisions(page.flatMap(decisionsIn));
