// History under real aggregators that stop, die, or cannot store it, and under a NATS cluster that loses a server.
import { connectTestBus } from '@tidegate/bus/testing';
import { Archive } from '@tidegate/history/reading';
import { eventually, startNats, startNatsCluster } from '@tidegate/testing';
import { expect, onTestFinished, test } from 'vitest';
import { keepReporting, madeUpRevisions, startShard, watchRevisions } from './support/shards.ts';

const PATIENT = { timeoutMs: 60_000, intervalMs: 250 };
const records = madeUpRevisions(1, 2, () => ({ target: '10', window: '6s' }));
const [app] = records;

/** Two pods, each with `load.inFlight` requests of 100 ms. */
async function setUp(starting = startNats(), settings = {}) {
  const nats = await starting;
  const watch = await watchRevisions(nats.url, records, settings);
  const load = { inFlight: 6 };
  const stopReporting = keepReporting(watch.bus, records, () => load.inFlight);
  onTestFinished(async () => {
    stopReporting();
    await watch.close();
    await nats.close();
  });
  const sinceMs = Date.now();
  const archive = new Archive(watch.bus);
  const known = async () => (await archive.history(app, { sinceMs })).steps.filter((step) => step.known);
  const knownSeconds = async () => (await known()).reduce((sum, step) => sum + step.knownSeconds, 0);
  return {
    nats,
    watch,
    load,
    sinceMs,
    known,
    knownSeconds,
    async start(id, flags = []) {
      const shard = await startShard(nats.url, id, flags);
      onTestFinished(async () => void (await shard.stop('SIGKILL')));
      return shard;
    },
    async recordsMore(seconds) {
      const before = await knownSeconds();
      await eventually(`${seconds} s more are known`, async () => (await knownSeconds()) >= before + seconds, PATIENT);
    },
    followsLoad(inFlight) {
      load.inFlight = inFlight;
      const isMet = () => watch.latest.get('shop/app-0')?.desiredReplicas >= (2 * inFlight) / 10;
      return eventually('the load is met', isMet, PATIENT);
    },
  };
}

test('through a stall, a crash and a handover, no second is counted twice and no gap is counted at all', async () => {
  const { start, watch, recordsMore, known, knownSeconds, sinceMs } = await setUp();
  const a = await start('a');
  await recordsMore(5);

  // It wakes to a backlog of reports on a time that its successor has recorded.
  a.child.kill('SIGSTOP');
  const b = await start('b');
  await recordsMore(8);
  a.child.kill('SIGCONT');
  await watch.ownedBy(['a', 'b']);

  await Promise.all([a.stop('SIGKILL'), b.stop('SIGKILL')]);
  const deadSinceMs = Date.now();
  await eventually('some seconds pass with no shard', () => Date.now() - deadSinceMs > 5000);
  const unwatchedMs = Date.now() - deadSinceMs;
  const c = await start('c');
  await recordsMore(3);

  // A save has just come, so only a last one can store the next seconds.
  const [before, savedAtMs] = [await knownSeconds(), Date.now()];
  await eventually('it has more to save', () => Date.now() - savedAtMs > 2500);
  await c.stop('SIGTERM');
  expect(await knownSeconds()).toBeGreaterThan(before);

  expect(await knownSeconds()).toBeLessThanOrEqual((Date.now() - sinceMs - unwatchedMs) / 1000);
  for (const { rps, readyReplicas } of await known()) {
    expect(rps).toBeLessThan(125);
    expect(readyReplicas).toBe(2);
  }
});

test('with no room for history, scaling goes on and the shard says so, until it is given a size that fits', async () => {
  const config = `accounts { small: { jetstream: { max_file: ${300 * 2 ** 20} }, users: [{ user: u, password: p }] } }\nno_auth_user: u`;
  const { start, watch, followsLoad, recordsMore } = await setUp(startNats({ config }));
  const tooLarge = await start('a');
  const problem = await eventually(
    'it says so',
    async () => (await watch.bus.shards()).shards[0]?.historyProblem,
    PATIENT,
  );
  expect(problem).toMatch(/^History is not being stored, but scaling goes on: .*full.*lower --history-size/);
  await tooLarge.waitFor(/History is not being stored/);
  expect(await tooLarge.metric('tidegate_aggregator_history_problem{cause="full"}')).toBe(1);
  const readiness = await fetch(`${tooLarge.admin}/readyz`);
  expect([readiness.status, await readiness.text()]).toEqual([200, expect.stringContaining(problem)]);
  await followsLoad(30);

  await tooLarge.stop('SIGTERM');
  await start('a', ['--history-size', '20Mi']);
  await recordsMore(3);
  expect((await watch.bus.shards()).shards[0].historyProblem).toBeUndefined();
});

test('while its stream never answers, decisions are not held up, and the minutes are stored afterwards', async () => {
  const { nats, start, watch, followsLoad, recordsMore, known } = await setUp();
  const shard = await start('a');
  await recordsMore(3);
  const other = await connectTestBus(nats.url);
  onTestFinished(() => other.close());
  const { streams } = await (await other.raw()).jetstreamManager();
  await streams.update('tidegate-history-open', { no_ack: true });

  await shard.waitFor(/History is not being stored.*did not answer/, PATIENT.timeoutMs);
  await followsLoad(30);
  expect(await shard.metric('tidegate_aggregator_failed_writes_total')).toBe(0);

  await streams.update('tidegate-history-open', { no_ack: false });
  await eventually('it is well again', async () => !(await watch.bus.shards()).shards[0]?.historyProblem, PATIENT);
  await eventually('the burst is there', async () => (await known()).some(({ peakRps }) => peakRps > 500), PATIENT);
});

test('a cluster of three loses the server that leads history, and no answer has less than the one before', async () => {
  const scene = await setUp(startNatsCluster(), { natsReplicas: 3 });
  const { nats, start, followsLoad, known, knownSeconds, sinceMs } = scene;
  const answers = [];
  const recordsBurst = async (inFlight) => {
    await followsLoad(inFlight);
    const isThere = async () => {
      answers.push(await knownSeconds());
      return (await known()).some(({ peakConcurrency }) => peakConcurrency > 1.5 * inFlight);
    };
    await eventually(`the burst of ${inFlight} is there`, isThere, PATIENT);
  };
  await start('a', ['--nats-replicas', '3']);
  await recordsBurst(30);

  const other = await connectTestBus(nats.url);
  onTestFinished(() => other.close());
  const { streams } = await (await other.raw()).jetstreamManager();
  const shelves = await Promise.all(
    ['open', 'minutes', 'weeks', 'totals'].map((shelf) => streams.info(`tidegate-history-${shelf}`)),
  );
  expect(shelves.map(({ config }) => config.num_replicas)).toEqual([3, 3, 3, 3]);
  await nats.servers.get(shelves[0].cluster.leader).kill();
  await eventually('it is answered for again', async () => answers.push(await knownSeconds()), PATIENT);
  await recordsBurst(90);

  expect(answers).toEqual(answers.toSorted((a, b) => a - b));
  expect(answers.at(-1)).toBeLessThanOrEqual((Date.now() - sinceMs) / 1000);
});

test('a retention of 0 stores nothing', async () => {
  const { start, watch, followsLoad } = await setUp();
  const shard = await start('a', ['--history-retention', '0']);
  await followsLoad(30);
  await shard.stop('SIGTERM');
  expect(await watch.bus.history.retentionMs()).toBe(0);
});
