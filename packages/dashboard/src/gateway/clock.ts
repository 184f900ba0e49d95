import { SECOND_MS } from '@tidegate/base';

/** The gateway's time, from the `Date` of its answers, since the browser's own clock may be minutes off. */
export class GatewayClock {
  #offsetMs: number | undefined;
  readonly #elapsed: () => number;

  /** @param elapsed Milliseconds on a clock that nobody sets. */
  constructor(elapsed = () => performance.now()) {
    this.#elapsed = elapsed;
  }

  /** At most a second behind. It is the browser's until an answer has had a date. */
  now(): number {
    return this.#offsetMs === undefined ? Date.now() : Math.floor(this.#elapsed() + this.#offsetMs);
  }

  /** Sets the clock by an answer that is on its way. */
  async setBy(answer: Promise<Response>): Promise<Response> {
    const sentMs = this.#elapsed();
    const response = await answer;
    const dateMs = Date.parse(response.headers.get('date') ?? '');
    if (Number.isNaN(dateMs)) return response;
    // The header has whole seconds, so each answer gives only bounds. An estimate within them is better than either.
    const [leastMs, mostMs] = [dateMs - this.#elapsed(), dateMs + SECOND_MS - sentMs];
    const estimateMs = this.#offsetMs ?? leastMs;
    this.#offsetMs = estimateMs > leastMs && estimateMs <= mostMs ? estimateMs : leastMs;
    return response;
  }
}
