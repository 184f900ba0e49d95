import type { LoadSecond } from '../load.ts';
import type { Stat } from './stat.ts';

/** Levels and rates that add up over senders and over time. */
export interface Figures {
  concurrency: number;
  queued: number;
  directRps: number;
  /** What sidecars say came through an activator. */
  proxiedRps: number;
  /** What activators say arrived. */
  activatorRps: number;
  completed: number;
  serviceSeconds: number;
  rejected: number;
  failed: number;
  failedSeconds: number;
  abandoned: number;
  pods: number;
  basicPods: number;
}

export const noFigures = (): Figures => ({
  concurrency: 0,
  queued: 0,
  directRps: 0,
  proxiedRps: 0,
  activatorRps: 0,
  completed: 0,
  serviceSeconds: 0,
  rejected: 0,
  failed: 0,
  failedSeconds: 0,
  abandoned: 0,
  pods: 0,
  basicPods: 0,
});

export function addFigures(total: Figures, part: Figures, weight: number): void {
  total.concurrency += part.concurrency * weight;
  total.queued += part.queued * weight;
  total.directRps += part.directRps * weight;
  total.proxiedRps += part.proxiedRps * weight;
  total.activatorRps += part.activatorRps * weight;
  total.completed += part.completed * weight;
  total.serviceSeconds += part.serviceSeconds * weight;
  total.rejected += part.rejected * weight;
  total.failed += part.failed * weight;
  total.failedSeconds += part.failedSeconds * weight;
  total.abandoned += part.abandoned * weight;
  total.pods += part.pods * weight;
  total.basicPods += part.basicPods * weight;
}

/** In place, because new figures for each report would live just long enough to burden the garbage collector. */
export function blendFigures(old: Figures, fresh: Figures, share: number): void {
  const kept = 1 - share;
  old.concurrency = old.concurrency * kept + fresh.concurrency * share;
  old.queued = old.queued * kept + fresh.queued * share;
  old.directRps = old.directRps * kept + fresh.directRps * share;
  old.proxiedRps = old.proxiedRps * kept + fresh.proxiedRps * share;
  old.activatorRps = old.activatorRps * kept + fresh.activatorRps * share;
  old.completed = old.completed * kept + fresh.completed * share;
  old.serviceSeconds = old.serviceSeconds * kept + fresh.serviceSeconds * share;
  old.rejected = old.rejected * kept + fresh.rejected * share;
  old.failed = old.failed * kept + fresh.failed * share;
  old.failedSeconds = old.failedSeconds * kept + fresh.failedSeconds * share;
  old.abandoned = old.abandoned * kept + fresh.abandoned * share;
  old.pods = old.pods * kept + fresh.pods * share;
  old.basicPods = old.basicPods * kept + fresh.basicPods * share;
}

/** A sidecar that sends only Knative's fields. */
export const isBasic = (stat: Stat): boolean =>
  stat.periodMs === 0 && stat.sequence === 0 && stat.completedCount === 0 && stat.runningRequests === 0;

/**
 * A forwarded request is counted by its sidecar alone, and an activator adds only what waits in it.
 * So the header that marks a request as proxied cannot hide it.
 */
export function figuresOf(stat: Stat): Figures {
  const figures = noFigures();
  figures.queued = stat.averageQueuedRequests;
  figures.rejected = stat.rejectedCount;
  if (stat.source === 'ACTIVATOR') {
    figures.concurrency = stat.averageQueuedRequests;
    figures.activatorRps = stat.requestCount;
    return figures;
  }
  figures.concurrency = stat.averageConcurrentRequests;
  figures.proxiedRps = Math.min(stat.proxiedRequestCount, stat.requestCount);
  figures.directRps = stat.requestCount - figures.proxiedRps;
  figures.completed = stat.completedCount;
  figures.serviceSeconds = stat.completedCount * stat.meanServiceSeconds;
  figures.failed = Math.min(stat.failedCount ?? 0, figures.completed);
  figures.failedSeconds = Math.min(figures.failed * (stat.meanFailedSeconds ?? 0), figures.serviceSeconds);
  figures.abandoned = stat.abandonedCount ?? 0;
  figures.pods = stat.draining ? 0 : 1;
  figures.basicPods = isBasic(stat) ? figures.pods : 0;
  return figures;
}

/**
 * Either side may know more: the activator of what it holds or refuses, the sidecars when it is silent.
 * @param countedAhead Requests that were counted on reaching an activator, and reach a sidecar only now.
 */
export const arrivalsOf = (figures: Figures, countedAhead = 0): number =>
  figures.directRps + Math.max(figures.proxiedRps - countedAhead, figures.activatorRps);

/** How many of those there are after a second with these figures. None outlive the queue. */
export function countedAheadAfter({ queued, activatorRps, proxiedRps, rejected }: Figures, before: number): number {
  return queued > 0 ? Math.max(0, before + activatorRps - proxiedRps - rejected) : 0;
}

// Adding slices of a second leaves 69.99999999999999 or 70.00000000000001, and the second would cost a pod.
const tidy = (value: number): number => Math.round(value * 1e9) / 1e9;

export function loadSecondOf(
  second: number,
  figures: Figures,
  countedAhead: number,
  missedSeconds: number,
): LoadSecond {
  return {
    second,
    concurrency: tidy(figures.concurrency),
    queued: tidy(figures.queued),
    rps: tidy(arrivalsOf(figures, countedAhead)),
    completed: tidy(figures.completed),
    serviceSeconds: figures.serviceSeconds,
    rejected: tidy(figures.rejected),
    failed: tidy(figures.failed),
    failedSeconds: figures.failedSeconds,
    abandoned: tidy(figures.abandoned),
    pods: tidy(figures.pods),
    basicPods: tidy(figures.basicPods),
    missedSeconds,
  };
}
