// What keeping history adds to an aggregator's CPU.
//
// Two aggregators run at the same time, each on a NATS of its own and under the load of the `aggregator` benchmark,
// with signed reports. One has `--history-retention 0`. The other starts from days of stored history, with open pages
// of every age, so it saves and files as it would after days of work. Whatever slows the machine slows both.
import { setTimeout as sleep } from 'node:timers/promises';
import { openCheckout, revisions, SECRET, startRig, THIS_CHECKOUT } from './aggregator/rig.ts';
import { playUsualPast } from './history/usual-past.ts';

/** As many as two aggregators, their servers and their senders can have on two cores. */
const REVISIONS = 1000;
const PAST_DAYS = 4;
/** Each revision's open page has then been read, and filed if it was overdue. */
const WARM_UP_MS = 70_000;
const MEASURED_MS = 110_000;
const SCRAPE_INTERVAL_MS = 10_000;

async function measure(pods, past) {
  const checkout = { ...(await openCheckout(THIS_CHECKOUT, pods || 2)), secret: SECRET };
  const rigs = await Promise.all([
    startRig(checkout, revisions(REVISIONS, pods), past),
    startRig({ ...checkout, flags: ['--history-retention', '0'] }, revisions(REVISIONS, pods)),
  ]);
  try {
    await sleep(WARM_UP_MS);
    const scrape = () => Promise.all(rigs.map((rig) => rig.totals()));
    const before = await scrape();
    let after = before;
    for (let leftMs = MEASURED_MS; leftMs > 0; leftMs -= SCRAPE_INTERVAL_MS) {
      await sleep(SCRAPE_INTERVAL_MS);
      after = await scrape();
    }
    const rate = (field, who) =>
      (1000 * (after[who][field] - before[who][field])) / (after[who].atMs - before[who].atMs);
    const [keeping, bare] = [0, 1].map((who) => 100 * rate('cpuSeconds', who));
    const cpu = [`${bare.toFixed(1)}%`, `${keeping.toFixed(1)}%`, (keeping / bare).toFixed(3)];
    const memory = `${after[1].megabytes.toFixed(0)} and ${after[0].megabytes.toFixed(0)} MB`;
    console.log(
      `| ${[pods, ...cpu, rate('saves', 0).toFixed(1), rate('filings', 0).toFixed(2), memory].join(' | ')} |`,
    );
  } finally {
    await Promise.all(rigs.map((rig) => rig.close()));
  }
}

const past = await playUsualPast(PAST_DAYS);
console.log('| Pods in each revision | CPU without | CPU with | Ratio | Saves a second | Filings a second | Memory |');
console.log(`|${'---|'.repeat(7)}`);
for (const pods of [10, 2, 0]) await measure(pods, past);
console.log('\nThe target is a ratio under 1.10.');
