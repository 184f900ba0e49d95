import { type Part, restoreRows, saveRows } from '../../snapshot/saved.ts';

/** Jobs are merged into about this many batches a span, which bounds the list. */
const BATCHES = 60;

const noBatch = () => ({ fromMs: 0, toMs: 0, jobs: 0 });

/** The jobs that workers took so lately that they may still have them. */
export class RecentJobs {
  readonly #batches: ReturnType<typeof noBatch>[];

  constructor(saved?: Part) {
    this.#batches = restoreRows(noBatch, saved);
  }

  /** @param spanMs The longest that a job is taken to last. */
  record(jobs: number, spanMs: number, nowMs: number): void {
    while ((this.#batches[0]?.toMs ?? Infinity) <= nowMs - spanMs) this.#batches.shift();
    if (jobs <= 0) return;
    const last = this.#batches.at(-1);
    if (last && nowMs - last.fromMs < spanMs / BATCHES) Object.assign(last, { toMs: nowMs, jobs: last.jobs + jobs });
    else this.#batches.push({ fromMs: nowMs, toMs: nowMs, jobs });
  }

  forget(): void {
    this.#batches.length = 0;
  }

  /** As of the last record. */
  get count(): number {
    return Math.round(this.#batches.reduce((sum, { jobs }) => sum + jobs, 0));
  }

  save(): Part {
    return saveRows(this.#batches, noBatch());
  }
}
