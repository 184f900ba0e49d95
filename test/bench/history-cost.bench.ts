// What keeping history adds to an aggregator's CPU.
//
// Two aggregators run at the same time, each on a NATS of its own and under the load of the `aggregator` benchmark,
// with signed reports. One has `--history-retention 0`. The other starts from days of stored history, with open pages
// of many ages, so it saves and files as it would after days of work. Whatever slows the machine slows both. Two
// processes differ even where they do the same, so there are several rounds, and they take turns to start first.
import { setTimeout as sleep } from 'node:timers/promises';
import { openCheckout, revisions, SECRET, startRig, THIS_CHECKOUT } from './aggregator/rig.ts';
import { playUsualPast } from './history/usual-past.ts';

/** As many as two aggregators, their servers and their senders can have on two cores. */
const REVISIONS = 1000;
/** The first is the fleet of the `aggregator` benchmark. History costs the same for a revision of any size. */
const FLEETS = [
  { pods: 10, rounds: 8 },
  { pods: 2, rounds: 1 },
  { pods: 0, rounds: 1 },
];
const PAST_DAYS = 4;
/** Each revision's open page has then been read and saved. */
const WARM_UP_MS = 85_000;
/** Two rounds of saves. */
const MEASURED_MS = 110_000;
const SCRAPE_INTERVAL_MS = 10_000;

async function measureOnce(checkout, pods, past, isKeeperFirst) {
  const startKeeper = () => startRig(checkout, revisions(REVISIONS, pods), past);
  const startPeer = () => startRig({ ...checkout, flags: ['--history-retention', '0'] }, revisions(REVISIONS, pods));
  const rigs = isKeeperFirst
    ? [await startKeeper(), await startPeer()]
    : [await startPeer(), await startKeeper()].reverse();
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
    return {
      keeper: rate('cpuSeconds', 0),
      peer: rate('cpuSeconds', 1),
      saves: rate('saves', 0),
      filings: rate('filings', 0),
    };
  } finally {
    await Promise.all(rigs.map((rig) => rig.close()));
  }
}

const past = await playUsualPast(PAST_DAYS);
console.log(
  '| Pods in each revision | CPU without | CPU with | Ratio | Each round | Saves a second | Filings a second |',
);
console.log(`|${'---|'.repeat(7)}`);
for (const { pods, rounds } of FLEETS) {
  const checkout = { ...(await openCheckout(THIS_CHECKOUT, pods || 2)), secret: SECRET };
  const results = [];
  for (let round = 0; round < rounds; round++) results.push(await measureOnce(checkout, pods, past, round % 2 === 0));
  const mean = (field) => results.reduce((sum, result) => sum + result[field], 0) / rounds;
  const cpu = ['peer', 'keeper'].map((who) => `${(100 * mean(who)).toFixed(1)}%`);
  const ratios = [
    (mean('keeper') / mean('peer')).toFixed(3),
    results.map(({ keeper, peer }) => (keeper / peer).toFixed(2)).join(', '),
  ];
  console.log(`| ${[pods, ...cpu, ...ratios, mean('saves').toFixed(1), mean('filings').toFixed(2)].join(' | ')} |`);
}
console.log('\nThe target is a ratio under 1.10.');
