import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { Decision } from '@tidegate/core';
import type { LoadSecond } from '@tidegate/core/load';
import type { DecisionRecord, ShownSetting } from '@tidegate/protocol';
import type { KeptDecision, Row } from '@tidegate/protocol/history';
import { asPredecessor, keep, type Predecessor } from '../kept-decisions.ts';
import { byStart } from '../rows.ts';
import { FAMILIES, SERIES, type State } from '../series.ts';
import { Minute } from './minute.ts';

/** A shard decides at least every 5 seconds. Time that is further than this from a decision went unwatched. */
const DECISION_STANDS_MS = 7 * SECOND_MS;
/** The ledger has closed a minute's last second by this long after it. */
const MINUTE_SETTLES_MS = 15 * SECOND_MS;

/** What is known at a decision, besides the decision. */
export interface Circumstances {
  isScheduled: boolean;
  /** As the registry has it. */
  sidecarShare: number | undefined;
}

export interface Recorded {
  rows: Row[];
  decisions: KeptDecision[];
}

function addSignals(minute: Minute, seconds: number, decision: Decision): void {
  for (const [index, { signal, known, replicas, load }] of decision.claims.entries()) {
    if (!known) continue;
    minute.add(FAMILIES.claim + signal, seconds, replicas);
    if (signal !== 'requests') minute.add(FAMILIES.claimLoad + signal, seconds, load);
    // A queue has no ledger, so its load is taken from the decisions.
    if (index === 0 && decision.metric === 'messages') {
      minute.add(SERIES.concurrency, seconds, decision.currentConcurrency);
      minute.add(SERIES.rps, seconds, decision.currentRps);
      minute.add(SERIES.queued, seconds, decision.queuedRequests);
    }
  }
  if (decision.readyReplicas === 0 && decision.claims[0]?.signal === 'requests') minute.addPodless(seconds);
}

function addDecision(minute: Minute, seconds: number, decision: Decision, circumstances: Circumstances): void {
  const { replicas, readyReplicas, desiredReplicas, capacity, metric, claims, conditions, shadow } = decision;
  const { isScheduled, sidecarShare } = circumstances;
  const pods = Math.max(replicas, readyReplicas);
  const hasFlow = metric === 'messages' || claims[0]?.signal === 'requests';
  const mark = (state: State) => minute.add(FAMILIES.state + state, seconds, 1);

  minute.add(SERIES.pods, seconds, pods);
  minute.add(SERIES.ready, seconds, readyReplicas);
  minute.add(SERIES.desired, seconds, desiredReplicas);
  if (decision.loadKnown) minute.add(SERIES.capacity, seconds, capacity);
  if (sidecarShare !== undefined) minute.add(SERIES.sidecars, seconds, pods * sidecarShare);
  if (shadow) {
    minute.add(SERIES.shadowPods, seconds, pods);
    minute.add(SERIES.shadowDesired, seconds, desiredReplicas);
    if (sidecarShare !== undefined) minute.add(SERIES.shadowSidecars, seconds, desiredReplicas * sidecarShare);
  }
  addSignals(minute, seconds, decision);
  for (const condition of conditions) minute.add(FAMILIES.condition + condition, seconds, 1);
  if (isScheduled) mark('scheduled');
  if (decision.held) mark('held');
  if (decision.panic) mark('panic');
  if (!hasFlow && decision.reason !== 'invalid-policy') mark('flowless');
}

/** Turns what a shard sees and decides for one revision into minutes and kept decisions. It is given the time. */
export class Recorder {
  /** The latest last. */
  #minutes: Minute[] = [];
  #decisions: KeptDecision[] = [];
  #lastKept: Predecessor | undefined;
  #standing: { decision: Decision; circumstances: Circumstances; untilMs: number } | undefined;
  /** The start of the present unbroken watch. What came before may have been recorded by another shard. */
  #watchingSinceMs = Infinity;
  #recordedUntilMs = -Infinity;

  decided(decision: Decision, circumstances: Circumstances, nowMs: number): void {
    this.#advance(nowMs);
    const isUnbroken = this.#standing && nowMs <= this.#standing.untilMs && nowMs > this.#recordedUntilMs - SECOND_MS;
    if (!isUnbroken) this.#watchingSinceMs = this.#recordedUntilMs = nowMs;
    this.#standing = { decision, circumstances, untilMs: nowMs + DECISION_STANDS_MS };
  }

  /** Only decisions that the stream has taken are kept, so none is a former owner's. */
  published(decision: DecisionRecord, settings: ShownSetting[]): void {
    const kept = keep(decision, settings, this.#lastKept);
    if (!kept) return;
    this.#decisions.push(kept);
    this.#lastKept = asPredecessor(kept);
  }

  sawSecond(load: LoadSecond, endMs: number): void {
    this.#watchedMinuteAt(endMs - SECOND_MS)?.addSecond(load);
  }

  sawLatencies(counts: readonly number[], nowMs: number): void {
    if (counts.length > 0) this.#watchedMinuteAt(nowMs)?.latencies.add(counts);
  }

  /** The revision may be another shard's from now on, until the next decision here. */
  pause(nowMs: number): void {
    this.#advance(nowMs);
    this.#standing = this.#lastKept = undefined;
  }

  /** Gives what is new. A minute that may still grow is given again next time, with the same start. */
  take(nowMs: number): Recorded {
    this.#advance(nowMs);
    const rows = this.#minutes.map((minute) => minute.toRow()).sort(byStart);
    this.#minutes = this.#minutes.filter(
      ({ startMs, endMs }) => nowMs < endMs + MINUTE_SETTLES_MS && nowMs > startMs - MINUTE_MS,
    );
    return { rows, decisions: this.#decisions.splice(0) };
  }

  /** There is none for a time that went unwatched, or whose minute has been given for the last time. */
  #watchedMinuteAt(timeMs: number): Minute | undefined {
    if (!this.#standing || timeMs < this.#watchingSinceMs || timeMs >= this.#standing.untilMs) return undefined;
    const minute = this.#minuteAt(timeMs);
    if (minute || timeMs < this.#recordedUntilMs) return minute;
    // Reports on a minute can come before its first decision.
    this.#advance(timeMs + 1);
    return this.#minuteAt(timeMs);
  }

  /** Credits the time up to now to the decision that stood in it. */
  #advance(nowMs: number): void {
    if (!this.#standing) return;
    const { decision, circumstances, untilMs } = this.#standing;
    while (this.#recordedUntilMs < Math.min(nowMs, untilMs)) {
      const minute = this.#minuteAt(this.#recordedUntilMs) ?? this.#begin(this.#recordedUntilMs);
      const endMs = Math.min(nowMs, untilMs, minute.endMs);
      addDecision(minute, (endMs - this.#recordedUntilMs) / SECOND_MS, decision, circumstances);
      this.#recordedUntilMs = endMs;
    }
  }

  /** Every report comes this way, and `findLast` is not inlined. */
  #minuteAt(timeMs: number): Minute | undefined {
    for (let index = this.#minutes.length - 1; index >= 0; index--) {
      const minute = this.#minutes[index] as Minute;
      if (timeMs >= minute.startMs && timeMs < minute.endMs) return minute;
    }
    return undefined;
  }

  #begin(timeMs: number): Minute {
    const minute = new Minute(timeMs);
    this.#minutes.push(minute);
    return minute;
  }
}
