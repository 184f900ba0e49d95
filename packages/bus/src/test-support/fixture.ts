import { eventually, quietLog, startNats } from '@tidegate/testing';
import { onTestFinished } from 'vitest';
import { connectBus } from '../bus.ts';
import { ShardBus } from '../shards/shard-bus.ts';
import { connectTestBus } from './index.ts';

export const web = { namespace: 'shop', name: 'web' };
export const api = { namespace: 'shop', name: 'api.v2' };

const bytes = new Uint8Array();
export const checkpoint = {
  holder: 'one',
  uid: '',
  savedAtMs: 1,
  snapshot: bytes,
  decision: bytes,
  decisionSequence: 0,
};

export function busFor(url: string, settings = {}) {
  const bus = connectBus({ nats: url.split(','), ...settings }, { name: 'test', log: quietLog });
  onTestFinished(() => bus.close());
  return bus;
}

export async function serverFor(config = '') {
  const server = await startNats({ config });
  onTestFinished(() => server.close());
  return server;
}

/** An aggregator's bus, which makes the streams. */
export async function shardOn({ url }, handlers = {}, settings = {}) {
  const ignored = Object.fromEntries(
    ['reconnected', 'heard', 'status', 'explain', 'tap'].map((name) => [name, () => {}]),
  );
  const bus = new ShardBus(
    { nats: url.split(','), ...settings },
    { name: 'test', log: quietLog },
    { ...ignored, ...handlers },
  );
  onTestFinished(() => bus.close());
  await eventually('it is ready', () => bus.registry.live);
  return bus;
}

/** A server, a bus and a stand-in for an aggregator, all closed when the test ends. */
export async function setUp() {
  const server = await serverFor();
  const other = await connectTestBus(server.url);
  onTestFinished(() => other.close());
  return { server, other, bus: busFor(server.url) };
}
