// What any client may ask of the running shards.
import {
  type DecisionRecord,
  decodeDecision,
  type RevisionName,
  revisionId,
  type ShardOverview,
  type ShardStatus,
} from '@tidegate/protocol';
import { decodeShardReport } from '@tidegate/protocol/shard';
import { createInbox, type Msg } from 'nats';
import type { Link, Session } from '../connection/link.ts';
import { Mailbox } from '../connection/mailbox.ts';
import { registeredNames } from '../registry/registry.ts';
import { explainSubject, STATUS_SUBJECT } from './subjects.ts';

const ANSWER_PATIENCE_MS = 2000;
const STATUS_NO_RESPONDERS = 503;

/** Gives the answers to one question, until nobody is left to answer or none has come for a while. */
async function* answersTo({ nats, ended }: Session, subject: string): AsyncGenerator<Uint8Array> {
  const inbox = createInbox();
  const mailbox = new Mailbox<Msg>([ended]);
  const subscription = nats.subscribe(inbox, { callback: (error, message) => error || mailbox.put(message) });
  try {
    nats.publish(subject, '', { reply: inbox });
    for (;;) {
      const message = await mailbox.take(ANSWER_PATIENCE_MS);
      if (ended.aborted) throw new Error('lost the connection to NATS');
      if (!message || message.headers?.code === STATUS_NO_RESPONDERS) return;
      yield message.data;
    }
  } finally {
    mailbox.close();
    subscription.unsubscribe();
  }
}

async function askShards(session: Session): Promise<ShardStatus[]> {
  const shards = new Map<string, ShardStatus>();
  const [named, finished] = [new Set<string>(), new Set<string>()];
  for await (const answer of answersTo(session, STATUS_SUBJECT)) {
    const { partial, members, ...status } = decodeShardReport(answer);
    shards.set(status.id, { ...status, revisions: [...(shards.get(status.id)?.revisions ?? []), ...status.revisions] });
    for (const id of [status.id, ...members]) named.add(id);
    if (!partial) finished.add(status.id);
    if (finished.size === named.size) break;
  }
  return [...shards.values()].sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
}

export async function shardOverview(link: Link): Promise<ShardOverview> {
  const session = await link.requireSession();
  const [shards, names] = await Promise.all([askShards(session), registeredNames(session, {})]);
  const owned = new Set(shards.flatMap(({ revisions }) => revisions));
  const unowned = names.map(revisionId).filter((id) => !owned.has(id));
  return { shards, unowned: unowned.sort() };
}

export async function explain(link: Link, revision: RevisionName): Promise<DecisionRecord | undefined> {
  const session = await link.requireSession();
  // An empty answer comes from a shard that knows that there is no owner to wait for.
  for await (const answer of answersTo(session, explainSubject(revision))) {
    return answer.length > 0 ? decodeDecision(answer) : undefined;
  }
  return undefined;
}
