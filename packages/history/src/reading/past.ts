import { DAY_MS } from '@tidegate/base';
import { RETENTION_MS } from '@tidegate/base/retention';
import type { HistoryPages, PageName } from '@tidegate/bus/history';
import type { RevisionName } from '@tidegate/protocol';
import type { KeptDecision, Row, Section } from '@tidegate/protocol/history';
import { mergeDecisions, timeOf } from '../kept-decisions.ts';
import { MINUTES, WEEKS, weekOf } from '../layout.ts';
import { openDecisions, openRows } from '../open-contents.ts';
import { byPeriod, floorTo, withOpen } from '../rows.ts';
import { decisionsIn, emptySection, rowsIn, sectionsOf } from '../sections.ts';
import type { Range } from './range.ts';

export type PageSource = Pick<HistoryPages, 'read' | 'readAll' | 'retentionMs'>;

export interface StoredPage {
  data: Uint8Array;
  storedAtMs: number;
}

/** Pages hold more than this until they expire whole, but it is not shown. It is bounded even with no age limit. */
export const keptSinceOf = async (source: PageSource, nowMs: number): Promise<number> =>
  nowMs - Math.min(await source.retentionMs(), RETENTION_MS.longest);

/** A day's decisions, unpacked only if they are asked for. */
export interface DayOfDecisions {
  hasPolicyChange: boolean;
  read(): KeptDecision[];
}

/** One revision's pages, each fetched once, for one question. */
export class Past {
  /** When a shard last saved the open page. */
  readonly savedAtMs: number;
  readonly #pages = new Map<string, Promise<Section[]>>();
  readonly #decisionsByDay = new Map<number, KeptDecision[]>();
  readonly #source: PageSource;
  readonly #revision: RevisionName;
  readonly #open: Section[];

  /** The open page is read before any other, so that what is being filed just now is in one or the other. */
  static async read(source: PageSource, revision: RevisionName, keptSinceMs: number): Promise<Past> {
    return new Past(source, revision, await source.read({ shelf: 'open', revision }), keptSinceMs);
  }

  constructor(
    source: PageSource,
    revision: RevisionName,
    open: StoredPage | undefined,
    readonly keptSinceMs: number,
  ) {
    this.#source = source;
    this.#revision = revision;
    this.#open = sectionsOf(open);
    this.savedAtMs = open?.storedAtMs ?? -Infinity;
  }

  async isEmpty(): Promise<boolean> {
    return this.#open.length === 0 && (await this.#page({ shelf: 'totals', revision: this.#revision })).length === 0;
  }

  /** The rows that start in the range, none across the edge of a step. Steps of whole tens of minutes reach furthest. */
  async rows(range: Range, stepMs: number, only?: ReadonlySet<string>): Promise<Row[]> {
    const { sinceMs, untilMs } = this.#kept(range);
    const isByMinute = stepMs % WEEKS.rowMs !== 0;
    const page = await (isByMinute ? this.#page({ shelf: 'minutes', revision: this.#revision }) : this.#weeks(range));
    const firstMs = floorTo(sinceMs, (isByMinute ? MINUTES : WEEKS).sectionMs);
    const isWanted = (startMs: number) => startMs >= sinceMs && startMs < untilMs;
    const groupOf = (startMs: number) => (isWanted(startMs) ? floorTo(startMs, stepMs) : undefined);
    const filed = page.flatMap((section) =>
      section.startMs >= firstMs && section.startMs < untilMs ? rowsIn(section, { only, groupOf }) : [],
    );
    return withOpen(filed, openRows(this.#open, only)).filter(({ startMs }) => isWanted(startMs));
  }

  /** The days of the range that have decisions, the latest first, with a week fetched only when it is reached. */
  async *days({ sinceMs, untilMs }: Range): AsyncGenerator<DayOfDecisions> {
    const unfiled = byPeriod(openDecisions(this.#open), timeOf, DAY_MS);
    for (let dayMs = floorTo(untilMs - 1, DAY_MS); dayMs + DAY_MS > sinceMs; dayMs -= DAY_MS) {
      const week = await this.#page({ shelf: 'weeks', week: weekOf(dayMs), revision: this.#revision });
      const [section, open = []] = [week.find(({ startMs }) => startMs === dayMs), unfiled.get(dayMs)];
      if (!section && open.length === 0) continue;
      yield {
        hasPolicyChange: !!section?.hasPolicyChange || open.length > 0,
        read: () =>
          this.#decisionsOf(section ?? emptySection(dayMs), open).filter(
            (kept) => timeOf(kept) >= sinceMs && timeOf(kept) < untilMs,
          ),
      };
    }
  }

  #decisionsOf(day: Section, open: KeptDecision[]): KeptDecision[] {
    const known = this.#decisionsByDay.get(day.startMs);
    if (known) return known;
    const all = open.length > 0 ? mergeDecisions([...decisionsIn(day), ...open]) : decisionsIn(day);
    this.#decisionsByDay.set(day.startMs, all);
    return all;
  }

  #kept({ sinceMs, untilMs }: Range): Range {
    return { sinceMs: Math.max(sinceMs, this.keptSinceMs), untilMs };
  }

  async #weeks(range: Range): Promise<Section[]> {
    const { sinceMs, untilMs } = this.#kept(range);
    const weeks = Array.from(
      { length: weekOf(untilMs - 1) - weekOf(sinceMs) + 1 },
      (_, index) => weekOf(sinceMs) + index,
    );
    return (
      await Promise.all(weeks.map((week) => this.#page({ shelf: 'weeks', week, revision: this.#revision })))
    ).flat();
  }

  #page(name: PageName): Promise<Section[]> {
    const key = name.shelf === 'weeks' ? String(name.week) : name.shelf;
    const page = this.#pages.get(key) ?? this.#source.read(name).then(sectionsOf);
    this.#pages.set(key, page);
    return page;
  }
}
