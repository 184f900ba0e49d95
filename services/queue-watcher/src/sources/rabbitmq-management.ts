import { quote, SECOND_MS } from '@tidegate/base';
import type { Reading } from '../source.ts';
import type { JsonApi } from './json-api.ts';
import { recentPeak } from './recent-peak.ts';

/** How often RabbitMQ gathers its figures by default. Asking at each poll would only load it. */
const GATHERING_MS = 5 * SECOND_MS;
const REFRESH_MS = GATHERING_MS / 2;

/** Without a choice of columns, the answer lists every consumer. */
const COLUMNS = 'name,type,arguments,exclusive_consumer_tag,messages_ready,messages_unacknowledged,message_stats';

interface QueueInfo {
  name?: string;
  type?: string;
  arguments?: { 'x-single-active-consumer'?: boolean };
  exclusive_consumer_tag?: string | null;
  /** These are missing until the queue's figures have first been gathered. */
  messages_ready?: number;
  messages_unacknowledged?: number;
  message_stats?: { publish?: number; ack?: number; deliver_no_ack?: number; get_no_ack?: number };
}

function limitOf(queue: QueueInfo): Reading['state'] {
  if (queue.arguments?.['x-single-active-consumer']) return { limit: 'has a single active consumer', mostWorkers: 1 };
  return queue.exclusive_consumer_tag ? { limit: 'has an exclusive consumer', mostWorkers: 1 } : {};
}

function readingOf(queue: QueueInfo): Reading {
  if (queue.type === 'stream') throw new Error('a stream keeps the messages that were read, so it tells no backlog');
  const { messages_ready: ready = 0, messages_unacknowledged: inFlight } = queue;
  if (inFlight === undefined) return { ready, inFlight: 0, state: { inFlightHidden: true, ...limitOf(queue) } };
  const { publish = 0, ack = 0, deliver_no_ack = 0, get_no_ack = 0 } = queue.message_stats ?? {};
  return {
    ready,
    inFlight,
    arrivedTotal: publish,
    completedTotal: ack + deliver_no_ack + get_no_ack,
    // What a consumer has prefetched is no work for another.
    state: { inFlightMayWait: true, ...limitOf(queue) },
  };
}

/** Gives the function that adds the management API's figures for one queue to the number that is ready now. */
export function managementReader(api: JsonApi, virtualHost: string, queue: string) {
  const path = `/api/queues/${encodeURIComponent(virtualHost)}/${encodeURIComponent(queue)}?columns=${COLUMNS}`;
  let latest: { reading: Reading; atMs: number } | undefined;
  const recentReady = recentPeak(GATHERING_MS + REFRESH_MS);

  async function gathered(): Promise<Reading> {
    if (latest && performance.now() - latest.atMs < REFRESH_MS) return latest.reading;
    const { status, body } = await api.call<QueueInfo>(path);
    if (status === 401 || status === 403) {
      throw new Error(`the management API answered HTTP ${status}; the user needs the tag monitoring or management`);
    }
    if (body?.name !== queue) throw new Error(`the management API answered HTTP ${status} without ${quote(queue)}`);
    latest = { reading: readingOf(body), atMs: performance.now() };
    return latest.reading;
  }

  return async (readyNow: number): Promise<Reading> => {
    // A message that was taken since the figures were gathered is not yet in flight there, so it stays ready.
    const ready = recentReady(readyNow);
    const reading = await gathered();
    return { ...reading, ready: Math.max(ready, reading.ready) };
  };
}
