import type { MsgHdrs, PurgeOpts, StreamAPI } from 'nats';
import type { Session } from '../link.ts';
import { ignoring, inPlainWords, MESSAGE_NOT_FOUND, STREAM_NOT_FOUND } from './errors.ts';

/** Less than the 6 s in which a dead server is noticed, so that an election is told from a lost connection. */
export const ANSWER_PATIENCE_MS = 4500;

export interface StoredMessage {
  subject: string;
  sequence: number;
  data: Uint8Array;
  headers: MsgHdrs | undefined;
  storedAtMs: number;
}

/** One call on the library's stream manager. A stream or message that does not exist gives `undefined`. */
export async function onStreams<Reply>({ nats }: Session, call: (streams: StreamAPI) => Promise<Reply>) {
  const { streams } = await nats.jetstreamManager({ checkAPI: false, timeout: ANSWER_PATIENCE_MS });
  return call(streams)
    .catch(ignoring(STREAM_NOT_FOUND, MESSAGE_NOT_FOUND))
    .catch((error) => Promise.reject(inPlainWords(error, nats)));
}

const writtenStreams = new WeakMap<Session, Set<string>>();

/**
 * nats-server 2.9.10 crashes when it is asked for a message or the subjects of a stream that someone else is just
 * making. One that has been written to is past that, and one that has not has nothing to ask for.
 */
async function wasWrittenTo(session: Session, stream: string): Promise<boolean> {
  const written = writtenStreams.get(session) ?? new Set();
  writtenStreams.set(session, written);
  if (written.has(stream)) return true;
  const info = await onStreams(session, (streams) => streams.info(stream));
  if (info?.state.last_seq) written.add(stream);
  return written.has(stream);
}

/** Answered by the stream's leader, so it is never behind. */
export async function lastMessage(session: Session, stream: string, subject: string) {
  if (!(await wasWrittenTo(session, stream))) return undefined;
  const found = await onStreams(session, (streams) => streams.getMessage(stream, { last_by_subj: subject }));
  return found && { subject, sequence: found.seq, data: found.data, headers: found.header, storedAtMs: +found.time };
}

/** The subjects that match and have a message, and where the stream ended. */
export async function listSubjects(session: Session, stream: string, filter: string) {
  const info = (await wasWrittenTo(session, stream))
    ? await onStreams(session, (streams) => streams.info(stream, { subjects_filter: filter }))
    : undefined;
  return { subjects: new Set(Object.keys(info?.state.subjects ?? {})), lastSequence: info?.state.last_seq ?? 0 };
}

export async function purge(session: Session, stream: string, options: PurgeOpts): Promise<void> {
  await onStreams(session, (streams) => streams.purge(stream, options));
}
