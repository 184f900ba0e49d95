// The library's ordered consumer reads ahead without bound, and passes over what the stream has dropped or lost
// without a word. So we fetch from a plain one. See "ordered consumer" in library-limits.test.ts.
import { AckPolicy, type Consumer, type ConsumerConfig, type ConsumerMessages, DeliverPolicy, nanos } from 'nats';
import type { Session } from '../link.ts';
import { inPlainWords } from './errors.ts';
import { ANSWER_PATIENCE_MS, type StoredMessage } from './streams.ts';

/** The most that is read ahead. */
const BATCH = 256;
/** How long a quiet stream goes without a check that the consumer is still there, and how long that check may take. */
const FETCH_EXPIRY_MS = 2000;
/** The server then removes the consumer of a reader that died or stalled. */
const CONSUMER_IDLE_LIMIT_MS = 10_000;
/**
 * nats-server 2.9 stores a message that is over the account's limit and then removes it, but goes on counting it as its
 * subject's last, and so as pending. One empty fetch may be a stall of ours; after this many, nothing will come.
 */
const MOST_EMPTY_FETCHES = 2;

type ReadStart = 'all' | 'last-per-subject' | { afterSequence: number } | { timeMs: number };

export interface ReadOptions {
  stream: string;
  subject: string;
  start: ReadStart;
  headersOnly?: boolean;
  /** How many messages to read ahead, for a caller that will stop early. */
  batch?: number;
  signal?: AbortSignal;
}

interface Delivery extends StoredMessage {
  /** Just before it, no fetch was waiting on the server. */
  opensBatch: boolean;
}

function deliveryOf(start: ReadStart): Partial<ConsumerConfig> {
  if (start === 'all') return { deliver_policy: DeliverPolicy.All };
  if (start === 'last-per-subject') return { deliver_policy: DeliverPolicy.LastPerSubject };
  return 'timeMs' in start
    ? { deliver_policy: DeliverPolicy.StartTime, opt_start_time: new Date(start.timeMs).toISOString() }
    : { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: start.afterSequence + 1 };
}

async function createConsumer({ nats }: Session, { stream, subject, start, headersOnly }: ReadOptions) {
  const { consumers } = await nats.jetstreamManager({ checkAPI: false, timeout: ANSWER_PATIENCE_MS });
  const info = await consumers.add(stream, {
    ...deliveryOf(start),
    filter_subject: subject,
    headers_only: headersOnly,
    ack_policy: AckPolicy.None,
    mem_storage: true,
    num_replicas: 1,
    inactive_threshold: nanos(CONSUMER_IDLE_LIMIT_MS),
  });
  return nats.jetstream({ timeout: FETCH_EXPIRY_MS }).consumers.getPullConsumerFor(info);
}

/**
 * Gives a stream's messages in order, and `caught-up` whenever there are no more for now. It ends when
 * `signal` aborts, and throws at the first doubt: the caller opens it again from where it got to.
 */
export async function* readStream(session: Session, options: ReadOptions): AsyncGenerator<Delivery | 'caught-up'> {
  const { stream, signal, batch: size = BATCH } = options;
  let consumer: Consumer | undefined;
  let batch: ConsumerMessages | undefined;
  let received = 0;
  let emptyFetches = 0;
  const stopBatch = () => batch?.stop();
  const endings = signal ? [session.ended, signal] : [session.ended];
  for (const ending of endings) ending.addEventListener('abort', stopBatch);
  try {
    consumer = await createConsumer(session, options);
    if ((await consumer.info(true)).num_pending === 0) yield 'caught-up';
    while (!signal?.aborted) {
      const receivedBefore = received;
      batch = await consumer.fetch({ max_messages: size, expires: FETCH_EXPIRY_MS });
      for await (const { subject, data, headers, info } of batch) {
        if (signal?.aborted) return;
        if (info.deliverySequence !== ++received) throw new Error(`a message of ${stream} was lost on the way`);
        const [sequence, storedAtMs] = [info.streamSequence, info.timestampNanos / 1e6];
        yield { subject, sequence, data, headers, storedAtMs, opensBatch: received === receivedBefore + 1 };
        if (info.pending === 0) yield 'caught-up';
      }
      emptyFetches = received === receivedBefore ? emptyFetches + 1 : 0;
      if (signal?.aborted || received === receivedBefore + size) continue;
      // A fetch ends in the same way whether there was no more, the consumer is gone or our own stall timed it out.
      const { delivered, num_pending } = await consumer.info();
      if (delivered.consumer_seq !== received) throw new Error(`a message of ${stream} was lost on the way`);
      const isMiscounted = options.start === 'last-per-subject' && emptyFetches >= MOST_EMPTY_FETCHES;
      if (num_pending === 0 || isMiscounted) yield 'caught-up';
    }
  } catch (error) {
    throw inPlainWords(error, session.nats);
  } finally {
    for (const ending of endings) ending.removeEventListener('abort', stopBatch);
    consumer?.delete().catch(() => {});
  }
}
