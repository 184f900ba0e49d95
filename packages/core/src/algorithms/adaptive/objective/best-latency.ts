import { type Part, restore } from '../../../snapshot/saved.ts';
import type { Trial } from './trials.ts';

/** A trial is believed in this part, since the lowest of many is mostly luck. */
const BELIEVED_SHARE = 0.25;
/** Latency under the first share of the best is believed at once. Under the second, luck cannot explain it. */
const FASTER = { believed: 0.8, far: 0.6 };
/** Pods that carry up to this many times what they did at the best latency are about as idle. */
const SAME_LOAD = 1.1;
/**
 * Two slow trials can be compared once a pod carries no more than this share of what it did in the first. Less of a
 * difference will do if nearly every request is slow, since it shows that some of them found a pod idle.
 */
const COMPARABLE_SHARE = { usual: 0.72, allSlow: 0.85 };
/** A trial this many times as slow as the one before means that the trouble was still setting in. */
const WORSE = 1.15;
/**
 * Busy pods can hide that the objective has come within reach. So more are tried again once latency has fallen to this
 * share of what was found, and after so long in any case. A retry has only so long.
 */
const RETRY = { share: 0.7, afterSeconds: 900, mostSeconds: 180 };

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
        // What it was when more pods were last tried, and the time since then, or since a retry began.
        foundMs: 0,
        findingSeconds: 0,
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
    const isFarFaster = isMet && latencyMs < FASTER.far * state.bestMs;
    if ((isMet && latencyMs < FASTER.believed * state.bestMs) || (isMet && state.bestMs === 0 && queue === 'steady')) {
      [state.bestMs, state.bestPodRps] = [latencyMs, podRps];
    } else if (latencyMs < state.bestMs || this.isAsIdle(trial)) {
      // A slower trial must not raise the mark of idleness, or that would creep up with the load.
      if (latencyMs < state.bestMs || podRps < state.bestPodRps) {
        state.bestPodRps += (podRps - state.bestPodRps) * BELIEVED_SHARE;
      }
      const mostMs = Math.max(state.bestMs, this.#objectiveMs);
      state.bestMs += (Math.min(latencyMs, mostMs) - state.bestMs) * BELIEVED_SHARE;
    }
    this.#timeRetries(seconds);
    return isFarFaster;
  }

  /** Takes a trial slower than `aimMs`, and gives whether no number of pods would reach that. If so, the best rises. */
  raise({ latencyMs, leastMs, podRps, queue }: Trial, aimMs: number): boolean {
    const state = this.#state;
    const { slowMs, slowPodRps } = state;
    if (podRps <= slowPodRps && latencyMs <= WORSE * slowMs) {
      const comparableShare = COMPARABLE_SHARE[leastMs > this.#objectiveMs ? 'allSlow' : 'usual'];
      if (podRps > comparableShare * slowPodRps || queue !== 'steady') return false;
      // Latency rises ever more steeply with load, so idle pods can be no quicker than the line through the two says.
      const lineMs = latencyMs - (Math.max(0, slowMs - latencyMs) * podRps) / (slowPodRps - podRps);
      const idleMs = Math.max(lineMs, leastMs);
      if (idleMs > aimMs) {
        [state.bestMs, state.foundMs, state.bestPodRps, state.findingSeconds] = [idleMs, idleMs, podRps, 0];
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

  /** The best latency is unknown during a retry. One that finds nothing, as at max-scale, leaves the finding as it was. */
  #timeRetries(seconds: number): void {
    const state = this.#state;
    state.findingSeconds = this.outOfReachMs ? state.findingSeconds + seconds : 0;
    const isDue = state.bestMs < RETRY.share * state.foundMs || state.findingSeconds >= RETRY.afterSeconds;
    if (this.isOverObjective && isDue) {
      [state.foundMs, state.bestMs, state.bestPodRps, state.findingSeconds] = [state.bestMs, 0, 0, 0];
    } else if (state.bestMs === 0 && state.findingSeconds >= RETRY.mostSeconds) {
      [state.bestMs, state.findingSeconds] = [state.foundMs, 0];
      this.forgetSlowTrial();
    }
  }
}
