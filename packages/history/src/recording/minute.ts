import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { Histogram } from '@tidegate/core/histogram';
import type { LoadSecond } from '@tidegate/core/load';
import { addToLevel, type Level, type Row } from '@tidegate/protocol/history';
import { floorTo, withinItsLength } from '../rows.ts';
import { FAMILIES, PERCENTILES, SERIES } from '../series.ts';

/** A sum and a peak in plain fields, since every second of every revision passes through five of these. */
class Rate {
  sum = 0;
  peak = 0;

  add(value: number): void {
    this.sum += value;
    if (value > this.peak) this.peak = value;
  }
}

/** What one shard has seen of one minute, from when it began to watch. */
export class Minute {
  readonly startMs: number;
  readonly endMs: number;
  readonly latencies = new Histogram();
  readonly #levels = new Map<string, Level>();
  readonly #requests = {
    [SERIES.concurrency]: new Rate(),
    [SERIES.rps]: new Rate(),
    [SERIES.queued]: new Rate(),
    [SERIES.failed]: new Rate(),
    [SERIES.refused]: new Rate(),
  };
  #reportedSeconds = 0;
  #podlessSeconds = 0;
  #hasServed = false;

  constructor(firstSeenMs: number) {
    this.startMs = floorTo(firstSeenMs, SECOND_MS);
    this.endMs = floorTo(firstSeenMs, MINUTE_MS) + MINUTE_MS;
  }

  add(series: string, seconds: number, value: number): void {
    addToLevel(this.#levels, series, seconds, value);
  }

  addSecond(load: LoadSecond): void {
    const { concurrency, rps, queued, failed, refused } = this.#requests;
    concurrency.add(load.concurrency);
    rps.add(load.rps);
    queued.add(load.queued);
    failed.add(load.failed);
    refused.add(load.rejected);
    this.#reportedSeconds++;
    this.#hasServed ||= load.completed > 0 || (load.basicPods > 0 && load.rps > 0);
  }

  /** With no ready pod nobody owes a report, and an activator would send one for any request. So silence is no load. */
  addPodless(seconds: number): void {
    this.#podlessSeconds += seconds;
  }

  toRow(): Row {
    const levels = new Map([...this.#levels].map(([name, level]) => [name, { ...level }]));
    const [watched, reported] = [levels.get(SERIES.pods)?.seconds ?? 0, this.#reportedSeconds];
    // Whole, as they will be stored, so that a mean times its seconds is the number of requests.
    const seconds = Math.max(reported, Math.round(Math.min(watched, reported + this.#podlessSeconds)));
    if (seconds > 0) this.#addRequests(levels, seconds);
    return withinItsLength({ startMs: this.startMs, endMs: this.endMs, levels });
  }

  #addRequests(levels: Map<string, Level>, seconds: number): void {
    for (const [name, { sum, peak }] of Object.entries(this.#requests)) {
      addToLevel(levels, name, seconds, sum / seconds, peak);
    }
    if (this.latencies.total > 0) {
      for (const percentile of PERCENTILES) {
        const latencyMs = this.latencies.latencyMsExceededBy(1 - percentile / 100);
        addToLevel(levels, FAMILIES.latency + percentile, seconds, latencyMs);
      }
    } else if (this.#hasServed && this.#requests.failed.sum === 0) {
      // Sidecars that time no request are of a release that counts no failure either.
      levels.delete(SERIES.failed);
    }
  }
}
