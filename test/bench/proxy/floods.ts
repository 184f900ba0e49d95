// Each flood meets a new proxy, started as users start it, with no memory limit but the one that it assumes.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connectBus } from '@tidegate/bus';
import { revisionRecord } from '@tidegate/protocol';
import { eventually, freePort, PROJECT_ROOT, quietLog, startProcess } from '@tidegate/testing';
import { printTable, privateMb, withPeakMemory } from './rig.ts';

const BIN = `${PROJECT_ROOT}node_modules/.bin/tidegate`;
const HOST = '127.0.0.1';
/** A flood has had its full effect once no request has arrived or ended for this long. It covers two lost SYNs. */
const SETTLED_SECONDS = 8;
const MOST_MIB = { sidecar: 200, activator: 800 };

/** By the load's name in flood.js: what it is, and the sidecar's flags. */
const SIDECAR_FLOODS = {
  'slow-uploads': ['1,000 uploads of 8 MB, to an app that reads slowly'],
  'h2c-uploads': ['2,000 h2c uploads of 1 MB, to a stalled app'],
  'queued-posts': ['Limit 500, and 5,000 POSTs of 200 kB, to a stalled app', '--concurrency-limit=500'],
  'h2c-stalled-readers': ['2,000 HTTP/2 clients that stop reading'],
  'stalled-readers': ['2,000 HTTP/1.1 clients that stop reading'],
  'large-headers': ['2,000 requests with 60 kB of headers'],
  'h2c-large-headers': ['The same over HTTP/2'],
  'unfinished-headers': ['5,000 requests that stop after 60 kB of headers'],
  'large-pipelines': ['5 connections, each with 1,000 pipelined GETs with 60 kB of headers'],
  'many-pipelines': ['300 connections, each with 1,000 small pipelined GETs'],
  websockets: ['5,000 WebSockets', '--max-in-flight=5000'],
};

const script = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const mebibytes = (megabytes: number) => Math.round((megabytes * 1e6) / 2 ** 20);

async function startApp() {
  const ports = [await freePort(), await freePort()];
  const app = startProcess(process.execPath, [script('flooded-app.js'), ...ports.map(String)], { env: { HOST } });
  await app.waitFor(/ready/);
  return { ...app, ports };
}

async function mostChargedUntilSettled(admin: string): Promise<number> {
  let [mostBytes, counts] = [0, ''];
  for (let stillSeconds = 0; stillSeconds < SETTLED_SECONDS; await sleep(1000)) {
    const text = await (await fetch(`http://${admin}/metrics`)).text();
    const charges = [...text.matchAll(/^\w+_memory_used_bytes\S* (\d+)/gm)];
    mostBytes = Math.max(mostBytes, ...charges.map(([, bytes]) => Number(bytes)));
    const before = counts;
    counts = String(text.match(/^\w+_requests_(total|in_flight)\b.*/gm));
    stillSeconds = counts === before ? stillSeconds + 1 : 0;
  }
  return mostBytes;
}

/** @param meanwhile Runs at the height of the flood, and gives a remark. */
async function flood(kind: keyof typeof MOST_MIB, proxy, name: string, port: number, meanwhile = async () => '') {
  const admin = await proxy.addressOf('admin');
  const startMb = privateMb(proxy.child.pid);
  const load = startProcess(process.execPath, [script('flood.js'), name, HOST, String(port)]);
  async function observe() {
    await load.waitFor(/all are sent/, 120_000);
    return [await mostChargedUntilSettled(admin), await meanwhile(), await load.stop()] as const;
  }
  const [[chargedBytes, remark, { stdout }], peakMb] = await withPeakMemory(proxy.child.pid, observe());
  const ends = Object.entries(JSON.parse(stdout)).map(([end, count]) => `${count} ${end}`);
  const verdict = `under ${MOST_MIB[kind]}: ${mebibytes(peakMb) < MOST_MIB[kind] ? 'met' : 'MISSED'}`;
  const figures = [startMb, peakMb, chargedBytes / 1e6].map(mebibytes);
  return [[...ends, remark].filter(Boolean).join('; '), ...figures, verdict];
}

async function floodSidecar(natsUrl: string, name: string, flags: string[]) {
  const [app, port] = [await startApp(), await freePort()];
  const upstream = app.ports[name.startsWith('h2c') ? 1 : 0];
  const usual = `queue-proxy --listen ${port} --upstream ${upstream} --nats ${natsUrl} --revision bench/flooded`;
  const sidecar = startProcess(BIN, [...usual.split(' '), ...flags]);
  return flood('sidecar', sidecar, name, port).finally(() =>
    Promise.all([app.stop('SIGKILL'), sidecar.stop('SIGKILL')]),
  );
}

/** One revision at zero is flooded. Another, also at zero, then gets a request, and then a pod. */
async function floodActivator(natsUrl: string) {
  const [app, floodedPort, otherPort] = [await startApp(), await freePort(), await freePort()];
  const bus = connectBus({ nats: [natsUrl] }, { name: 'bench', log: quietLog });
  const register = (name: string, activatorPort: number, pods = []) =>
    bus.registry.put(
      revisionRecord({
        namespace: 'bench',
        name,
        manager: 'KUBERNETES',
        routes: [{ name: 'http', activatorPort }],
        pods,
      }),
    );
  await Promise.all([register('flooded', floodedPort), register('other', otherPort)]);
  const activator = startProcess(BIN, ['activator', '--nats', natsUrl]);
  const admin = `http://${await activator.addressOf('admin')}`;
  await eventually('it is ready', async () => (await fetch(`${admin}/readyz`)).ok);

  async function serveOther(): Promise<string> {
    const reply = fetch(`http://${HOST}:${otherPort}/`);
    const isHeld = async () =>
      (await (await fetch(`${admin}/metrics`)).text()).includes('queued{revision="bench/other"} 1');
    await eventually("the other revision's request is held", isHeld);
    await register('other', otherPort, [
      { name: 'pod', ready: true, host: HOST, ports: { http: app.ports[0] }, problem: '' },
    ]);
    return `another revision's request was held, and got ${(await reply).status}`;
  }
  return flood('activator', activator, 'held-posts', floodedPort, serveOther).finally(() =>
    Promise.all([app.stop('SIGKILL'), activator.stop('SIGKILL'), bus.close()]),
  );
}

/** @param only The name of one load. */
export async function runFloods(natsUrl: string, only?: string): Promise<void> {
  const rows = [['Proxy', 'Load', 'Requests', 'MiB at the start', 'Peak MiB', 'Charged to the budget', 'Target']];
  if (!only || only === 'held-posts') {
    rows.push(['Activator', '10,000 POSTs of 100 kB, held for one revision', ...(await floodActivator(natsUrl))]);
  }
  for (const [name, [title, ...flags]] of Object.entries(SIDECAR_FLOODS)) {
    if (!only || only === name) rows.push(['Sidecar', title, ...(await floodSidecar(natsUrl, name, flags))]);
  }
  printTable(rows);
}
