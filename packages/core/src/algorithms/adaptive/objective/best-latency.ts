import { type Part, restore } from '../../../snapshot/saved.ts';
import type { Trial } from './trials.ts';

/** A lower latency is believed in this part, since the lowest of many trials is mostly luck. */
const BELIEVED_SHARE = 0.25;
/** Latency under this share of the best is a faster app, and is believed at once. */
const FASTER = 0.8;
/** Two slow trials can be compared once a pod carries no more than this share of what it did in the first. */
const COMPARABLE_SHARE = 0.72;
/** A trial this many times as slow as the one before means that the trouble was still setting in. */
const WORSE = 1.15;

/**
 * The percentile that idle pods would have. It falls with any trial that is quicker, and rises only once more pods have
 * been seen not to bring latency down.
 */
export class BestLatency {
  readonly #objectiveMs: number;
  readonly #state;

  constructor(objectiveMs: number, saved?: Part) {
    this.#objectiveMs = objectiveMs;
    // The other two are of the slow trial that later ones are compared with.
    this.#state = restore({ bestMs: 0, slowMs: 0, slowPodRps: 0 }, saved);
  }

  /** Unknown until a trial has met the objective, or more pods have been tried. */
  get ms(): number | undefined {
    return this.#state.bestMs || undefined;
  }

  get isOverObjective(): boolean {
    return this.#state.bestMs > this.#objectiveMs;
  }

  /** Gives whether the app has become faster. */
  lower({ latencyMs }: Trial): boolean {
    const state = this.#state;
    if (latencyMs >= (state.bestMs || this.#objectiveMs)) return false;
    const isFaster = latencyMs < FASTER * state.bestMs;
    state.bestMs += (latencyMs - state.bestMs) * (isFaster || state.bestMs === 0 ? 1 : BELIEVED_SHARE);
    return isFaster;
  }

  /**
   * Takes a trial that was slower than `aimMs`. If no number of pods would reach that, the best latency rises, and this
   * gives what a pod carried before more were tried in vain.
   */
  raise({ latencyMs, podRps, queue }: Trial, aimMs: number): number | undefined {
    const state = this.#state;
    const { slowMs, slowPodRps } = state;
    if (podRps <= slowPodRps && latencyMs <= WORSE * slowMs) {
      if (podRps > COMPARABLE_SHARE * slowPodRps || queue !== 'steady') return undefined;
      // Latency rises ever more steeply with load, so idle pods can be no quicker than the line through the two says.
      const idleMs = latencyMs - (Math.max(0, slowMs - latencyMs) * podRps) / (slowPodRps - podRps);
      if (idleMs > aimMs) {
        state.bestMs = idleMs;
        this.forgetSlowTrial();
        return slowPodRps;
      }
    }
    [state.slowMs, state.slowPodRps] = [latencyMs, podRps];
    return undefined;
  }

  forgetSlowTrial(): void {
    this.#state.slowMs = this.#state.slowPodRps = 0;
  }

  save(): Part {
    return { ...this.#state };
  }
}
