import { SECOND_MS } from '@tidegate/base';
import { type Part, restoreRows, saveRows } from '../../snapshot/saved.ts';

/** Readings are merged into about this many stretches a window, which bounds the list. */
const STRETCHES = 60;

const noStretch = () => ({ fromMs: 0, toMs: 0, messages: 0 });

/**
 * Messages a second, weighted by time, so that it is the same however often the queue is read. It is taken over the
 * window, and never over less than one job's time: three 10-minute jobs in one minute need 3 workers, not 30.
 */
export class ArrivalRate {
  readonly #windowMs: number;
  readonly #jobMs: () => number;
  readonly #stretches: ReturnType<typeof noStretch>[];

  constructor(windowMs: number, jobMs: () => number, saved?: Part) {
    this.#windowMs = windowMs;
    this.#jobMs = jobMs;
    this.#stretches = restoreRows(noStretch, saved);
  }

  get #spanMs(): number {
    return Math.max(this.#windowMs, this.#jobMs());
  }

  /** Time that an earlier reading covered, as another watcher's may have, is not counted again. */
  record(perSecond: number, periodMs: number, nowMs: number): void {
    const last = this.#stretches.at(-1);
    const fromMs = Math.max(last?.toMs ?? -Infinity, nowMs - periodMs);
    if (fromMs >= nowMs) return;
    const messages = (perSecond * (nowMs - fromMs)) / SECOND_MS;
    if (last?.toMs === fromMs && last.toMs - last.fromMs < this.#spanMs / STRETCHES) {
      last.toMs = nowMs;
      last.messages += messages;
    } else {
      this.#stretches.push({ fromMs, toMs: nowMs, messages });
    }
    while ((this.#stretches[0]?.toMs ?? Infinity) <= nowMs - this.#spanMs) this.#stretches.shift();
  }

  /** @param ready Messages that wait. Those of one burst are backlog, and would otherwise be counted as a rate too. */
  perSecond(ready: number, nowMs: number): number {
    const sinceMs = nowMs - this.#spanMs;
    let [messages, coveredMs, burst] = [0, 0, { messages: 0, lengthMs: 0 }];
    for (const stretch of this.#stretches) {
      const lengthMs = stretch.toMs - Math.max(stretch.fromMs, sinceMs);
      if (lengthMs <= 0) continue;
      const part = (stretch.messages * lengthMs) / (stretch.toMs - stretch.fromMs);
      messages += part;
      coveredMs += lengthMs;
      if (part > burst.messages) burst = { messages: part, lengthMs };
    }
    if (coveredMs === 0) return 0;
    const usual =
      coveredMs > burst.lengthMs ? ((messages - burst.messages) * burst.lengthMs) / (coveredMs - burst.lengthMs) : 0;
    const waitingBurst = Math.min(ready, Math.max(0, burst.messages - usual));
    return ((messages - waitingBurst) * SECOND_MS) / Math.max(coveredMs, this.#jobMs());
  }

  save(): Part {
    return saveRows(this.#stretches, noStretch());
  }
}
