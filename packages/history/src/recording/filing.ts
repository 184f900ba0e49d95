// Moves what an open page has gathered to the pages that keep it. Each step may be repeated, so one that fails is
// made good by the next filing, on whichever shard.
import { DAY_MS, HOUR_MS } from '@tidegate/base';
import type { PageName } from '@tidegate/bus/history';
import type { RevisionName } from '@tidegate/protocol';
import { decodePage, encodePage, type Section, type Span } from '@tidegate/protocol/history';
import { mergeDecisions, timeOf } from '../kept-decisions.ts';
import { MINUTES, minutesStartMs, totalsSpanMs, WEEK_MS, WEEKS, weekOf } from '../layout.ts';
import { decisionsIn, emptySection, spansIn, withDecisions, withSpans } from '../sections.ts';
import { COST_SERIES } from '../series.ts';
import { byPeriod, floorTo, regroup, withOnly, withOpen } from '../spans.ts';
import type { PageStore } from './open-page.ts';
import type { Recorded } from './recorder.ts';

const startOf = ({ startMs }: Span): number => startMs;

async function rewrite(store: PageStore, name: PageName, change: (page: Section[]) => Section[]): Promise<void> {
  const stored = await store.read(name);
  await store.write(name, encodePage(change(stored ? decodePage(stored.data) : [])), stored?.sequence ?? 0);
}

/** Only the sections that gain something are unpacked. */
function added(page: Section[], { spans, decisions }: Recorded, { spanMs, sectionMs }: typeof WEEKS): Section[] {
  const sections = new Map(page.map((section) => [section.startMs, section]));
  const sectionAt = (startMs: number) => sections.get(startMs) ?? emptySection(startMs);
  for (const [startMs, more] of byPeriod(spans, startOf, sectionMs)) {
    const section = sectionAt(startMs);
    sections.set(startMs, withSpans(section, regroup(withOpen(spansIn(section), more), spanMs)));
  }
  for (const [startMs, more] of byPeriod(decisions, timeOf, sectionMs)) {
    const section = sectionAt(startMs);
    sections.set(startMs, withDecisions(section, mergeDecisions(decisionsIn(section), more)));
  }
  return [...sections.values()].sort((a, b) => a.startMs - b.startMs);
}

function addedToTotals([section = emptySection()]: Section[], spans: Span[], nowMs: number, keptSinceMs: number) {
  const costs = spans.map((span) => withOnly(span, COST_SERIES));
  const all = withOpen(spansIn(section), costs).filter(({ endMs }) => endMs > keptSinceMs);
  const ofLength = (spanMs: number) => all.filter(({ startMs }) => totalsSpanMs(startMs, nowMs) === spanMs);
  return [withSpans(section, [...regroup(ofLength(DAY_MS), DAY_MS), ...regroup(ofLength(HOUR_MS), HOUR_MS)])];
}

export async function file(store: PageStore, revision: RevisionName, recorded: Recorded, nowMs: number): Promise<void> {
  const keptSinceMs = nowMs - (await store.retentionMs());
  const spans = byPeriod(recorded.spans, startOf, WEEK_MS);
  const decisions = byPeriod(recorded.decisions, timeOf, WEEK_MS);
  for (const startMs of new Set([...spans.keys(), ...decisions.keys()])) {
    const ofWeek = { spans: spans.get(startMs) ?? [], decisions: decisions.get(startMs) ?? [] };
    await rewrite(store, { shelf: 'weeks', week: weekOf(startMs), revision }, (page) => added(page, ofWeek, WEEKS));
  }
  if (recorded.spans.length === 0) return;

  await rewrite(store, { shelf: 'totals', revision }, (page) =>
    addedToTotals(page, recorded.spans, nowMs, keptSinceMs),
  );
  const oldestMs = floorTo(minutesStartMs(nowMs), MINUTES.sectionMs);
  await rewrite(store, { shelf: 'minutes', revision }, (page) =>
    added(page, { ...recorded, decisions: [] }, MINUTES).filter(({ startMs }) => startMs >= oldestMs),
  );
}
