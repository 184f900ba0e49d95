export interface ShardStatus {
  id: string;
  /** The revisions that it owns, as `namespace/name`. */
  revisions: string[];
  /** 0 means no limit. */
  maxRevisions: number;
  reportsPerSecond: number;
  uptimeSeconds: number;
  /** Why it cannot store decisions, with the fix. */
  storageProblem?: string;
  /** Why it cannot store history, with the fix. */
  historyProblem?: string;
  /** For each of its revisions that has any, the senders that do not sign their reports with the present key. */
  outdatedSenders?: Record<string, number>;
}

/** Who decides what. */
export interface ShardOverview {
  shards: ShardStatus[];
  /** Registered revisions that no shard owns, as `namespace/name`. They keep their scale. */
  unowned: string[];
}

/** The first that any of these has. The shards share one JetStream, so they seldom differ. */
export const storageProblemAmong = (all: readonly { storageProblem?: string }[]): string | undefined =>
  all.find(({ storageProblem }) => storageProblem)?.storageProblem;
