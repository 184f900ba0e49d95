// What one aggregator spends on each report, at 300 and at 3,000 revisions of 10 pods.
//
// Every pod reports once a second through a real nats-server, with a load that varies by 5%. In each minute
// the load of a tenth of the revisions rises or falls by 30%, and the registry and the pods follow the decisions.
// Two processes get the same reports at the same time: `tidegate aggregator` with the default policy, and a
// subscriber that only decodes them. Each one's CPU time, user and system on all threads, is divided by the
// reports that it took. The aggregator starts from checkpoints with ten simulated minutes of history, so its
// windows and snapshots have their full size throughout. Reports are signed and checked, as under the chart, and
// then the 3,000 revisions run again without signatures. Last, they are idle at zero, with no reports.
//
// TIDEGATE_BENCH_COMPARE names another built checkout, such as a release, to measure at 3,000 revisions as well.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { ShardBus } from '@tidegate/bus/shard';
import { fleetOf } from '@tidegate/protocol';
import { eventually, quietLog, startNats, startProcess } from '@tidegate/testing';
import { buildSync } from 'esbuild';
import { madeUpRevisions, steadyStat, watchRevisions } from '../e2e/support/shards.ts';
import { startCluster, varied } from './aggregator/cluster.ts';
import { startSenders } from './aggregator/senders.ts';

const PODS = 10;
const HISTORY_SECONDS = 600;
/** Long enough for the first falls in load to have removed pods. */
const WARM_UP_MS = 40_000;
/** Whole rounds of the 30 s in which each unchanged decision is repeated and each revision is saved. */
const MEASURED_MS = { small: 30_000, large: 60_000 };
const SCRAPE_INTERVAL_MS = 15_000;
const IDLE_MS = 5000;
const NOTHING = new Uint8Array();
const SECRET = 'bench'.repeat(8);
const POLICY = { target: '10' };

const revisions = (count, pods = PODS) => madeUpRevisions(count, pods, () => POLICY);

function history({ createScaler, parsePolicy }, load) {
  const [record] = revisions(1);
  const scaler = createScaler(parsePolicy(record.annotations));
  let verdict;
  for (
    let second = 1, nowMs = Date.now() - HISTORY_SECONDS * 1000;
    second <= HISTORY_SECONDS;
    second++, nowMs += 1000
  ) {
    for (const { name } of record.pods) scaler.observe(steadyStat(name, second, varied(load)), nowMs);
    verdict = scaler.decide(fleetOf(record), nowMs);
  }
  return { verdict, snapshot: scaler.snapshot() };
}

/** The load at which the fleet is the right size, so that scale changes only where load moves. */
function fittingLoad(core) {
  const loads = Array.from({ length: 21 }, (_, step) => 5 + step / 4);
  const fitting = loads.filter((load) => history(core, load).verdict.recommendedReplicas === PODS);
  return fitting[Math.floor(fitting.length / 2)];
}

/** Its history comes from its own scaler, since an earlier release cannot read a later one's snapshot. */
async function openCheckout(folder) {
  const core = await import(pathToFileURL(resolve(folder, 'packages/core/dist/index.js')).href);
  const load = fittingLoad(core);
  return { command: resolve(folder, 'packages/cli/bin/tidegate.js'), load, snapshot: history(core, load).snapshot };
}

async function startAggregator({ command, secret }, url) {
  const signatures = secret ? ['--report-secret', secret, '--require-signatures'] : [];
  const shard = startProcess(command, [
    'aggregator',
    '--nats',
    url,
    '--id',
    'one',
    '--admin',
    '127.0.0.1:0',
    ...signatures,
  ]);
  return { ...shard, admin: `http://${await shard.addressOf('admin')}` };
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

/** Bundled, as the aggregator is, so that neither pays for a loader. */
async function startBareSubscriber(url, folder) {
  const outfile = join(folder, 'bare-subscriber.mjs');
  const entryPoints = [fileURLToPath(new URL('aggregator/bare-subscriber.ts', import.meta.url))];
  const banner = { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" };
  buildSync({ entryPoints, outfile, banner, bundle: true, platform: 'node', format: 'esm', conditions: ['source'] });
  const bare = startProcess(process.execPath, [outfile, url]);
  const [, port] = await bare.waitFor(/totals at port (\d+)/);
  return { ...bare, totals: async () => (await fetch(`http://127.0.0.1:${port}`)).json() };
}

/** One scrape. Its own cost is part of the aggregator's, as it would be under Prometheus. */
async function totalsOf(shard) {
  const text = await (await fetch(`${shard.admin}/metrics`)).text();
  const read = (name) => Number(new RegExp(`^${name} (.*)`, 'm').exec(text)[1]);
  return {
    atMs: performance.now(),
    cpuSeconds: read('process_cpu_seconds_total'),
    megabytes: read('process_resident_memory_bytes') / 1e6,
    reports: read('tidegate_aggregator_reports_total'),
    decisions: read('tidegate_aggregator_decisions_total'),
    published: read('tidegate_aggregator_published_decisions_total'),
    checkpoints: read('tidegate_aggregator_checkpoints_total'),
  };
}

async function measure(checkout, records, durationMs) {
  const isBusy = records[0].pods.length > 0;
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-bench-'));
  const nats = await startNats();
  const watch = await watchRevisions(nats.url, records);
  const bare = await startBareSubscriber(nats.url, folder);
  if (isBusy) await seedCheckpoints(nats.url, records, checkout.snapshot);
  const shard = await startAggregator(checkout, nats.url);
  let cluster;
  try {
    await watch.ownedBy(['one']);
    if (isBusy)
      cluster = startCluster(
        records,
        checkout.load,
        startSenders(nats.port, HISTORY_SECONDS + 1, checkout.secret),
        watch,
      );
    await sleep(isBusy ? WARM_UP_MS : IDLE_MS);
    const scrape = () => Promise.all([totalsOf(shard), bare.totals()]);
    const scrapes = [await scrape()];
    cluster?.rescaled.clear();
    for (let leftMs = durationMs; leftMs > 0; leftMs -= SCRAPE_INTERVAL_MS) {
      await sleep(Math.min(leftMs, SCRAPE_INTERVAL_MS));
      scrapes.push(await scrape());
    }

    const [before, after] = [scrapes[0], scrapes.at(-1)];
    const seconds = (after[0].atMs - before[0].atMs) / 1000;
    const rate = (field, who = 0) => (after[who][field] - before[who][field]) / seconds;
    const [micros, bareMicros] = [0, 1].map((who) => (1e6 * rate('cpuSeconds', who)) / rate('reports', who));
    const megabytes = Math.max(...scrapes.map(([totals]) => totals.megabytes));
    const rescaledPercent = (100 * (cluster?.rescaled.size ?? 0)) / records.length / (seconds / 60);
    return { rate, micros, bareMicros, megabytes, rescaledPercent };
  } finally {
    cluster?.stop();
    await Promise.all([shard.stop('SIGKILL'), bare.stop(), watch.close()]);
    await nats.close();
    rmSync(folder, { recursive: true });
  }
}

const unsigned = await openCheckout(fileURLToPath(new URL('../..', import.meta.url)));
const ours = { ...unsigned, secret: SECRET };
const other = process.env.TIDEGATE_BENCH_COMPARE && (await openCheckout(process.env.TIDEGATE_BENCH_COMPARE));
const columns = new Map([
  ['300 revisions', await measure(ours, revisions(300), MEASURED_MS.small)],
  ['3,000 revisions', await measure(ours, revisions(3000), MEASURED_MS.large)],
  ['3,000, unsigned', await measure(unsigned, revisions(3000), MEASURED_MS.large)],
]);
if (other) columns.set('3,000, the other checkout', await measure(other, revisions(3000), MEASURED_MS.large));
const idle = await measure(ours, revisions(3000, 0), IDLE_MS);

const row = (title, figureOf, target = '') =>
  console.log(`| ${title} | ${[...columns.values()].map(figureOf).join(' | ')} | ${target} |`);
const percent = ({ rate }) => `${(100 * rate('cpuSeconds')).toFixed(1)}%`;
console.log(`| | ${[...columns.keys()].join(' | ')} | Target |\n|---|${'---|'.repeat(columns.size)}---|`);
row('Reports accepted a second', ({ rate }) => rate('reports').toFixed(0), 'all: about 3,000 and 30,000');
row('Revisions rescaled a minute', ({ rescaledPercent }) => `${rescaledPercent.toFixed(1)}%`, '10%');
row('Decisions a second', ({ rate }) => rate('decisions').toFixed(0));
row('Of those, published', ({ rate }) => rate('published').toFixed(0));
row('Checkpoints a second', ({ rate }) => rate('checkpoints').toFixed(0));
row('CPU, of one core', percent, 'under 100%');
row('CPU for each report', ({ micros }) => `${micros.toFixed(1)} µs`, 'no higher at 3,000');
row('The same for the bare subscriber', ({ bareMicros }) => `${bareMicros.toFixed(1)} µs`);
row('Ratio', ({ micros, bareMicros }) => (micros / bareMicros).toFixed(2), 'at most 3, at 3,000');
row('Resident memory', ({ megabytes }) => `${megabytes.toFixed(0)} MB`, 'under 400 MB');
console.log(`\nA snapshot is ${ours.snapshot.length} bytes.`);
console.log(`3,000 revisions idle at zero take ${percent(idle)} of a core and ${idle.megabytes.toFixed(0)} MB,`);
console.log(`including one scrape of their metrics in ${IDLE_MS / 1000} s.`);
