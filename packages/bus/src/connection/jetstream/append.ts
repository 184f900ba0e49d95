// The library's `publish` makes a timer and an error with its stack for each write, and takes a reply that arrived
// during a stall of ours for a timeout, which would cost a shard its revisions. See "a stall" in library-limits.test.ts.
import { type ApiError, createInbox, headers, type Msg, type MsgHdrs, type NatsConnection } from 'nats';
import type { Session } from '../link.ts';
import {
  CONNECTION_LOST,
  inPlainWords,
  NO_ANSWER,
  NOT_ENABLED,
  RefusedWrite,
  StorageError,
  storageErrorOf,
} from './errors.ts';

const SWEEP_INTERVAL_MS = 500;
/** Counted in sweeps and not by the clock, so that a stall counts as one. */
const PATIENCE_SWEEPS = 9;
const WRONG_LAST_SEQUENCE = [10071, 10164];

/** Gives `undefined` where no reply came, in which case the message may or may not have been stored. */
type Requester = (subject: string, data: Uint8Array, headers: MsgHdrs) => Promise<Msg | undefined>;

const requesters = new WeakMap<NatsConnection, Requester>();

function createRequester(nats: NatsConnection): Requester {
  const prefix = `${createInbox()}.`;
  const pending = new Map<string, { resolve(reply?: Msg): void; sweeps: number }>();
  let sent = 0;
  const settle = (inbox: string, reply?: Msg) => {
    pending.get(inbox)?.resolve(reply);
    pending.delete(inbox);
  };
  nats.subscribe(`${prefix}*`, { callback: (refusal, reply) => refusal || settle(reply.subject, reply) });
  const sweeper = setInterval(() => {
    for (const [inbox, request] of pending) if (++request.sweeps >= PATIENCE_SWEEPS) settle(inbox);
  }, SWEEP_INTERVAL_MS);
  void nats.closed().then(() => {
    clearInterval(sweeper);
    for (const inbox of pending.keys()) settle(inbox);
  });
  return (subject, data, headers) =>
    new Promise((resolve) => {
      const reply = prefix + sent++;
      nats.publish(subject, data, { reply, headers });
      pending.set(reply, { resolve, sweeps: 0 });
    });
}

interface AppendOptions {
  /** The fence: the sequence of the subject's last message, or 0 for none. */
  after?: number;
  headers?: Record<string, string>;
}

/** Stores a message and gives its sequence. It is never retried here: the caller knows whether that is safe. */
export async function append({ nats }: Session, subject: string, data: Uint8Array, options: AppendOptions = {}) {
  const sent = headers();
  for (const [name, value] of Object.entries(options.headers ?? {})) sent.set(name, value);
  if (options.after !== undefined) sent.set('Nats-Expected-Last-Subject-Sequence', String(options.after));
  let reply: Msg | undefined;
  try {
    const request = requesters.get(nats) ?? createRequester(nats);
    requesters.set(nats, request);
    reply = await request(subject, data, sent);
  } catch (error) {
    throw inPlainWords(error, nats);
  }
  if (!reply) throw nats.isClosed() ? new Error(CONNECTION_LOST) : new StorageError('unavailable', NO_ANSWER);
  if (reply.data.length === 0) throw new StorageError('unavailable', NOT_ENABLED);
  const { seq, error } = reply.json<{ seq: number; error?: ApiError }>();
  if (!error) return seq;
  if (WRONG_LAST_SEQUENCE.includes(error.err_code ?? 0)) throw new RefusedWrite(error.description);
  throw storageErrorOf(error);
}
