// The sidecar and the activator beside nginx (one worker, keep-alive upstream) and a plain node:http proxy.
// Each proxy has core 0 to itself; the load and the app share core 1. There are 64 connections (gRPC: 64 calls over 4),
// with counting and NATS on. After a warm-up the proxies take turns, so that a noisy moment hits them alike, and each
// figure is the median of the rounds. CPU is the process's user and system time; memory is its peak RssAnon.
// The sidecar is started as users start it, through node_modules/.bin/tidegate.
//
// TIDEGATE_BENCH_COMPARE names another built checkout, such as a release. Taking turns cannot resolve a few percent,
// so its sidecar and ours then share core 0 and are loaded at the same moment, freshly launched for each round.
import { resolve } from 'node:path';
import {
  cpuMs,
  grpcLoad,
  type Load,
  median,
  printTable,
  type RunningProxy,
  startRig,
  withPeakMemory,
  wrk,
} from './proxy/rig.ts';

const SIDECAR = 'sidecar';
const SIDE_BY_SIDE = { rounds: 7, seconds: 5 };

interface Workload {
  title: string;
  warmUpSeconds: number;
  rounds: number;
  seconds: number;
  proxies: string[];
  run(proxy: RunningProxy, seconds: number): Promise<Load>;
}

const WORKLOADS: Workload[] = [
  {
    title: '12-byte replies',
    warmUpSeconds: 4,
    rounds: 3,
    seconds: 3,
    proxies: ['nginx', 'node:http', SIDECAR, "sidecar, the image's command", 'activator'],
    run: ({ port }, seconds) => wrk(port, '/', seconds),
  },
  {
    title: '64 KB replies',
    warmUpSeconds: 3,
    rounds: 1,
    seconds: 3,
    proxies: ['nginx', 'node:http', SIDECAR, 'activator'],
    run: ({ port }, seconds) => wrk(port, '/large', seconds),
  },
  {
    title: 'Unary gRPC',
    warmUpSeconds: 3,
    rounds: 1,
    seconds: 3,
    proxies: ['nginx', SIDECAR, 'activator'],
    run: ({ grpcPort }, seconds) => grpcLoad(grpcPort, seconds),
  },
];

async function trial(proxy: RunningProxy, { run, seconds }: Workload) {
  const beforeMs = cpuMs(proxy.pid);
  const [load, memoryMb] = await withPeakMemory(proxy.pid, run(proxy, seconds));
  if (load.failures > 0) throw new Error(`${load.failures} of ${load.requests} requests failed`);
  const cpuUs = ((cpuMs(proxy.pid) - beforeMs) * 1000) / load.requests;
  return { ...load, memoryMb, cpuUs, perSecond: load.requests / seconds };
}

async function compare(workload: Workload, proxies: Map<string, RunningProxy>) {
  const trials = new Map(workload.proxies.map((name) => [name, [] as Awaited<ReturnType<typeof trial>>[]]));
  for (const name of workload.proxies) await workload.run(proxies.get(name), workload.warmUpSeconds);
  for (let round = 0; round < workload.rounds; round++) {
    for (const [name, results] of trials) results.push(await trial(proxies.get(name), workload));
  }
  const figure = (name: string, field: string) => median(trials.get(name).map((result) => result[field]));
  const peakMb = (name: string) => Math.max(...trials.get(name).map(({ memoryMb }) => memoryMb));
  printTable([
    [workload.title, 'CPU per request', 'Times nginx', 'Requests a second', 'p50', 'p99', 'Private memory'],
    ...workload.proxies.map((name) => [
      name,
      `${figure(name, 'cpuUs').toFixed(1)} µs`,
      (figure(name, 'cpuUs') / figure('nginx', 'cpuUs')).toFixed(2),
      Math.round(figure(name, 'perSecond')),
      `${figure(name, 'p50Ms').toFixed(1)} ms`,
      `${figure(name, 'p99Ms').toFixed(1)} ms`,
      `${peakMb(name).toFixed(1)} MB`,
    ]),
  ]);
}

async function sideBySide(workload: Workload, otherCommand: string): Promise<string[]> {
  const rounds = [];
  for (let round = 0; round < SIDE_BY_SIDE.rounds; round++) {
    const pair = [await rig.sidecar(), await rig.sidecar(otherCommand)];
    await Promise.all(pair.map((proxy) => workload.run(proxy, 2 * workload.warmUpSeconds)));
    rounds.push(await Promise.all(pair.map((proxy) => trial(proxy, { ...workload, seconds: SIDE_BY_SIDE.seconds }))));
    await Promise.all(pair.map((proxy) => proxy.process.stop('SIGKILL')));
  }
  const ratios = (field: string) => rounds.map(([ours, other]) => ours[field] / other[field]);
  const cpu = ratios('cpuUs');
  const range = `${Math.min(...cpu).toFixed(2)} to ${Math.max(...cpu).toFixed(2)}`;
  return [workload.title, median(cpu).toFixed(2), range, median(ratios('memoryMb')).toFixed(2)];
}

const rig = await startRig();
try {
  const delays = [];
  for (const way of ['sidecar', 'activator'] as const)
    delays.push([way, `${Math.round(await rig.lateOpeningMs(way))} ms`]);
  printTable([['A port that opens 800 ms late', 'From its opening to the reply'], ...delays]);

  const launchers = {
    nginx: rig.nginx,
    'node:http': rig.plain,
    [SIDECAR]: rig.sidecar,
    "sidecar, the image's command": rig.sidecarInImage,
    activator: rig.activator,
  };
  const proxies = new Map<string, RunningProxy>();
  const startUpMs = new Map<string, number>();
  for (const [name, launch] of Object.entries(launchers)) {
    const times = [];
    for (let count = 0; count < 5; count++) {
      await proxies.get(name)?.process.stop('SIGKILL');
      proxies.set(name, await launch());
      times.push(proxies.get(name).startUpMs);
    }
    startUpMs.set(name, median(times));
  }
  printTable([
    ['Start-up', 'To the first proxied reply'],
    ...[...startUpMs].map(([name, ms]) => [name, `${Math.round(ms)} ms`]),
  ]);

  for (const workload of WORKLOADS) await compare(workload, proxies);

  if (process.env.TIDEGATE_BENCH_COMPARE) {
    await Promise.all([...proxies.values()].map((proxy) => proxy.process.stop('SIGKILL')));
    const otherCommand = resolve(process.env.TIDEGATE_BENCH_COMPARE, 'packages/cli/bin/tidegate.js');
    const rows = [['Our sidecar over the other', 'CPU per request', 'Range of the rounds', 'Private memory']];
    for (const workload of WORKLOADS) rows.push(await sideBySide(workload, otherCommand));
    printTable(rows);
  }
} finally {
  await rig.close();
}
