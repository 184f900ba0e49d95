import type { Outcome } from './outcome.ts';
import type { RefusalCode } from './refusal.ts';

export const DURATION_BOUNDS_SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** nginx's number for a client that left before its reply began. */
export const CLIENT_LEFT = 499;

/** Totals since the start, in plain numbers: prom-client's labels would cost more than the rest of the counting. */
export class Tally {
  readonly byStatus = new Map<number, number>();
  readonly byRefusal = new Map<RefusalCode, number>();
  /** Not cumulative. The last one is for what exceeds every bound. */
  readonly byDuration = new Float64Array(DURATION_BOUNDS_SECONDS.length + 1);
  durationSeconds = 0;
  ignored = 0;
  failed = 0;
  failedSeconds = 0;
  abandoned = 0;

  addOutcome(outcome: Outcome, serviceMs: number): void {
    if (outcome === 'abandoned') this.abandoned++;
    if (outcome !== 'failed') return;
    this.failed++;
    this.failedSeconds += serviceMs / 1000;
  }

  add(status: number, durationMs: number, refused: RefusalCode | undefined): void {
    const code = status || CLIENT_LEFT;
    this.byStatus.set(code, (this.byStatus.get(code) ?? 0) + 1);
    if (refused) this.byRefusal.set(refused, (this.byRefusal.get(refused) ?? 0) + 1);
    const seconds = durationMs / 1000;
    let bucket = 0;
    while (seconds > (DURATION_BOUNDS_SECONDS[bucket] ?? Infinity)) bucket++;
    this.byDuration[bucket] = (this.byDuration[bucket] ?? 0) + 1;
    this.durationSeconds += seconds;
  }
}
