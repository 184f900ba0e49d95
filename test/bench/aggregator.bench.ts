// What one aggregator spends on each report, at 300 and at 3,000 revisions of 10 pods.
//
// Every pod reports once a second through a real nats-server, with a load that varies by 5%. In each minute
// the load of a tenth of the revisions rises or falls by 30%, and the registry and the pods follow the decisions.
// Two processes get the same reports at the same time: `tidegate aggregator` with the default policy, and a
// subscriber that only decodes them. Each one's CPU time, user and system on all threads, is divided by the
// reports that it took. The aggregator starts from checkpoints that have learned for ten simulated minutes, and from
// days of stored history, so its windows, snapshots and pages have their full size throughout. Reports are signed and
// checked, as under the chart, and then the 3,000 revisions run again without signatures. Last, they are idle at zero,
// with no reports.
//
// TIDEGATE_BENCH_COMPARE names another built checkout, such as a release, to measure at 3,000 revisions as well.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startProcess } from '@tidegate/testing';
import { buildSync } from 'esbuild';
import { openCheckout, revisions, SECRET, startRig, THIS_CHECKOUT } from './aggregator/rig.ts';
import { playUsualPast } from './history/usual-past.ts';

const PODS = 10;
/** Long enough for the first falls in load to have removed pods, and for each revision's history to have been read. */
const WARM_UP_MS = 60_000;
/** Whole rounds of the 30 s in which each unchanged decision is repeated and each revision is saved. */
const MEASURED_MS = { small: 30_000, large: 60_000 };
const SCRAPE_INTERVAL_MS = 15_000;
/** Half of a week's page. */
const PAST_DAYS = 4;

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

async function measure(checkout, records, durationMs) {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-bench-'));
  const rig = await startRig(checkout, records, checkout === other ? undefined : past);
  const bare = await startBareSubscriber(rig.nats.url, folder);
  try {
    await sleep(WARM_UP_MS);
    const scrape = () => Promise.all([rig.totals(), bare.totals()]);
    const scrapes = [await scrape()];
    rig.rescaled.clear();
    for (let leftMs = durationMs; leftMs > 0; leftMs -= SCRAPE_INTERVAL_MS) {
      await sleep(Math.min(leftMs, SCRAPE_INTERVAL_MS));
      scrapes.push(await scrape());
    }

    const [before, after] = [scrapes[0], scrapes.at(-1)];
    const seconds = (after[0].atMs - before[0].atMs) / 1000;
    const rate = (field, who = 0) => (after[who][field] - before[who][field]) / seconds;
    const [micros, bareMicros] = [0, 1].map((who) => (1e6 * rate('cpuSeconds', who)) / rate('reports', who));
    const megabytes = Math.max(...scrapes.map(([totals]) => totals.megabytes));
    const rescaledPercent = (100 * rig.rescaled.size) / records.length / (seconds / 60);
    return { rate, micros, bareMicros, megabytes, rescaledPercent };
  } finally {
    await bare.stop();
    await rig.close();
    rmSync(folder, { recursive: true });
  }
}

const past = await playUsualPast(PAST_DAYS);
const unsigned = await openCheckout(THIS_CHECKOUT, PODS);
const ours = { ...unsigned, secret: SECRET };
const other = process.env.TIDEGATE_BENCH_COMPARE && (await openCheckout(process.env.TIDEGATE_BENCH_COMPARE, PODS));
const columns = new Map([
  ['300 revisions', await measure(ours, revisions(300, PODS), MEASURED_MS.small)],
  ['3,000 revisions', await measure(ours, revisions(3000, PODS), MEASURED_MS.large)],
  ['3,000, unsigned', await measure(unsigned, revisions(3000, PODS), MEASURED_MS.large)],
]);
if (other) columns.set('3,000, the other checkout', await measure(other, revisions(3000, PODS), MEASURED_MS.large));
const idle = await measure(ours, revisions(3000, 0), MEASURED_MS.large);

const row = (title, figureOf, target = '') =>
  console.log(`| ${title} | ${[...columns.values()].map(figureOf).join(' | ')} | ${target} |`);
const percent = ({ rate }) => `${(100 * rate('cpuSeconds')).toFixed(1)}%`;
console.log(`| | ${[...columns.keys()].join(' | ')} | Target |\n|---|${'---|'.repeat(columns.size)}---|`);
row('Reports accepted a second', ({ rate }) => rate('reports').toFixed(0), 'all: about 3,000 and 30,000');
row('Revisions rescaled a minute', ({ rescaledPercent }) => `${rescaledPercent.toFixed(1)}%`, '10%');
row('Decisions a second', ({ rate }) => rate('decisions').toFixed(0));
row('Of those, published', ({ rate }) => rate('published').toFixed(0));
row('Checkpoints a second', ({ rate }) => rate('checkpoints').toFixed(0));
row('Filings of history a second', ({ rate }) => rate('filings').toFixed(1));
row('CPU, of one core', percent, 'under 100%');
row('CPU for each report', ({ micros }) => `${micros.toFixed(1)} µs`, 'no higher at 3,000');
row('The same for the bare subscriber', ({ bareMicros }) => `${bareMicros.toFixed(1)} µs`);
row('Ratio', ({ micros, bareMicros }) => (micros / bareMicros).toFixed(2), 'at most 3, at 3,000');
row('Resident memory', ({ megabytes }) => `${megabytes.toFixed(0)} MB`, 'under 400 MB');
console.log(`\nA snapshot is ${ours.snapshot.length} bytes.`);
console.log(`3,000 revisions idle at zero take ${percent(idle)} of a core and ${idle.megabytes.toFixed(0)} MB.`);
console.log(`Every figure includes a scrape of the metrics each ${SCRAPE_INTERVAL_MS / 1000} s.`);
