import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { historyProblemOf } from '@tidegate/bus/history';
import type { StorageProblem } from '@tidegate/bus/shard';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import type { Log } from '@tidegate/runtime';
import { WEEKS } from '../layout.ts';
import { floorTo } from '../rows.ts';
import { naming } from '../unreadable.ts';
import { file } from './filing.ts';
import { filingGapMs, filingIntervalMsOf } from './filing-schedule.ts';
import { OpenPage, type PageStore } from './open-page.ts';
import { Recorder } from './recorder.ts';

export { sweep } from './sweep.ts';
export type { Recorder };

/** A crash loses what is unsaved, so that is under a minute. A shard with few revisions can afford less. */
const SAVE_INTERVAL_MS = { least: 5 * SECOND_MS, most: 55 * SECOND_MS, perRevision: 200 };
/** A save waits this long for others, since those made together share a write to the socket and warm caches. */
const SAVE_GATHERING_MS = 2 * SECOND_MS;
/** It doubles with each failure, so that an election is soon made good and a full store is not asked all the time. */
const FIRST_FILING_RETRY_MS = MINUTE_MS / 2;
/** A minute is filed only once a former owner's last save of it must have arrived. */
const FILING_DELAY_MS = 2 * MINUTE_MS;
/** History shares its thread and its connection with the decisions, which must never queue behind much of it. */
const MOST_TICK_MS = 10;
const MOST_UNDER_WAY = 32;
const WARNING_GAP_MS = MINUTE_MS;

export interface HistorianOptions {
  store: PageStore;
  log: Log;
  /** Unix milliseconds, for what is stored. */
  now(): number;
  /** Milliseconds on a clock that is never set, for every wait. */
  elapsed(): number;
  /** Default: one to two hours, by the revision's name. */
  filingIntervalMs?: number;
}

interface Entry {
  revision: RevisionName;
  page: OpenPage;
  isBusy: boolean;
  filingIntervalMs: number;
  noFilingUntilMs: number;
  failedFilings: number;
  saveFailure?: unknown;
  filingFailure?: unknown;
}

/** Saves and files the history of a shard's revisions, a few at a time. Nothing ever waits for it. */
export class Historian {
  readonly counts = { save: 0, filing: 0, failure: 0 };
  /** In the order in which they are to be saved. */
  readonly #entries = new Map<Recorder, Entry>();
  /** Those that have been handed on, and await their last save. */
  readonly #leaving = new Map<Recorder, Entry>();
  /** Those whose time for filing has come. They are filed one at a time. */
  readonly #toFile = new Set<Entry>();
  #underWay = 0;
  #savesOwed = 0;
  #tickedAtMs: number;
  /** Infinity while a filing is under way. */
  #nextFilingMs = -Infinity;
  #warnedAtMs = -Infinity;
  readonly #options: HistorianOptions;

  constructor(options: HistorianOptions) {
    this.#options = options;
    this.#tickedAtMs = options.elapsed();
  }

  get problem(): StorageProblem | undefined {
    for (const { saveFailure, filingFailure } of this.#entries.values()) {
      if (saveFailure ?? filingFailure) return historyProblemOf(saveFailure ?? filingFailure);
    }
    return undefined;
  }

  /** Nothing is being written, and nothing that was closed is unsaved. */
  get isIdle(): boolean {
    return this.#underWay === 0 && this.#leaving.size === 0;
  }

  open({ namespace, name }: RevisionName): Recorder {
    const [recorder, revision] = [new Recorder(), { namespace, name }];
    this.#entries.set(recorder, {
      revision,
      page: new OpenPage(revision, this.#options.store),
      isBusy: false,
      filingIntervalMs: this.#options.filingIntervalMs ?? filingIntervalMsOf(revision),
      noFilingUntilMs: -Infinity,
      failedFilings: 0,
    });
    return recorder;
  }

  close(recorder: Recorder): void {
    const entry = this.#entries.get(recorder);
    if (!entry) return;
    recorder.pause(this.#options.now());
    this.#entries.delete(recorder);
    this.#toFile.delete(entry);
    this.#leaving.set(recorder, entry);
    this.#saveLeaving();
  }

  /** Call it about ten times a second. */
  tick(): void {
    const [{ elapsed }, { size }] = [this.#options, this.#entries];
    const { least, most, perRevision } = SAVE_INTERVAL_MS;
    const [startedMs, intervalMs] = [elapsed(), Math.min(most, Math.max(least, size * perRevision))];
    const savesIn = (timeMs: number) => (size * timeMs) / intervalMs;
    this.#savesOwed = Math.min(size, this.#savesOwed + savesIn(startedMs - this.#tickedAtMs));
    this.#tickedAtMs = startedMs;
    this.#fileNext();
    if (this.#savesOwed < Math.min(MOST_UNDER_WAY, savesIn(SAVE_GATHERING_MS))) return;
    for (const [recorder, entry] of this.#entries) {
      if (this.#savesOwed < 1 || this.#underWay >= MOST_UNDER_WAY || elapsed() - startedMs >= MOST_TICK_MS) break;
      if (entry.isBusy) continue;
      this.#savesOwed--;
      this.#entries.delete(recorder);
      this.#entries.set(recorder, entry);
      void this.#work(entry, () => this.#save(recorder, entry));
    }
  }

  #fileNext(): void {
    const [entry] = this.#toFile;
    if (!entry || entry.isBusy || this.#options.elapsed() < this.#nextFilingMs) return;
    this.#toFile.delete(entry);
    void this.#work(entry, () => this.#file(entry));
  }

  #saveLeaving(): void {
    for (const [recorder, entry] of this.#leaving) {
      if (this.#underWay >= MOST_UNDER_WAY) break;
      if (entry.isBusy) continue;
      this.#leaving.delete(recorder);
      void this.#work(entry, () => this.#save(recorder, entry));
    }
  }

  async #work(entry: Entry, task: () => Promise<void>): Promise<void> {
    entry.isBusy = true;
    this.#underWay++;
    await task();
    entry.isBusy = false;
    this.#underWay--;
    this.#saveLeaving();
  }

  async #save(recorder: Recorder, entry: Entry): Promise<void> {
    entry.saveFailure = await this.#attempt(entry, 'save', async () => {
      await entry.page.add(recorder.take(this.#options.now()));
      await entry.page.save();
    });
    const { now, elapsed } = this.#options;
    const isDue = now() >= entry.page.earliestMs + entry.filingIntervalMs && elapsed() >= entry.noFilingUntilMs;
    if (isDue && this.#entries.has(recorder)) this.#toFile.add(entry);
  }

  async #file(entry: Entry): Promise<void> {
    const { page, revision, filingIntervalMs } = entry;
    const { store, now, elapsed } = this.#options;
    const startedMs = elapsed();
    this.#nextFilingMs = Infinity;
    const untilMs = floorTo(now() - FILING_DELAY_MS, WEEKS.rowMs);
    // The next save stores the page without what was filed. Until then readers know not to count it again.
    entry.filingFailure = await this.#attempt(entry, 'filing', () =>
      page.handOver(untilMs, (earlier) => file(store, revision, earlier, now())),
    );
    this.#nextFilingMs = startedMs + filingGapMs(this.#entries.size);
    entry.failedFilings = entry.filingFailure ? entry.failedFilings + 1 : 0;
    const retryMs = entry.filingFailure ? FIRST_FILING_RETRY_MS * 2 ** (entry.failedFilings - 1) : Infinity;
    entry.noFilingUntilMs = elapsed() + Math.min(filingIntervalMs, retryMs);
  }

  /** Gives the failure, if there is one. */
  async #attempt({ revision }: Entry, count: 'save' | 'filing', work: () => Promise<void>): Promise<unknown> {
    try {
      await naming(revision, work());
      this.counts[count]++;
      return undefined;
    } catch (error) {
      const { elapsed, log, store } = this.#options;
      this.counts.failure++;
      // That has a warning of its own, and what is unsaved goes with the next save.
      if (!store.connected) return undefined;
      if (elapsed() - this.#warnedAtMs >= WARNING_GAP_MS) {
        this.#warnedAtMs = elapsed();
        log.warn({ revision: revisionId(revision) }, historyProblemOf(error).message);
      }
      return error;
    }
  }
}
