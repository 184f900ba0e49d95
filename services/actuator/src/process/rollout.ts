import { SECOND_MS } from '@tidegate/base';
import { type Log, pause } from '@tidegate/runtime';
import { removalOrder } from './removal-order.ts';
import type { Replica } from './replica.ts';

/** A worker is ready as soon as it has started, and a server may listen before it crashes. So a new one must also last. */
const PROBATION_MS = 2 * SECOND_MS;
const POLL_MS = 50;

export interface RolloutProgress {
  replaced: number;
  /** Replicas that are still to be replaced. */
  left: number;
  isUnderWay: boolean;
  /** Why it stopped before the end. */
  problem?: string;
}

/** What a rollout needs of the backend that has the replicas. */
export interface RolloutHost {
  replicas(): readonly Replica[];
  /** One that is not yet among them, and so gets no requests. */
  startSpare(): Replica;
  /** Resolves when the former has stopped. */
  swap(former: Replica, spare: Replica): Promise<void>;
  log: Log;
}

/** Replaces replicas one by one, each only once its successor has proved itself. Scaling goes on meanwhile. */
export class Rollout {
  #outdated = new Set<Replica>();
  #spare: Replica | undefined;
  #replaced = 0;
  #problem: string | undefined;
  #work: Promise<void> | undefined;
  readonly #closing = new AbortController();
  readonly #host: RolloutHost;

  constructor(host: RolloutHost) {
    this.#host = host;
  }

  get progress(): RolloutProgress {
    const isUnderWay = this.#work !== undefined;
    return { replaced: this.#replaced, left: this.#left().length, isUnderWay, problem: this.#problem };
  }

  /** Everything that runs now is to go. During a rollout, that includes what it has started so far. */
  begin(): void {
    this.#outdated = new Set([...this.#host.replicas(), ...(this.#spare ? [this.#spare] : [])]);
    this.#replaced = 0;
    this.#problem = undefined;
    this.#work ??= this.#replaceAll().finally(() => {
      this.#work = undefined;
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#work;
  }

  #left(): Replica[] {
    return this.#host.replicas().filter((replica) => this.#outdated.has(replica));
  }

  async #replaceAll(): Promise<void> {
    while (this.#left().length > 0 && !this.#problem && !this.#closing.signal.aborted) {
      const spare = this.#host.startSpare();
      this.#spare = spare;
      const failure = await this.#whyUnfit(spare);
      const [former] = removalOrder(this.#left(), []);
      const isCurrent = !this.#outdated.has(spare);
      if (failure && isCurrent) {
        this.#problem = `${spare.pod.name} did not become ready: ${failure}`;
        this.#host.log.error(`the restart has stopped, because ${this.#problem}`);
      }
      this.#spare = undefined;
      if (failure || !isCurrent || !former) {
        await spare.stop();
      } else {
        this.#replaced++;
        await this.#host.swap(former, spare);
      }
    }
  }

  async #whyUnfit(spare: Replica): Promise<string | undefined> {
    const { signal } = this.#closing;
    let unreadyAtMs = performance.now();
    while (!spare.firstFailure && !signal.aborted && !this.#outdated.has(spare)) {
      if (!spare.pod.ready) unreadyAtMs = performance.now();
      else if (performance.now() - unreadyAtMs >= PROBATION_MS) return undefined;
      await pause(POLL_MS, signal);
    }
    return spare.firstFailure ?? 'the run is stopping';
  }
}
