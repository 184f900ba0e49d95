import { HOUR_MS, MINUTE_MS, messageOf, SECOND_MS } from '@tidegate/base';
import { historyProblemOf } from '@tidegate/bus/history';
import type { StorageProblem } from '@tidegate/bus/shard';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import type { Log } from '@tidegate/runtime';
import { WEEKS } from '../layout.ts';
import { floorTo } from '../rows.ts';
import { file } from './filing.ts';
import { OpenPage, type PageStore } from './open-page.ts';
import { Recorder } from './recorder.ts';

export type { Recorder };

/** A crash loses what is unsaved, so that is under a minute. A shard with few revisions can afford less. */
const SAVE_INTERVAL_MS = { least: 5 * SECOND_MS, most: 55 * SECOND_MS, perRevision: 200 };
/** Spread, so that revisions that were taken together are not filed together. */
const FILING_INTERVAL_MS = { least: 30 * MINUTE_MS, most: 70 * MINUTE_MS };
/** A minute is filed only once a former owner's last save of it must have arrived. */
const FILING_DELAY_MS = 2 * MINUTE_MS;
/** History shares its connection with the decisions, which must never queue behind much of it. */
const MOST_UNDER_WAY = 32;
/** An open page that has not been written for this long belongs to a revision that is gone. */
const ABANDONED_AFTER_MS = HOUR_MS;
const WARNING_GAP_MS = MINUTE_MS;

export interface HistorianOptions {
  store: PageStore;
  log: Log;
  /** Unix milliseconds. */
  now(): number;
  /** From 0 to 1. */
  random(): number;
}

interface Entry {
  revision: RevisionName;
  page: OpenPage;
  isBusy: boolean;
  filingIntervalMs: number;
  triedFilingAtMs: number;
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
  #underWay = 0;
  #savesOwed = 0;
  #tickedAtMs: number | undefined;
  #mayFile = false;
  #isFiling = false;
  #warnedAtMs = -Infinity;
  readonly #options: HistorianOptions;

  constructor(options: HistorianOptions) {
    this.#options = options;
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
    const { least, most } = FILING_INTERVAL_MS;
    this.#entries.set(recorder, {
      revision,
      page: new OpenPage(revision, this.#options.store),
      isBusy: false,
      filingIntervalMs: least + (most - least) * this.#options.random(),
      triedFilingAtMs: -Infinity,
    });
    return recorder;
  }

  close(recorder: Recorder): void {
    const entry = this.#entries.get(recorder);
    if (!entry) return;
    recorder.pause(this.#options.now());
    this.#entries.delete(recorder);
    this.#leaving.set(recorder, entry);
    this.#saveLeaving();
  }

  /** Call it about ten times a second. Each call starts at most one filing, which takes some milliseconds. */
  tick(elapsedMs: number): void {
    const sinceLastMs = elapsedMs - (this.#tickedAtMs ?? elapsedMs);
    this.#tickedAtMs = elapsedMs;
    const { size } = this.#entries;
    const { least, most, perRevision } = SAVE_INTERVAL_MS;
    const intervalMs = Math.min(most, Math.max(least, size * perRevision));
    this.#savesOwed = Math.min(size, this.#savesOwed + (size * sinceLastMs) / intervalMs);
    this.#mayFile = true;
    for (const [recorder, entry] of this.#entries) {
      if (this.#savesOwed < 1 || this.#underWay >= MOST_UNDER_WAY) break;
      this.#savesOwed--;
      this.#entries.delete(recorder);
      this.#entries.set(recorder, entry);
      if (!entry.isBusy) void this.#work(entry, () => this.#saveAndFile(recorder, entry));
    }
  }

  /** Files and removes the open pages of revisions that are gone. One shard is enough to do it. */
  async sweep(): Promise<void> {
    const { store, now, log } = this.#options;
    const isAbandoned = ({ storedAtMs }: { storedAtMs: number }) => now() - storedAtMs >= ABANDONED_AFTER_MS;
    const warn = (error: unknown) => log.warn({ error: messageOf(error) }, "cannot file a former revision's history");
    const retire = async (page: OpenPage, revision: RevisionName) => {
      await page.load();
      if (!isAbandoned(page)) return;
      await file(store, revision, page.before(Infinity), now());
      await page.remove();
    };
    const pages = (await store.readAll('open', {}, { headersOnly: true }).catch(warn)) ?? [];
    for (const { revision } of pages.filter(isAbandoned))
      await retire(new OpenPage(revision, store), revision).catch(warn);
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
      entry.page.add(recorder.take(this.#options.now()));
      await entry.page.save();
    });
  }

  async #saveAndFile(recorder: Recorder, entry: Entry): Promise<void> {
    await this.#save(recorder, entry);
    const { page, revision, filingIntervalMs, triedFilingAtMs } = entry;
    const nowMs = this.#options.now();
    const isDue = nowMs >= Math.max(page.earliestMs, triedFilingAtMs) + filingIntervalMs;
    if (!isDue || !this.#mayFile || this.#isFiling) return;

    [this.#mayFile, this.#isFiling, entry.triedFilingAtMs] = [false, true, nowMs];
    entry.filingFailure = await this.#attempt(entry, 'filing', async () => {
      const untilMs = floorTo(nowMs - FILING_DELAY_MS, WEEKS.rowMs);
      await file(this.#options.store, revision, page.before(untilMs), nowMs);
      // The next save stores the page without them. Until then readers know that they are filed.
      page.dropBefore(untilMs);
    });
    this.#isFiling = false;
  }

  /** Gives the failure, if there is one. */
  async #attempt({ revision }: Entry, count: 'save' | 'filing', work: () => Promise<void>): Promise<unknown> {
    try {
      await work();
      this.counts[count]++;
      return undefined;
    } catch (error) {
      const { now, log, store } = this.#options;
      this.counts.failure++;
      // That has a warning of its own, and what is unsaved goes with the next save.
      if (!store.connected) return undefined;
      if (Math.abs(now() - this.#warnedAtMs) >= WARNING_GAP_MS) {
        this.#warnedAtMs = now();
        log.warn({ revision: revisionId(revision) }, historyProblemOf(error).message);
      }
      return error;
    }
  }
}
