import type { LoadSecond } from '../../load.ts';
import { restore, type SavedState } from '../../snapshot/saved.ts';
import { Level, type LevelOptions } from './level.ts';
import { QUEUED_SHARE } from './numbers.ts';
import type { ServiceTime } from './service-time.ts';

/** For this long after requests have queued, the pods are busier than the arrivals alone would make them. */
const CATCHING_UP_SECONDS = 3;
/** In standard deviations, how many more than expected may be running by chance. */
const CHANCE = 2;

/**
 * The requests running at the app, and how many of them arrivals × service time leaves out:
 * WebSockets, long streams, and everything on sidecars that count no completions.
 */
export class InFlight {
  readonly #level: Level;
  readonly #state;

  constructor(options: LevelOptions, saved: SavedState = {}) {
    this.#level = new Level(options, saved.inFlightLevel);
    // `expected` is how many would be running if each request that started took about the service time.
    this.#state = restore({ latest: 0, expected: 0, catchingUpSeconds: 0 }, saved.inFlight);
  }

  get latest(): number {
    return this.#state.latest;
  }

  /** Without noise, and without a queue inside the app. A fall is believed at once. */
  get running(): number {
    return Math.min(this.#level.mean, this.#state.latest);
  }

  /** The part of `running` that neither completions nor chance account for. */
  get lingering(): number {
    const { expected } = this.#state;
    return Math.max(0, this.running - expected - CHANCE * Math.sqrt(expected));
  }

  /** The part of `running` that is demand. While a backlog drains, the rest is only the pods catching up. */
  demand(offered: number): number {
    return this.#state.catchingUpSeconds > 0 ? Math.min(this.running, offered + this.lingering) : this.running;
  }

  record(load: LoadSecond, { seconds = 0, congested }: Pick<ServiceTime, 'seconds' | 'congested'>): void {
    const state = this.#state;
    const running = Math.max(0, load.concurrency - load.queued);
    const countingShare = load.pods > load.basicPods ? 1 - load.basicPods / load.pods : 1;
    const started = Math.max(0, load.completed / countingShare + running - state.latest);
    state.expected += (started * seconds - state.expected) * (1 - Math.exp(-1 / seconds));
    state.latest = running;
    const isQueueing = congested || load.queued > QUEUED_SHARE * running;
    state.catchingUpSeconds = isQueueing ? CATCHING_UP_SECONDS + seconds : Math.max(0, state.catchingUpSeconds - 1);
    if (!congested) this.#level.add(running, 1, 1);
  }

  /** For a stretch with no requests that was not recorded second by second. */
  recordIdleness(): void {
    this.#level.restartAt(0);
    this.#state.latest = this.#state.expected = this.#state.catchingUpSeconds = 0;
  }

  save(): SavedState {
    return { inFlightLevel: this.#level.save(), inFlight: { ...this.#state } };
  }
}
