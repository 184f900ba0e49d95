import { messageOf } from '@tidegate/base';
import type { Subscription } from '@tidegate/bus';
import { RefusedWrite, type TapOutlet } from '@tidegate/bus/shard';
import type { Decision } from '@tidegate/core';
import type { Historian, Recorder } from '@tidegate/history/recording';
import { type DecisionRecord, type RevisionRecord, revisionId } from '@tidegate/protocol';
import type { Checkpoint } from '@tidegate/protocol/shard';
import { BUSY_INTERVAL_MS, decisionIntervalMs, LEAST_DECISION_GAP_MS, STEADY_INTERVAL_MS } from './cadence.ts';
import { Calm } from './calm.ts';
import { Decider } from './decider.ts';
import { FencedWriter, type LastDecision, type WriterContext } from './fenced-writer.ts';
import { Intake, type IntakeContext } from './intake.ts';
import type { Outcome } from './sharding/ownership.ts';

/** Long enough for every pod to report once. Deciding sooner after a gap would only announce the gap. */
const ROLL_CALL_MS = 1300;
/** Allows for a report in flight during a handover, and for the two shards' clocks. */
const OVERLAP_MS = 250;
const NO_DECISION: LastDecision = { decision: new Uint8Array(), decisionSequence: 0 };

export interface RevisionContext extends WriterContext, IntakeContext {
  /** Calls back once, soon after the delay. */
  later(delayMs: number, callback: () => void): void;
  listen(record: RevisionRecord, hear: (report: Uint8Array) => void): Subscription;
  failed(revision: string, error: unknown): void;
  /** Without one, no history is kept. */
  historian?: Pick<Historian, 'open' | 'close' | 'problem'>;
}

/** All that a shard does for one revision, from when it is assigned until it has been handed on. */
export class AssignedRevision {
  readonly id: string;
  /** Why its last write failed. Only a stored decision clears it, since a take can succeed where no decision can. */
  failure: unknown;
  readonly #subscription: Subscription;
  readonly #intake: Intake;
  readonly #calm = new Calm();
  #record: RevisionRecord;
  /** Kept through doubt: if nobody else has held the revision since, it knows more than any checkpoint. */
  #decider: Decider | undefined;
  #writer: FencedWriter | undefined;
  #recorder: Recorder | undefined;
  #lastDecision = NO_DECISION;
  /** Nothing but a surge can need a decision before the next tick, so other reports wait for it. */
  #isRoutine = false;
  #hearingSinceMs: number;
  #quietUntilMs = -Infinity;
  #decidedAtMs = -Infinity;
  #dueMs = -Infinity;
  /** Until then, a decision that is due is left out if the reports are calm. */
  #steadyUntilMs = -Infinity;
  #hasLeftOutDecision = false;
  #isHurrying = false;
  #hasNewPolicy = false;
  readonly #context: RevisionContext;

  constructor(record: RevisionRecord, context: RevisionContext) {
    this.#context = context;
    this.id = revisionId(record);
    this.#record = record;
    this.#intake = new Intake({ namespace: record.namespace, name: record.name }, context);
    this.#hearingSinceMs = context.elapsed();
    this.#subscription = context.listen(record, (message) => this.#hear(message));
  }

  get isOwner(): boolean {
    return this.#writer !== undefined && this.#context.ownership.holds(this.id, this.#context.elapsed());
  }

  get latest(): Decision | undefined {
    return this.#decider?.latest;
  }

  /** Those that do not sign their reports with the present key. */
  get outdatedSenders(): number {
    return this.#intake.countOutdatedSenders(this.#context.now());
  }

  update(record: RevisionRecord): void {
    // The seconds that have waited were served by the former fleet, and must not teach what a pod of the new one carries.
    if (this.#hasLeftOutDecision) this.#decide();
    this.#record = record;
    this.#calm.disturb();
    this.#catchUp();
    if (this.#decider?.update(record, this.#context.now())) this.#hasNewPolicy = true;
    if (this.#context.elapsed() >= this.#quietUntilMs) this.#hurry();
  }

  /** The revision was deleted. One that is made under its name starts from nothing. */
  forget(): void {
    this.#context.ownership.doubt(this.id, 'failed');
    void this.#closeWriter();
    this.#decider = undefined;
    this.#lastDecision = NO_DECISION;
  }

  /** Reports have gone by unheard until now. */
  resumeHearing(): void {
    this.#catchUp();
    this.#hearingSinceMs = this.#context.elapsed();
    this.#awaitRollCall();
  }

  /** Gives true where a decision was due. */
  tick(elapsedMs: number): boolean {
    const isDue = elapsedMs >= this.#dueMs && elapsedMs >= this.#quietUntilMs;
    if (!isDue) return false;
    const isCalm = this.#calm.lastsThrough(this.#intake.glance(), elapsedMs);
    this.#hasLeftOutDecision = isCalm && elapsedMs < this.#steadyUntilMs;
    if (this.#hasLeftOutDecision) this.#dueMs = elapsedMs + BUSY_INTERVAL_MS;
    else this.#decide();
    return true;
  }

  explain(): DecisionRecord | undefined {
    if (!this.isOwner || !this.#decider) return undefined;
    const nowMs = this.#context.now();
    this.#catchUp();
    const twin = this.#decider.copy();
    return twin.word(twin.decide(nowMs), nowMs, this.#writer?.last.decisionSequence ?? 0);
  }

  tap(key: string, open: () => TapOutlet): void {
    this.#catchUp();
    if (this.isOwner) this.#decider?.tap(key, open, this.#context.now());
  }

  async take(): Promise<Outcome> {
    const { store, ownership, self, tally } = this.#context;
    await this.#closeWriter();
    // Before taking it, never after. A shard that stalls from here on, and is replaced, then comes back
    // with a fence that its successor's first decision has already passed.
    const decisionFence = await store.decisionFence(this.#record);
    const { fence, checkpoint } = await store.readCheckpoint(this.#record);
    const holder = checkpoint?.holder ?? '';
    // What we remember is out of date once anybody else has held the revision.
    if (checkpoint && holder !== self.instance) this.#decider = undefined;
    if (!ownership.mayTake(this.id, holder, this.#context.elapsed())) return 'failed';

    const taken = { ...this.#checkpoint(checkpoint), holder: self.instance };
    const fences = { decision: decisionFence, checkpoint: await store.saveCheckpoint(this.#record, taken, fence) };
    if (!this.#decider) tally.takeovers[!checkpoint ? 'nobody' : holder ? 'checkpoint' : 'handover']++;
    const decider = this.#decider ?? this.#inherit(checkpoint);
    // An actuator says so in the record. For a revision with none, an earlier decision is the only sign.
    if (!checkpoint && decisionFence > 0 && this.#record.manager === 'NONE') decider.hasLostMemory = true;
    this.#intake.replayEarly(decider, Infinity);
    this.#recorder ??= this.#context.historian?.open(this.#record);
    decider.recorder = this.#recorder;
    this.#dueMs = -Infinity;
    this.#writer = new FencedWriter(this.#context, decider, fences, taken, {
      behind: () => this.#hurry(),
      stored: () => {
        this.failure = undefined;
      },
      broken: (error) => {
        ownership.doubt(this.id, error instanceof RefusedWrite ? 'refused' : 'failed');
        this.#context.failed(this.id, error);
        void this.#closeWriter();
      },
    });
    return 'done';
  }

  async release(isDeleted: boolean): Promise<Outcome> {
    const { store, self } = this.#context;
    await this.#closeWriter();
    const { fence, checkpoint } = await store.readCheckpoint(this.#record);
    if (checkpoint?.holder === self.instance) {
      if (isDeleted) await store.dropCheckpoint(this.#record);
      else await store.saveCheckpoint(this.#record, { ...this.#checkpoint(checkpoint), holder: '' }, fence);
    }
    this.#decider = undefined;
    return 'done';
  }

  close(): void {
    this.#subscription.close();
    void this.#closeWriter();
    if (this.#recorder) this.#context.historian?.close(this.#recorder);
  }

  #hear(message: Uint8Array): void {
    const atMs = this.#context.now();
    const report = this.#intake.admit(message, atMs);
    if (!report || (this.#isRoutine && this.#intake.defer(report, atMs))) return;
    this.#catchUp();
    if (this.#intake.read(report, atMs, this.#decider, !this.#writer)) {
      this.#calm.disturb();
      this.#hurry();
    } else {
      this.#dueMs = Math.min(this.#dueMs, this.#decidedAtMs + BUSY_INTERVAL_MS);
    }
  }

  /** Reports that are read here get no glance, so the next decision cannot be left out. */
  #catchUp(): void {
    this.#steadyUntilMs = -Infinity;
    this.#intake.catchUp(this.#decider);
  }

  #inherit(checkpoint: Checkpoint | undefined): Decider {
    const decider = new Decider(this.#record, checkpoint, this.#context.self.id, this.#context.log);
    const savedAgoMs = this.#context.now() - (checkpoint?.savedAtMs ?? -Infinity);
    const heardForMs = this.#context.elapsed() - this.#hearingSinceMs;
    const isSeamless = checkpoint?.holder === '' && savedAgoMs <= heardForMs + OVERLAP_MS;
    this.#decider = decider;
    this.#quietUntilMs = -Infinity;
    if (isSeamless) decider.resumeHearing(this.#context.now());
    else if (checkpoint) this.#awaitRollCall();
    this.#intake.replayEarly(decider, (checkpoint?.savedAtMs ?? -Infinity) - OVERLAP_MS);
    return decider;
  }

  #awaitRollCall(): void {
    this.#decider?.resumeHearing(this.#context.now());
    if (this.#decider?.hasReadyPods) this.#quietUntilMs = this.#hearingSinceMs + ROLL_CALL_MS;
  }

  /** What we know, or else what was stored. */
  #checkpoint(stored: Checkpoint | undefined): Checkpoint {
    const memory = this.#decider?.memory();
    if (!memory && stored) return stored;
    const nothing = { uid: this.#record.uid, snapshot: new Uint8Array() };
    return { holder: '', savedAtMs: this.#context.now(), ...(memory ?? nothing), ...this.#lastDecision };
  }

  async #closeWriter(): Promise<void> {
    const writer = this.#writer;
    if (!writer) return;
    this.#writer = undefined;
    this.#isRoutine = false;
    this.#catchUp();
    this.#decider?.closeTaps();
    this.#recorder?.pause(this.#context.now());
    await writer.end();
    const { decision, decisionSequence } = writer.last;
    if (this.#decider) this.#lastDecision = { decision, decisionSequence };
  }

  /** Decides at once, or as soon as the rate limit allows. */
  #hurry(): void {
    const waitMs = this.#decidedAtMs + LEAST_DECISION_GAP_MS - this.#context.elapsed();
    if (this.#isHurrying) return;
    if (waitMs <= 0) {
      this.#decide();
      return;
    }
    this.#isHurrying = true;
    this.#context.later(waitMs, () => {
      this.#isHurrying = false;
      this.#decide();
    });
  }

  #decide(): void {
    const [decider, writer] = [this.#decider, this.#writer];
    if (!decider || !writer || !this.isOwner) return;
    const [nowMs, elapsedMs] = [this.#context.now(), this.#context.elapsed()];
    // Revisions that were taken together spread themselves over the interval.
    const spread = this.#dueMs === -Infinity ? 0.5 + this.#context.random() / 2 : 1;
    this.#decidedAtMs = elapsedMs;
    this.#hasLeftOutDecision = false;
    this.#dueMs = elapsedMs + BUSY_INTERVAL_MS;
    try {
      this.#catchUp();
      const decision = decider.decide(nowMs);
      const scheduledMs = elapsedMs + decider.scheduleDueInMs;
      this.#dueMs = Math.min(elapsedMs + Math.round(decisionIntervalMs(decision) * spread), scheduledMs);
      this.#isRoutine = decision.desiredReplicas > 0;
      this.#context.tally.decisions++;
      writer.offer(decision, nowMs, { hasNews: this.#intake.hasNews, hasNewPolicy: this.#hasNewPolicy });
      this.#intake.hasNews = this.#hasNewPolicy = false;
      if (decider.isSteady) this.#steadyUntilMs = Math.min(elapsedMs + STEADY_INTERVAL_MS, writer.dueMs, scheduledMs);
    } catch (error) {
      this.#context.log.error({ revision: this.id, error: messageOf(error) }, 'cannot decide; scale is kept');
    }
  }
}
