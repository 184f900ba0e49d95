import { messageOf } from '@tidegate/base';
import { type DecisionRecord, DecodeError, decodeDecision, type RevisionFilter, revisionId } from '@tidegate/protocol';
import { type Latest, lastMessages } from '../connection/jetstream/latest.ts';
import { DECISIONS, stateOf } from '../connection/jetstream/stores.ts';
import type { StoredMessage } from '../connection/jetstream/streams.ts';
import type { Session } from '../connection/link.ts';
import { readCheckpoint } from '../registry/checkpoint.ts';
import { predecessorSequenceOf, registered } from '../registry/entry.ts';

const LOOKUPS_AT_ONCE = 64;

/** `undefined`, with a warning, for what is not a decision on its subject's revision. */
export function decisionOf(
  { log }: Session,
  { subject, data, sequence }: Pick<StoredMessage, 'subject' | 'data' | 'sequence'>,
): DecisionRecord | undefined {
  try {
    const decision = decodeDecision(data, sequence);
    if (DECISIONS.subject(decision) === subject) return decision;
    throw new DecodeError('it names another revision than its subject');
  } catch (error) {
    log.warn({ subject, error: messageOf(error) }, 'ignored a decision');
    return undefined;
  }
}

/** The copy that outlives the stream's limits. */
async function checkpointed(session: Session, entry: Latest): Promise<DecisionRecord | undefined> {
  const { checkpoint } = await readCheckpoint(session, entry.revision);
  if (!checkpoint || checkpoint.decisionSequence <= predecessorSequenceOf(entry)) return undefined;
  const { decision: data, decisionSequence: sequence } = checkpoint;
  return decisionOf(session, { subject: DECISIONS.subject(entry.revision), data, sequence });
}

/** The latest decisions in the order of the stream, and the sequence up to which they account for it. */
export async function currentState(session: Session, filter: RevisionFilter) {
  const { origin = 0, droppedThrough = 0 } = (await stateOf(session, DECISIONS)) ?? {};
  const last = await lastMessages(session, DECISIONS, filter);
  const entries = await registered(session, filter, { headersOnly: true });
  const unfound = new Map(entries.map((entry) => [revisionId(entry.revision), entry]));
  const found = last.map((message) => {
    const entry = unfound.get(revisionId(message.revision));
    unfound.delete(revisionId(message.revision));
    return entry && message.sequence !== predecessorSequenceOf(entry) ? decisionOf(session, message) : undefined;
  });

  const dropped = droppedThrough > origin ? [...unfound.values()] : [];
  while (dropped.length > 0) {
    const copies = await Promise.all(dropped.splice(0, LOOKUPS_AT_ONCE).map((entry) => checkpointed(session, entry)));
    found.push(...copies.filter((copy) => copy && copy.sequence <= droppedThrough));
  }
  const decisions = found.filter((decision) => decision !== undefined).sort((a, b) => a.sequence - b.sequence);
  return { decisions, sequence: Math.max(droppedThrough, last.at(-1)?.sequence ?? 0) };
}
