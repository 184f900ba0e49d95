import { connectTestBus } from '@tidegate/bus/testing';
import { createClient } from '@tidegate/client';
import { eventually, startNats, startTidegate, tidegate } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { APP, FREE_PORTS } from './support/run.ts';

const MIB = 2 ** 20;
const accountOf = (mebibytes) => `
accounts { small: { jetstream: { max_file: ${mebibytes * MIB} }, users: [{ user: small, password: small }] } }
no_auth_user: small`;
const FULL = /JetStream's storage is full \(.+\)\. Give JetStream more room/;
const web = { namespace: 'shop', name: 'web' };

const unwrapped = ({ stdout, stderr }) => (stdout + stderr).replace(/\s+/g, ' ');

async function setUp(mebibytes = 300) {
  const nats = await startNats({ config: accountOf(mebibytes) });
  const other = await connectTestBus(nats.url);
  onTestFinished(async () => {
    await other.close();
    await nats.close();
  });
  const raw = await other.raw();
  const { streams } = await raw.jetstreamManager();

  function start(command, ...args) {
    const started = startTidegate([command, '--nats', nats.url, ...args]);
    onTestFinished(async () => void (await started.stop('SIGKILL')));
    return started;
  }

  async function startAggregator(id) {
    // These accounts never have room for history, which would be a problem of its own.
    const admin = await start('aggregator', '--id', id, '--history-retention', '0').addressOf('admin');
    const get = async (path) => {
      const response = await fetch(`http://${admin}${path}`);
      return `${response.status} ${await response.text()}`;
    };
    const untilReadiness = (pattern) =>
      eventually(`/readyz says ${pattern}`, async () => pattern.test(await get('/readyz')));
    return { get, untilReadiness };
  }

  return { raw, streams, start, startAggregator, command: (...args) => tidegate([...args, '--nats', nats.url]) };
}

test('with no room to make the streams, run and the commands say so, and it starts once there is room', async () => {
  const { streams, start, startAggregator, command } = await setUp();
  // The decision stream needs to reserve 256 MiB.
  await streams.add({ name: 'other', max_bytes: 100 * MIB });
  const aggregator = await startAggregator('a');
  await aggregator.untilReadiness(new RegExp(`^503 .*${FULL.source}`));
  expect(await aggregator.get('/metrics')).toContain('storage_problem{cause="full"} 1');
  const outcomes = await Promise.all([command('status'), command('explain', 'shop/web'), command('shards')]);
  for (const outcome of outcomes) expect(unwrapped(outcome)).toMatch(FULL);
  const run = start('run', '--json', '--aggregators', '0', ...FREE_PORTS, '--', ...APP);
  await run.waitFor(FULL);

  await streams.delete('other');
  await aggregator.untilReadiness(/^200 ok/);
  await run.waitFor(/"desiredReplicas"/);
  await run.waitFor(/no aggregator reports trouble/);
  await run.stop();
});

test('when writes fail for lack of room, everything names the cause, and no rollout is blocked', async () => {
  const { raw, streams, start, startAggregator, command } = await setUp(2);
  await streams.add({ name: 'tidegate-decisions', subjects: ['tidegate.decisions.>'] });
  // A decision that is not applied is repeated, so there is always a write to fail.
  await command('set', 'shop/web', '--min-scale', '1');
  const [aggregator, api] = await Promise.all([
    startAggregator('a'),
    start('gateway', '--api', '127.0.0.1:0', '--grpc', '127.0.0.1:0').addressOf('api'),
  ]);
  const client = createClient({ url: `http://${api}` });
  await eventually('it is decided', async () => (await client.listRevisions())[0].decision);

  await streams.add({ name: 'other' });
  const fill = (size) =>
    raw
      .jetstream()
      .publish('other', new Uint8Array(size))
      .then(Boolean, () => false);
  for (const size of [500_000, 10_000, 100]) while (await fill(size));
  await aggregator.untilReadiness(new RegExp(`^200 .*${FULL.source}`));
  const storageProblem = expect.stringMatching(FULL);
  expect(await client.listRevisions()).toMatchObject([{ shard: '', storageProblem }]);
  expect(await client.getRevision(web)).toMatchObject({ fresh: false, storageProblem });
  expect(await client.listShards()).toMatchObject({ shards: [{ id: 'a', storageProblem }] });
  for (const outcome of await Promise.all([command('status'), command('explain', 'shop/web'), command('shards')])) {
    expect(unwrapped(outcome)).toMatch(FULL);
    expect(unwrapped(outcome)).not.toContain('another aggregator');
  }
  await (await startAggregator('b')).untilReadiness(/^200 /);

  await streams.delete('other');
  await eventually('it is decided again', async () => (await client.getRevision(web)).fresh);
  await aggregator.untilReadiness(/^200 ok/);
  expect(await aggregator.get('/metrics')).toContain('storage_problem{cause="full"} 0');
  expect(unwrapped(await command('status'))).not.toContain('JetStream');
});

test('any other refusal is named, even where checkpoints are still stored', async () => {
  const { streams, startAggregator, command } = await setUp();
  const aggregator = await startAggregator('a');
  await aggregator.untilReadiness(/^200 ok/);
  await streams.update('tidegate-decisions', { max_msg_size: 10 });
  await command('set', 'shop/web');
  await aggregator.untilReadiness(/^200 Decisions cannot be stored/);
  for (const outcome of await Promise.all([command('status'), command('explain', 'shop/web')])) {
    expect(unwrapped(outcome)).toMatch(/message size exceeds maximum allowed\. Correct the limit/);
  }
  await streams.update('tidegate-decisions', { max_msg_size: -1 });
  await aggregator.untilReadiness(/^200 ok/);
});
