import { formatDuration, SECOND_MS } from '@tidegate/base';
import type { Stat } from '../../ledger/stat.ts';
import type { Section } from '../../snapshot.ts';

/** A reading is good for this many of its own periods, and for a few seconds at least. */
const PERIODS_VALID = 2.5;
const LEAST_VALID_MS = 5 * SECOND_MS;

export interface Backlog {
  ready: number;
  inFlight: number;
}

/** The newest reading of a queue. It is a level, so readings of several watchers replace each other and never add up. */
export class Readings {
  #backlog: Backlog;
  #readAtMs: number;
  #validForMs: number;
  #sequence: number;
  /** The watcher that made the reading, and the latest failure of any watcher since. */
  #watcher: string;
  #error: string;

  constructor(saved?: Section) {
    const [ready = 0, inFlight = 0, readAtMs = -Infinity, validForMs = 0, sequence = 0] = saved?.numbers.reading ?? [];
    this.#backlog = { ready, inFlight };
    this.#readAtMs = readAtMs;
    this.#validForMs = validForMs;
    this.#sequence = sequence;
    [this.#watcher = '', this.#error = ''] = saved?.names ?? [];
  }

  /** The last that was known, however old. */
  get last(): Backlog {
    return this.#backlog;
  }

  /** A repeat of the present reading, or an earlier report of its watcher. Without an id, that may be a restart. */
  isStale({ instanceId, podName, sequence }: Stat): boolean {
    if (sequence === 0 || (instanceId || podName) !== this.#watcher) return false;
    return instanceId ? sequence <= this.#sequence : sequence === this.#sequence;
  }

  /** Gives the time since the last good reading. */
  note(stat: Stat, nowMs: number): number {
    const sinceMs = nowMs - this.#readAtMs;
    const watcher = stat.instanceId || stat.podName;
    this.#error = stat.queueError;
    if (stat.queueError) {
      // Another watcher's failure says nothing against this one's reading.
      if (watcher === this.#watcher) this.#validForMs = -1;
      return sinceMs;
    }
    this.#backlog = { ready: stat.queuedRequests, inFlight: stat.runningRequests };
    this.#readAtMs = nowMs;
    this.#validForMs = Math.max(LEAST_VALID_MS, PERIODS_VALID * stat.periodMs);
    this.#watcher = watcher;
    this.#sequence = stat.sequence;
    return sinceMs;
  }

  /** `undefined` while the backlog is known. */
  problem(nowMs: number): string | undefined {
    const ageMs = nowMs - this.#readAtMs;
    if (ageMs <= this.#validForMs) return undefined;
    if (this.#error) return `the queue cannot be read (${this.#error})`;
    return `no queue watcher has reported ${ageMs === Infinity ? 'yet' : `for ${formatDuration(ageMs)}`}`;
  }

  save(): Section {
    const { ready, inFlight } = this.#backlog;
    return {
      numbers: { reading: [ready, inFlight, this.#readAtMs, this.#validForMs, this.#sequence] },
      names: [this.#watcher, this.#error],
    };
  }
}
