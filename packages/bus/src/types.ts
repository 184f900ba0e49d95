import type { Annotations, Decision, Fleet, Stat } from '@tidegate/core';
import type { DecisionRecord, RevisionFilter, RevisionName, RevisionRecord, ShardOverview } from '@tidegate/protocol';

export interface Subscription {
  close(): void;
}

/** A connection that is made in the background and remade for ever. */
export interface Connection {
  readonly connected: boolean;
  /** For short commands: rejects with the cause, such as a refused port or a bad password, rather than waiting on. */
  whenConnected(timeoutMs?: number): Promise<void>;
  /** Flushes what was published, briefly, and stops every watch. */
  close(): Promise<void>;
}

/** All that a sidecar needs, and all that its credential allows. */
export interface Reporter extends Connection {
  /** While NATS is away the report is dropped and this gives false: a stale report is worse than none. */
  report(revision: RevisionName, stat: Partial<Stat>): boolean;
}

export interface RegistryListener {
  /** A record is new or different. */
  changed?(record: RevisionRecord): void;
  /** Somebody deleted it. A registry that came back empty removes nothing. */
  removed?(revision: RevisionName): void;
}

/** A live copy of the registry. It keeps what it last saw while NATS is away. */
export interface RegistryView extends Subscription {
  /** By `namespace/name`. */
  readonly records: ReadonlyMap<string, RevisionRecord>;
  /** Resolves once the first full copy has arrived. */
  readonly loaded: Promise<void>;
}

/** The records that one actuator answers for. Calls return at once; writing, retrying and refilling happen behind. */
export interface RegistryWriter extends Subscription {
  /** Writes only what differs from the stored record, and writes it again if NATS loses it. */
  set(record: RevisionRecord): void;
  delete(revision: RevisionName): void;
  /** Resolves when everything set or deleted so far is stored. */
  flushed(): Promise<void>;
}

export interface Registry {
  get(revision: RevisionName): Promise<RevisionRecord | undefined>;
  list(filter?: RevisionFilter): Promise<RevisionRecord[]>;
  put(record: RevisionRecord): Promise<void>;
  /** Also forgets its latest decision and its snapshot. Gives false where there was no such record. */
  delete(revision: RevisionName): Promise<boolean>;
  watch(listener: RegistryListener): RegistryView;
  writer(): RegistryWriter;
}

export type FollowStart =
  { from: 'current' } | { from: 'time'; timeMs: number } | { from: 'sequence'; afterSequence: number };

export type FollowEvent =
  /** `current` marks a revision's latest decision, given as state before the live ones. Sequences only rise. */
  | { kind: 'decision'; decision: DecisionRecord; current: boolean }
  /** Everything up to `sequence` has been given: the state or the history is complete, and the rest is live. */
  | { kind: 'caught-up'; sequence: number }
  /** What was asked for has aged out, or NATS lost it. The current state follows, and sequences may start again. */
  | { kind: 'reset'; message: string };

export interface Decisions {
  /** Each registered revision's latest decision. */
  latest(filter?: RevisionFilter): Promise<DecisionRecord[]>;
  /** In order, with no gap and no duplicate, across reconnections. It reads ahead by a bounded amount. */
  follow(filter: RevisionFilter, start: FollowStart, signal: AbortSignal): AsyncIterable<FollowEvent>;
}

/** Every call that the owning shard makes on a revision's scaler, so that making them again gives the same verdicts. */
export type TapEvent =
  /** First, and again for a new owner or a new policy: the scaler is made anew from this. */
  | {
      kind: 'state';
      atMs: number;
      shard: string;
      annotations: Annotations;
      defaults: Annotations;
      snapshot: Uint8Array;
    }
  | { kind: 'report'; atMs: number; stat: Stat }
  | { kind: 'decision'; atMs: number; fleet: Fleet; verdict: Decision };

export interface Bus extends Reporter {
  readonly registry: Registry;
  readonly decisions: Decisions;
  shards(): Promise<ShardOverview>;
  /** A decision made now by the owner, with fresh figures; it is not published, and its sequence is the latest one's. */
  explain(revision: RevisionName): Promise<DecisionRecord | undefined>;
  /** Where an event was lost on the way, a new `state` follows. */
  tap(revision: RevisionName, signal: AbortSignal): AsyncIterable<TapEvent>;
}
