// How quickly the past is answered for, with 3,000 revisions that each have 35 days of history.
//
// The history is a simulation: one revision's 35 days go through the real scaler, recorder and filing, and its pages
// are copied to all 3,000 on a real nats-server. A real aggregator then decides for them all, two pods each, and goes
// on saving and filing. Each question goes to a real gateway over HTTP, about a revision that has not been asked about
// before, and is timed until its answer has been parsed. The peer only fetches another revision's pages of the 35 days
// from NATS. The dashboard is opened in Chromium with an empty cache, and timed until it says what needs attention.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS, figure } from '@tidegate/base';
import { connectBus } from '@tidegate/bus';
import { createClient } from '@tidegate/client';
import { quietLog, startTidegate } from '@tidegate/testing';
import { chromium } from 'playwright-core';
import { openCheckout, revisions, startRig, THIS_CHECKOUT } from './aggregator/rig.ts';
import { playPast, playUsualPast } from './history/usual-past.ts';

const [REVISIONS, PODS, DAYS] = [3000, 2, 35];
/** Each revision's open page has then been read and saved. */
const WARM_UP_MS = 60_000;
const ROUNDS = { one: 20, all: 9 };
/** About as fast as a person can go from one revision to the next. */
const PAUSE_MS = 1000;
/** Size depends on how often scale changes, which depends on the size of the fleet. */
const OTHER_PEAKS = { quiet: 10, busy: 300 };
const OTHER_DAYS = 3;

const records = revisions(REVISIONS, PODS);
const unasked = records.map(({ namespace, name }) => ({ namespace, name })).sort(() => Math.random() - 0.5);

/** @param prepare Gives what `ask` is given, and is not timed. */
async function timesOf(rounds, ask, prepare = async () => unasked.pop()) {
  const timesMs = [];
  for (let round = 0; round < rounds; round++) {
    const subject = await prepare();
    await sleep(PAUSE_MS);
    const startedMs = performance.now();
    await ask(subject);
    timesMs.push(performance.now() - startedMs);
  }
  timesMs.sort((a, b) => a - b);
  return { medianMs: timesMs[Math.floor(rounds / 2)], slowestMs: timesMs.at(-1) };
}

function requireThat(isTrue, what) {
  if (!isTrue) throw new Error(`the answer is wrong: expected ${what}`);
}

async function openOverview(page, url) {
  await page.goto(url);
  await page
    .getByRole('heading', { name: /All is well|needs? attention/ })
    .first()
    .waitFor();
}

const past = await playUsualPast(DAYS);
const rig = await startRig(await openCheckout(THIS_CHECKOUT, PODS), records, past);
const gateway = startTidegate(['gateway', '--nats', rig.nats.url, '--api', '127.0.0.1:0', '--grpc', '127.0.0.1:0']);
const bus = connectBus({ nats: [rig.nats.url] }, { name: 'bench', log: quietLog });
const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
try {
  const url = `http://${await gateway.addressOf('api')}`;
  const client = createClient({ url });
  const weeks = [...past.filed.pages.values()].flatMap(({ name }) => (name.shelf === 'weeks' ? [name] : []));
  const history = (options) => async (revision) => {
    const { steps } = await client.getHistory(revision, options);
    requireThat(steps.filter(({ known }) => known).length > 0.9 * steps.length, 'known steps');
  };
  const savings = async (filter, count) =>
    requireThat((await client.getSavings(filter)).revisions.length === count, count);
  const newTab = async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    return browser.newPage();
  };
  await sleep(WARM_UP_MS);
  // Linux then forgets the peak of memory that writing 35 days in a minute has made.
  writeFileSync(`/proc/${rig.nats.pid}/clear_refs`, '5');

  const peer = await timesOf(ROUNDS.one, (revision) =>
    Promise.all(weeks.map((name) => bus.history.read({ ...name, revision }))),
  );
  console.log('| Question | Median | Slowest | Against the peer | Target |\n|---|---|---|---|---|');
  const row = (title, { medianMs, slowestMs }, target = '') => {
    const figures = [`${medianMs.toFixed(0)} ms`, `${slowestMs.toFixed(0)} ms`, (medianMs / peer.medianMs).toFixed(1)];
    console.log(`| ${[title, ...figures, target].join(' | ')} |`);
  };
  const one = async (title, ask) => row(title, await timesOf(ROUNDS.one, ask), 'under 200 ms');
  row("The peer: one revision's pages", peer);
  await one('History of a day', history({}));
  await one('History of 35 days', history({ since: '35d' }));
  await one('The same by ten minutes', history({ since: '35d', step: '10m' }));
  await one('The decision of 20 days ago', (revision) => client.getDecisionAt(revision, '20d'));
  await one('The decision of a minute ago', (revision) => client.getDecisionAt(revision, '1m'));
  await one('Savings of one revision', (revision) => savings(revision, 1));
  row('Savings of all', await timesOf(ROUNDS.all, () => savings({}, REVISIONS)));
  row("The dashboard's overview", await timesOf(ROUNDS.all, (page) => openOverview(page, url), newTab), 'under 2 s');

  const { changes } = await client.getHistory(unasked.pop(), { since: '3d', until: '2d' });
  console.log(
    `\nA usual revision, with ${changes.length} changes a day, takes ${figure(Math.round(past.bytes / 1000))} KB.`,
  );
  const diskMegabytes = Number.parseInt(
    execFileSync('du', ['-s', '--block-size=1000000', rig.nats.storage], { encoding: 'utf8' }),
    10,
  );
  const peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${rig.nats.pid}/status`, 'utf8'))[1]);
  console.log(
    `NATS has ${figure(diskMegabytes)} MB on disk, and has had at most ${Math.round(peakKilobytes * 1.024e-3)} MB in memory.`,
  );
} finally {
  await Promise.all([browser.close(), gateway.stop(), bus.close()]);
  await rig.close();
}

for (const [name, peak] of Object.entries(OTHER_PEAKS)) {
  const { pages } = await playPast(OTHER_DAYS * DAY_MS, peak);
  const bytesOn = (shelf) =>
    [...pages.values()].reduce((sum, page) => sum + (page.name.shelf === shelf ? page.data.length : 0), 0);
  const bytes = (bytesOn('weeks') * DAYS) / OTHER_DAYS + bytesOn('minutes') + bytesOn('open');
  console.log(
    `A ${name} one, with ${peak} in flight at the height of the day, would take ${figure(Math.round(bytes / 1000))} KB, going by ${OTHER_DAYS} days.`,
  );
}
