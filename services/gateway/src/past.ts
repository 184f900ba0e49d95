import { figure, InputError, readValue } from '@tidegate/base';
import type { History, PastDecision, Savings } from '@tidegate/client';
import { pastMoment, readMoment, readRange, stepLength } from '@tidegate/client/start-values';
import { Archive, type ArchiveSources } from '@tidegate/history/reading';
import type { RevisionFilter } from '@tidegate/protocol';
import { refusal } from './refusal.ts';
import { readFilter, readRevision } from './requests.ts';
import { sharedCalls } from './shared-calls.ts';

export interface RangeRequest extends RevisionFilter {
  since?: string;
  until?: string;
}
export type HistoryRequest = RangeRequest & { step?: string };
export type MomentRequest = RevisionFilter & { at?: string };

/** The gateway's answers about the past, apart from any protocol. Each question has one "now", read when it arrives. */
export class PastService {
  readonly #shared = sharedCalls<unknown>();
  #underWay = 0;
  readonly #sources: ArchiveSources;
  readonly #maxQuestions: number;
  readonly #requireReady: () => Promise<void>;

  constructor(sources: ArchiveSources, maxQuestions: number, requireReady: () => Promise<void>) {
    this.#sources = sources;
    this.#maxQuestions = maxQuestions;
    this.#requireReady = requireReady;
  }

  async history(request: HistoryRequest): Promise<History> {
    const [{ since, until, step }, nowMs] = [request, Date.now()];
    const [revision, range] = [readRevision(request), readRange(request, nowMs)];
    const stepMs = step ? readValue(stepLength, step, 'step') : undefined;
    return this.#answer({ history: revision, since, until, step }, nowMs, (archive) =>
      archive.history(revision, { ...range, stepMs }),
    );
  }

  async decisionAt(request: MomentRequest): Promise<PastDecision> {
    const [{ at }, nowMs] = [request, Date.now()];
    if (!at) throw new InputError(`at is required: ${pastMoment.expected}`);
    const [revision, atMs] = [readRevision(request), readMoment(at, 'at', nowMs)];
    return this.#answer({ decision: revision, at }, nowMs, (archive) => archive.decisionAt(revision, atMs));
  }

  async savings(request: RangeRequest): Promise<Savings> {
    const [{ since, until }, nowMs] = [request, Date.now()];
    const [filter, range] = [readFilter(request), readRange(request, nowMs)];
    return this.#answer({ savings: filter, since, until }, nowMs, (archive) => archive.savings(filter, range));
  }

  /** @param question As it was worded. One that is under way already shares that answer, and takes no further place. */
  async #answer<Answer>(question: object, nowMs: number, ask: (archive: Archive) => Promise<Answer>): Promise<Answer> {
    await this.#requireReady();
    const answer = this.#shared(JSON.stringify(question), async () => {
      if (this.#underWay >= this.#maxQuestions) {
        const limit = `its limit of ${figure(this.#maxQuestions)} questions about the past at once (--max-questions)`;
        throw refusal('too-many-questions', `this gateway is answering ${limit}; ask again in a moment`);
      }
      this.#underWay++;
      try {
        return await ask(new Archive(this.#sources, () => nowMs));
      } finally {
        this.#underWay--;
      }
    });
    return answer as Promise<Answer>;
  }
}
