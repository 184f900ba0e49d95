import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { pause } from '@tidegate/runtime';

/** Clients that each send one request after another, and keep the score. */
export class Crowd {
  answered = 0;
  failed = 0;
  /** Each pod signs its replies. */
  readonly differentReplies = new Set<string>();
  readonly #url: string;
  readonly #signal: AbortSignal;

  constructor(url: string, signal: AbortSignal) {
    this.#url = url;
    this.#signal = signal;
  }

  /** Gives the time that it took. */
  async request(): Promise<number> {
    const startedMs = performance.now();
    try {
      // `fetch` takes several times the CPU, and would fall behind on a small machine while pods are starting.
      const [response] = await once(get(this.#url), 'response');
      const reply = await text(response);
      if (response.statusCode !== 200) throw new Error(response.statusMessage);
      this.answered++;
      this.differentReplies.add(reply);
    } catch {
      this.failed++;
      await pause(100);
    }
    return performance.now() - startedMs;
  }

  async keepBusy(clients: number, durationMs: number): Promise<void> {
    const endMs = performance.now() + durationMs;
    const client = async () => {
      while (performance.now() < endMs && !this.#signal.aborted) await this.request();
    };
    await Promise.all(Array.from({ length: clients }, client));
  }
}
