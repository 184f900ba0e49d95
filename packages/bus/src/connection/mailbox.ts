/** Hands items from a callback to one reader, who waits no longer than a deadline or any of the signals. */
export class Mailbox<Item> {
  readonly #items: Item[] = [];
  readonly #signals: AbortSignal[];
  #wakeReader: (() => void) | undefined;
  readonly #wake = () => this.#wakeReader?.();

  constructor(signals: (AbortSignal | undefined)[]) {
    this.#signals = signals.filter((signal) => signal !== undefined);
    for (const signal of this.#signals) signal.addEventListener('abort', this.#wake);
  }

  get size(): number {
    return this.#items.length;
  }

  put(item: Item): void {
    this.#items.push(item);
    this.#wake();
  }

  async take(limitMs: number): Promise<Item | undefined> {
    if (this.#items.length === 0 && !this.#signals.some(({ aborted }) => aborted)) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wakeReader = resolve;
        // After a stall, timers run before sockets are read: what has already arrived must not count as late.
        timer = setTimeout(() => setImmediate(resolve), limitMs);
      });
      clearTimeout(timer);
    }
    return this.#items.shift();
  }

  close(): void {
    for (const signal of this.#signals) signal.removeEventListener('abort', this.#wake);
  }
}
