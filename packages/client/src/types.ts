// The JSON forms of decision.proto and gateway.proto.
import type { Reasoning, Decision as ScalerDecision, SignalClaim } from '@tidegate/core';

export type { ObjectiveState, ObjectiveStatus, PodLoad, SignalClaim, Step } from '@tidegate/core';

/** How many pods a revision should have, and why. */
export interface Decision extends Omit<ScalerDecision, 'reason' | 'explanation' | 'conditions' | 'claims'>, Reasoning {
  namespace: string;
  name: string;
  /** When it was made, in RFC 3339. */
  time: string;
  /** Its position in the stream of all decisions. */
  sequence: number;
  /** The aggregator that made it. */
  shard: string;
  /** A stable code for the rule that settled `desiredReplicas`. Later releases may add codes. */
  reason: string;
  /** The same as a sentence, with its numbers. */
  explanation: string;
  /** Stable codes for what a person should look at; later releases may add more. An older gateway leaves it out. */
  conditions?: readonly string[];
  /** What each signal asks for. An older gateway leaves it out. */
  claims?: readonly SignalClaim[];
}

export interface RevisionSummary {
  namespace: string;
  name: string;
  /** Who applies its decisions. */
  manager: 'NONE' | 'PROCESS' | 'KUBERNETES';
  /** The aggregator that owns it now. Empty if none does, and it then keeps its scale. */
  shard: string;
  /** The latest decision. Absent until the first is made. */
  decision?: Decision;
  /** Present where no shard owns it and decisions cannot be stored: the cause and the fix, as sentences. */
  storageProblem?: string;
}

export interface RevisionDetail extends RevisionSummary {
  /** The owner made `decision` for this call. If false, no shard answered, and it is the last one published. */
  fresh: boolean;
  /** If false, `problems` says why, `settings` is empty, and scale is held. */
  policyValid: boolean;
  /** The policy keys that somebody set. The rest have their built-in defaults. */
  settings: Setting[];
  /** What is wrong with its policy, its workload or its pods, as sentences. */
  problems: string[];
}

export interface Setting {
  key: string;
  value: string;
  /** The annotation as it was spelled, or `operator default`. */
  origin: string;
}

export interface Shard {
  id: string;
  /** The revisions that it owns, as `namespace/name`. */
  revisions: string[];
  /** 0 means no limit. */
  maxRevisions: number;
  reportsPerSecond: number;
  uptimeSeconds: number;
  /** Why it cannot store decisions, with the fix. Absent when it can. */
  storageProblem?: string;
  /** Why it cannot store history, with the fix. Absent when it can. Scaling goes on regardless. */
  historyProblem?: string;
  /** For each of its revisions that has any, the senders that do not sign their reports with the present key. */
  outdatedSenders?: Record<string, number>;
}

export interface ShardOverview {
  shards: Shard[];
  /** Registered revisions that no shard owns, as `namespace/name`. */
  unowned: string[];
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface ListOptions extends CallOptions {
  /** Only this namespace. */
  namespace?: string;
}

/** What happens to a watch besides its decisions. */
export type WatchEvent =
  /** The state or history asked for is complete, up to `sequence`. Repeats every few seconds while all is well. */
  | { type: 'caught-up'; sequence: number }
  /** Decisions were missed, because they aged out or NATS lost them. The current state follows. */
  | { type: 'reset'; message: string }
  /** No decisions can arrive for now. The watch carries on where it was once they can. */
  | { type: 'interrupted'; message: string };

/** Decisions that a watch with an `until` asked for, and that the stream no longer has. What it still has follows. */
export interface WatchGap {
  message: string;
  /** In RFC 3339. Absent where the watch began at a sequence. */
  since?: string;
  until: string;
}

export interface WatchOptions extends ListOptions {
  /** Only this revision. Needs `namespace`. */
  name?: string;
  /** Start with the decisions stored since this time, instead of each revision's latest. As text: RFC 3339, or `10m` ago. */
  since?: Date | string;
  /** Start after this sequence, instead of with each revision's latest. Wins over `since`. */
  afterSequence?: number;
  /**
   * End once every decision made up to this time has been given. A time in the past needs `since` or `afterSequence`.
   * With it, text here and in `since` is read on the gateway's clock.
   */
  until?: Date | string;
  /** Called in order with the decisions. */
  onEvent?(event: WatchEvent): void;
  /** Likewise. A watch with an `until` gets this where another would get a `reset`. */
  onGap?(gap: WatchGap): void;
}

export interface Client {
  /** In order of namespace and name. */
  listRevisions(options?: ListOptions): Promise<RevisionSummary[]>;
  /** One revision, with a decision made now. Rejects with the code `not-found` if it is not registered. */
  getRevision(revision: { namespace: string; name: string }, options?: CallOptions): Promise<RevisionDetail>;
  listShards(options?: CallOptions): Promise<ShardOverview>;
  /**
   * Each decision once and in order. It reconnects and resumes by itself, and ends at `until`, when `signal`
   * aborts, or when the loop is left. It throws only where trying again cannot help, such as on a wrong token.
   */
  watch(options?: WatchOptions): AsyncIterable<Decision>;
}

export interface ClientOptions {
  /** The gateway's `--api` address, such as `http://127.0.0.1:7070`. */
  url: string | URL;
  /** Sent as a bearer token. */
  token?: string;
  /** How long the gateway may stay silent before a call fails or a watch reconnects. Default: 20,000. */
  timeoutMs?: number;
  /** Replaces the global `fetch`, for a proxy or a private certificate authority. */
  fetch?: typeof fetch;
}
