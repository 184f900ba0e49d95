import { ErrorCode, millis, type NatsError } from 'nats';
import { Link, type LinkOptions } from '../connection/link.ts';
import type { NatsSettings } from '../connection/settings.ts';

const PING_INTERVAL_MS = 5000;
/** What a report's field can hold. */
const LONGEST_ACK_WAIT_MS = 2 ** 32 - 1;

export interface ConsumerCounts {
  /** Not yet delivered. */
  pending: number;
  /** Delivered, or waiting to be delivered again, and not acknowledged. */
  unacknowledged: number;
  /** Deliveries ever made, repeats included. */
  deliveries: number;
  /** Requests for messages that are not yet filled. */
  waitingPulls: number;
  /** Nothing is delivered while this many are unacknowledged. */
  mostUnacknowledged: number | undefined;
  ackWaitMs: number;
  isPaused: boolean;
}

export interface ConsumerCounter {
  /** The names must be single tokens of a subject. */
  count(stream: string, consumer: string, timeoutMs: number): Promise<ConsumerCounts>;
  close(): Promise<void>;
}

const CAUSES: Record<string, string> = {
  [ErrorCode.NoResponders]: 'JetStream is not enabled for this account',
  [ErrorCode.Timeout]: 'JetStream did not answer',
};

/** Reads the counters of somebody else's JetStream consumers. It needs only `$JS.API.CONSUMER.INFO.>`. */
export function connectConsumerCounter(settings: NatsSettings, options: LinkOptions): ConsumerCounter {
  const link = new Link(settings, options, PING_INTERVAL_MS);
  return {
    async count(stream, consumer, timeoutMs) {
      const { nats } = await link.requireSession(timeoutMs);
      // Its check of the account would need another permission.
      const { consumers } = await nats.jetstreamManager({ checkAPI: false, timeout: timeoutMs });
      const info = await consumers.info(stream, consumer).catch((cause: NatsError) => {
        throw new Error(cause.api_error?.description ?? CAUSES[cause.code] ?? cause.message, { cause });
      });
      // During an election a replica may answer, and only the leader knows what is pending.
      if (info.cluster && !info.cluster.leader) throw new Error('the consumer has no leader');
      const { max_ack_pending = 0, ack_wait = 0 } = info.config;
      return {
        pending: info.num_pending,
        unacknowledged: info.num_ack_pending,
        deliveries: info.delivered.consumer_seq,
        waitingPulls: info.num_waiting,
        mostUnacknowledged: max_ack_pending > 0 ? max_ack_pending : undefined,
        ackWaitMs: Math.min(millis(ack_wait), LONGEST_ACK_WAIT_MS),
        isPaused: info.paused === true,
      };
    },
    close: () => link.close(),
  };
}
