import { SECOND_MS } from '@tidegate/base';

/** Requests a second over a sliding window, as Prometheus's `rate` gives them. */
export class RateMeter {
  readonly #windowMs: number;
  readonly #totals: { atMs: number; requests: number }[] = [];

  constructor(windowMs: number) {
    this.#windowMs = windowMs;
  }

  /** @param requests All that have come so far. */
  read(requests: number, nowMs: number): number {
    const totals = this.#totals;
    totals.push({ atMs: nowMs, requests });
    while (nowMs - (totals[1]?.atMs ?? nowMs) >= this.#windowMs) totals.shift();
    const [oldest = { atMs: nowMs, requests }] = totals;
    return nowMs > oldest.atMs ? ((requests - oldest.requests) * SECOND_MS) / (nowMs - oldest.atMs) : 0;
  }
}
