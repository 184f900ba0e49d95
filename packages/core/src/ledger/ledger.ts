import { SECOND_MS } from '@tidegate/base';
import type { PodLoad } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import type { LoadSecond } from '../load.ts';
import { restore, type SavedState } from '../snapshot/saved.ts';
import { addFigures, arrivalsOf, countedAheadAfter, figuresOf, loadSecondOf } from './figures.ts';
import { OpenLatencies } from './open-latencies.ts';
import { OpenSeconds } from './open-seconds.ts';
import { callRoll, type RollCall } from './roll-call.ts';
import { LATENESS_MS, LONGEST_PERIOD_MS, periodOf, restoreSenders, Sender, saveSenders } from './sender.ts';
import type { Receipt, Stat } from './stat.ts';

export const MAX_SENDERS = 4000;
/** How long a sender that has left is remembered, so that a repeat of its last report is recognised. */
const REMEMBERED_MS = 10_000;
/** Seconds are closed without a decision once this many are open. */
const MOST_OPEN_SECONDS = 128;
const SETTLING_MS = SECOND_MS + LATENESS_MS;
const NO_FLEET: Fleet = { replicas: 0, readyReplicas: 0 };

const keyOf = (name: string, instanceId: string): string => instanceId || name;

/**
 * Turns reports into a revision's totals for each second. It goes by the time of receipt, spreads each
 * report over the period that it covers, and closes a second only when every sender has covered it.
 */
export class Ledger {
  readonly #senders = new Map<string, Sender>();
  readonly #open: OpenSeconds;
  readonly #latencies: OpenLatencies | undefined;
  readonly #windowMs: number;
  readonly #onSecond: (load: LoadSecond) => void;
  readonly #state;
  #readyPods: readonly string[] | undefined;

  constructor(windowMs: number, onSecond: (load: LoadSecond) => void, saved: SavedState = {}, keepsLatencies = false) {
    this.#windowMs = windowMs;
    this.#onSecond = onSecond;
    this.#open = new OpenSeconds(saved.open);
    this.#latencies = keepsLatencies ? new OpenLatencies(saved.latencies) : undefined;
    this.#state = restore(
      {
        // When a report last arrived with no other sender known.
        firstHeardMs: -Infinity,
        missedSeconds: 0,
        // The latest second that was given to `onSecond`, or known to have had no pods.
        accountedThrough: -Infinity,
        countedAhead: 0,
      },
      saved.ledger,
    );
    for (const sender of restoreSenders(saved.senders))
      this.#senders.set(keyOf(sender.name, sender.instanceId), sender);
  }

  get settledSecond(): number {
    return this.#open.closedThrough;
  }

  observe(stat: Stat, nowMs: number): Receipt {
    if (this.#open.size > MOST_OPEN_SECONDS) this.settle(NO_FLEET, nowMs);
    const known = this.#senders.get(keyOf(stat.podName, stat.instanceId));
    if (known?.isStale(stat, nowMs)) return 'duplicate';
    const sender = known ?? this.#admit(stat, nowMs);
    if (!sender) return 'too-many-senders';

    const figures = figuresOf(stat);
    const previousEndMs = sender.coveredUntilMs;
    const endMs = sender.endOf(stat, nowMs);
    const startMs = Math.max(previousEndMs, endMs - periodOf(stat));
    sender.note(stat, figures, endMs, nowMs);
    this.#open.spread(figures, startMs, endMs, true);
    this.#latencies?.add(Math.ceil(endMs / SECOND_MS), stat.latencyCounts ?? []);
    // A pod was there between its reports, and before its first one back to its start. An activator was idle.
    if (!sender.isActivator && startMs > previousEndMs) {
      const startedMs = stat.processUptime > 0 ? nowMs - stat.processUptime * SECOND_MS : -Infinity;
      this.#open.spread(sender.recent, Math.max(previousEndMs, startedMs, nowMs - LONGEST_PERIOD_MS), startMs, false);
    }
    return 'accepted';
  }

  #admit(stat: Stat, nowMs: number): Sender | undefined {
    if (this.#senders.size >= MAX_SENDERS && !this.#makeRoomFor(stat)) return undefined;
    if (this.#senders.size === 0) {
      this.#state.firstHeardMs = nowMs;
      // Other senders' reports on earlier seconds went by before anyone listened.
      this.#open.closedThrough = Math.max(this.#open.closedThrough, Math.ceil(nowMs / SECOND_MS) - 1);
    }
    const sender = new Sender(stat.podName, stat.instanceId, stat.source === 'ACTIVATOR');
    if (nowMs - this.#state.firstHeardMs < SETTLING_MS) sender.servingSinceMs = -Infinity;
    for (const other of this.#senders.values()) {
      if (sender.name === '' || other.name !== sender.name || other.isActivator || sender.isActivator) continue;
      other.replaced = true;
      sender.coveredUntilMs = Math.max(sender.coveredUntilMs, other.coveredUntilMs);
    }
    this.#senders.set(keyOf(stat.podName, stat.instanceId), sender);
    return sender;
  }

  /** An activator or a ready pod is always heard. It takes the place of the least needed sender, the longest silent first. */
  #makeRoomFor({ source, podName }: Stat): boolean {
    const ready = new Set(this.#readyPods);
    if (source !== 'ACTIVATOR' && !ready.has(podName)) return false;
    const rank = ({ isActivator, replaced, name }: Sender) => (isActivator ? 1 : ready.has(name) && !replaced ? 2 : 0);
    const least = [...this.#senders.values()].reduce((a, b) =>
      (rank(a) - rank(b) || a.receivedMs - b.receivedMs) <= 0 ? a : b,
    );
    return this.#senders.delete(keyOf(least.name, least.instanceId));
  }

  /** Closes the seconds that are complete, and says who is missing. */
  settle(fleet: Fleet, nowMs: number): RollCall {
    if (fleet !== NO_FLEET) this.#readyPods = fleet.readyPods;
    this.#forget(nowMs);
    const roll = callRoll(this.#senders.values(), fleet, this.#state.countedAhead, nowMs);
    const awaitingFirstReports = roll.silentPods > 0 && nowMs - this.#state.firstHeardMs < SETTLING_MS;
    if (!awaitingFirstReports) this.#close(Math.floor(roll.coveredUntilMs / SECOND_MS), roll, fleet, nowMs);
    return roll;
  }

  #close(limit: number, { standIns }: RollCall, { readyReplicas }: Fleet, nowMs: number): void {
    if (limit <= this.#open.closedThrough) return;
    const passOver = (through: number) => {
      if (through <= this.#state.accountedThrough) return;
      const missed = readyReplicas > 0 && this.#state.accountedThrough > -Infinity;
      this.#state.missedSeconds = missed ? this.#state.missedSeconds + through - this.#state.accountedThrough : 0;
      this.#state.accountedThrough = through;
    };

    for (const [second, totals] of this.#open.take(limit)) {
      for (const { recent, coveredUntilMs } of standIns) {
        addFigures(totals, recent, Math.min(1, Math.max(0, second - coveredUntilMs / SECOND_MS)));
      }
      passOver(second - 1);
      // Pods that are starting report too, but take no share of the load.
      if (readyReplicas < totals.pods && totals.pods > 0) {
        totals.basicPods *= readyReplicas / totals.pods;
        totals.pods = readyReplicas;
      }
      const load = loadSecondOf(second, totals, this.#state.countedAhead, this.#state.missedSeconds);
      this.#onSecond(this.#latencies ? { ...load, latencyCounts: this.#latencies.take(second) } : load);
      this.#state.countedAhead = countedAheadAfter(totals, this.#state.countedAhead);
      this.#state.missedSeconds = 0;
      this.#state.accountedThrough = this.#open.closedThrough = second;
    }
    // A second that nobody has reported on stays open a little longer, for a sender not yet known.
    const abandoned = Math.min(limit, Math.floor((nowMs - SETTLING_MS) / SECOND_MS));
    if (this.#state.accountedThrough > -Infinity) passOver(abandoned);
    this.#open.closedThrough = Math.max(this.#open.closedThrough, abandoned);
  }

  #forget(nowMs: number): void {
    for (const [key, sender] of this.#senders) {
      const keptMs = sender.owesReport && !sender.draining ? this.#windowMs : REMEMBERED_MS;
      if (nowMs > sender.dueMs + keptMs) this.#senders.delete(key);
    }
  }

  /** Pods that report, or that stopped without a `draining` report less than a window ago. */
  podNames(nowMs: number): string[] {
    const names = new Set<string>();
    for (const { isPod, dueMs, name } of this.#senders.values()) {
      if (isPod && nowMs <= dueMs + this.#windowMs) names.add(name);
    }
    return [...names];
  }

  /** The silent pods first, then the busiest. */
  podLoads({ readyPods }: Fleet, silentPods: number, nowMs: number): PodLoad[] {
    const unheard = new Set(readyPods);
    const loads: PodLoad[] = [];
    for (const sender of this.#senders.values()) {
      if (sender.isActivator || sender.replaced) continue;
      const { name, recent, draining, waiting } = sender;
      const expected = readyPods ? unheard.delete(name) : silentPods > 0 && !draining;
      const silent = sender.isOverdue(nowMs);
      if (silent && !expected) continue;
      const state = silent ? 'silent' : draining ? 'draining' : 'reporting';
      loads.push({ name, state, concurrency: recent.concurrency, rps: arrivalsOf(recent), queuedRequests: waiting });
    }
    for (const name of unheard) loads.push({ name, state: 'silent', concurrency: 0, rps: 0, queuedRequests: 0 });
    return loads.sort((a, b) => +(b.state === 'silent') - +(a.state === 'silent') || b.concurrency - a.concurrency);
  }

  save(): SavedState {
    return {
      ledger: { ...this.#state },
      open: this.#open.save(),
      latencies: this.#latencies?.save(),
      senders: saveSenders([...this.#senders.values()]),
    };
  }
}
