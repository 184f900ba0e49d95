// Real requests through `tidegate run` at 7 pods, while the control plane fails in each of its ways.
// An outage lasts longer than the window, so a scaler that took silence for idleness would go to zero.
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectBus } from '@tidegate/bus';
import { connectTestBus } from '@tidegate/bus/testing';
import { listen } from '@tidegate/runtime';
import { eventually, quietLog, startNats, startNatsCluster } from '@tidegate/testing';
import { expect, it, onTestFinished } from 'vitest';
import { startRun } from './support/run.ts';
import { startShard } from './support/shards.ts';

const PODS = 7;
const CLIENTS = 28;
const OUTAGE_MS = 8000;
const APP = { namespace: 'default', name: 'app' };
const POLICY = ['--target', '2', '--window', '6s', '--max-scale', String(PODS)];
const PATIENT = { timeoutMs: 90_000, intervalMs: 200 };
const TEST_TIMEOUT_MS = 300_000;

function keepRequesting(run) {
  const load = { answered: 0, failures: [], isOn: true };
  const client = async () => {
    while (load.isOn) {
      const { status, body } = await run.get('/?ms=700').catch((error) => ({ status: 0, body: error.message }));
      if (status === 200) load.answered++;
      else load.failures.push(`${status} ${body}`) > 100 && Object.assign(load, { isOn: false });
    }
  };
  const done = Promise.all(Array.from({ length: CLIENTS }, client));
  const stop = () => Object.assign(load, { isOn: false }) && done;
  onTestFinished(async () => void (await stop()));
  return { load, stop };
}

async function startSystem(url, { runUrl = url, flags = [] } = {}) {
  const shards = [];
  const startShards = async () =>
    shards.push(...(await Promise.all(['a', 'b'].map((id) => startShard(url, id, flags)))));
  const stopShards = (signal) => Promise.all(shards.splice(0).map((shard) => shard.stop(signal)));
  const bus = connectBus({ nats: url.split(',') }, { name: 'test', log: quietLog });
  const following = new AbortController();
  onTestFinished(async () => {
    following.abort();
    await Promise.all([stopShards('SIGKILL'), bus.close()]);
  });
  await startShards();
  await eventually('the shards are ready', async () => (await bus.shards()).shards.length === 2, PATIENT);

  const run = await startRun(['--nats', runUrl, '--aggregators', '0', ...POLICY, ...flags]);
  const { load, stop } = keepRequesting(run);
  const replicas = () => run.pids(/^\S+ \S+local-app\.mjs/).sort();
  const isWhole = async () => {
    const { held, pods, readyReplicas } = await bus.explain(APP);
    return !held && readyReplicas === PODS && pods.filter(({ state }) => state === 'reporting').length === PODS;
  };
  await eventually('all pods are ready and report', isWhole, PATIENT);
  const pids = replicas();
  expect(pids).toHaveLength(PODS);

  const tooFew = [];
  void (async () => {
    for await (const event of bus.decisions.follow(APP, { from: 'time', timeMs: Date.now() }, following.signal)) {
      if (event.kind === 'decision' && event.decision.desiredReplicas < PODS) tooFew.push(event.decision.explanation);
    }
  })();

  return {
    bus,
    startShards,
    stopShards,
    /** Waits until an owner stores its work and hears every pod again; by then nothing may have been lost. */
    async expectUnharmedBy(fault) {
      const counts = () => Promise.all(shards.map((shard) => shard.metric('tidegate_aggregator_checkpoints_total')));
      const [saved, answered] = [`${await counts()}`, load.answered];
      await eventually(`checkpoints are saved after ${fault}`, async () => `${await counts()}` !== saved, PATIENT);
      await eventually(`all pods report after ${fault}`, isWhole, PATIENT);
      await eventually(`requests are answered after ${fault}`, () => load.answered > answered + CLIENTS);
      expect({ tooFew, failures: load.failures, pids: replicas() }, fault).toEqual({ tooFew: [], failures: [], pids });
    },
    /** A system that had merely frozen would have removed no pod either. */
    async expectToScaleDown() {
      await stop();
      await eventually('pods go once the load has', () => replicas().length < PODS, PATIENT);
    },
  };
}

/** Passes connections on to NATS. It can cut off the one that `tidegate run` gives its activator. */
async function startRelay(port) {
  const ofActivator = new Set<{ destroy(): void }>();
  let isCut = false;
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ])
      from
        .on('error', () => {})
        .on('close', () => to.destroy())
        .pipe(to);
    client.once('data', (greeting) => {
      if (!/"name":"[^"]*-run"/.test(greeting.toString())) return;
      if (isCut) client.destroy();
      else ofActivator.add(client);
    });
  });
  const bound = await listen(server, { host: '127.0.0.1', port: 0 }, 'the relay');
  onTestFinished(() => void server.close());
  return {
    url: `nats://127.0.0.1:${bound.port}`,
    async cutActivatorFor(durationMs) {
      expect(ofActivator.size).toBeGreaterThan(0);
      isCut = true;
      for (const client of ofActivator) client.destroy();
      await sleep(durationMs);
      isCut = false;
    },
  };
}

it('removes no pod and fails no request when the aggregators or the only NATS server restart', {
  timeout: TEST_TIMEOUT_MS,
}, async () => {
  const nats = await startNats();
  const other = await connectTestBus(nats.url);
  onTestFinished(() => other.close().then(nats.close));
  const relay = await startRelay(nats.port);
  const system = await startSystem(nats.url, { runUrl: relay.url });
  const registryWrites = await other.registryWrites();

  await system.stopShards('SIGKILL');
  await system.startShards();
  await system.expectUnharmedBy('the death of every aggregator');

  await relay.cutActivatorFor(OUTAGE_MS);
  await system.expectUnharmedBy("the activator's loss of NATS");

  await nats.kill();
  await sleep(OUTAGE_MS);
  await nats.restart();
  await system.expectUnharmedBy('an outage of NATS');
  expect(await other.registryWrites()).toBe(registryWrites);

  await nats.restart({ emptyStorage: true });
  await system.expectUnharmedBy("the loss of NATS's storage");
  await eventually('the registry is refilled', () => system.bus.registry.get(APP));

  await system.stopShards('SIGKILL');
  await nats.restart({ emptyStorage: true });
  await system.startShards();
  await system.expectUnharmedBy('the loss of the storage and of every aggregator');
  await system.expectToScaleDown();
});

it('removes no pod and fails no request when a cluster of three loses a leader', {
  timeout: TEST_TIMEOUT_MS,
}, async () => {
  const cluster = await startNatsCluster();
  const other = await connectTestBus(cluster.url);
  onTestFinished(() => other.close().then(cluster.close));
  const system = await startSystem(cluster.url, { flags: ['--nats-replicas', '3'] });

  const { streams } = await (await other.raw()).jetstreamManager();
  const all = await Promise.all(
    ['tidegate-decisions', 'KV_tidegate-registry', 'KV_tidegate-checkpoints'].map((name) => streams.info(name)),
  );
  expect(all.map(({ config }) => config.num_replicas)).toEqual([3, 3, 3]);
  await cluster.servers.get(all[0].cluster.leader).kill();
  await sleep(OUTAGE_MS);
  await system.expectUnharmedBy("the loss of the decision stream's leader");
  await system.expectToScaleDown();
});
