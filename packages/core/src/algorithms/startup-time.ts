import { SECOND_MS } from '@tidegate/base';
import type { Fleet } from '../fleet.ts';
import { type Part, restore } from '../snapshot/saved.ts';

/** Until a start has been timed: about what a small container takes on a node that has its image. */
const ASSUMED_SECONDS = 10;
/** A longer wait was for something else, such as a quota. */
const LONGEST_SECONDS = 600;
/** Pods are overdue after this many start-up times, and never before an image could have been pulled. */
const PATIENCE = { starts: 3, leastSeconds: 30 };

/** How long pods take from being asked for to being ready: the median of the last three scale-ups. */
export class StartupTime {
  readonly #state;

  constructor(saved?: Part) {
    // One scale-up is timed at once: `awaited` is the number of pods that ends it, or 0.
    this.#state = restore(
      { awaited: 0, sinceMs: 0, samples: 0, latest: 0, second: 0, third: 0, replicas: -1, ready: 0, progressMs: 0 },
      saved,
    );
  }

  get measured(): boolean {
    return this.#state.samples > 0;
  }

  get seconds(): number {
    const { samples, latest, second, third } = this.#state;
    if (!this.measured) return ASSUMED_SECONDS;
    if (samples === 1) return latest;
    // A wait for nodes makes a start slow, and nothing makes one fast: of two, trust the shorter.
    if (samples === 2) return Math.min(latest, second);
    return Math.max(Math.min(latest, second), Math.min(Math.max(latest, second), third));
  }

  /** Some pod that was asked for is not ready yet. */
  get isAwaiting(): boolean {
    return this.#state.replicas > this.#state.ready;
  }

  /** How long the oldest of the starting pods has been awaited. */
  waitedSeconds(nowMs: number): number {
    return this.#state.awaited > 0 ? Math.max(0, nowMs - this.#state.sinceMs) / SECOND_MS : 0;
  }

  /** Pods have been asked for, and none has become ready for far longer than a start takes. */
  isOverdue(nowMs: number): boolean {
    return (
      (nowMs - this.#state.progressMs) / SECOND_MS > Math.max(PATIENCE.leastSeconds, PATIENCE.starts * this.seconds)
    );
  }

  watch({ replicas, readyReplicas }: Fleet, nowMs: number): void {
    const state = this.#state;
    if (state.awaited > 0 && readyReplicas >= state.awaited) {
      state.third = state.second;
      state.second = state.latest;
      state.latest = Math.min(this.waitedSeconds(nowMs), LONGEST_SECONDS);
      state.samples++;
      state.awaited = 0;
    }
    if (replicas <= readyReplicas || readyReplicas > state.ready || state.replicas <= state.ready)
      state.progressMs = nowMs;
    if (replicas <= readyReplicas) {
      state.awaited = 0;
    } else if (state.awaited === 0 && state.replicas >= 0 && replicas > state.replicas) {
      state.awaited = replicas;
      state.sinceMs = nowMs;
    } else {
      state.awaited = Math.min(state.awaited, replicas);
    }
    state.replicas = replicas;
    state.ready = readyReplicas;
  }

  save(): Part {
    return { ...this.#state };
  }
}
