import { setImmediate } from 'node:timers/promises';
import { HOUR_MS, SECOND_MS } from '@tidegate/base';
import type { RevisionSavings, Savings, ShadowSavings } from '@tidegate/client';
import { tidy, totalSavings } from '@tidegate/client/savings';
import { type RevisionFilter, type RevisionName, revisionId } from '@tidegate/protocol';
import type { Level, Row } from '@tidegate/protocol/history';
import { isoOf } from '@tidegate/runtime';
import { totalsRowMs } from '../layout.ts';
import { openRows } from '../open-contents.ts';
import { ceilTo, floorTo, join, withOpen } from '../rows.ts';
import { rowsIn, sectionsOf } from '../sections.ts';
import { COST_SERIES, SERIES } from '../series.ts';
import { naming, UnreadableHistory } from '../unreadable.ts';
import { type PageSource, Past, type StoredPage } from './past.ts';
import { finestRowMs, type Range } from './range.ts';

/** Up to this many are read by the minute. More are read from their totals, which are a hundredth of the size. */
const MOST_READ_FINELY = 20;
/** So that a gateway goes on serving its subscribers while it adds up thousands. */
const REVISIONS_PER_TURN = 50;

interface Cost {
  revision: RevisionName;
  /** All of the range that is known, as one. */
  row: Row;
}

const hoursOf = (level: Level | undefined): number => ((level?.seconds ?? 0) * SECOND_MS) / HOUR_MS;
const podHoursOf = (level: Level | undefined): number => tidy(hoursOf(level) * (level?.mean ?? 0));

function shadowSavingsOf({ levels }: Row): ShadowSavings | undefined {
  const [inCharge, sidecars] = [levels.get(SERIES.shadowPods), levels.get(SERIES.shadowSidecars)];
  if (!inCharge) return undefined;
  const [inChargePodHours, tidegatePodHours] = [podHoursOf(inCharge), podHoursOf(levels.get(SERIES.shadowDesired))];
  return {
    hours: tidy(hoursOf(inCharge)),
    inChargePodHours,
    tidegatePodHours,
    ...(sidecars && { sidecarPodHours: podHoursOf(sidecars) }),
    savedPodHours: tidy(inChargePodHours - tidegatePodHours - podHoursOf(sidecars)),
  };
}

function revisionSavingsOf({ revision: { namespace, name }, row }: Cost, { sinceMs, untilMs }: Range): RevisionSavings {
  const [pods, sidecars, shadow] = [row.levels.get(SERIES.pods), row.levels.get(SERIES.sidecars), shadowSavingsOf(row)];
  const peakReplicas = pods?.peak ?? 0;
  const [podHours, peakPodHours] = [podHoursOf(pods), tidy(peakReplicas * hoursOf(pods))];
  return {
    namespace,
    name,
    knownShare: tidy(Math.min(1, (hoursOf(pods) * HOUR_MS) / (untilMs - sinceMs))),
    podHours,
    peakReplicas,
    peakPodHours,
    ...(sidecars && { sidecarPodHours: podHoursOf(sidecars) }),
    savedPodHours: tidy(peakPodHours - podHours - podHoursOf(sidecars)),
    ...(shadow && { shadow }),
  };
}

/** Each revision that has any history, with its open page and its totals. */
async function pagesOf(source: PageSource, filter: RevisionFilter) {
  const found = new Map<string, { revision: RevisionName; open?: StoredPage; totals?: StoredPage }>();
  // In this order, so that what is being filed just now is in one or the other.
  for (const shelf of ['open', 'totals'] as const) {
    for (const { revision, ...page } of await source.readAll(shelf, filter)) {
      found.set(revisionId(revision), { ...found.get(revisionId(revision)), revision, [shelf]: page });
    }
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, pages]) => pages);
}

export interface SavingsQuestion extends Range {
  /** No start was asked for, so the range begins with the first time that is known. */
  startsWithHistory: boolean;
  keptSinceMs: number;
  nowMs: number;
}

export async function readSavings(source: PageSource, filter: RevisionFilter, question: SavingsQuestion) {
  const { keptSinceMs, nowMs } = question;
  const all = await pagesOf(source, filter);
  const isFine = all.length <= MOST_READ_FINELY;
  const rowMsAt = (timeMs: number) => (isFine ? finestRowMs(question.sinceMs, nowMs) : totalsRowMs(timeMs, nowMs));
  const range = {
    sinceMs: floorTo(question.sinceMs, rowMsAt(question.sinceMs)),
    untilMs: Math.min(nowMs, ceilTo(question.untilMs, rowMsAt(question.untilMs))),
  };
  const isWanted = (startMs: number, endMs: number) =>
    startMs >= range.sinceMs && startMs < range.untilMs && endMs > keptSinceMs;
  const asOneRow = {
    only: COST_SERIES,
    groupOf: (startMs: number, endMs: number) => (isWanted(startMs, endMs) ? 0 : undefined),
  };

  async function rowsOf({ revision, open, totals }: (typeof all)[number]): Promise<Row[]> {
    if (isFine) return new Past(source, revision, open, keptSinceMs).rows(range, rowMsAt(range.sinceMs), COST_SERIES);
    const filed = sectionsOf(totals).flatMap((section) => rowsIn(section, asOneRow));
    return withOpen(filed, openRows(sectionsOf(open), COST_SERIES)).filter((row) => isWanted(row.startMs, row.endMs));
  }

  const [costs, unreadable]: [Cost[], string[]] = [[], []];
  for (const [index, pages] of all.entries()) {
    const { revision } = pages;
    if (index % REVISIONS_PER_TURN === 0) await setImmediate();
    try {
      const rows = await naming(revision, rowsOf(pages));
      if (rows.length > 0) costs.push({ revision, row: join(rows) });
    } catch (error) {
      if (filter.name || !(error instanceof UnreadableHistory)) throw error;
      unreadable.push(revisionId(revision));
    }
  }
  if (question.startsWithHistory && costs.length > 0) {
    range.sinceMs = costs.reduce((firstMs, { row }) => Math.min(firstMs, row.startMs), Infinity);
  }
  const revisions = costs.map((cost) => revisionSavingsOf(cost, range));
  return {
    since: isoOf(range.sinceMs),
    until: isoOf(range.untilMs),
    ...(range.untilMs <= keptSinceMs && { keptSince: isoOf(keptSinceMs) }),
    ...totalSavings(revisions),
    revisions,
    ...(unreadable.length > 0 && { unreadable }),
  } satisfies Savings;
}
