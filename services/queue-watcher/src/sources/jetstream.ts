import { quote } from '@tidegate/base';
import { type ConsumerCounts, connectConsumerCounter } from '@tidegate/bus/consumers';
import type { OpenServer, Reading } from '../source.ts';

/** Each name becomes one token of a subject, so it may hold no dot or wildcard. */
const PATH = /^([^\s.*>/\\%]+)\/([^\s.*>/\\%]+)$/;

function stateOf({ isPaused, mostUnacknowledged, waitingPulls, ackWaitMs }: ConsumerCounts): Reading['state'] {
  const state = { inFlightMayWait: true, idleWorkers: waitingPulls, ackWaitMs };
  if (isPaused) return { ...state, limit: 'is paused', mostWorkers: 0 };
  if (mostUnacknowledged === undefined) return state;
  return { ...state, limit: `has a max_ack_pending of ${mostUnacknowledged}`, mostWorkers: mostUnacknowledged };
}

/** `nats://HOST:PORT/STREAM/CONSUMER`, or `tls://`. */
export const open: OpenServer = ({ url: server }, { log, timeoutMs, natsFiles }) => {
  const natsCreds = server.username ? undefined : natsFiles.natsCreds;
  const settings = { ...(server.protocol === 'tls:' && natsFiles), natsCreds, nats: [server.href] };
  const counter = connectConsumerCounter(settings, { name: 'queue-watcher', log });
  return {
    reader(path) {
      const [, stream, consumer] = PATH.exec(path) ?? [];
      if (!stream || !consumer) throw new Error(`the path must be STREAM/CONSUMER, not ${quote(path)}`);
      return async () => {
        const counts = await counter.count(stream, consumer, timeoutMs);
        const { pending, unacknowledged, deliveries } = counts;
        // A redelivery is work again, so it counts as one job ending and another arriving.
        return {
          ready: pending,
          inFlight: unacknowledged,
          arrivedTotal: deliveries + pending,
          completedTotal: deliveries - unacknowledged,
          state: stateOf(counts),
        };
      };
    },
    close: () => counter.close(),
  };
};
