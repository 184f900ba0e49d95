import type { Heartbeat } from '@tidegate/protocol/shard';
import { assign } from './assignment.ts';
import { BEAT_INTERVAL_MS, type Identity, Membership, MISSED_BEATS } from './membership.ts';

/** How long a new shard listens for the others, who answer its first heartbeat at once. */
const GREETING_MS = 200;
/** After a stall this long, the others may have taken us for dead. We keep quiet until we have read what they said. */
const STALL_MS = (MISSED_BEATS - 1) * BEAT_INTERVAL_MS;
/** How long a holder that we have never heard is given to make itself heard. */
const STRANGER_PATIENCE_MS = MISSED_BEATS * BEAT_INTERVAL_MS;
/** How long a living holder is given to let go. It may not know that its take went through. */
const HANDOVER_PATIENCE_MS = 15_000;
const RETRY = { firstMs: 50, mostMs: 500 };
const OPERATIONS_AT_ONCE = 64;

/**
 * - `unsure`: we may or may not be the recorded holder. Leads to `taking` if it is assigned to us, else `releasing`.
 * - `taking`: leads to `held`, or back to `unsure`.
 * - `held`: we decide for it. Leads to `unsure` at any doubt, and to `releasing` when it is assigned elsewhere.
 * - `releasing`: leads to being forgotten, or back to `unsure`.
 */
type Phase = 'unsure' | 'taking' | 'held' | 'releasing';

interface Holding {
  phase: Phase;
  failures: number;
  notBeforeMs: number;
  /** A write of ours was refused, so somebody is alive, whatever the heartbeats say. */
  contested: boolean;
  /** The other holder that we are waiting for. */
  awaited?: { holder: string; sinceMs: number };
}

/** What the shard must do now. Each take and release is answered with `settle`. */
export interface Orders {
  heartbeat?: Heartbeat;
  /** Read the fence of the decision stream, then the checkpoint; if `mayTake`, write the checkpoint as its holder. */
  take: string[];
  /** If the checkpoint names us, write it with no holder. */
  release: string[];
}

export type Outcome = 'done' | 'failed';

/**
 * Which revisions one shard decides for. Heartbeats and hashing say which it should hold; that it is the
 * only holder rests on neither, but on writes that the store refuses once anybody else has written.
 */
export class Ownership {
  /** The revisions that this shard should hold. A new set whenever that is worked out again. */
  assigned: ReadonlySet<string> = new Set();
  /** Who takes revisions, and which each takes. */
  members: readonly Identity[] = [];
  owners: ReadonlyMap<string, string> = new Map();
  readonly #membership: Membership;
  readonly #holdings = new Map<string, Holding>();
  /** Those that need a take or a release, so that a settled shard does no work. */
  readonly #unsettled = new Set<string>();
  #revisions: readonly string[] = [];
  #stage: 'greeting' | 'serving' | 'leaving' = 'greeting';
  #greetedAtMs = Infinity;
  #isOutOfDate = true;
  #operations = 0;
  #beat = 0;
  #stalledAtBeat = 0;
  #beatDueMs = -Infinity;
  #owesHeartbeat = false;
  #advancedAtMs = -Infinity;

  constructor(readonly self: Identity) {
    this.#membership = new Membership(self);
  }

  /** False while it greets or leaves, and while an older process has its id. */
  get isActive(): boolean {
    return this.members.includes(this.self);
  }

  /** The other shards that take revisions. Unlike `members`, it is known before the first `advance`. */
  get peers(): readonly Identity[] {
    return this.#membership.active(false);
  }

  /** It holds nothing, and has nothing left to let go of. */
  get isEmpty(): boolean {
    return this.#holdings.size === 0;
  }

  /** It is assigned here, or has yet to be let go of. */
  concerns(revision: string): boolean {
    return this.assigned.has(revision) || this.#holdings.has(revision);
  }

  /** @param revisions The oldest first. */
  setRevisions(revisions: readonly string[]): void {
    this.#revisions = revisions;
    this.#isOutOfDate = true;
  }

  /** Every heartbeat, our own included. */
  hear(heartbeat: Heartbeat, nowMs: number): void {
    const isOwn = heartbeat.instance === this.self.instance;
    if (isOwn) this.#greetedAtMs = Math.min(this.#greetedAtMs, nowMs);
    else if (!this.#membership.isAlive(heartbeat.instance)) this.#owesHeartbeat = true;
    if (!isOwn && this.#membership.changesOurStanding(heartbeat)) this.#doubtAll();
    if (this.#membership.hear(heartbeat)) this.#isOutOfDate = true;
  }

  leave(): void {
    this.#enter('leaving');
  }

  /** We have been cut off, and anything may have happened. */
  interrupt(): void {
    this.#membership.forgiveSilence();
    for (const holding of this.#holdings.values()) holding.awaited = undefined;
    this.#doubtAll();
  }

  /** A write made as the holder did not go through. Nothing more is decided until it has been taken again. */
  doubt(revision: string, cause: 'refused' | 'failed'): void {
    const holding = this.#holdings.get(revision);
    if (holding?.phase !== 'held') return;
    Object.assign(holding, { phase: 'unsure', contested: cause === 'refused' });
    this.#unsettled.add(revision);
  }

  holds(revision: string, nowMs: number): boolean {
    const isUpToDate = nowMs - this.#advancedAtMs < STALL_MS && this.#membership.echoedBeat > this.#stalledAtBeat;
    return isUpToDate && this.#holdings.get(revision)?.phase === 'held';
  }

  /** @param holder The instance that the revision's checkpoint names; empty for none. */
  mayTake(revision: string, holder: string, nowMs: number): boolean {
    const holding = this.#holdings.get(revision);
    if (!holding || !this.assigned.has(revision)) return false;
    if (holder === '' || holder === this.self.instance) return true;
    if (this.#membership.hasDied(holder) && !holding.contested) return true;
    if (holding.awaited?.holder !== holder) holding.awaited = { holder, sinceMs: nowMs };
    const patienceMs = this.#membership.isAlive(holder) ? HANDOVER_PATIENCE_MS : STRANGER_PATIENCE_MS;
    return nowMs - holding.awaited.sinceMs >= patienceMs;
  }

  settle(revision: string, outcome: Outcome, nowMs: number): void {
    const holding = this.#holdings.get(revision);
    if (holding?.phase !== 'taking' && holding?.phase !== 'releasing') throw new Error(`no operation for ${revision}`);
    this.#operations--;
    if (outcome !== 'done') {
      const delayMs = Math.min(RETRY.mostMs, RETRY.firstMs * 2 ** holding.failures++);
      Object.assign(holding, { phase: 'unsure', notBeforeMs: nowMs + delayMs });
    } else if (holding.phase === 'taking') {
      this.#holdings.set(revision, newHolding('held'));
    } else {
      this.#holdings.delete(revision);
    }
    this.#review(revision);
  }

  /** Call it several times a second while connected, and after `hear` and `settle` for a quick handover. */
  advance(nowMs: number): Orders {
    if (nowMs - this.#advancedAtMs >= STALL_MS) this.#stalledAtBeat = this.#beat;
    this.#advancedAtMs = nowMs;
    if (this.#stage === 'greeting' && nowMs - this.#greetedAtMs >= GREETING_MS) this.#enter('serving');
    if (this.#isOutOfDate) this.#reassign();

    const orders: Orders = { heartbeat: this.#heartbeat(nowMs), take: [], release: [] };
    for (const revision of this.#unsettled) {
      if (this.#operations >= OPERATIONS_AT_ONCE) break;
      const holding = this.#holdings.get(revision) ?? newHolding('unsure');
      const isOurs = this.assigned.has(revision);
      const isFull = !this.#holdings.has(revision) && this.#holdings.size >= (this.self.maxRevisions || Infinity);
      if (nowMs < holding.notBeforeMs || isFull) continue;
      holding.phase = isOurs ? 'taking' : 'releasing';
      this.#holdings.set(revision, holding);
      this.#unsettled.delete(revision);
      this.#operations++;
      (isOurs ? orders.take : orders.release).push(revision);
    }
    return orders;
  }

  #doubtAll(): void {
    for (const revision of this.#holdings.keys()) this.doubt(revision, 'failed');
  }

  #enter(stage: 'serving' | 'leaving'): void {
    this.#stage = stage;
    this.#isOutOfDate = this.#owesHeartbeat = true;
  }

  #heartbeat(nowMs: number): Heartbeat | undefined {
    if (nowMs >= this.#beatDueMs) {
      this.#beat++;
      // On the grid of the last beat, so that late ticks do not add up, but never two beats in a rush.
      this.#beatDueMs = Math.max(this.#beatDueMs + BEAT_INTERVAL_MS, nowMs + BEAT_INTERVAL_MS * 0.8);
    } else if (!this.#owesHeartbeat) {
      return undefined;
    }
    this.#owesHeartbeat = false;
    return {
      ...this.self,
      standby: this.#stage !== 'serving',
      beat: this.#beat,
      hears: this.#membership.livingInstances,
    };
  }

  #reassign(): void {
    this.#isOutOfDate = false;
    this.members = this.#membership.active(this.#stage === 'serving');
    this.owners = assign(this.#revisions, this.members);
    const before = this.assigned;
    const ours = this.isActive ? this.#revisions.filter((revision) => this.owners.get(revision) === this.self.id) : [];
    this.assigned = new Set(ours);
    for (const revision of [...before, ...ours]) this.#review(revision);
  }

  #review(revision: string): void {
    const phase = this.#holdings.get(revision)?.phase;
    const isOurs = this.assigned.has(revision);
    const needsOperation = phase === 'unsure' || (isOurs ? phase === undefined : phase === 'held');
    if (needsOperation) this.#unsettled.add(revision);
    else this.#unsettled.delete(revision);
  }
}

const newHolding = (phase: Phase): Holding => ({ phase, failures: 0, notBeforeMs: -Infinity, contested: false });
