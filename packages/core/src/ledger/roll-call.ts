import type { Fleet } from '../fleet.ts';
import type { PresentLoad } from '../load.ts';
import { addFigures, arrivalsOf, noFigures } from './figures.ts';
import type { Sender } from './sender.ts';

/** A silent pod's last figures stand in for it this long. After that its load may well be on other pods. */
const STAND_IN_MS = 15_000;
/** A pod counts as new for this long after its first reply, which is longer than most take to warm up. */
const NEW_POD_MS = 150_000;
/** No second waits for a sender that reports less often than this, or it could delay every scale-up. */
const AWAITED_PERIOD_MS = 1250;

/** Who has reported, against who should have. */
export interface RollCall {
  /** Ready pods with no recent report. */
  silentPods: number;
  /** Activators that stopped reporting while they had requests. */
  silentActivators: Sender[];
  /** Silent pods and slow senders, whose last figures are used in their place. */
  standIns: Sender[];
  /** Every sender that is on time has covered the timeline up to here. */
  coveredUntilMs: number;
  present: PresentLoad;
}

export function callRoll(senders: Iterable<Sender>, fleet: Fleet, countedAhead: number, nowMs: number): RollCall {
  const named = fleet.readyPods && new Set(fleet.readyPods);
  const totals = noFigures();
  const work = { completed: 0, seconds: 0, newCompleted: 0, newSeconds: 0 };
  const present = { work, concurrency: 0, rps: 0, lostRps: 0, running: 0, queued: 0, held: 0 };
  const include = (sender: Sender) => {
    addFigures(totals, sender.recent, 1);
    present.running += sender.running;
    present.queued += sender.waiting;
    if (sender.isActivator) present.held += sender.waiting;
    if (nowMs - sender.servingSinceMs > NEW_POD_MS) return;
    work.newCompleted += sender.recent.completed - sender.recent.failed;
    work.newSeconds += sender.recent.serviceSeconds - sender.recent.failedSeconds;
  };

  const silentActivators: Sender[] = [];
  const standIns: Sender[] = [];
  const due: Sender[] = [];
  let coveredUntilMs = nowMs;
  // By name, so that two senders that use one pod's name do not vouch for another pod.
  const accounted = new Set<string>();
  for (const sender of senders) {
    if (!sender.owesReport) continue;
    const overdue = sender.isOverdue(nowMs);
    const isReady = sender.isPod && (named?.has(sender.name) ?? true);
    if (!overdue && sender.periodMs > AWAITED_PERIOD_MS) standIns.push(sender);
    else if (!overdue) coveredUntilMs = Math.min(coveredUntilMs, sender.coveredUntilMs);
    if (sender.isActivator) {
      if (overdue) silentActivators.push(sender);
      else include(sender);
    } else if (nowMs < sender.dueMs) {
      include(sender);
      if (isReady) accounted.add(sender.podKey);
    } else if (isReady && nowMs - sender.receivedMs <= STAND_IN_MS + sender.periodMs) {
      due.push(sender);
    }
  }

  // Without names, a pod whose report is due still exists only if the number of ready pods leaves room for it.
  const readyPods = named?.size ?? fleet.readyReplicas;
  const covered = due.length > 0 ? new Set(accounted) : accounted;
  for (const sender of due.sort((a, b) => b.receivedMs - a.receivedMs)) {
    if (covered.size >= readyPods || covered.has(sender.podKey)) continue;
    covered.add(sender.podKey);
    include(sender);
    if (sender.isOverdue(nowMs)) standIns.push(sender);
    else accounted.add(sender.podKey);
  }

  present.concurrency = totals.concurrency;
  present.rps = arrivalsOf(totals, countedAhead);
  present.lostRps = totals.failed + totals.abandoned + totals.rejected;
  work.completed = totals.completed - totals.failed;
  work.seconds = totals.serviceSeconds - totals.failedSeconds;
  const silentPods = Math.max(0, Math.max(readyPods, fleet.readyReplicas) - accounted.size);
  return { silentPods, silentActivators, standIns, coveredUntilMs, present };
}
