import { messageOf } from '@tidegate/base';
import { backoffMs, pause } from '@tidegate/runtime';
import { StorageError } from './jetstream/errors.ts';
import { STORAGE_FIXES } from './jetstream/storage-problem.ts';
import type { Link } from './link.ts';

const RETRY = { firstMs: 50, mostMs: 1000 };
/** One failure is what a restart or an election looks like. */
const WARN_AT = 3;
const WARN_EVERY = 60;

/** Paces the attempts of a task that never gives up, and keeps its log short. */
export class Retry {
  #failures = 0;
  readonly #link: Link;
  readonly #task: string;

  constructor(
    link: Link,
    /** Completes "cannot …". */
    task: string,
  ) {
    this.#link = link;
    this.#task = task;
  }

  succeeded(): void {
    this.#failures = 0;
  }

  async failed(error: unknown, signal: AbortSignal): Promise<void> {
    const { log, connected } = this.#link;
    const level = ++this.#failures % WARN_EVERY === WARN_AT && connected ? 'warn' : 'debug';
    const fix = error instanceof StorageError ? STORAGE_FIXES[error.fault] : undefined;
    log[level]({ error: messageOf(error), ...(fix && { fix }) }, `cannot ${this.#task}; still trying`);
    await pause(backoffMs(this.#failures, RETRY), signal);
  }
}
