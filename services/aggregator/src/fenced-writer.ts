import type { FencedStore } from '@tidegate/bus/shard';
import type { Decision } from '@tidegate/core';
import { type DecisionRecord, encodeDecision } from '@tidegate/protocol';
import type { Checkpoint } from '@tidegate/protocol/shard';
import { checkpointIntervalMs, isWorthPublishing, isWorthSaving, repeatIntervalMs } from './cadence.ts';
import type { Decider } from './decider.ts';
import type { Identity } from './sharding/membership.ts';
import type { Ownership } from './sharding/ownership.ts';
import type { Tally } from './tally.ts';

export interface WriterContext {
  self: Identity;
  ownership: Ownership;
  store: Pick<FencedStore, keyof FencedStore>;
  tally: Tally;
  /** Unix milliseconds, for scalers and for what is stored. */
  now(): number;
  /** Milliseconds on a clock that is never set, for every wait. */
  elapsed(): number;
  /** From 0 to 1. */
  random(): number;
}

export interface WriterEvents {
  /** A change came while a decision was on its way, so the next one is due. */
  behind(): void;
  /** A decision has been stored. */
  stored(): void;
  /** A write did not go through. This writer writes no more. */
  broken(error: unknown): void;
}

/** The sequences of a revision's last decision and checkpoint. */
export interface Fences {
  decision: number;
  checkpoint: number;
}

export type LastDecision = Pick<Checkpoint, 'decision' | 'decisionSequence'>;

/**
 * The writes of one unbroken hold on a revision. Each expects the sequence of the one before, so none
 * can follow another owner's; and after one that fails, for whatever cause, there is no other.
 */
export class FencedWriter {
  #published: Decision | undefined;
  #publishedAtMs = -Infinity;
  #publishing: Promise<void> | undefined;
  #isBehind = false;
  #saving: Promise<void> | undefined;
  #saveDueMs: number;
  /** A revision that learns nothing is never saved again. */
  #unsaved: 'nothing' | 'routine' | 'urgent' = 'nothing';
  #isOver = false;
  readonly #context: WriterContext;
  readonly #decider: Decider;
  readonly #fences: Fences;
  readonly #events: WriterEvents;

  constructor(
    context: WriterContext,
    decider: Decider,
    fences: Fences,
    public last: LastDecision,
    events: WriterEvents,
  ) {
    this.#context = context;
    this.#decider = decider;
    this.#fences = fences;
    this.#events = events;
    // At a random phase, or all that were taken together would be saved together for ever.
    this.#saveDueMs = context.elapsed() + checkpointIntervalMs(0, context.ownership.assigned.size) * context.random();
  }

  /** When it next needs to be offered a decision, to repeat the last or to save a checkpoint. */
  get dueMs(): number {
    return Math.min(this.#saveDueMs, this.#publishedAtMs + (this.#published ? repeatIntervalMs(this.#published) : 0));
  }

  /** Publishes the decider's latest decision, and saves a checkpoint, if it is time for either. */
  offer(
    decision: Decision,
    nowMs: number,
    { hasNews, hasNewPolicy }: { hasNews: boolean; hasNewPolicy: boolean },
  ): void {
    if (this.#isOver) return;
    const [published, elapsedMs] = [this.#published, this.#context.elapsed()];
    if (hasNewPolicy) this.#publishedAtMs = -Infinity;
    const isDue = !published || isWorthPublishing(decision, published, elapsedMs - this.#publishedAtMs);
    if ((hasNews || isDue) && this.#unsaved === 'nothing') this.#unsaved = 'routine';
    if (isDue && this.#publishing) {
      this.#isBehind = true;
    } else if (isDue) {
      if (isWorthSaving(decision, published)) this.#unsaved = 'urgent';
      [this.#published, this.#publishedAtMs] = [decision, elapsedMs];
      this.#publishing = this.#publish(this.#decider.word(decision, nowMs, 0));
    } else {
      this.#saveIfDue();
    }
  }

  /** Resolves once none of its writes is on its way. */
  async end(): Promise<void> {
    this.#isOver = true;
    await Promise.all([this.#publishing, this.#saving]);
  }

  #saveIfDue(): void {
    const elapsedMs = this.#context.elapsed();
    const isDue = this.#unsaved === 'urgent' || (this.#unsaved === 'routine' && elapsedMs >= this.#saveDueMs);
    if (!isDue || this.#saving || this.#publishing || this.#isOver) return;
    const { uid, snapshot, fleet } = this.#decider.memory();
    const { decision, decisionSequence } = this.last;
    const [holder, savedAtMs] = [this.#context.self.instance, this.#context.now()];
    const intervalMs = checkpointIntervalMs(
      snapshot.length,
      this.#context.ownership.assigned.size,
      this.#decider.isSteady,
    );
    if (elapsedMs >= this.#saveDueMs) this.#saveDueMs = elapsedMs + intervalMs;
    this.#unsaved = 'nothing';
    this.#saving = this.#save({ holder, uid, savedAtMs, snapshot, decision, decisionSequence, fleet });
  }

  async #publish(decision: DecisionRecord): Promise<void> {
    const { store, tally } = this.#context;
    const { recorder, settings } = this.#decider;
    const encoded = encodeDecision(decision);
    try {
      this.#fences.decision = await store.publishDecision(this.#decider.record, encoded, this.#fences.decision);
      // A copy, since the encoder's bytes are part of a shared pool.
      this.last = { decision: new Uint8Array(encoded), decisionSequence: this.#fences.decision };
      tally.published++;
      decision.sequence = this.#fences.decision;
      recorder?.published(decision, settings);
      this.#events.stored();
    } catch (error) {
      this.#break(error);
    }
    this.#publishing = undefined;
    this.#saveIfDue();
    if (!this.#isBehind || this.#isOver) return;
    this.#isBehind = false;
    this.#events.behind();
  }

  async #save(checkpoint: Checkpoint): Promise<void> {
    const { store, tally } = this.#context;
    try {
      this.#fences.checkpoint = await store.saveCheckpoint(this.#decider.record, checkpoint, this.#fences.checkpoint);
      tally.checkpoints++;
    } catch (error) {
      this.#break(error);
    }
    this.#saving = undefined;
    this.#saveIfDue();
  }

  #break(error: unknown): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#events.broken(error);
  }
}
