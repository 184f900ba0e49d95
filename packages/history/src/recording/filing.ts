// Moves what an open page has gathered to the pages that keep it. Each step may be repeated, so one that fails is
// made good by the next filing, on whichever shard.
import { DAY_MS, HOUR_MS } from '@tidegate/base';
import type { PageName } from '@tidegate/bus/history';
import type { RevisionName } from '@tidegate/protocol';
import { decodePage, encodePage, type Row, type Section } from '@tidegate/protocol/history';
import { mergeDecisions, timeOf } from '../kept-decisions.ts';
import { MINUTES, minutesStartMs, totalsRowMs, WEEK_MS, WEEKS, weekOf } from '../layout.ts';
import { byPeriod, floorTo, regroup, withOnly, withOpen } from '../rows.ts';
import { decisionsIn, emptySection, rowsIn, withDecisions, withRows } from '../sections.ts';
import { COST_SERIES } from '../series.ts';
import type { PageStore } from './open-page.ts';
import type { Recorded } from './recorder.ts';

const startOf = ({ startMs }: Row): number => startMs;

async function rewrite(store: PageStore, name: PageName, change: (page: Section[]) => Section[]): Promise<void> {
  const stored = await store.read(name);
  await store.write(name, encodePage(change(stored ? decodePage(stored.data) : [])), stored?.sequence ?? 0);
}

/** Only the sections that gain something are unpacked. */
function added(page: Section[], { rows, decisions }: Recorded, { rowMs, sectionMs }: typeof WEEKS): Section[] {
  const sections = new Map(page.map((section) => [section.startMs, section]));
  const sectionAt = (startMs: number) => sections.get(startMs) ?? emptySection(startMs);
  for (const [startMs, more] of byPeriod(rows, startOf, sectionMs)) {
    const section = sectionAt(startMs);
    sections.set(startMs, withRows(section, regroup(withOpen(rowsIn(section), more), rowMs)));
  }
  for (const [startMs, more] of byPeriod(decisions, timeOf, sectionMs)) {
    const section = sectionAt(startMs);
    sections.set(startMs, withDecisions(section, mergeDecisions(decisionsIn(section), more)));
  }
  return [...sections.values()].sort((a, b) => a.startMs - b.startMs);
}

function addedToTotals([section = emptySection()]: Section[], rows: Row[], nowMs: number, keptSinceMs: number) {
  const costs = rows.map((row) => withOnly(row, COST_SERIES));
  const all = withOpen(rowsIn(section), costs).filter(({ endMs }) => endMs > keptSinceMs);
  const ofLength = (rowMs: number) => all.filter(({ startMs }) => totalsRowMs(startMs, nowMs) === rowMs);
  return [withRows(section, [...regroup(ofLength(DAY_MS), DAY_MS), ...regroup(ofLength(HOUR_MS), HOUR_MS)])];
}

export async function file(store: PageStore, revision: RevisionName, recorded: Recorded, nowMs: number): Promise<void> {
  const keptSinceMs = nowMs - (await store.retentionMs());
  const rows = byPeriod(recorded.rows, startOf, WEEK_MS);
  const decisions = byPeriod(recorded.decisions, timeOf, WEEK_MS);
  for (const startMs of new Set([...rows.keys(), ...decisions.keys()])) {
    const ofWeek = { rows: rows.get(startMs) ?? [], decisions: decisions.get(startMs) ?? [] };
    await rewrite(store, { shelf: 'weeks', week: weekOf(startMs), revision }, (page) => added(page, ofWeek, WEEKS));
  }
  if (recorded.rows.length === 0) return;

  await rewrite(store, { shelf: 'totals', revision }, (page) => addedToTotals(page, recorded.rows, nowMs, keptSinceMs));
  const oldestMs = floorTo(minutesStartMs(nowMs), MINUTES.sectionMs);
  await rewrite(store, { shelf: 'minutes', revision }, (page) =>
    added(page, { ...recorded, decisions: [] }, MINUTES).filter(({ startMs }) => startMs >= oldestMs),
  );
}
