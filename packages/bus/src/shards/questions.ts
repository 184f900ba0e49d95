// What any client may ask of the running shards.
import {
  type DecisionRecord,
  decodeDecision,
  type RevisionName,
  revisionId,
  type ShardOverview,
  type ShardStatus,
  storageProblemAmong,
} from '@tidegate/protocol';
import { decodeShardReport } from '@tidegate/protocol/shard';
import { ErrorCode, NatsError, RequestStrategy } from 'nats';
import { CONNECTION_LOST } from '../connection/jetstream/errors.ts';
import type { Link, Session } from '../connection/link.ts';
import { registered } from '../registry/entry.ts';
import { explainSubject, STATUS_SUBJECT } from './subjects.ts';

const ANSWER_PATIENCE_MS = 2000;

/** Gives the answers to one question until the time is up, and none where nobody listens. */
async function* answersTo({ nats }: Session, subject: string): AsyncGenerator<Uint8Array> {
  // With an inbox of its own, the library reads what has arrived before it gives up, so a stall of ours loses nothing.
  const options = { strategy: RequestStrategy.Timer, maxWait: ANSWER_PATIENCE_MS, noMux: true };
  try {
    for await (const { data } of await nats.requestMany(subject, '', options)) yield data;
  } catch (error) {
    if (!(error instanceof NatsError && error.code === ErrorCode.NoResponders)) throw error;
  }
  if (nats.isClosed()) throw new Error(CONNECTION_LOST);
}

/** A shard with many revisions answers in parts. */
function joined(earlier: ShardStatus | undefined, part: ShardStatus): ShardStatus {
  if (!earlier) return part;
  const status = { ...part, revisions: [...earlier.revisions, ...part.revisions] };
  if (earlier.outdatedSenders) status.outdatedSenders = { ...earlier.outdatedSenders, ...part.outdatedSenders };
  return status;
}

async function askShards(session: Session): Promise<ShardStatus[]> {
  const shards = new Map<string, ShardStatus>();
  const [named, finished] = [new Set<string>(), new Set<string>()];
  for await (const answer of answersTo(session, STATUS_SUBJECT)) {
    const { partial, members, ...status } = decodeShardReport(answer);
    shards.set(status.id, joined(shards.get(status.id), status));
    for (const id of [status.id, ...members]) named.add(id);
    if (!partial) finished.add(status.id);
    if (finished.size === named.size) break;
  }
  return [...shards.values()].sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
}

export async function shardOverview(link: Link): Promise<ShardOverview> {
  const session = await link.requireSession();
  const [shards, entries] = await Promise.all([askShards(session), registered(session, {}, { headersOnly: true })]);
  const owned = new Set(shards.flatMap(({ revisions }) => revisions));
  const unowned = entries.map(({ revision }) => revisionId(revision)).filter((id) => !owned.has(id));
  return { shards, unowned: unowned.sort() };
}

export async function storageProblem(link: Link): Promise<string | undefined> {
  return storageProblemAmong(await askShards(await link.requireSession()));
}

export async function explain(link: Link, revision: RevisionName): Promise<DecisionRecord | undefined> {
  const session = await link.requireSession();
  // An empty answer comes from a shard that knows that there is no owner to wait for.
  for await (const answer of answersTo(session, explainSubject(revision))) {
    return answer.length > 0 ? decodeDecision(answer) : undefined;
  }
  return undefined;
}
