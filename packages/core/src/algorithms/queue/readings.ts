import { formatDuration, SECOND_MS } from '@tidegate/base';
import type { Stat } from '../../ledger/stat.ts';
import { type Part, restore } from '../../snapshot/saved.ts';

/** A reading is good for this many of its own periods, and for a few seconds at least. */
const PERIODS_VALID = 2.5;
const LEAST_VALID_MS = 5 * SECOND_MS;

export interface Backlog {
  ready: number;
  inFlight: number;
}

/** The newest reading of a queue. It is a level, so readings of several watchers replace each other and never add up. */
export class Readings {
  readonly #state;

  constructor(saved?: Part) {
    // `watcher` made the reading, and `error` is the latest failure of any watcher since.
    this.#state = restore(
      { ready: 0, inFlight: 0, readAtMs: -Infinity, validForMs: 0, sequence: 0, watcher: '', error: '' },
      saved,
    );
  }

  /** The last that was known, however old. */
  get last(): Backlog {
    return this.#state;
  }

  /** A repeat of the present reading, or an earlier report of its watcher. Without an id, that may be a restart. */
  isStale({ instanceId, podName, sequence }: Stat): boolean {
    if (sequence === 0 || (instanceId || podName) !== this.#state.watcher) return false;
    return instanceId ? sequence <= this.#state.sequence : sequence === this.#state.sequence;
  }

  /** Gives the time since the last good reading. */
  note(stat: Stat, nowMs: number): number {
    const sinceMs = nowMs - this.#state.readAtMs;
    const watcher = stat.instanceId || stat.podName;
    this.#state.error = stat.queueError;
    if (stat.queueError) {
      // Another watcher's failure says nothing against this one's reading.
      if (watcher === this.#state.watcher) this.#state.validForMs = -1;
      return sinceMs;
    }
    this.#state.ready = stat.queuedRequests;
    this.#state.inFlight = stat.runningRequests;
    this.#state.readAtMs = nowMs;
    this.#state.validForMs = Math.max(LEAST_VALID_MS, PERIODS_VALID * stat.periodMs);
    this.#state.watcher = watcher;
    this.#state.sequence = stat.sequence;
    return sinceMs;
  }

  /** `undefined` while the backlog is known. */
  problem(nowMs: number): string | undefined {
    const ageMs = nowMs - this.#state.readAtMs;
    if (ageMs <= this.#state.validForMs) return undefined;
    if (this.#state.error) return `the queue cannot be read (${this.#state.error})`;
    return `no queue watcher has reported ${ageMs === Infinity ? 'yet' : `for ${formatDuration(ageMs)}`}`;
  }

  save(): Part {
    return { ...this.#state };
  }
}
