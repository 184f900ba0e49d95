import type { Stat } from '@tidegate/core';
import { bucketOf } from '@tidegate/core/latency-buckets';
import type { Outcome } from './outcome.ts';

export type Measurement = Pick<
  Stat,
  | 'periodMs'
  | 'averageConcurrentRequests'
  | 'averageProxiedConcurrentRequests'
  | 'averageQueuedRequests'
  | 'requestCount'
  | 'proxiedRequestCount'
  | 'runningRequests'
  | 'queuedRequests'
  | 'completedCount'
  | 'meanServiceSeconds'
  | 'rejectedCount'
  | 'failedCount'
  | 'meanFailedSeconds'
  | 'abandonedCount'
  | 'latencyCounts'
>;

/** What a period has added up so far. An area is requests multiplied by milliseconds. */
class Sums {
  queuedArea = 0;
  runningArea = 0;
  proxiedArea = 0;
  directArrivals = 0;
  proxiedArrivals = 0;
  completed = 0;
  serviceMs = 0;
  rejected = 0;
  failed = 0;
  failedMs = 0;
  abandoned = 0;
  /** Only as long as its slowest request needs. */
  readonly latencyCounts: number[] = [];
}

const meanSeconds = (totalMs: number, count: number) => (count > 0 ? totalMs / count / 1000 : 0);

/** Counts requests, weighting each by the time that it spends here. It is given the time and has no timers. */
export class Meter {
  queued = 0;
  running = 0;
  /** The most in flight at once in this period. */
  peak = 0;
  #proxied = 0;
  /** Handed back after their arrival had been reported. As many later ones are left out. */
  #overcounted = 0;
  #sums = new Sums();
  #sinceMs: number;
  #changedMs: number;

  constructor(nowMs: number) {
    this.#sinceMs = this.#changedMs = nowMs;
  }

  get inFlight(): number {
    return this.queued + this.running;
  }

  /** In this period. */
  get arrivals(): number {
    return this.#sums.directArrivals + this.#sums.proxiedArrivals;
  }

  arrived(proxied: boolean): void {
    if (!proxied) this.#sums.directArrivals++;
    else if (this.#overcounted > 0) this.#overcounted--;
    else this.#sums.proxiedArrivals++;
  }

  /** A request went back to its activator. It will arrive again, here or elsewhere, and must count only once. */
  handedBack(): void {
    if (this.#sums.proxiedArrivals > 0) this.#sums.proxiedArrivals--;
    else this.#overcounted++;
  }

  /** @param serviceMs Its time at the app, which counts only for a completion. */
  ended(outcome: Outcome, serviceMs: number): void {
    const sums = this.#sums;
    if (outcome === 'rejected' || outcome === 'abandoned') {
      sums[outcome]++;
      return;
    }
    sums.completed++;
    sums.serviceMs += serviceMs;
    if (outcome !== 'failed') return;
    sums.failed++;
    sums.failedMs += serviceMs;
  }

  /** A client's wait has ended. Its request may run on for many more periods. */
  waited(latencyMs: number): void {
    const counts = this.#sums.latencyCounts;
    const bucket = bucketOf(latencyMs);
    while (counts.length <= bucket) counts.push(0);
    counts[bucket] = (counts[bucket] as number) + 1;
  }

  /** One request enters the queue or the app (1), leaves (-1), or moves between them (one of each). */
  move(queued: number, running: number, proxied: boolean, nowMs: number): void {
    this.#advance(nowMs);
    this.queued += queued;
    this.running += running;
    if (proxied) this.#proxied += queued + running;
    if (this.inFlight > this.peak) this.peak = this.inFlight;
  }

  /** Ends the period and starts the next. */
  take(nowMs: number): Measurement {
    // On the wire a period of 0 means a whole second.
    const periodMs = Math.max(1, Math.round(nowMs - this.#sinceMs));
    this.#advance(nowMs);
    const sums = this.#sums;
    const elapsedMs = nowMs - this.#sinceMs;
    const average = (area: number, now: number) => (elapsedMs > 0 ? area / elapsedMs : now);
    const perSecond = (count: number) => (count * 1000) / periodMs;
    const measurement = {
      periodMs,
      averageConcurrentRequests: average(sums.queuedArea + sums.runningArea, this.inFlight),
      averageProxiedConcurrentRequests: average(sums.proxiedArea, this.#proxied),
      averageQueuedRequests: average(sums.queuedArea, this.queued),
      requestCount: perSecond(this.arrivals),
      proxiedRequestCount: perSecond(sums.proxiedArrivals),
      runningRequests: this.running,
      queuedRequests: this.queued,
      completedCount: perSecond(sums.completed),
      meanServiceSeconds: meanSeconds(sums.serviceMs, sums.completed),
      rejectedCount: perSecond(sums.rejected),
      failedCount: perSecond(sums.failed),
      meanFailedSeconds: meanSeconds(sums.failedMs, sums.failed),
      abandonedCount: perSecond(sums.abandoned),
      latencyCounts: sums.latencyCounts,
    };
    this.#sums = new Sums();
    this.#sinceMs = nowMs;
    this.peak = this.inFlight;
    return measurement;
  }

  /** Starts the period now, after a time in which nothing happened. */
  restart(nowMs: number): void {
    this.#sinceMs = this.#changedMs = nowMs;
  }

  #advance(nowMs: number): void {
    const elapsedMs = nowMs - this.#changedMs;
    if (elapsedMs <= 0) return;
    this.#sums.queuedArea += this.queued * elapsedMs;
    this.#sums.runningArea += this.running * elapsedMs;
    this.#sums.proxiedArea += this.#proxied * elapsedMs;
    this.#changedMs = nowMs;
  }
}
