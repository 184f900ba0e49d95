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

interface Pages {
  revision: RevisionName;
  open?: StoredPage;
  totals?: StoredPage;
}

/** Of each revision that has any history. */
async function pagesOf(source: PageSource, filter: RevisionFilter): Promise<Pages[]> {
  const found = new Map<string, Pages>();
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

/** One way of reading pod time. Its range is the question's, widened to whole rows. */
interface Reader {
  range: Range;
  rowsOf(pages: Pages): Promise<Row[]>;
}

const widened = ({ sinceMs, untilMs, nowMs }: SavingsQuestion, rowMsAt: (timeMs: number) => number): Range => ({
  sinceMs: floorTo(sinceMs, rowMsAt(sinceMs)),
  untilMs: Math.min(nowMs, ceilTo(untilMs, rowMsAt(untilMs))),
});

function fromFinestRows(source: PageSource, question: SavingsQuestion): Reader {
  const rowMs = finestRowMs(question.sinceMs, question.nowMs);
  const range = widened(question, () => rowMs);
  return {
    range,
    rowsOf: async ({ revision, open }) =>
      new Past(source, revision, open, question.keptSinceMs).rows(range, rowMs, COST_SERIES),
  };
}

function fromTotals(question: SavingsQuestion): Reader {
  const range = widened(question, (timeMs) => totalsRowMs(timeMs, question.nowMs));
  const isWanted = (startMs: number, endMs: number) =>
    startMs >= range.sinceMs && startMs < range.untilMs && endMs > question.keptSinceMs;
  const groupOf = (startMs: number, endMs: number) => (isWanted(startMs, endMs) ? 0 : undefined);
  return {
    range,
    async rowsOf({ open, totals }) {
      const filed = sectionsOf(totals).flatMap((section) => rowsIn(section, { only: COST_SERIES, groupOf }));
      return withOpen(filed, openRows(sectionsOf(open), COST_SERIES)).filter((row) => isWanted(row.startMs, row.endMs));
    },
  };
}

export async function readSavings(source: PageSource, filter: RevisionFilter, question: SavingsQuestion) {
  const { keptSinceMs } = question;
  const all = await pagesOf(source, filter);
  const { range, rowsOf } = all.length <= MOST_READ_FINELY ? fromFinestRows(source, question) : fromTotals(question);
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
