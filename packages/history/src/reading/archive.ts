import { InputError, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Bus } from '@tidegate/bus';
import { GatewayError, type History, type PastDecision, type Savings } from '@tidegate/client';
import { type RevisionFilter, type RevisionName, revisionId } from '@tidegate/protocol';
import { isoOf } from '@tidegate/runtime';
import { timeOf } from '../kept-decisions.ts';
import { floorTo } from '../rows.ts';
import { naming } from '../unreadable.ts';
import { changesIn, keptAt } from './changes.ts';
import { LONGEST_SILENCE_MS, LONGEST_UNSAVED_MS, wasWatched } from './observed.ts';
import { keptSinceOf, type PageSource, Past } from './past.ts';
import { finestRowMs, type Range, rangeOf, steppedRangeOf } from './range.ts';
import { readSavings } from './savings.ts';
import { stepsOf } from './steps.ts';

export type { Range };

/** How far a caller's "now" may be ahead of ours. */
const CLOCK_ALLOWANCE_MS = MINUTE_MS;

export interface ArchiveSources {
  history: PageSource;
  decisions: Pick<Bus['decisions'], 'lastBetween'>;
  registry: Pick<Bus['registry'], 'get'>;
}

/**
 * Answers questions about the past, for the gateway and for commands that read NATS themselves. Each throws an
 * `InputError` for a range that cannot be, and a `GatewayError` of `not-found` for a revision that nobody knows.
 */
export class Archive {
  readonly #sources: ArchiveSources;
  readonly #now: () => number;

  constructor(sources: ArchiveSources, now = Date.now) {
    this.#sources = sources;
    this.#now = now;
  }

  history(revision: RevisionName, asked: Partial<Range> & { stepMs?: number } = {}): Promise<History> {
    return naming(revision, this.#history(revision, asked));
  }

  decisionAt(revision: RevisionName, atMs: number): Promise<PastDecision> {
    return naming(revision, this.#decisionAt(revision, atMs));
  }

  async savings({ namespace, name }: RevisionFilter, asked: Partial<Range> = {}): Promise<Savings> {
    const [{ history }, nowMs] = [this.#sources, this.#now()];
    if (namespace && name) await naming({ namespace, name }, this.#pastOf({ namespace, name }));
    const keptSinceMs = await keptSinceOf(history, nowMs);
    const range = rangeOf(asked, nowMs, Math.max(MINUTE_MS, (asked.untilMs ?? nowMs) - keptSinceMs));
    const startsWithHistory = asked.sinceMs === undefined;
    return readSavings(history, { namespace, name }, { ...range, startsWithHistory, keptSinceMs, nowMs });
  }

  async #history({ namespace, name }: RevisionName, asked: Partial<Range> & { stepMs?: number }): Promise<History> {
    const { stepMs, ...range } = steppedRangeOf(asked, this.#now());
    const past = await this.#pastOf({ namespace, name });
    const rows = await past.rows(range, stepMs);
    return {
      namespace,
      name,
      since: isoOf(range.sinceMs),
      until: isoOf(range.untilMs),
      stepMs,
      keptSince: isoOf(past.keptSinceMs),
      metric: (await keptAt(past, range.untilMs))?.decision.metric ?? 'concurrency',
      steps: stepsOf(rows, range, stepMs),
      ...(await changesIn(past, range)),
    };
  }

  async #decisionAt({ namespace, name }: RevisionName, atMs: number): Promise<PastDecision> {
    const [revision, nowMs] = [{ namespace, name }, this.#now()];
    if (atMs > nowMs + CLOCK_ALLOWANCE_MS)
      throw new InputError(`${isoOf(atMs)} is in the future; it is ${isoOf(nowMs)}`);
    const published = await this.#sources.decisions.lastBetween(revision, atMs - LONGEST_SILENCE_MS, atMs);
    const past = await this.#pastOf(revision, published !== undefined);
    const kept = await keptAt(past, atMs);
    const isPublished = published !== undefined && !(kept && timeOf(kept) > Date.parse(published.time));
    const decision = isPublished ? published : kept?.decision;
    if (!decision) {
      const why =
        atMs < past.keptSinceMs ? `history reaches back to ${isoOf(past.keptSinceMs)}` : 'its history begins later';
      throw new GatewayError('not-found', `no decision on ${revisionId(revision)} is kept for ${isoOf(atMs)}: ${why}`);
    }

    const stepMs = finestRowMs(atMs, nowMs);
    const around = { sinceMs: floorTo(atMs, stepMs), untilMs: floorTo(atMs, stepMs) + stepMs };
    const rows = await past.rows({ ...around, untilMs: around.untilMs + stepMs }, stepMs);
    const ageMs = atMs - Date.parse(decision.time);
    // Before history began, and since the last save, there are only the decisions to go by.
    const isRecorded = kept && (atMs <= past.savedAtMs || nowMs - past.savedAtMs > LONGEST_UNSAVED_MS);
    return {
      ...revision,
      at: isoOf(atMs),
      decision,
      abridged: !isPublished,
      omittedChanges: isPublished ? 0 : (kept?.omittedAfter ?? 0),
      observed: wasWatched(rows, atMs) || ageMs <= (isRecorded ? SECOND_MS : LONGEST_SILENCE_MS),
      settings: kept?.settings ?? [],
      step: stepsOf(rows, around, stepMs)[0] ?? { time: isoOf(around.sinceMs), known: false },
      stepMs,
    };
  }

  /** A revision that was deleted still has its past, and one that is new has none yet. */
  async #pastOf(revision: RevisionName, isKnown = false): Promise<Past> {
    const { history, registry } = this.#sources;
    const past = await Past.read(history, revision, await keptSinceOf(history, this.#now()));
    if (isKnown || !(await past.isEmpty()) || (await registry.get(revision))) return past;
    throw new GatewayError(
      'not-found',
      `no revision ${revisionId(revision)} is registered, and no history of it is kept`,
    );
  }
}
