import type { LoadSecond } from '../../load.ts';
import { type Part, restore } from '../../snapshot/saved.ts';
import { clamp, wholePods } from './numbers.ts';

/** Pods started for a backlog of unknown work. */
export const FIRST_PODS = 4;
/** A backlog is drained in this share of the time that a pod takes to start, within these bounds. */
const DRAIN_SHARE = 0.4;
const DRAIN_SECONDS = { least: 2, most: 30 };
/** Draining may add this many pods for each that the arrivals need, and two more. */
const MOST_EXTRA = 2;
/** A queue stands when the requests in flight stay within a twentieth for this long. */
const STANDING_SECONDS = 3;

export interface Queue {
  waiting: number;
  rps: number;
  podRps: number;
  podSlots: number;
  readyPods: number;
  startupSeconds: number;
  /** Until the pods that are starting, or would be started now, are ready. */
  reliefSeconds: number;
  /** The share of `podRps` to count on. */
  trust: number;
}

export const drainSeconds = (startupSeconds: number) =>
  clamp(startupSeconds * DRAIN_SHARE, DRAIN_SECONDS.least, DRAIN_SECONDS.most);

/**
 * The pods that serve the arrivals, and clear in a bounded time what will be waiting once new pods
 * are ready. It is 0 if the ready pods will have cleared it by then.
 */
export function podsToDrain(queue: Queue): number {
  const { waiting, rps, podSlots, readyPods, startupSeconds, reliefSeconds } = queue;
  const podRps = queue.podRps * queue.trust;
  const left = waiting + (rps - readyPods * podRps) * reliefSeconds;
  if (left <= 0) return 0;
  // However long requests are, no more than a slot for each is of any use.
  const extraPods = left / Math.max(podRps * drainSeconds(startupSeconds), podSlots);
  const steadyPods = rps / queue.podRps;
  return wholePods(Math.min(rps / podRps + extraPods, steadyPods + MOST_EXTRA * Math.max(steadyPods, 1) + 2));
}

/** A few pods, and more as those turn out ready and full. */
export function podsToProbe(wantedPods: number, readyPods: number): number {
  return Math.min(wholePods(wantedPods), Math.max(FIRST_PODS, 3 * readyPods));
}

/**
 * Notices a queue that neither grows nor drains. Its clients wait for each reply before they send
 * again, so arrivals only echo what the pods complete, and the queue is the one sign of demand.
 */
export class StandingQueue {
  readonly #state;

  constructor(saved?: Part) {
    this.#state = restore({ inFlight: 0, seconds: 0 }, saved);
  }

  /** The requests in flight, if they include a standing queue; else 0. */
  get inFlight(): number {
    return this.#state.seconds >= STANDING_SECONDS ? this.#state.inFlight : 0;
  }

  record({ concurrency, queued, rps, rejected }: LoadSecond): void {
    const state = this.#state;
    // A queue that is full stands still too, but it refuses requests.
    if (rejected > 0 || queued < Math.max(0.9, concurrency / 10)) {
      state.seconds = 0;
    } else if (
      state.seconds > 0 &&
      Math.abs(concurrency - state.inFlight) <= Math.min(state.inFlight / 20, 1 + rps / 50)
    ) {
      state.seconds++;
    } else {
      state.inFlight = concurrency;
      state.seconds = 1;
    }
  }

  save(): Part {
    return { ...this.#state };
  }
}
