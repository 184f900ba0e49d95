import { type ConsumerInfo, createInbox, type Msg, nanos } from 'nats';
import type { Session } from '../link.ts';
import { Mailbox } from '../mailbox.ts';
import { callApi, type StoredMessage } from './calls.ts';

/** The most that is read ahead. */
const BATCH = 256;
const PULL_EXPIRY_MS = 2000;
/**
 * The server says when a pull has expired, but 2.9 may not if a message arrives just then. So the next pull
 * is made this long after, whatever was heard. If that one goes unanswered too, the consumer is gone.
 */
const PULL_OVERDUE_MS = PULL_EXPIRY_MS + 50;
const STALE_ANSWER_MS = PULL_EXPIRY_MS + 2000;
const CONSUMER_IDLE_LIMIT_MS = 10_000;
const STATUS_EXPIRED = 408;

export type ReadStart = 'all' | 'last-per-subject' | { afterSequence: number } | { timeMs: number };

export interface ReadOptions {
  stream: string;
  subject: string;
  start: ReadStart;
  headersOnly?: boolean;
  signal?: AbortSignal;
}

export interface Delivery extends StoredMessage {
  /** It is the first since the reader began or fell behind. */
  opensBatch: boolean;
}

function deliveryOf(start: ReadStart): object {
  if (start === 'all') return { deliver_policy: 'all' };
  if (start === 'last-per-subject') return { deliver_policy: 'last_per_subject' };
  if ('timeMs' in start) return { deliver_policy: 'by_start_time', opt_start_time: new Date(start.timeMs) };
  return { deliver_policy: 'by_start_sequence', opt_start_seq: start.afterSequence + 1 };
}

/** Reads `$JS.ACK.[domain.account.]stream.consumer.attempt.sequence.delivery.time.pending[.more]`. */
function positionOf(reply: string) {
  const tokens = reply.split('.');
  const figures = tokens.slice(tokens.length === 9 ? 5 : 7).map(Number);
  const [sequence = 0, deliveryNumber = 0, storedAtNanos = 0, pending = 0] = figures;
  return { sequence, deliveryNumber, storedAtMs: storedAtNanos / 1e6, pending };
}

function createConsumer(session: Session, { stream, subject, start, headersOnly }: ReadOptions) {
  const config = {
    ...deliveryOf(start),
    filter_subject: subject,
    headers_only: headersOnly,
    ack_policy: 'none',
    mem_storage: true,
    num_replicas: 1,
    inactive_threshold: nanos(CONSUMER_IDLE_LIMIT_MS),
  };
  return callApi<ConsumerInfo>(session, `CONSUMER.CREATE.${stream}`, { stream_name: stream, config });
}

/**
 * Gives a stream's messages in order, and `caught-up` whenever there are no more for now. It ends when
 * `signal` aborts, and throws at the first doubt: the caller opens it again from where it got to.
 */
export async function* readStream(session: Session, options: ReadOptions): AsyncGenerator<Delivery | 'caught-up'> {
  const { nats, ended } = session;
  const { name, num_pending } = await createConsumer(session, options);
  const consumer = `${options.stream}.${name}`;
  const inbox = createInbox();
  const mailbox = new Mailbox<Msg>([ended, options.signal]);
  const subscription = nats.subscribe(`${inbox}.*`, { callback: (error, message) => error || mailbox.put(message) });
  const pull = JSON.stringify({ batch: BATCH, expires: nanos(PULL_EXPIRY_MS) });
  let [delivered, awaited, pulledAtMs, opensBatch, wasUnanswered] = [0, 0, 0, true, false];
  try {
    if (num_pending === 0) yield 'caught-up';
    while (!options.signal?.aborted) {
      if (awaited === 0) {
        [awaited, pulledAtMs] = [BATCH, Math.round(performance.now())];
        // The time in the subject tells which pull a status answers.
        nats.publish(`$JS.API.CONSUMER.MSG.NEXT.${consumer}`, pull, { reply: `${inbox}.${pulledAtMs}` });
      }
      const message = await mailbox.take(Math.max(1, pulledAtMs + PULL_OVERDUE_MS - performance.now()));
      if (options.signal?.aborted) return;
      if (!message && (wasUnanswered || ended.aborted)) throw new Error(`NATS stopped delivering ${options.stream}`);
      wasUnanswered = !message;
      if (!message) {
        awaited = 0;
        continue;
      }
      if (message.headers?.code === STATUS_EXPIRED) {
        const askedAtMs = Number(message.subject.slice(inbox.length + 1));
        if (askedAtMs === pulledAtMs) awaited = 0;
        opensBatch = performance.now() - askedAtMs > STALE_ANSWER_MS;
        // After a wait that long, the news that there was nothing more is stale.
        if (!opensBatch) yield 'caught-up';
        continue;
      }
      if (!message.reply) throw new Error(`NATS stopped delivering ${options.stream}: ${message.headers?.status}`);

      const { sequence, deliveryNumber, storedAtMs, pending } = positionOf(message.reply);
      if (deliveryNumber !== ++delivered) throw new Error(`a message of ${options.stream} was lost on the way`);
      const { subject, data, headers } = message;
      yield { subject, sequence, data, headers, storedAtMs, opensBatch };
      opensBatch = --awaited === 0;
      if (pending === 0) yield 'caught-up';
    }
  } finally {
    mailbox.close();
    subscription.unsubscribe();
    if (!nats.isClosed()) nats.publish(`$JS.API.CONSUMER.DELETE.${consumer}`, '', { reply: `${inbox}.0` });
  }
}

/** The last message of each subject that matches, in the order of the stream. */
export async function readLatest(session: Session, options: ReadOptions): Promise<StoredMessage[]> {
  const latest = new Map<string, StoredMessage>();
  for await (const message of readStream(session, options)) {
    if (message === 'caught-up') break;
    latest.delete(message.subject);
    latest.set(message.subject, message);
  }
  return [...latest.values()];
}
