import { SECOND_MS } from '@tidegate/base';
import { type Part, restoreRows, saveRows } from '../snapshot/saved.ts';
import { blendFigures, type Figures, isBasic, noFigures } from './figures.ts';
import { hasLoad, type Stat } from './stat.ts';

/** A longer period is cut to this, so that one report cannot fill a window. */
export const LONGEST_PERIOD_MS = 60_000;
/** How late a report may be before its sender counts as silent. */
export const LATENESS_MS = 500;
/** How far a sender's timeline may trail its receipts, outside a bunch, before it is moved up. */
const DRIFT_MS = 100;
/** A first report that covers this long stands for the whole second, since what came before is unknown, not zero. */
const SAMPLE_MS = 100;

export const periodOf = (stat: Stat): number => Math.min(stat.periodMs || SECOND_MS, LONGEST_PERIOD_MS);

/** One process that reports, and how much of the timeline its reports have covered. */
export class Sender {
  sequence = 0;
  coveredUntilMs = -Infinity;
  receivedMs = -Infinity;
  periodMs = SECOND_MS;
  running = 0;
  waiting = 0;
  /** When it first completed a request. -Infinity if it was serving before anyone listened. */
  servingSinceMs = Infinity;
  draining = false;
  /** Its last report showed requests. */
  busy = false;
  /** Another process has taken its pod's name. */
  replaced = false;
  /** Its figures over about the last second. They stand in for time that no report covers. */
  recent = noFigures();

  constructor(
    readonly name: string,
    readonly instanceId: string,
    readonly isActivator: boolean,
  ) {}

  /** What tells its pod from the others. */
  get podKey(): string {
    return this.name || this.instanceId;
  }

  /** A sidecar that still takes traffic. */
  get isPod(): boolean {
    return !this.isActivator && !this.draining && !this.replaced;
  }

  /** An idle activator says nothing, and an idle draining pod may exit at any time. */
  get owesReport(): boolean {
    return this.isPod || (this.busy && !this.replaced);
  }

  get dueMs(): number {
    return this.receivedMs + Math.max(this.periodMs, SECOND_MS);
  }

  isOverdue(nowMs: number): boolean {
    return nowMs > this.dueMs + LATENESS_MS;
  }

  /** Seen before, or overtaken by a later report whose figures already stand in for it. */
  isStale({ sequence }: Stat, nowMs: number): boolean {
    if (sequence === 0 || sequence > this.sequence) return false;
    // With no instance id, counting from the start again is the only sign of a restart.
    const restarted = this.instanceId === '' && sequence < this.sequence && (sequence === 1 || this.isOverdue(nowMs));
    return !restarted;
  }

  /**
   * When the report's period ended. A report that follows the last one continues where that ended,
   * however late it arrives, so reports that come bunched after a stall lie back to back.
   */
  endOf(stat: Stat, nowMs: number): number {
    const follows = stat.sequence === 0 || stat.sequence > this.sequence;
    if (!this.owesReport || !follows || this.receivedMs === -Infinity) return nowMs;
    const periodMs = periodOf(stat);
    const bunched = nowMs - this.receivedMs < periodMs / 2;
    const drifted = !bunched && this.receivedMs - this.coveredUntilMs > DRIFT_MS;
    const lostReports = stat.sequence === 0 ? 0 : stat.sequence - this.sequence - 1;
    return Math.min(nowMs, (drifted ? this.receivedMs : this.coveredUntilMs) + lostReports * SECOND_MS + periodMs);
  }

  note(stat: Stat, figures: Figures, endMs: number, nowMs: number): void {
    this.periodMs = periodOf(stat);
    // One arrival in a surge report of 2 ms is not 500 requests a second.
    const isFirstSample = this.receivedMs === -Infinity && !stat.surge && this.periodMs >= SAMPLE_MS;
    blendFigures(this.recent, figures, isFirstSample ? 1 : Math.min(1, this.periodMs / SECOND_MS));
    this.sequence = stat.sequence;
    this.coveredUntilMs = Math.max(this.coveredUntilMs, endMs);
    this.receivedMs = nowMs;
    this.running = !this.isActivator && isBasic(stat) ? stat.averageConcurrentRequests : stat.runningRequests;
    this.waiting = stat.queuedRequests;
    if (stat.completedCount > 0) this.servingSinceMs = Math.min(this.servingSinceMs, nowMs);
    this.draining = stat.draining;
    this.busy = hasLoad(stat);
    this.replaced = false;
  }
}

const noSender = () => new Sender('', '', false);

// A sender's own fields and its recent figures are saved side by side, so no name may be in both.
const { recent: _, ...SAVED } = noSender();

export function saveSenders(senders: Sender[]): Part {
  const figures = senders.map(({ recent }) => recent);
  return { ...saveRows(senders, SAVED), ...saveRows(figures, noFigures()) };
}

export function restoreSenders(saved?: Part): Sender[] {
  const figures = restoreRows(noFigures, saved);
  return restoreRows(noSender, saved).map((sender, index) => Object.assign(sender, { recent: figures[index] }));
}
