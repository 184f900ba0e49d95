import { eventually, quietLog, startNats } from '@tidegate/testing';
import { AckPolicy, connect, nanos } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { connectConsumerCounter } from './consumer-counts.ts';

async function startConsumer() {
  const server = await startNats();
  const nats = await connect({ servers: server.url });
  const counter = connectConsumerCounter({ nats: [server.url] }, { name: 'test', log: quietLog });
  onTestFinished(async () => {
    await Promise.all([counter.close(), nats.close()]);
    await server.close();
  });
  const { streams, consumers } = await nats.jetstreamManager({ timeout: 30_000 });
  await streams.add({ name: 'JOBS', subjects: ['jobs'] });
  const settings = { ack_policy: AckPolicy.Explicit, ack_wait: nanos(45_000), max_ack_pending: 7 };
  await consumers.add('JOBS', { durable_name: 'workers', ...settings });
  return { nats, consumers, count: () => counter.count('JOBS', 'workers', 30_000) };
}

test('a consumer tells its limits, and the workers that wait for a message', async () => {
  const { nats, count } = await startConsumer();
  expect(await count()).toMatchObject({ mostUnacknowledged: 7, ackWaitMs: 45_000, waitingPulls: 0, isPaused: false });
  nats.subscribe('worker');
  nats.publish('$JS.API.CONSUMER.MSG.NEXT.JOBS.workers', '1', { reply: 'worker' });
  await eventually('the pull is counted', async () => (await count()).waitingPulls === 1);
});

// Consumers can be paused from NATS 2.11, and only the run against the newest server is sure to have that.
test.runIf(process.env.TIDEGATE_TEST_NATS_VERSION)('a consumer tells that it is paused', async () => {
  const { consumers, count } = await startConsumer();
  await consumers.pause('JOBS', 'workers', new Date(Date.now() + 600_000));
  expect(await count()).toMatchObject({ isPaused: true });
});
