import { formatDuration, messageOf, SECOND_MS } from '@tidegate/base';
import type { GaugeReading } from '@tidegate/proxy';
import { type Log, pause } from '@tidegate/runtime';
import { type Page, readPage } from './page.ts';

const PERIOD_MS = SECOND_MS;
/** Long, because an app is slowest to answer just when its gauge matters most. */
const TIMEOUT_MS = 5 * SECOND_MS;
const STALE_AFTER_MS = 5 * SECOND_MS;

const NOT_YET_READ = { valueError: 'its sidecar has not read the page yet' };
const STALE = {
  valueError: `the page has not been read for ${formatDuration(STALE_AFTER_MS)}; the app must answer it even while busy`,
};

/** Reads the app's gauge each second, one reading at a time, apart from the requests and the reports. */
export class AppGauge {
  #latest: GaugeReading = NOT_YET_READ;
  #readAtMs = 0;
  #logged: string | undefined;
  readonly #closing = new AbortController();
  readonly #page: Page;
  readonly #metric: string;
  readonly #log: Log;

  constructor(page: Page, metric: string, log: Log) {
    this.#page = page;
    this.#metric = metric;
    this.#log = log;
    void this.#follow();
  }

  readingAt(nowMs: number): GaugeReading {
    return this.#latest.valueKnown && nowMs - this.#readAtMs > STALE_AFTER_MS ? STALE : this.#latest;
  }

  close(): void {
    this.#closing.abort();
  }

  async #follow(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      await Promise.all([this.#read(signal), pause(PERIOD_MS, signal)]);
    }
  }

  async #read(signal: AbortSignal): Promise<void> {
    try {
      this.#latest = { value: await readPage(this.#page, this.#metric, TIMEOUT_MS, signal), valueKnown: true };
      this.#readAtMs = performance.now();
      this.#tell(undefined);
    } catch (error) {
      if (signal.aborted) return;
      this.#latest = { valueError: messageOf(error) };
      // Every app refuses connections as it starts and after it has stopped.
      const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
      if (code !== 'ECONNREFUSED') this.#tell(this.#latest.valueError);
    }
  }

  #tell(problem: string | undefined): void {
    if (problem === this.#logged) return;
    this.#logged = problem;
    if (problem) this.#log.warn(`app-metric is unknown: ${problem}`);
    else this.#log.info('app-metric can be read');
  }
}
