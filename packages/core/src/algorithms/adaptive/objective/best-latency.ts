import { type Part, restore } from '../../../snapshot/saved.ts';
import type { Trial } from './trials.ts';

/** A trial is believed in this part, since the lowest of many is mostly luck. */
const BELIEVED_SHARE = 0.25;
/** Latency under this share of the best is a faster app, and is believed at once. */
const FASTER = 0.8;
/** Pods that carry up to this many times what they did at the best latency are about as busy. */
const SAME_LOAD = 1.1;
/** Two slow trials can be compared once a pod carries no more than this share of what it did in the first. */
const COMPARABLE_SHARE = 0.72;
/** A trial this many times as slow as the one before means that the trouble was still setting in. */
const WORSE = 1.15;

/**
 * The percentile that idle pods would have, as the least busy trials show it. It passes the objective only once more pods
 * have been seen not to bring latency down.
 */
export class BestLatency {
  readonly #objectiveMs: number;
  readonly #state;

  constructor(objectiveMs: number, saved?: Part) {
    this.#objectiveMs = objectiveMs;
    // The last two are of the slow trial that later ones are compared with.
    this.#state = restore({ bestMs: 0, bestPodRps: 0, slowMs: 0, slowPodRps: 0 }, saved);
  }

  /** Unknown until a trial has met the objective, or more pods have been tried. */
  get ms(): number | undefined {
    return this.#state.bestMs || undefined;
  }

  get isOverObjective(): boolean {
    return this.#state.bestMs > this.#objectiveMs;
  }

  /** Gives whether the app has become faster. */
  follow({ latencyMs, podRps, queue }: Trial): boolean {
    const state = this.#state;
    const { bestMs, bestPodRps } = state;
    const isAsIdle = queue === 'steady' && (bestMs === 0 || podRps <= SAME_LOAD * bestPodRps);
    if (latencyMs >= bestMs && !(isAsIdle && latencyMs <= this.#objectiveMs)) return false;
    const isFaster = latencyMs < FASTER * bestMs;
    const share = isFaster || bestMs === 0 ? 1 : BELIEVED_SHARE;
    state.bestMs += (latencyMs - bestMs) * share;
    // A trial that is slower and no less busy must not move the mark, or it would creep up with the load.
    if (latencyMs < bestMs || bestMs === 0 || podRps < bestPodRps) state.bestPodRps += (podRps - bestPodRps) * share;
    return isFaster;
  }

  /**
   * Takes a trial that was slower than `aimMs`. Gives whether no number of pods would reach that, in which case the best
   * latency has risen.
   */
  raise({ latencyMs, podRps, queue }: Trial, aimMs: number): boolean {
    const state = this.#state;
    const { slowMs, slowPodRps } = state;
    if (podRps <= slowPodRps && latencyMs <= WORSE * slowMs) {
      if (podRps > COMPARABLE_SHARE * slowPodRps || queue !== 'steady') return false;
      // Latency rises ever more steeply with load, so idle pods can be no quicker than the line through the two says.
      const idleMs = latencyMs - (Math.max(0, slowMs - latencyMs) * podRps) / (slowPodRps - podRps);
      if (idleMs > aimMs) {
        [state.bestMs, state.bestPodRps] = [idleMs, podRps];
        this.forgetSlowTrial();
        return true;
      }
    }
    [state.slowMs, state.slowPodRps] = [latencyMs, podRps];
    return false;
  }

  forgetSlowTrial(): void {
    this.#state.slowMs = this.#state.slowPodRps = 0;
  }

  save(): Part {
    return { ...this.#state };
  }
}
