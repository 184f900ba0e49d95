import { type Part, restore } from '../../../snapshot/saved.ts';
import type { Trial } from './trials.ts';

/** A trial is believed in this part, since the lowest of many is mostly luck. */
const BELIEVED_SHARE = 0.25;
/** Latency under this share of the best is a faster app, and is believed at once. */
const FASTER = 0.8;
/** Pods that carry up to this many times what they did at the best latency are about as idle. */
const SAME_LOAD = 1.1;
/** Two slow trials can be compared once a pod carries no more than this share of what it did in the first. */
const COMPARABLE_SHARE = 0.72;
/** A trial this many times as slow as the one before means that the trouble was still setting in. */
const WORSE = 1.15;
/**
 * Busy pods can hide that the objective has come within reach. So more are tried again once latency has fallen to this
 * share of what was found, and after this long in any case.
 */
const RETRY = { share: 0.7, seconds: 900 };

/**
 * The percentile that idle pods would have, as the least busy trials show it. It passes the objective only once more pods
 * have been seen not to bring latency down.
 */
export class BestLatency {
  readonly #objectiveMs: number;
  readonly #state;

  constructor(objectiveMs: number, saved?: Part) {
    this.#objectiveMs = objectiveMs;
    this.#state = restore(
      {
        bestMs: 0,
        bestPodRps: 0,
        // What it was when more pods were last tried, and how long it has been over the objective.
        foundMs: 0,
        overSeconds: 0,
        // The slow trial that later ones are compared with.
        slowMs: 0,
        slowPodRps: 0,
      },
      saved,
    );
  }

  /** Unknown until a trial has met the objective, or more pods have been tried. */
  get ms(): number | undefined {
    return this.#state.bestMs || undefined;
  }

  get isOverObjective(): boolean {
    return this.#state.bestMs > this.#objectiveMs;
  }

  /** The latest finding that the objective is out of reach. It stands while more pods are tried again. */
  get outOfReachMs(): number | undefined {
    const { bestMs, foundMs } = this.#state;
    return this.isOverObjective ? bestMs : bestMs === 0 && foundMs > this.#objectiveMs ? foundMs : undefined;
  }

  /** The pods were no busier than when they had the best latency. */
  isAsIdle({ podRps, queue }: Trial): boolean {
    return queue === 'steady' && podRps <= SAME_LOAD * this.#state.bestPodRps;
  }

  /** Gives whether the app has become faster. */
  follow(trial: Trial): boolean {
    const state = this.#state;
    const { latencyMs, podRps, queue, seconds } = trial;
    const isMet = latencyMs <= this.#objectiveMs;
    const isFaster = isMet && latencyMs < FASTER * state.bestMs;
    if (isFaster || (isMet && state.bestMs === 0 && queue === 'steady')) {
      [state.bestMs, state.bestPodRps] = [latencyMs, podRps];
    } else if (latencyMs < state.bestMs || this.isAsIdle(trial)) {
      // A slower trial must not raise the mark of idleness, or that would creep up with the load.
      if (latencyMs < state.bestMs || podRps < state.bestPodRps) {
        state.bestPodRps += (podRps - state.bestPodRps) * BELIEVED_SHARE;
      }
      const mostMs = Math.max(state.bestMs, this.#objectiveMs);
      state.bestMs += (Math.min(latencyMs, mostMs) - state.bestMs) * BELIEVED_SHARE;
    }
    state.overSeconds = this.isOverObjective ? state.overSeconds + seconds : 0;
    if (this.isOverObjective && (state.bestMs < RETRY.share * state.foundMs || state.overSeconds >= RETRY.seconds)) {
      [state.foundMs, state.bestMs, state.bestPodRps] = [state.bestMs, 0, 0];
    }
    return isFaster;
  }

  /** Takes a trial slower than `aimMs`, and gives whether no number of pods would reach that. If so, the best rises. */
  raise({ latencyMs, podRps, queue }: Trial, aimMs: number): boolean {
    const state = this.#state;
    const { slowMs, slowPodRps } = state;
    if (podRps <= slowPodRps && latencyMs <= WORSE * slowMs) {
      if (podRps > COMPARABLE_SHARE * slowPodRps || queue !== 'steady') return false;
      // Latency rises ever more steeply with load, so idle pods can be no quicker than the line through the two says.
      const idleMs = latencyMs - (Math.max(0, slowMs - latencyMs) * podRps) / (slowPodRps - podRps);
      if (idleMs > aimMs) {
        [state.bestMs, state.foundMs, state.bestPodRps] = [idleMs, idleMs, podRps];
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
