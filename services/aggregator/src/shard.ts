import { messageOf } from '@tidegate/base';
import { RefusedWrite, type ShardBus, type ShardHandlers, type TapOutlet } from '@tidegate/bus/shard';
import { type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';
import type { Heartbeat } from '@tidegate/protocol/shard';
import type { Log } from '@tidegate/runtime';
import { newTally } from './metrics.ts';
import type { Identity } from './sharding/membership.ts';
import { type Outcome, Ownership } from './sharding/ownership.ts';
import { Steward, type StewardContext } from './steward.ts';

const SLICE_MS = 20;
const RATE_WINDOW_MS = 5000;
const WARNING_GAP_MS = 10_000;

/** All that a shard touches. A simulation gives it another of each. */
export interface Surroundings extends Pick<StewardContext, 'now' | 'elapsed' | 'later' | 'random'> {
  connect(handlers: ShardHandlers): Pick<ShardBus, 'connected' | 'sendHeartbeat' | 'listen'> & {
    store: StewardContext['store'];
    registry: Pick<ShardBus['registry'], 'records' | 'live' | 'hasChanged' | 'oldestFirst'>;
  };
}

/** Carries out what `Ownership` orders, with one steward for each revision. */
export class Shard implements ShardHandlers {
  readonly ownership: Ownership;
  readonly tally = newTally();
  readonly #bus: ReturnType<Surroundings['connect']>;
  readonly #context: StewardContext;
  readonly #stewards = new Map<string, Steward>();
  readonly #startedAtMs: number;
  #staffedFor: ReadonlySet<string> | undefined;
  #revisions: readonly string[] = [];
  #round: Iterator<Steward> | undefined;
  #isAdvanceDue = false;
  #rate = { sinceMs: 0, reports: 0, perSecond: 0 };
  #warnedAtMs = -Infinity;
  #membersLogged = '';
  readonly #world: Surroundings;
  readonly #log: Log;

  constructor(
    readonly self: Identity,
    world: Surroundings,
    log: Log,
  ) {
    this.#world = world;
    this.#log = log;
    this.ownership = new Ownership(self);
    this.#startedAtMs = this.#rate.sinceMs = world.elapsed();
    this.#bus = world.connect(this);
    this.#context = {
      ...world,
      self,
      log,
      store: this.#bus.store,
      tally: this.tally,
      ownership: this.ownership,
      listen: (record, hear) => this.#bus.listen(record, hear),
      failed: (revision, error) => this.#failed(revision, error),
    };
  }

  get owned(): Steward[] {
    return [...this.#stewards.values()].filter(({ isOwner }) => isOwner);
  }

  get registeredCount(): number {
    return this.#revisions.length;
  }

  /** Registered revisions that fit on no shard. */
  get unownedCount(): number {
    return Math.max(0, this.#revisions.length - this.ownership.owners.size);
  }

  /** Another process has this shard's id, and takes the revisions. */
  get hasNamesake(): boolean {
    return this.ownership.members.some((member) => member.id === this.self.id && member !== this.self);
  }

  /** Call it about ten times a second. */
  tick(): void {
    this.#measureRate(this.#world.elapsed());
    if (!this.#bus.connected) return;
    this.#advance();
    if (this.#round) return;
    this.#round = this.#stewards.values();
    this.#continueRound();
  }

  /** Hands every revision on. `ownership.isEmpty` tells when that is done. */
  leave(): void {
    this.ownership.leave();
    this.#advance();
  }

  close(): void {
    for (const steward of this.#stewards.values()) steward.close();
    this.#stewards.clear();
  }

  reconnected(): void {
    this.ownership.interrupt();
    for (const steward of this.#stewards.values()) steward.resumeHearing();
    this.#advanceSoon();
  }

  heard(heartbeat: Heartbeat): void {
    this.ownership.hear(heartbeat, this.#world.elapsed());
    this.#advanceSoon();
  }

  changed(record: RevisionRecord): void {
    this.#stewards.get(revisionId(record))?.update(record);
  }

  removed(revision: RevisionName): void {
    this.#stewards.get(revisionId(revision))?.forget();
  }

  status() {
    if (!this.ownership.isActive) return undefined;
    return {
      id: this.self.id,
      revisions: this.owned.map(({ id }) => id).sort(),
      maxRevisions: this.self.maxRevisions,
      reportsPerSecond: this.#rate.perSecond,
      uptimeSeconds: (this.#world.elapsed() - this.#startedAtMs) / 1000,
      members: this.ownership.members.map(({ id }) => id),
    };
  }

  explain(revision: RevisionName) {
    const id = revisionId(revision);
    const { registry } = this.#bus;
    const isUpToDate = this.ownership.isActive && registry.live && !registry.hasChanged;
    return this.#stewards.get(id)?.explain() ?? (isUpToDate && !this.ownership.owners.has(id) ? 'nobody' : undefined);
  }

  tap(revision: RevisionName, key: string, open: () => TapOutlet): void {
    this.#stewards.get(revisionId(revision))?.tap(key, open);
  }

  /** In slices, so that a shard that is short of CPU still reads, sends heartbeats and reaches every revision. */
  #continueRound(): void {
    const startedMs = this.#world.elapsed();
    for (let next = this.#round?.next(); next && !next.done; next = this.#round?.next()) {
      if (!next.value.tick(startedMs) || this.#world.elapsed() - startedMs < SLICE_MS) continue;
      this.#world.later(0, () => this.#continueRound());
      return;
    }
    this.#round = undefined;
  }

  #advanceSoon(): void {
    if (this.#isAdvanceDue) return;
    this.#isAdvanceDue = true;
    this.#world.later(0, () => {
      this.#isAdvanceDue = false;
      this.#advance();
    });
  }

  #advance(): void {
    const { ownership } = this;
    const { registry, connected } = this.#bus;
    // A shard that has never had the whole registry would be assigned revisions that it does not know.
    if (!connected || (!registry.live && !this.#staffedFor)) return;
    if (registry.hasChanged) {
      registry.hasChanged = false;
      this.#revisions = registry.oldestFirst();
      ownership.setRevisions(this.#revisions);
    }
    const { heartbeat, claim, release } = ownership.advance(this.#world.elapsed());
    // Before the heartbeat, on which the former owners let go.
    if (this.#staffedFor !== ownership.assigned) this.#staff();
    if (heartbeat) this.#bus.sendHeartbeat(heartbeat);
    for (const id of claim) void this.#run(id, (steward) => steward.claim());
    for (const id of release) void this.#run(id, (steward) => steward.release(!registry.records.has(id)));
  }

  #staff(): void {
    const { assigned } = this.ownership;
    this.#staffedFor = assigned;
    for (const id of assigned) {
      const record = this.#bus.registry.records.get(id);
      if (record && !this.#stewards.has(id)) this.#stewards.set(id, new Steward(record, this.#context));
    }
    for (const id of this.#stewards.keys()) this.#dismissIfDone(id);
    this.#logChanges();
  }

  #logChanges(): void {
    const { assigned, members, isActive } = this.ownership;
    const shards = members.map(({ id }) => id).sort();
    const summary = JSON.stringify([shards, isActive, this.hasNamesake, this.unownedCount > 0]);
    if (summary === this.#membersLogged) return;
    this.#membersLogged = summary;
    if (this.hasNamesake) this.#log.warn({ id: this.self.id }, 'an older aggregator has this id; standing by');
    if (!isActive) return;
    this.#log.info({ shards, assigned: assigned.size }, 'sharing the revisions');
    if (this.unownedCount === 0) return;
    const advice = 'start another aggregator or raise --max-revisions';
    this.#log.warn({ unowned: this.unownedCount }, `some revisions fit on no shard and keep their scale; ${advice}`);
  }

  #dismissIfDone(id: string): void {
    if (this.ownership.concerns(id)) return;
    this.#stewards.get(id)?.close();
    this.#stewards.delete(id);
  }

  async #run(id: string, errand: (steward: Steward) => Promise<Outcome>): Promise<void> {
    const steward = this.#stewards.get(id);
    let outcome: Outcome = 'failed';
    try {
      if (steward) outcome = await errand(steward);
    } catch (error) {
      this.#failed(id, error);
    }
    this.ownership.settle(id, outcome, this.#world.elapsed());
    steward?.tick(this.#world.elapsed());
    this.#dismissIfDone(id);
    this.#advanceSoon();
  }

  #failed(revision: string, error: unknown): void {
    if (error instanceof RefusedWrite) {
      this.tally.refusedWrites++;
      this.#log.debug({ revision }, 'another shard has written; checking who owns it');
      return;
    }
    this.tally.failedWrites++;
    if (this.#world.elapsed() - this.#warnedAtMs < WARNING_GAP_MS || !this.#bus.connected) return;
    this.#warnedAtMs = this.#world.elapsed();
    this.#log.warn({ revision, error: messageOf(error) }, 'cannot store decisions; scale is kept');
  }

  #measureRate(elapsedMs: number): void {
    const { sinceMs, reports } = this.#rate;
    if (elapsedMs - sinceMs < RATE_WINDOW_MS) return;
    const perSecond = ((this.tally.reports - reports) * 1000) / (elapsedMs - sinceMs);
    this.#rate = { sinceMs: elapsedMs, reports: this.tally.reports, perSecond };
  }
}
