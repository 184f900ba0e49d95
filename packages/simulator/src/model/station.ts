import { SECOND_MS } from '@tidegate/base';
import type { Stat, StatSource } from '@tidegate/core';
import { bucketOf } from '@tidegate/core/latency-buckets';

export interface Request {
  arrivedMs: number;
  cpuMs: number;
  waitMs: number;
  /** When its client gives up. */
  leavesMs: number;
  /** 0 for the first. Only that one is judged. */
  attempt: number;
  /** Its client sends another when this one ends. */
  repeats: boolean;
  fate: 'answered' | 'failed' | 'abandoned' | 'refused';
  proxied: boolean;
  startedMs: number;
  pod: Pod | undefined;
}

/** Where requests are counted and may wait, first come first served: a sidecar or the activator. */
export class Station {
  running = 0;
  #waiting: Request[] = [];
  #head = 0;
  #sequence = 0;
  #reportedMs: number;
  #changedMs: number;
  #sums = Station.#noSums();
  #latencyCounts: number[] = [];

  static #noSums() {
    const troubles = { rejected: 0, failed: 0, failedMs: 0, abandoned: 0 };
    return { runningMs: 0, queuedMs: 0, arrived: 0, proxied: 0, completed: 0, serviceMs: 0, ...troubles };
  }

  constructor(
    readonly name: string,
    readonly source: StatSource,
    readonly startedMs: number,
  ) {
    this.#reportedMs = this.#changedMs = startedMs;
  }

  get queued(): number {
    return this.#waiting.length - this.#head;
  }

  get oldest(): Request | undefined {
    return this.#waiting[this.#head];
  }

  #advance(nowMs: number): void {
    this.#sums.runningMs += this.running * (nowMs - this.#changedMs);
    this.#sums.queuedMs += this.queued * (nowMs - this.#changedMs);
    this.#changedMs = nowMs;
  }

  countArrival({ proxied }: Request): void {
    this.#sums.arrived++;
    if (proxied) this.#sums.proxied++;
  }

  countRejection(): void {
    this.#sums.rejected++;
  }

  /** Its client's wait is over. The model's replies come whole, so their first byte is their last. */
  countLatency({ arrivedMs, leavesMs }: Request, nowMs: number): void {
    const counts = this.#latencyCounts;
    const bucket = bucketOf(Math.min(nowMs, leavesMs) - arrivedMs);
    while (counts.length <= bucket) counts.push(0);
    counts[bucket] = (counts[bucket] as number) + 1;
  }

  enqueue(request: Request, nowMs: number): void {
    this.#advance(nowMs);
    this.#waiting.push(request);
  }

  /** The caller has checked `oldest`. */
  dequeue(nowMs: number): Request {
    this.#advance(nowMs);
    const request = this.#waiting[this.#head++] as Request;
    if (this.#head > 1024 && this.#head * 2 > this.#waiting.length) {
      this.#waiting = this.#waiting.slice(this.#head);
      this.#head = 0;
    }
    return request;
  }

  start(nowMs: number): void {
    this.#advance(nowMs);
    this.running++;
  }

  finish({ startedMs, fate }: Request, nowMs: number): void {
    const sums = this.#sums;
    this.#advance(nowMs);
    this.running--;
    if (fate === 'abandoned') {
      sums.abandoned++;
      return;
    }
    sums.completed++;
    sums.serviceMs += nowMs - startedMs;
    if (fate !== 'failed') return;
    sums.failed++;
    sums.failedMs += nowMs - startedMs;
  }

  /** What a real sender would publish now. */
  report(nowMs: number): Partial<Stat> {
    this.#advance(nowMs);
    const { runningMs, queuedMs, arrived, proxied, completed, serviceMs, rejected, failed, failedMs, abandoned } =
      this.#sums;
    const periodMs = Math.max(1, Math.round(nowMs - this.#reportedMs));
    const perSecond = SECOND_MS / periodMs;
    const latencyCounts = this.#latencyCounts;
    this.#latencyCounts = [];
    this.#sums = Station.#noSums();
    this.#reportedMs = nowMs;
    return {
      podName: this.name,
      source: this.source,
      periodMs,
      sequence: ++this.#sequence,
      processUptime: (nowMs - this.startedMs) / SECOND_MS,
      averageConcurrentRequests: (runningMs + queuedMs) / periodMs,
      averageQueuedRequests: queuedMs / periodMs,
      requestCount: arrived * perSecond,
      proxiedRequestCount: proxied * perSecond,
      runningRequests: this.running,
      queuedRequests: this.queued,
      completedCount: completed * perSecond,
      meanServiceSeconds: completed > 0 ? serviceMs / completed / SECOND_MS : 0,
      rejectedCount: rejected * perSecond,
      failedCount: failed * perSecond,
      meanFailedSeconds: failed > 0 ? failedMs / failed / SECOND_MS : 0,
      abandonedCount: abandoned * perSecond,
      latencyCounts,
    };
  }
}

/** A sidecar with its app. A request takes a core for its CPU time, in order of arrival, even if its client has left. */
export class Pod extends Station {
  draining = false;
  /** CPU time handed out since this was last reset. */
  cpuUsedMs = 0;
  readonly #coreFreeMs: number[];

  constructor(name: string, cores: number, readyMs: number) {
    super(name, 'SIDECAR', readyMs);
    this.#coreFreeMs = Array(cores).fill(readyMs);
  }

  /** Gives the time at which this much work will be done. */
  compute(cpuMs: number, nowMs: number): number {
    const free = this.#coreFreeMs;
    let core = 0;
    for (let other = 1; other < free.length; other++)
      if ((free[other] as number) < (free[core] as number)) core = other;
    const doneMs = Math.max(nowMs, free[core] as number) + cpuMs;
    free[core] = doneMs;
    this.cpuUsedMs += cpuMs;
    return doneMs;
  }
}
