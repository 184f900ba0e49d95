// Moves what an open page has gathered to the pages that keep it. Each step may be repeated, so one that fails is
// made good by the next filing, on whichever shard.
import { DAY_MS, HOUR_MS } from '@tidegate/base';
import type { PageName } from '@tidegate/bus/history';
import type { RevisionName } from '@tidegate/protocol';
import { encodePage, type Row, type Section } from '@tidegate/protocol/history';
import { mergeDecisions, timeOf } from '../kept-decisions.ts';
import { MINUTES, minutesStartMs, totalsRowMs, WEEK_MS, WEEKS, weekOf } from '../layout.ts';
import { byPeriod, floorTo, regroup, withOnly, withOpen } from '../rows.ts';
import { decisionsIn, emptySection, rowsIn, sectionsOf, withDecisions, withRows } from '../sections.ts';
import { COST_SERIES } from '../series.ts';
import type { PageStore } from './open-page.ts';
import type { Recorded } from './recorder.ts';

type Rewrite = [name: PageName, change: (page: Section[]) => Promise<Section[]>];

const startOf = ({ startMs }: Row): number => startMs;

/** Only the sections that gain something are unpacked. */
async function added(page: Section[], { rows, decisions }: Recorded, { rowMs, sectionMs }: typeof WEEKS) {
  const sections = new Map(page.map((section) => [section.startMs, section]));
  const sectionAt = (startMs: number) => sections.get(startMs) ?? emptySection(startMs);
  for (const [startMs, more] of byPeriod(rows, startOf, sectionMs)) {
    const section = sectionAt(startMs);
    sections.set(startMs, withRows(section, regroup(withOpen(rowsIn(section), more), rowMs)));
  }
  for (const [startMs, more] of byPeriod(decisions, timeOf, sectionMs)) {
    const section = sectionAt(startMs);
    sections.set(startMs, await withDecisions(section, mergeDecisions([...decisionsIn(section), ...more])));
  }
  return [...sections.values()].sort((a, b) => a.startMs - b.startMs);
}

function ofWeeks(revision: RevisionName, recorded: Recorded): Rewrite[] {
  const rows = byPeriod(recorded.rows, startOf, WEEK_MS);
  const decisions = byPeriod(recorded.decisions, timeOf, WEEK_MS);
  return [...new Set([...rows.keys(), ...decisions.keys()])].map((startMs) => [
    { shelf: 'weeks', week: weekOf(startMs), revision },
    (page) => added(page, { rows: rows.get(startMs) ?? [], decisions: decisions.get(startMs) ?? [] }, WEEKS),
  ]);
}

function ofMinutes(revision: RevisionName, rows: Row[], nowMs: number): Rewrite {
  const isKept = ({ startMs }: Section) => startMs >= floorTo(minutesStartMs(nowMs), MINUTES.sectionMs);
  return [
    { shelf: 'minutes', revision },
    async (page) => (await added(page, { rows, decisions: [] }, MINUTES)).filter(isKept),
  ];
}

function ofTotals(revision: RevisionName, rows: Row[], nowMs: number, keptSinceMs: number): Rewrite {
  const costs = rows.map((row) => withOnly(row, COST_SERIES));
  const change = async ([section = emptySection()]: Section[]) => {
    const all = withOpen(rowsIn(section), costs).filter(({ endMs }) => endMs > keptSinceMs);
    const ofLength = (rowMs: number) => all.filter(({ startMs }) => totalsRowMs(startMs, nowMs) === rowMs);
    return [withRows(section, [...regroup(ofLength(DAY_MS), DAY_MS), ...regroup(ofLength(HOUR_MS), HOUR_MS)])];
  };
  return [{ shelf: 'totals', revision }, change];
}

/** Each shelf is tried, so that one that is full does not stop the others. It then throws the first failure. */
export async function file(store: PageStore, revision: RevisionName, recorded: Recorded, nowMs: number): Promise<void> {
  const [{ rows }, rewrites, failures] = [recorded, ofWeeks(revision, recorded), [] as unknown[]];
  const keptSinceMs = nowMs - ((await store.retentionMs()) || Infinity);
  if (rows.length > 0) rewrites.push(ofTotals(revision, rows, nowMs, keptSinceMs), ofMinutes(revision, rows, nowMs));
  for (const [name, change] of rewrites) {
    try {
      const stored = await store.read(name);
      await store.write(name, encodePage(await change(sectionsOf(stored))), stored?.sequence ?? 0);
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}
