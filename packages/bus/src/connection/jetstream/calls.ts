// The few JetStream calls that Tidegate makes. None is retried here: the caller knows whether that is safe.
import {
  type ApiError,
  ErrorCode,
  headers,
  type Msg,
  type MsgHdrs,
  MsgHdrsImpl,
  type NatsConnection,
  NatsError,
} from 'nats';
import type { Session } from '../link.ts';
import { Requester } from './requester.ts';

export const STREAM_EXISTS = 10058;
const STREAM_NOT_FOUND = 10059;
const MESSAGE_NOT_FOUND = 10037;
const WRONG_LAST_SEQUENCE = [10071, 10164];

export class JetStreamError extends Error {
  override name = 'JetStreamError';

  constructor(
    message: string,
    readonly code?: number,
  ) {
    super(message);
  }
}

/** Somebody else has written to the subject since the sequence that the writer expected. */
export class RefusedWrite extends Error {
  override name = 'RefusedWrite';
}

export const hasCode = (error: unknown, ...codes: number[]): boolean =>
  error instanceof JetStreamError && codes.includes(error.code ?? 0);

export class TooLarge extends Error {
  override name = 'TooLarge';
  override message = "the message is larger than the NATS server's max_payload";
}

export interface StoredMessage {
  subject: string;
  sequence: number;
  data: Uint8Array;
  headers: MsgHdrs | undefined;
  storedAtMs: number;
}

const requesters = new WeakMap<NatsConnection, Requester>();

async function send({ nats }: Session, subject: string, data: Uint8Array | string, sent?: MsgHdrs): Promise<Msg> {
  let message: Msg | undefined;
  try {
    const requester = requesters.get(nats) ?? new Requester(nats);
    requesters.set(nats, requester);
    message = await requester.send(subject, data, sent);
  } catch (cause) {
    if (cause instanceof NatsError && cause.code === ErrorCode.MaxPayloadExceeded) throw new TooLarge();
    if (!nats.isClosed()) throw cause;
  }
  if (!message && nats.isClosed()) throw new Error('lost the connection to NATS');
  if (!message) throw new Error('JetStream did not answer; it may be electing a leader, or this user lacks permission');
  if (message.data.length === 0) throw new Error('JetStream is not enabled on the NATS server (-js), or not ready');
  return message;
}

async function request<Reply>(session: Session, subject: string, data: Uint8Array | string, sent?: MsgHdrs) {
  const message = await send(session, subject, data, sent);
  const reply = message.json<Reply & { error?: ApiError }>();
  if (!reply.error) return reply;
  const { description, err_code: code = 0 } = reply.error;
  throw WRONG_LAST_SEQUENCE.includes(code)
    ? new RefusedWrite(description)
    : new JetStreamError(`JetStream: ${description}`, code);
}

export function callApi<Reply>(session: Session, operation: string, body?: object): Promise<Reply> {
  return request<Reply>(session, `$JS.API.${operation}`, body ? JSON.stringify(body) : '');
}

/** As `callApi`, but a stream or message that does not exist gives `undefined`. */
export function lookUp<Reply>(session: Session, operation: string, body?: object): Promise<Reply | undefined> {
  return callApi<Reply>(session, operation, body).catch((error) => {
    if (hasCode(error, STREAM_NOT_FOUND, MESSAGE_NOT_FOUND)) return undefined;
    throw error;
  });
}

export interface AppendOptions {
  /** The fence: the sequence of the subject's last message, or 0 for none. */
  after?: number;
  headers?: Record<string, string>;
}

/** Stores a message and gives its sequence. */
export async function append(session: Session, subject: string, data: Uint8Array, options: AppendOptions = {}) {
  const sent = headers();
  for (const [name, value] of Object.entries(options.headers ?? {})) sent.set(name, value);
  if (options.after !== undefined) sent.set('Nats-Expected-Last-Subject-Sequence', String(options.after));
  return (await request<{ seq: number }>(session, subject, data, sent)).seq;
}

/** Answered by the stream's leader, so it is never behind. */
export async function lastMessage(session: Session, stream: string, subject: string) {
  type Reply = { message: { seq: number; data?: string; hdrs?: string; time: string } };
  const reply = await lookUp<Reply>(session, `STREAM.MSG.GET.${stream}`, { last_by_subj: subject });
  if (!reply) return undefined;
  const { seq, data = '', hdrs, time } = reply.message;
  return {
    subject,
    sequence: seq,
    data: Buffer.from(data, 'base64'),
    headers: hdrs ? MsgHdrsImpl.decode(Buffer.from(hdrs, 'base64')) : undefined,
    storedAtMs: Date.parse(time),
  } satisfies StoredMessage;
}

/** Removes a subject's messages: all of them, or those up to a sequence. */
export async function purge(session: Session, stream: string, subject: string, throughSequence?: number) {
  await lookUp(session, `STREAM.PURGE.${stream}`, { filter: subject, seq: throughSequence && throughSequence + 1 });
}
