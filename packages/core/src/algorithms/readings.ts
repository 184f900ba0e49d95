import { formatDuration, SECOND_MS } from '@tidegate/base';
import type { Stat } from '../ledger/stat.ts';
import { type Part, restore } from '../snapshot/saved.ts';

/** A reading is good for this many of its own periods, and for a few seconds at least. */
const PERIODS_VALID = 2.5;
const LEAST_VALID_MS = 5 * SECOND_MS;

export const validityMs = (periodMs: number): number => Math.max(LEAST_VALID_MS, PERIODS_VALID * periodMs);

/** How a problem names what is read, and who reads it. */
export interface Subject {
  /** `queue.urgent`. A revision's only queue needs no name. */
  what: string | undefined;
  /** `queue watcher`. */
  reader: string;
}

/**
 * Whether the newest reading of a queue, a query or a resource still holds. Each is a level, so the readings of several
 * senders replace each other and never add up.
 */
export class Readings {
  readonly #subject: Subject;
  readonly #state;

  constructor(subject: Subject, saved?: Part) {
    this.#subject = subject;
    // `watcher` made the reading, and `error` is the latest failure of any watcher since.
    this.#state = restore({ readAtMs: -Infinity, validForMs: 0, sequence: 0, watcher: '', error: '' }, saved);
  }

  /** A repeat of the present reading, or an earlier report of its watcher. Without an id, that may be a restart. */
  isStale({ instanceId, podName, sequence }: Stat): boolean {
    if (sequence === 0 || (instanceId || podName) !== this.#state.watcher) return false;
    return instanceId ? sequence <= this.#state.sequence : sequence === this.#state.sequence;
  }

  /** Gives the time since the last good reading. */
  note(stat: Stat, error: string, nowMs: number): number {
    const sinceMs = nowMs - this.#state.readAtMs;
    const watcher = stat.instanceId || stat.podName;
    this.#state.error = error;
    if (error) {
      // Another watcher's failure says nothing against this one's reading.
      if (watcher === this.#state.watcher) this.#state.validForMs = -1;
      return sinceMs;
    }
    this.#state.readAtMs = nowMs;
    this.#state.validForMs = validityMs(stat.periodMs);
    this.#state.watcher = watcher;
    this.#state.sequence = stat.sequence;
    return sinceMs;
  }

  /** The latest attempt to read it failed. */
  get hasFailed(): boolean {
    return this.#state.error !== '';
  }

  /** `undefined` while the level is known. */
  problem(nowMs: number): string | undefined {
    const ageMs = nowMs - this.#state.readAtMs;
    if (ageMs <= this.#state.validForMs) return undefined;
    const { what, reader } = this.#subject;
    if (this.#state.error) return `${what ?? 'the queue'} cannot be read (${this.#state.error})`;
    const about = what ? ` on ${what}` : '';
    return `no ${reader} has reported${about} ${ageMs === Infinity ? 'yet' : `for ${formatDuration(ageMs)}`}`;
  }

  save(): Part {
    return { ...this.#state };
  }
}
