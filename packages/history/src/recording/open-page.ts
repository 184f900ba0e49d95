import { type HistoryPages, RefusedWrite } from '@tidegate/bus/history';
import type { RevisionName } from '@tidegate/protocol';
import { decodePage, encodePage, type KeptDecision, type Row, type Section } from '@tidegate/protocol/history';
import { timeOf } from '../kept-decisions.ts';
import { openDecisions, openRows } from '../open-contents.ts';
import { emptySection, MOST_DECISION_BYTES, plainSection, sectionsOf, withDecisions, withRows } from '../sections.ts';
import type { Recorded } from './recorder.ts';

/** Six hours' worth. It is reached only while filing fails, and the oldest then go. */
const MOST_ROWS = 360;
/** Packing costs as much as ten plain saves, so it waits for about that many, or for a few decisions. */
const MOST_PLAIN_BYTES = 6000;
/** A former owner's last write can come between a read and a write, but not time after time. */
const MOST_ATTEMPTS = 3;
const NO_SERIES: ReadonlySet<string> = new Set();

export type PageStore = Pick<HistoryPages, 'connected' | 'read' | 'readAll' | 'write' | 'remove' | 'retentionMs'>;

function concatenate(first: Uint8Array, second: Uint8Array): Uint8Array {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

const packedLengthOf = ([first]: Section[]): number =>
  first && !first.isPlain ? first.rows.length + first.decisions.length : 0;

const latestRows = (page: Section[]): Row[] => openRows(page).slice(-MOST_ROWS);

/** They get half of a day's cap, since a page that is written every minute has to be small. */
const packed = (decisions: KeptDecision[]): Promise<Section> =>
  withDecisions(emptySection(), decisions, MOST_DECISION_BYTES / 2);

/**
 * A revision's latest minutes and decisions, which are saved often and so are kept apart from the rest. Saving adds
 * to whatever is stored and repeats nothing, so it is safe to retry, and safe for two shards during a handover.
 */
export class OpenPage {
  /** The start of its earliest row. */
  earliestMs = Infinity;
  /** When the stored page was written, as of the last load. */
  storedAtMs = -Infinity;
  /** As it is stored, because a shard holds thousands. */
  #bytes = encodePage([]);
  #packedLength = 0;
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
    if (rows.length + decisions.length === 0) return;
    // Two protobuf messages, end to end, read as one that has the sections of both.
    this.#bytes = concatenate(this.#bytes, encodePage([plainSection(rows, decisions)]));
    this.#isUnsaved = true;
    this.earliestMs = Math.min(this.earliestMs, rows[0]?.startMs ?? Infinity);
    await this.#packIfDue();
  }

  /** Adds what is stored to what is held. It stays as it was packed, since a new owner loads thousands at once. */
  async load(): Promise<void> {
    const stored = await this.#store.read(this.#name);
    const sections = sectionsOf(stored);
    const [earliest] = openRows(sections, NO_SERIES);
    // This throws for a damaged page, before it can spoil what is held.
    openDecisions(sections);
    if (stored) this.#bytes = concatenate(stored.data, this.#bytes);
    this.#packedLength = packedLengthOf(sections);
    this.earliestMs = Math.min(this.earliestMs, earliest?.startMs ?? Infinity);
    this.#sequence = stored?.sequence ?? 0;
    this.storedAtMs = stored?.storedAtMs ?? -Infinity;
    await this.#packIfDue();
  }

  async save(): Promise<void> {
    for (let attempt = 1; this.#isUnsaved; attempt++) {
      try {
        this.#sequence = await this.#store.write(this.#name, this.#bytes, this.#sequence);
        this.#isUnsaved = false;
      } catch (error) {
        if (!(error instanceof RefusedWrite) || attempt === MOST_ATTEMPTS) throw error;
        await this.load();
      }
    }
  }

  /**
   * Gives what is from before this time to `file`, and lets go of it once that has succeeded. The last decision stays
   * even so, for the next one to be compared with.
   */
  async handOver(untilMs: number, file: (earlier: Recorded) => Promise<void>): Promise<void> {
    const page = decodePage(this.#bytes);
    const [rows, decisions] = [latestRows(page), openDecisions(page)];
    await file({
      rows: rows.filter(({ endMs }) => endMs <= untilMs),
      decisions: decisions.filter((kept) => timeOf(kept) < untilMs),
    });
    this.#hold(
      await packed(decisions.filter((kept) => timeOf(kept) >= untilMs || kept === decisions.at(-1))),
      rows.filter(({ endMs }) => endMs > untilMs),
    );
  }

  /** Leaves a stored page that somebody has added to since this one was loaded. */
  remove(): Promise<void> {
    return this.#store.remove(this.#name, this.#sequence);
  }

  async #packIfDue(): Promise<void> {
    if (this.#bytes.length - this.#packedLength <= MOST_PLAIN_BYTES) return;
    const page = decodePage(this.#bytes);
    const [first, ...later] = page;
    const hasNoNewDecision = first?.isPlain === false && later.every(({ decisions }) => decisions.length === 0);
    this.#hold(hasNoNewDecision ? first : await packed(openDecisions(page)), latestRows(page));
  }

  /** Replaces the page with one packed section, which has the decisions of this one. */
  #hold(section: Section, rows: Row[]): void {
    // A copy, since the encoder's bytes are part of a shared pool.
    this.#bytes = new Uint8Array(encodePage([withRows(section, rows)]));
    this.#packedLength = this.#bytes.length;
    this.earliestMs = rows[0]?.startMs ?? Infinity;
  }
}
