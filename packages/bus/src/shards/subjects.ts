import { type RevisionFilter, revisionTokens } from '@tidegate/protocol';

export const HEARTBEAT_SUBJECT = 'tidegate.shards.heartbeat';
export const STATUS_SUBJECT = 'tidegate.shards.status';

// Every shard hears these two, and the owner answers.
export const explainSubject = (filter: RevisionFilter): string => `tidegate.explain.${revisionTokens(filter)}`;
export const tapSubject = (filter: RevisionFilter): string => `tidegate.tap.${revisionTokens(filter)}`;
