import { type HistoryPages, RefusedWrite } from '@tidegate/bus/history';
import type { RevisionName } from '@tidegate/protocol';
import { decodePage, encodePage, type Row } from '@tidegate/protocol/history';
import { mergeDecisions, timeOf } from '../kept-decisions.ts';
import { byStart } from '../rows.ts';
import { decisionsIn, emptySection, MOST_DECISION_BYTES, rowsIn, withDecisions, withRows } from '../sections.ts';
import { SERIES } from '../series.ts';
import type { Recorded } from './recorder.ts';

/** Six hours' worth. It is reached only while filing fails, and the oldest then go. */
const MOST_ROWS = 360;
/** A former owner's last write can come between a read and a write, but not time after time. */
const MOST_ATTEMPTS = 3;

const secondsIn = ({ levels }: Row): number =>
  Math.round(levels.get(SERIES.pods)?.seconds ?? 0) + Math.round(levels.get(SERIES.rps)?.seconds ?? 0);

/** Rows with the same start are states of one minute as it grew. Another shard's may be newer than our copy of it. */
function latestStatesOf(all: readonly Row[]): Row[] {
  const latest = new Map<number, Row>();
  for (const row of all) {
    const other = latest.get(row.startMs);
    if (!other || secondsIn(row) >= secondsIn(other)) latest.set(row.startMs, row);
  }
  return [...latest.values()].sort(byStart);
}

export type PageStore = Pick<HistoryPages, 'connected' | 'read' | 'readAll' | 'write' | 'remove' | 'retentionMs'>;

/**
 * A revision's latest minutes and decisions, which are saved often and so are kept apart from the rest. Saving adds
 * to whatever is stored and repeats nothing, so it is safe to retry, and safe for two shards during a handover.
 */
export class OpenPage {
  /** The start of its earliest row. */
  earliestMs = Infinity;
  /** When the stored page was written, as of the last load. */
  storedAtMs = -Infinity;
  /** Packed, because a shard holds thousands. */
  #section = emptySection();
  /** That of the stored page which this one includes. A shard's first write is refused, and so reads the page. */
  #sequence = 0;
  #isUnsaved = false;
  readonly #name;
  readonly #store: PageStore;

  constructor(revision: RevisionName, store: PageStore) {
    this.#name = { shelf: 'open', revision } as const;
    this.#store = store;
  }

  async add({ rows, decisions }: Recorded): Promise<void> {
    if (rows.length > 0) this.#setRows([...rowsIn(this.#section), ...rows]);
    if (decisions.length > 0) await this.#setDecisions(mergeDecisions(decisionsIn(this.#section), decisions));
    this.#isUnsaved ||= rows.length + decisions.length > 0;
  }

  /** Adds what is stored to what is held. */
  async load(): Promise<void> {
    const stored = await this.#store.read(this.#name);
    const [own, [section = emptySection()]] = [this.#section, stored ? decodePage(stored.data) : []];
    this.#setRows([...rowsIn(section), ...rowsIn(own)]);
    await this.#setDecisions(mergeDecisions(decisionsIn(section), decisionsIn(own)));
    this.#sequence = stored?.sequence ?? 0;
    this.storedAtMs = stored?.storedAtMs ?? -Infinity;
  }

  async save(): Promise<void> {
    for (let attempt = 1; this.#isUnsaved; attempt++) {
      try {
        this.#sequence = await this.#store.write(this.#name, encodePage([this.#section]), this.#sequence);
        this.#isUnsaved = false;
      } catch (error) {
        if (!(error instanceof RefusedWrite) || attempt === MOST_ATTEMPTS) throw error;
        await this.load();
      }
    }
  }

  before(timeMs: number): Recorded {
    return {
      rows: rowsIn(this.#section).filter(({ endMs }) => endMs <= timeMs),
      decisions: decisionsIn(this.#section).filter((kept) => timeOf(kept) < timeMs),
    };
  }

  /** The last decision stays even so, for the next one to be compared with. */
  async dropBefore(timeMs: number): Promise<void> {
    const decisions = decisionsIn(this.#section);
    this.#setRows(rowsIn(this.#section).filter(({ endMs }) => endMs > timeMs));
    await this.#setDecisions(decisions.filter((kept) => timeOf(kept) >= timeMs || kept === decisions.at(-1)));
  }

  /** Leaves a stored page that somebody has added to since this one was loaded. */
  remove(): Promise<void> {
    return this.#store.remove(this.#name, this.#sequence);
  }

  #setRows(all: Row[]): void {
    const rows = latestStatesOf(all).slice(-MOST_ROWS);
    this.#section = withRows(this.#section, rows);
    this.earliestMs = rows[0]?.startMs ?? Infinity;
  }

  /** Half of a day's cap, since a page that is rewritten every minute has to be cheap. */
  async #setDecisions(decisions: Recorded['decisions']): Promise<void> {
    this.#section = await withDecisions(this.#section, decisions, MOST_DECISION_BYTES / 2);
  }
}
