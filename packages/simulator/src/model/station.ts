import { SECOND_MS } from '@tidegate/base';
import type { Stat, StatSource } from '@tidegate/core';

export interface Request {
  arrivedMs: number;
  cpuMs: number;
  waitMs: number;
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

  static #noSums() {
    return { runningMs: 0, queuedMs: 0, arrived: 0, proxied: 0, completed: 0, serviceMs: 0, rejected: 0 };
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

  finish({ startedMs }: Request, nowMs: number): void {
    this.#advance(nowMs);
    this.running--;
    this.#sums.completed++;
    this.#sums.serviceMs += nowMs - startedMs;
  }

  /** What a real sender would publish now. */
  report(nowMs: number): Partial<Stat> {
    this.#advance(nowMs);
    const { runningMs, queuedMs, arrived, proxied, completed, serviceMs, rejected } = this.#sums;
    const periodMs = Math.max(1, Math.round(nowMs - this.#reportedMs));
    const perSecond = SECOND_MS / periodMs;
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
    };
  }
}

/** A sidecar with its app. A request takes a core for its CPU time, in order of arrival, and then waits on something else. */
export class Pod extends Station {
  draining = false;
  /** CPU time handed out since this was last reset. */
  cpuUsedMs = 0;
  readonly #coreFreeMs: number[];

  constructor(name: string, cores: number, readyMs: number) {
    super(name, 'SIDECAR', readyMs);
    this.#coreFreeMs = Array(cores).fill(readyMs);
  }

  /** Gives the time at which the request will be answered. */
  run(request: Request, nowMs: number): number {
    this.start(nowMs);
    request.pod = this;
    request.startedMs = nowMs;
    const free = this.#coreFreeMs;
    let core = 0;
    for (let other = 1; other < free.length; other++)
      if ((free[other] as number) < (free[core] as number)) core = other;
    const doneMs = Math.max(nowMs, free[core] as number) + request.cpuMs;
    free[core] = doneMs;
    this.cpuUsedMs += request.cpuMs;
    return doneMs + request.waitMs;
  }
}
