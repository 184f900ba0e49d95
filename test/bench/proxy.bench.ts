// The sidecar and the activator beside nginx (one worker, keep-alive upstream), a plain node:http proxy and the last
// release's sidecar.
// Each proxy has core 0 to itself; the load and the app share core 1. There are 64 connections (gRPC: 64 calls over 4),
// with counting and NATS on. After a warm-up the proxies take turns, so that a noisy moment hits them alike, and each
// figure is the median of the rounds. CPU is the process's user and system time; memory is its peak RssAnon.
// The sidecar is started as users start it, through node_modules/.bin/tidegate.
//
// Taking turns cannot resolve a few percent, so on small replies the released sidecar and ours also share core 0 and are
// loaded at the same moment, freshly launched for each round.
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
import { releasedCommand } from './support/release.ts';

const SIDECAR = 'sidecar';
const RELEASED = 'released sidecar';
const STARTS = 7;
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
    proxies: ['nginx', 'node:http', RELEASED, SIDECAR, 'activator'],
    run: ({ port }, seconds) => wrk(port, '/', seconds),
  },
  {
    title: '64 KB replies',
    warmUpSeconds: 4,
    rounds: 3,
    seconds: 3,
    proxies: ['nginx', 'node:http', RELEASED, SIDECAR, 'activator'],
    run: ({ port }, seconds) => wrk(port, '/large', seconds),
  },
  {
    title: 'Unary gRPC',
    // It gets a third of the requests a second, and V8 optimises by their number.
    warmUpSeconds: 12,
    rounds: 3,
    seconds: 3,
    proxies: ['nginx', RELEASED, SIDECAR, 'activator'],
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

type Launchers = Record<string, () => Promise<RunningProxy>>;

/** The median for each, in the order given. They take turns here too. */
async function startUpTimes(launchers: Launchers): Promise<string[]> {
  const timesMs = Object.values(launchers).map((): number[] => []);
  for (let round = 0; round < STARTS; round++) {
    for (const [index, launch] of Object.values(launchers).entries()) {
      const proxy = await launch();
      timesMs[index].push(proxy.startUpMs);
      await proxy.process.stop('SIGKILL');
    }
  }
  return timesMs.map((each) => `${Math.round(median(each))} ms`);
}

async function compareStartUps(launchers: Launchers): Promise<void> {
  const columns = [['To the first proxied reply', ...(await startUpTimes(launchers))]];
  if (extraCertificates) {
    process.env.NODE_EXTRA_CA_CERTS = extraCertificates;
    columns.push(['With NODE_EXTRA_CA_CERTS', ...(await startUpTimes(launchers))]);
    delete process.env.NODE_EXTRA_CA_CERTS;
  }
  printTable(['Start-up', ...Object.keys(launchers)].map((name, row) => [name, ...columns.map((cells) => cells[row])]));
}

const released = releasedCommand();
// Node reads these certificates before any program's first line. A pod has none, so they get a column of their own.
const extraCertificates = process.env.NODE_EXTRA_CA_CERTS;
delete process.env.NODE_EXTRA_CA_CERTS;

const rig = await startRig();
try {
  const delays = [];
  for (const way of ['sidecar', 'activator'] as const)
    delays.push([way, `${Math.round(await rig.lateOpeningMs(way))} ms`]);
  printTable([['A port that opens 800 ms late', 'From its opening to the reply'], ...delays]);

  const launchers = {
    nginx: rig.nginx,
    'node:http': rig.plain,
    [RELEASED]: () => rig.sidecar(released),
    [SIDECAR]: rig.sidecar,
    "sidecar, the image's command": rig.sidecarInImage,
    activator: rig.activator,
  };
  await compareStartUps(launchers);

  const proxies = new Map<string, RunningProxy>();
  for (const name of WORKLOADS[0].proxies) proxies.set(name, await launchers[name]());
  for (const workload of WORKLOADS) await compare(workload, proxies);

  await Promise.all([...proxies.values()].map((proxy) => proxy.process.stop('SIGKILL')));
  printTable([
    ['The sidecar over the released one', 'CPU per request', 'Range of the rounds', 'Private memory'],
    await sideBySide(WORKLOADS[0], released),
  ]);
} finally {
  await rig.close();
}
