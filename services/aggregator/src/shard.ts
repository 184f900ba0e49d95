import { messageOf } from '@tidegate/base';
import {
  RefusedWrite,
  type ShardBus,
  type ShardHandlers,
  type StorageProblem,
  storageProblemOf,
  type TapOutlet,
} from '@tidegate/bus/shard';
import { type RevisionName, type RevisionRecord, revisionId } from '@tidegate/protocol';
import type { Heartbeat } from '@tidegate/protocol/shard';
import type { Log } from '@tidegate/runtime';
import { AssignedRevision, type RevisionContext } from './assigned-revision.ts';
import type { Identity } from './sharding/membership.ts';
import { type Outcome, Ownership } from './sharding/ownership.ts';
import { newTally } from './tally.ts';

const SLICE_MS = 20;
const RATE_WINDOW_MS = 5000;
const WARNING_GAP_MS = 10_000;

/** All that a shard touches. A simulation gives it another of each. */
export interface ShardEnvironment extends Pick<RevisionContext, 'now' | 'elapsed' | 'later' | 'random' | 'signatures'> {
  connect(handlers: ShardHandlers): Pick<ShardBus, 'connected' | 'sendHeartbeat' | 'listen'> & {
    store: RevisionContext['store'];
    historian?: RevisionContext['historian'];
    registry: Pick<ShardBus['registry'], 'records' | 'live' | 'failure' | 'hasChanged' | 'oldestFirst'>;
  };
}

/** Carries out what `Ownership` orders, for each revision that is assigned here. */
export class Shard implements ShardHandlers {
  readonly ownership: Ownership;
  readonly tally = newTally();
  readonly #bus: ReturnType<ShardEnvironment['connect']>;
  readonly #context: RevisionContext;
  readonly #assigned = new Map<string, AssignedRevision>();
  readonly #startedAtMs: number;
  #trackedFor: ReadonlySet<string> | undefined;
  #revisions: readonly string[] = [];
  #round: Iterator<AssignedRevision> | undefined;
  #isAdvanceDue = false;
  #rate = { sinceMs: 0, reports: 0, perSecond: 0 };
  #warnedAtMs = -Infinity;
  #membersLogged = '';
  readonly #environment: ShardEnvironment;
  readonly #log: Log;

  constructor(
    readonly self: Identity,
    environment: ShardEnvironment,
    log: Log,
  ) {
    this.#environment = environment;
    this.#log = log;
    this.ownership = new Ownership(self);
    this.#startedAtMs = this.#rate.sinceMs = environment.elapsed();
    this.#bus = environment.connect(this);
    this.#context = {
      ...environment,
      self,
      log,
      store: this.#bus.store,
      historian: this.#bus.historian,
      tally: this.tally,
      ownership: this.ownership,
      listen: (record, hear) => this.#bus.listen(record, hear),
      failed: (revision, error) => this.#failed(revision, error),
    };
  }

  get owned(): AssignedRevision[] {
    return [...this.#assigned.values()].filter(({ isOwner, failure }) => isOwner && !failure);
  }

  /** Why the decisions on some revision are not being stored, or why the shard cannot begin. */
  get storageProblem(): StorageProblem | undefined {
    if (!this.#bus.connected) return undefined;
    for (const { failure } of this.#assigned.values()) if (failure) return storageProblemOf(failure);
    const { failure } = this.#bus.registry;
    return failure && this.#assigned.size === 0 ? storageProblemOf(failure) : undefined;
  }

  get historyProblem(): StorageProblem | undefined {
    return this.#bus.connected ? this.#bus.historian?.problem : undefined;
  }

  /** For each owned revision that has any, the senders that do not sign their reports with the present key. */
  get outdatedSenders(): [id: string, count: number][] {
    return this.owned.flatMap(({ id, outdatedSenders }) => (outdatedSenders > 0 ? [[id, outdatedSenders]] : []));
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
    this.#measureRate(this.#environment.elapsed());
    if (!this.#bus.connected) return;
    this.#advance();
    if (this.#round) return;
    this.#round = this.#assigned.values();
    this.#continueRound();
  }

  /** Hands every revision on. `ownership.isEmpty` tells when that is done. */
  leave(): void {
    this.ownership.leave();
    this.#advance();
  }

  close(): void {
    for (const revision of this.#assigned.values()) revision.close();
    this.#assigned.clear();
  }

  reconnected(): void {
    this.ownership.interrupt();
    for (const revision of this.#assigned.values()) revision.resumeHearing();
    this.#advanceSoon();
  }

  heard(heartbeat: Heartbeat): void {
    this.ownership.hear(heartbeat, this.#environment.elapsed());
    this.#advanceSoon();
  }

  changed(record: RevisionRecord): void {
    this.#assigned.get(revisionId(record))?.update(record);
  }

  removed(revision: RevisionName): void {
    this.#assigned.get(revisionId(revision))?.forget();
  }

  status() {
    const { isActive, members, peers } = this.ownership;
    const storageProblem = this.storageProblem?.message;
    // One that cannot begin answers too, or nobody would learn why; but never in place of a namesake that works.
    if (!isActive && (!storageProblem || peers.some(({ id }) => id === this.self.id))) return undefined;
    return {
      id: this.self.id,
      revisions: this.owned.map(({ id }) => id).sort(),
      maxRevisions: this.self.maxRevisions,
      reportsPerSecond: this.#rate.perSecond,
      uptimeSeconds: (this.#environment.elapsed() - this.#startedAtMs) / 1000,
      members: (isActive ? members : peers).map(({ id }) => id),
      storageProblem,
      historyProblem: this.historyProblem?.message,
      outdatedSenders: Object.fromEntries(this.outdatedSenders),
    };
  }

  explain(revision: RevisionName) {
    const id = revisionId(revision);
    const { registry } = this.#bus;
    // A fresh decision would pass for one that is being applied.
    if (this.ownership.assigned.has(id) && this.#assigned.get(id)?.failure) return 'nobody';
    const isUpToDate = this.ownership.isActive && registry.live && !registry.hasChanged;
    return this.#assigned.get(id)?.explain() ?? (isUpToDate && !this.ownership.owners.has(id) ? 'nobody' : undefined);
  }

  tap(revision: RevisionName, key: string, open: () => TapOutlet): void {
    this.#assigned.get(revisionId(revision))?.tap(key, open);
  }

  /** In slices, so that a shard that is short of CPU still reads, sends heartbeats and reaches every revision. */
  #continueRound(): void {
    const startedMs = this.#environment.elapsed();
    for (let next = this.#round?.next(); next && !next.done; next = this.#round?.next()) {
      if (!next.value.tick(startedMs) || this.#environment.elapsed() - startedMs < SLICE_MS) continue;
      this.#environment.later(0, () => this.#continueRound());
      return;
    }
    this.#round = undefined;
  }

  #advanceSoon(): void {
    if (this.#isAdvanceDue) return;
    this.#isAdvanceDue = true;
    this.#environment.later(0, () => {
      this.#isAdvanceDue = false;
      this.#advance();
    });
  }

  #advance(): void {
    const { ownership } = this;
    const { registry, connected } = this.#bus;
    // A shard that has never had the whole registry would be assigned revisions that it does not know.
    if (!connected || (!registry.live && !this.#trackedFor)) return;
    if (registry.hasChanged) {
      registry.hasChanged = false;
      this.#revisions = registry.oldestFirst();
      ownership.setRevisions(this.#revisions);
    }
    const { heartbeat, take, release } = ownership.advance(this.#environment.elapsed());
    // Before the heartbeat, on which the former owners let go.
    if (this.#trackedFor !== ownership.assigned) this.#trackAssigned();
    if (heartbeat) this.#bus.sendHeartbeat(heartbeat);
    for (const id of take) void this.#run(id, (revision) => revision.take());
    for (const id of release) void this.#run(id, (revision) => revision.release(!registry.records.has(id)));
  }

  #trackAssigned(): void {
    const { assigned } = this.ownership;
    this.#trackedFor = assigned;
    for (const id of assigned) {
      const record = this.#bus.registry.records.get(id);
      if (record && !this.#assigned.has(id)) this.#assigned.set(id, new AssignedRevision(record, this.#context));
    }
    for (const id of this.#assigned.keys()) this.#dropIfDone(id);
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

  #dropIfDone(id: string): void {
    if (this.ownership.concerns(id)) return;
    this.#assigned.get(id)?.close();
    this.#assigned.delete(id);
  }

  async #run(id: string, operation: (revision: AssignedRevision) => Promise<Outcome>): Promise<void> {
    const revision = this.#assigned.get(id);
    let outcome: Outcome = 'failed';
    try {
      if (revision) outcome = await operation(revision);
    } catch (error) {
      this.#failed(id, error);
    }
    this.ownership.settle(id, outcome, this.#environment.elapsed());
    revision?.tick(this.#environment.elapsed());
    this.#dropIfDone(id);
    this.#advanceSoon();
  }

  #failed(revision: string, error: unknown): void {
    if (error instanceof RefusedWrite) {
      this.tally.refusedWrites++;
      this.#log.debug({ revision }, 'another shard has written; checking who owns it');
      return;
    }
    this.tally.failedWrites++;
    const assigned = this.#assigned.get(revision);
    if (assigned && this.#bus.connected) assigned.failure = error;
    if (this.#environment.elapsed() - this.#warnedAtMs < WARNING_GAP_MS || !this.#bus.connected) return;
    this.#warnedAtMs = this.#environment.elapsed();
    this.#log.warn({ revision, error: messageOf(error) }, 'cannot store decisions; scale is kept');
  }

  #measureRate(elapsedMs: number): void {
    const { sinceMs, reports } = this.#rate;
    if (elapsedMs - sinceMs < RATE_WINDOW_MS) return;
    const perSecond = ((this.tally.reports - reports) * 1000) / (elapsedMs - sinceMs);
    this.#rate = { sinceMs: elapsedMs, reports: this.tally.reports, perSecond };
  }
}
