// Starts an aggregator on a NATS of its own, in the state that it would be in after days of work.
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { ShardBus } from '@tidegate/bus/shard';
import { fleetOf } from '@tidegate/protocol';
import { eventually, quietLog, startNats, startProcess } from '@tidegate/testing';
import { madeUpRevisions, steadyStat, watchRevisions } from '../../e2e/support/shards.ts';
import { seedPast } from '../history/usual-past.ts';
import { startCluster, varied } from './cluster.ts';
import { startSenders } from './senders.ts';

const LEARNING_SECONDS = 600;
const NOTHING = new Uint8Array();
export const SECRET = 'bench'.repeat(8);
export const THIS_CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

export const revisions = (count, pods) => madeUpRevisions(count, pods, () => ({ target: '10' }));

function learn({ createScaler, parsePolicy }, pods, load) {
  const [record] = revisions(1, pods);
  const scaler = createScaler(parsePolicy(record.annotations));
  let decision;
  for (let second = 1; second <= LEARNING_SECONDS; second++) {
    const nowMs = Date.now() - (LEARNING_SECONDS + 1 - second) * 1000;
    for (const { name } of record.pods) scaler.observe(steadyStat(name, second, varied(load)), nowMs);
    decision = scaler.decide(fleetOf(record), nowMs);
  }
  return { decision, snapshot: scaler.snapshot() };
}

/** The load at which the fleet is the right size, so that scale changes only where load moves. */
function fittingLoad(core, pods) {
  const loads = Array.from({ length: 21 }, (_, step) => 5 + step / 4);
  const fitting = loads.filter((load) => learn(core, pods, load).decision.recommendedReplicas === pods);
  return fitting[Math.floor(fitting.length / 2)];
}

/** Its snapshot comes from its own scaler, since an earlier release cannot read a later one's. */
export async function openCheckout(folder, pods) {
  const core = await import(pathToFileURL(resolve(folder, 'packages/core/dist/index.js')).href);
  const load = fittingLoad(core, pods);
  return { command: resolve(folder, 'packages/cli/bin/tidegate.js'), load, snapshot: learn(core, pods, load).snapshot };
}

async function seedCheckpoints(url, records, snapshot) {
  const ignore = () => undefined;
  const handlers = { reconnected: ignore, heard: ignore, status: ignore, explain: ignore, tap: ignore };
  const bus = new ShardBus({ nats: [url] }, { name: 'bench', log: quietLog }, handlers);
  await eventually('the buckets exist', () => bus.registry.live);
  const checkpoint = { holder: '', uid: '', savedAtMs: Date.now(), snapshot, decision: NOTHING, decisionSequence: 0 };
  for (let first = 0; first < records.length; first += 100) {
    await Promise.all(
      records.slice(first, first + 100).map((record) => bus.store.saveCheckpoint(record, checkpoint, 0)),
    );
  }
  await bus.close();
}

/** One scrape. Its own cost is part of the aggregator's, as it would be under Prometheus. */
async function totalsAt(admin) {
  const text = await (await fetch(`${admin}/metrics`)).text();
  const read = (name) => Number(new RegExp(`^${name} (.*)`, 'm').exec(text)?.[1] ?? 0);
  return {
    atMs: performance.now(),
    cpuSeconds: read('process_cpu_seconds_total'),
    megabytes: read('process_resident_memory_bytes') / 1e6,
    reports: read('tidegate_aggregator_reports_total'),
    decisions: read('tidegate_aggregator_decisions_total'),
    published: read('tidegate_aggregator_published_decisions_total'),
    checkpoints: read('tidegate_aggregator_checkpoints_total'),
    saves: read('tidegate_aggregator_history_writes_total{kind="save"}'),
    filings: read('tidegate_aggregator_history_writes_total{kind="filing"}'),
  };
}

/**
 * @param checkout From `openCheckout`, with a `secret` to sign reports and any further `flags`.
 * @param past From `playUsualPast`, for an aggregator that keeps history.
 */
export async function startRig({ command, load, snapshot, secret, flags = [] }, records, past) {
  const isBusy = records[0].pods.length > 0;
  const nats = await startNats();
  const watch = await watchRevisions(nats.url, records);
  if (isBusy) await seedCheckpoints(nats.url, records, snapshot);
  if (past) await seedPast(nats.url, records, past);
  const signatures = secret ? ['--report-secret', secret, '--require-signatures'] : [];
  const addresses = ['--nats', nats.url, '--admin', '127.0.0.1:0'];
  const shard = startProcess(command, ['aggregator', '--id', 'one', ...addresses, ...signatures, ...flags]);
  const admin = `http://${await shard.addressOf('admin')}`;
  await watch.ownedBy(['one']);
  const cluster = isBusy && startCluster(records, load, startSenders(nats.port, LEARNING_SECONDS + 1, secret), watch);
  return {
    nats,
    /** The revisions whose scale has changed. The reader clears it. */
    rescaled: cluster ? cluster.rescaled : new Set(),
    totals: () => totalsAt(admin),
    async close() {
      if (cluster) cluster.stop();
      await Promise.all([shard.stop('SIGKILL'), watch.close()]);
      await nats.close();
    },
  };
}
