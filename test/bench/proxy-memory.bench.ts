// The proxies' private memory (RssAnon, sampled ten times a second): first under floods, of which TIDEGATE_BENCH_FLOOD
// can name one to run alone. Then the sidecar's where it could grow: over a million requests,
// through a 1 GB upload to an app that reads 100 MB a second, and with NATS away under a light load. Each part has a new
// sidecar, started as users start it. Growth is the peak of the second half less the peak of the first.
// NATS is away for 10 seconds. TIDEGATE_BENCH_NATS_AWAY=10m runs that part alone, for that long.
import { once } from 'node:events';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, readValue, values } from '@tidegate/base';
import { connectTestBus } from '@tidegate/bus/testing';
import { eventually } from '@tidegate/testing';
import { runFloods } from './proxy/floods.ts';
import { printTable, privateMb, type RunningProxy, startRig, wrk } from './proxy/rig.ts';

const MOST_GROWTH_MB = 5;
const UPLOAD_MEGABYTES = 1000;
const LIGHT_LOAD_GAP_MS = 20;

const askedAway = process.env.TIDEGATE_BENCH_NATS_AWAY;
const askedFlood = process.env.TIDEGATE_BENCH_FLOOD;
const awayMs = readValue(values.duration({ minMs: 2000 }), askedAway ?? '10s', 'TIDEGATE_BENCH_NATS_AWAY');

async function millionRequests({ port }: RunningProxy): Promise<string> {
  let requests = 0;
  while (requests < 1_000_000) {
    const load = await wrk(port, '/', 5);
    if (load.failures > 0) throw new Error(`${load.failures} requests failed`);
    requests += load.requests;
  }
  return `${requests} requests`;
}

async function upload({ port }: RunningProxy): Promise<string> {
  const megabyte = Buffer.alloc(1e6);
  const outgoing = request({ host: '127.0.0.1', port, path: '/upload', method: 'PUT' });
  Readable.from(Array(UPLOAD_MEGABYTES).fill(megabyte)).pipe(outgoing);
  const received = Number(await text((await once(outgoing, 'response'))[0]));
  if (received !== UPLOAD_MEGABYTES * megabyte.length) throw new Error(`the app received ${received} bytes`);
  return `${received} bytes arrived`;
}

async function natsAway({ port }: RunningProxy): Promise<string> {
  await rig.nats.kill();
  let requests = 0;
  for (const endMs = performance.now() + awayMs; performance.now() < endMs; requests++) {
    const reply = await fetch(`http://127.0.0.1:${port}/`);
    if ((await reply.text()) !== 'Hello world\n') throw new Error(`a request got ${reply.status}`);
    await sleep(LIGHT_LOAD_GAP_MS);
  }
  return `${requests} requests, none failed`;
}

/** The sidecar is paused until the listener is back, so that the listener misses nothing. */
async function staleReports({ pid }: RunningProxy): Promise<number> {
  process.kill(pid, 'SIGSTOP');
  const awayUntilSeconds = Math.floor(Date.now() / 1000);
  await rig.nats.restart();
  const listener = await connectTestBus(rig.nats.url);
  const stamps: number[] = [];
  await listener.onReport(({ stat }) => stamps.push(stat.timestamp));
  process.kill(pid, 'SIGCONT');
  await eventually('it reports again', () => stamps.length >= 2);
  await listener.close();
  return stamps.filter((seconds) => seconds < awayUntilSeconds).length;
}

async function watch(title: string, sidecar: RunningProxy, work: (sidecar: RunningProxy) => Promise<string>) {
  const samples = [privateMb(sidecar.pid)];
  const sampler = setInterval(() => samples.push(privateMb(sidecar.pid)), 100);
  const outcome = await work(sidecar).finally(() => clearInterval(sampler));
  const middle = samples.length >> 1;
  const [first, second] = [samples.slice(0, middle), samples.slice(middle)].map((half) => Math.max(...half));
  const figures = [samples[0], first, second, second - first].map((megabytes) => `${megabytes.toFixed(1)} MB`);
  return [
    title,
    outcome,
    ...figures,
    `at most ${MOST_GROWTH_MB} MB: ${second - first <= MOST_GROWTH_MB ? 'met' : 'MISSED'}`,
  ];
}

async function runGrowth(): Promise<void> {
  const rows = [['Part', 'Outcome', 'At the start', 'Peak, first half', 'Peak, second half', 'Growth', 'Target']];
  const others = { 'A million requests': millionRequests, 'A 1 GB upload to a slow app': upload };
  for (const [title, work] of askedAway ? [] : Object.entries(others)) {
    const sidecar = await rig.sidecar();
    rows.push(await watch(title, sidecar, work));
    await sidecar.process.stop('SIGKILL');
  }
  const sidecar = await rig.sidecar();
  rows.push(await watch(`NATS away for ${formatDuration(awayMs)}`, sidecar, natsAway));
  printTable(rows);
  console.log(`Stale reports sent after NATS came back: ${await staleReports(sidecar)} (target: 0)`);
}

const rig = await startRig();
try {
  if (!askedAway) await runFloods(rig.nats.url, askedFlood);
  if (!askedFlood) await runGrowth();
} finally {
  await rig.close();
}
