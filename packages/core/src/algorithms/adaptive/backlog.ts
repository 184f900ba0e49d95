import { clamp, wholePods } from './numbers.ts';

/** Pods started for a backlog of unknown work. */
export const FIRST_PODS = 4;
/** A backlog is drained in this share of the time that a pod takes to start, within these bounds. */
const DRAIN_SHARE = 0.4;
const DRAIN_SECONDS = { least: 2, most: 30 };
/**
 * How many pods draining may add for each that the arrivals need. It is one where a start takes `startupSeconds`, and
 * fewer where it takes longer, since such pods cost more and were asked for on an older guess.
 */
const EXTRA = { startupSeconds: 40, least: 0.5, most: 2 };
/** While its work is unknown, a backlog gets this many times the pods that have turned out ready and full. */
const PROBE_RATIO = 3;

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
  const extraShare = clamp(EXTRA.startupSeconds / startupSeconds, EXTRA.least, EXTRA.most);
  const mostPods = steadyPods + extraShare * (Math.max(steadyPods, 1) + 1);
  return wholePods(Math.min(rps / podRps + extraPods, mostPods));
}

/** A few pods, and more as those turn out ready and full. */
export function podsToProbe(wantedPods: number, readyPods: number): number {
  return Math.min(wholePods(wantedPods), Math.max(FIRST_PODS, PROBE_RATIO * readyPods));
}
