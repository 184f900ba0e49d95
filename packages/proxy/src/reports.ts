import { randomUUID } from 'node:crypto';
import type { Stat } from '@tidegate/core';
import type { Measurement, Meter } from './meter.ts';

const PERIOD_MS = 1000;
const SURGE_GAP_MS = 100;
/** A jump is a doubling, and at least this much more, so that a few requests at an idle pod are not one. */
const JUMP_REQUESTS = 4;
const JUMP_ARRIVALS = 50;

/** The app's own gauge, or why it is unknown. */
export type GaugeReading = Pick<Stat, 'value' | 'valueKnown' | 'valueError'>;

export interface ReportsOptions {
  meter: Meter;
  source: 'SIDECAR' | 'ACTIVATOR';
  podName: string;
  /** Only for a sidecar that has an app-metric. */
  appGauge?: { readingAt(nowMs: number): GaugeReading };
  /** Gives false where the report was dropped. */
  send(stat: Partial<Stat>): boolean;
}

const isIdle = (measured: Measurement) =>
  measured.averageConcurrentRequests === 0 &&
  measured.requestCount === 0 &&
  measured.rejectedCount === 0 &&
  !measured.latencyCounts?.length;

/**
 * The sidecars tell what happens at the app, and an activator must not tell it again.
 * Its failed and abandoned requests do go out, for people to read: the ledger takes those from sidecars alone.
 */
const NOT_FROM_ACTIVATORS = {
  averageProxiedConcurrentRequests: 0,
  proxiedRequestCount: 0,
  runningRequests: 0,
  completedCount: 0,
  meanServiceSeconds: 0,
};

/**
 * Decides when a meter is read and reported: each second, and early when load jumps.
 * An activator, which has a meter for every revision, falls silent after one report of nothing.
 */
export class Reports {
  latest: Partial<Stat>;
  draining = false;
  dropped = 0;
  readonly #instanceId = randomUUID();
  #sequence = 0;
  #timer: NodeJS.Timeout | undefined;
  #state: 'silent' | 'steady' | 'surging' | 'closed' = 'silent';
  #sentMs = -Infinity;
  #jumpAtInFlight = JUMP_REQUESTS;
  #jumpAtArrivals = JUMP_ARRIVALS;
  readonly #options: ReportsOptions;

  constructor(options: ReportsOptions) {
    this.#options = options;
    this.latest = { podName: options.podName };
  }

  /** Begins a period, unless one is under way. */
  start(nowMs: number): void {
    if (this.#state !== 'silent') return;
    this.#options.meter.restart(nowMs);
    this.#schedule('steady', PERIOD_MS);
  }

  /** To be called after each arrival. */
  watchForJump(nowMs: number): void {
    const { meter } = this.#options;
    if (meter.inFlight >= this.#jumpAtInFlight || meter.arrivals >= this.#jumpAtArrivals) this.surge(nowMs);
  }

  /** Reports as soon as the rate limit allows, and asks for a decision at once. */
  surge(nowMs: number): void {
    if (this.#state === 'steady') this.#schedule('surging', this.#sentMs + SURGE_GAP_MS - nowMs);
  }

  /** Ends the period now. */
  flush(): void {
    if (this.#state === 'silent' || this.#state === 'closed') return;
    const { meter, source } = this.#options;
    const { peak } = meter;
    const surge = this.#state === 'surging';
    const measured = meter.take(performance.now());
    const delivered = this.#send(measured, surge);

    // Measured against the peak, so that load which is always bursty is not always a jump.
    this.#jumpAtInFlight = 2 * peak + JUMP_REQUESTS;
    this.#jumpAtArrivals = 2 * measured.requestCount + JUMP_ARRIVALS;
    if (source === 'ACTIVATOR' && delivered && isIdle(measured)) {
      clearTimeout(this.#timer);
      this.#state = 'silent';
    } else if (surge && meter.inFlight >= 2 * measured.averageConcurrentRequests + JUMP_REQUESTS) {
      // That period was mostly before the jump. The next one shows the new level.
      this.#schedule('surging', SURGE_GAP_MS);
    } else {
      this.#schedule('steady', PERIOD_MS);
    }
  }

  /** Sends the last report. For an activator that is one of nothing, since its silence would mean unknown. */
  close(): void {
    this.draining = true;
    this.flush();
    if (this.#options.source === 'ACTIVATOR' && this.#state !== 'silent' && this.#state !== 'closed') {
      this.#send({ periodMs: 1 }, false);
    }
    clearTimeout(this.#timer);
    this.#state = 'closed';
  }

  #schedule(state: 'steady' | 'surging', delayMs: number): void {
    clearTimeout(this.#timer);
    this.#state = state;
    this.#timer = setTimeout(() => this.flush(), Math.max(0, delayMs)).unref();
  }

  #send(measured: Partial<Measurement>, surge: boolean): boolean {
    const { source, podName, appGauge, send } = this.#options;
    this.#sentMs = performance.now();
    this.latest = {
      ...measured,
      ...(source === 'ACTIVATOR' && NOT_FROM_ACTIVATORS),
      ...appGauge?.readingAt(this.#sentMs),
      podName,
      source,
      surge,
      draining: this.draining,
      instanceId: this.#instanceId,
      sequence: ++this.#sequence,
      processUptime: process.uptime(),
      timestamp: Math.floor(Date.now() / 1000),
    };
    const delivered = send(this.latest);
    if (!delivered) this.dropped++;
    return delivered;
  }
}
