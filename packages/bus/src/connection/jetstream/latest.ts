import { type RevisionFilter, type RevisionName, revisionOfSubject } from '@tidegate/protocol';
import type { Session } from '../link.ts';
import { infoOf, type Store } from './stores.ts';
import { type ReadOptions, readStream } from './stream-reader.ts';
import { lastMessage, listSubjects, type StoredMessage } from './streams.ts';

export interface Latest extends StoredMessage {
  revision: RevisionName;
}

/**
 * Follows a stream that keeps one message for each subject, and gives `caught-up` once, when it has given them all.
 * While messages are replaced, NATS's count of what is left is wrong both ways: too low, it ends a reading that lacks
 * a subject, and too high, it never ends one. So we go by the list of subjects.
 */
export async function* readBucket(
  session: Session,
  options: Omit<ReadOptions, 'start'>,
): AsyncGenerator<StoredMessage | 'caught-up'> {
  const { subjects: unread, lastSequence } = await listSubjects(session, options.stream, options.subject);
  let isCaughtUp = false;
  for await (const message of readStream(session, { ...options, start: 'all' })) {
    if (message !== 'caught-up') {
      yield message;
      unread.delete(message.subject);
      if (unread.size > 0 && message.sequence < lastSequence) continue;
    }
    if (isCaughtUp) continue;
    for (const subject of unread) {
      const replacement = await lastMessage(session, options.stream, subject);
      if (replacement) yield replacement;
    }
    isCaughtUp = true;
    yield 'caught-up';
  }
}

/** The last message of each revision that matches, in the order of the stream. A missing store has none. */
export async function lastMessages(
  session: Session,
  store: Store,
  filter: RevisionFilter,
  { headersOnly = false } = {},
): Promise<Latest[]> {
  const [stream, subject] = [store.stream, store.subject(filter)];
  const latest = new Map<string, Latest>();
  const keep = (message: StoredMessage | undefined) => {
    const revision = message && revisionOfSubject(message.subject);
    if (revision) latest.set(message.subject, { ...message, revision });
  };
  if (filter.namespace && filter.name) {
    keep(await lastMessage(session, stream, subject));
  } else if (await infoOf(session, store)) {
    const messages =
      store.config.max_msgs_per_subject === 1
        ? readBucket(session, { stream, subject, headersOnly })
        : readStream(session, { stream, subject, headersOnly, start: 'last-per-subject' });
    for await (const message of messages) {
      if (message === 'caught-up') break;
      keep(message);
    }
  }
  return [...latest.values()].sort((a, b) => a.sequence - b.sequence);
}
