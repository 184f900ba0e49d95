import { InputError, readValue } from '@tidegate/base';
import type { History, PastDecision, Savings } from '@tidegate/client';
import { pastMoment, stepLength } from '@tidegate/client/start-values';
import type { Archive } from '@tidegate/history/reading';
import type { RevisionFilter } from '@tidegate/protocol';
import { readFilter, readRevision } from './requests.ts';

interface RangeRequest extends RevisionFilter {
  since?: string;
  until?: string;
}

const readRange = ({ since, until }: RangeRequest) => ({
  sinceMs: since ? readValue(pastMoment, since, 'since') : undefined,
  untilMs: until ? readValue(pastMoment, until, 'until') : undefined,
});

/** The gateway's answers about the past, apart from any protocol. */
export class PastService {
  readonly #archive: Archive;
  readonly #requireReady: () => Promise<void>;

  constructor(archive: Archive, requireReady: () => Promise<void>) {
    this.#archive = archive;
    this.#requireReady = requireReady;
  }

  async history(request: RangeRequest & { step?: string }): Promise<History> {
    const [revision, range] = [readRevision(request), readRange(request)];
    const stepMs = request.step ? readValue(stepLength, request.step, 'step') : undefined;
    await this.#requireReady();
    return this.#archive.history(revision, { ...range, stepMs });
  }

  async decisionAt(request: RevisionFilter & { at?: string }): Promise<PastDecision> {
    if (!request.at) throw new InputError(`at is required: ${pastMoment.expected}`);
    const [revision, atMs] = [readRevision(request), readValue(pastMoment, request.at, 'at')];
    await this.#requireReady();
    return this.#archive.decisionAt(revision, atMs);
  }

  async savings(request: RangeRequest): Promise<Savings> {
    const [filter, range] = [readFilter(request), readRange(request)];
    await this.#requireReady();
    return this.#archive.savings(filter, range);
  }
}
