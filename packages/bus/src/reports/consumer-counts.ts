import { ErrorCode, type NatsError } from 'nats';
import { Link, type LinkOptions } from '../connection/link.ts';
import type { NatsSettings } from '../connection/settings.ts';

const PING_INTERVAL_MS = 5000;

export interface ConsumerCounts {
  /** Not yet delivered. */
  pending: number;
  /** Delivered, or waiting to be delivered again, and not acknowledged. */
  unacknowledged: number;
  /** Deliveries ever made, repeats included. */
  deliveries: number;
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
      return {
        pending: info.num_pending,
        unacknowledged: info.num_ack_pending,
        deliveries: info.delivered.consumer_seq,
      };
    },
    close: () => link.close(),
  };
}
