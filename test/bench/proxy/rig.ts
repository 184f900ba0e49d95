// What the proxy benchmarks share. Linux only: they read /proc, and need nginx, wrk and taskset.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { connectBus } from '@tidegate/bus';
import { revisionRecord } from '@tidegate/protocol';
import { eventually, freePort, PROJECT_ROOT, quietLog, type Started, startNats, startProcess } from '@tidegate/testing';

const PROXY_CORE = '0';
const LOAD_CORE = '1';
const BIN = `${PROJECT_ROOT}node_modules/.bin/tidegate`;
const UNITS_MS = { us: 0.001, ms: 1, s: 1000 };

const script = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export interface RunningProxy {
  process: Started;
  pid: number;
  port: number;
  grpcPort: number;
  adminPort: number;
  /** From the launch to the first proxied reply. */
  startUpMs: number;
}

export interface Load {
  requests: number;
  failures: number;
  p50Ms: number;
  p99Ms: number;
}

/** User and system time of all of its threads. The kernel counts it in hundredths of a second. */
export function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

export function privateMb(pid: number): number {
  return (Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
}

/** Gives the result of `work`, and the most private memory seen while it ran. */
export async function withPeakMemory<T>(pid: number, work: Promise<T>): Promise<[T, number]> {
  let peakMb = privateMb(pid);
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, privateMb(pid));
  }, 100);
  return [await work.finally(() => clearInterval(sampler)), peakMb];
}

export const median = (values: number[]) => values.toSorted((one, other) => one - other)[values.length >> 1];

export function printTable(rows: (string | number)[][]): void {
  const [head, ...body] = rows;
  for (const row of [head, head.map(() => '---'), ...body]) console.log(`| ${row.join(' | ')} |`);
  console.log();
}

async function outputOf(command: string[]): Promise<string> {
  const { code, stdout, stderr } = await startProcess('taskset', ['-c', LOAD_CORE, ...command]).exited;
  if (code !== 0) throw new Error(`${command[0]} failed: ${stderr}${stdout}`);
  return stdout;
}

export async function wrk(port: number, path: string, seconds: number): Promise<Load> {
  const text = await outputOf([
    'wrk',
    '-t1',
    '-c64',
    `-d${seconds}s`,
    '--latency',
    '--timeout',
    '30s',
    `http://127.0.0.1:${port}${path}`,
  ]);
  const latencyMs = (percent: number) => {
    const [, amount, unit] = new RegExp(` ${percent}%\\s+([\\d.]+)(\\w+)`).exec(text) ?? [];
    return Number(amount) * UNITS_MS[unit];
  };
  const errors = `${/Socket errors:.*/.exec(text)} ${/(?<=3xx responses:).*/.exec(text)}`.match(/\d+/g) ?? [];
  return {
    requests: Number(/(\d+) requests in/.exec(text)?.[1]),
    failures: errors.reduce((sum, count) => sum + Number(count), 0),
    p50Ms: latencyMs(50),
    p99Ms: latencyMs(99),
  };
}

export async function grpcLoad(port: number, seconds: number): Promise<Load> {
  return JSON.parse(await outputOf([process.execPath, script('grpc-load.js'), String(port), String(seconds)]));
}

const answers = (port: number) =>
  new Promise((resolve) => {
    get({ host: '127.0.0.1', port, agent: false }, (reply) => resolve(reply.resume().statusCode === 200)).on(
      'error',
      () => resolve(false),
    );
  });

type Ports = Pick<RunningProxy, 'port' | 'grpcPort' | 'adminPort'>;

export async function startRig() {
  const nats = await startNats();
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-bench-'));
  const [appPort, appGrpcPort] = [await freePort(), await freePort()];
  const app = startProcess('taskset', [
    '-c',
    LOAD_CORE,
    process.execPath,
    script('app.js'),
    `${appPort}`,
    `${appGrpcPort}`,
  ]);
  const started = [app];
  await app.waitFor(/ready/);

  async function launch(commandFor: (ports: Ports) => string[] | Promise<string[]>): Promise<RunningProxy> {
    const ports = { port: await freePort(), grpcPort: await freePort(), adminPort: await freePort() };
    const command = await commandFor(ports);
    const startMs = performance.now();
    const process = startProcess('taskset', ['-c', PROXY_CORE, ...command]);
    started.push(process);
    await eventually(`${command[0]} answers`, () => answers(ports.port), { intervalMs: 4 });
    return { ...ports, process, pid: process.child.pid as number, startUpMs: performance.now() - startMs };
  }

  const sidecarFlags = ({ port, grpcPort, adminPort }: Ports) =>
    `--listen ${port} --upstream ${appPort} --listen ${grpcPort} --upstream ${appGrpcPort} --admin ${adminPort}
     --nats ${nats.url} --revision bench/app --pod app-1`.split(/\s+/);

  /** Registers the only revision, with one pod, and gives the command. Each route has a port here and one at the pod. */
  async function activatorFor(portsByRoute: Record<string, [number, number]>): Promise<string[]> {
    const entries = Object.entries(portsByRoute);
    const routes = entries.map(([route, [activatorPort]]) => ({ name: route, activatorPort }));
    const ports = Object.fromEntries(entries.map(([route, [, podPort]]) => [route, podPort]));
    const pods = [{ name: 'app-1', ready: true, host: '127.0.0.1', ports, problem: '' }];
    const bus = connectBus({ nats: [nats.url] }, { name: 'bench', log: quietLog });
    await bus.registry.put(revisionRecord({ namespace: 'bench', name: 'app', manager: 'KUBERNETES', routes, pods }));
    await bus.close();
    return [BIN, 'activator', '--nats', nats.url];
  }

  return {
    nats,
    sidecar: (command = BIN) => launch((ports) => [command, 'queue-proxy', ...sidecarFlags(ports)]),
    sidecarInImage: () =>
      launch((ports) => [
        process.execPath,
        '--max-semi-space-size=4',
        `${PROJECT_ROOT}packages/cli/dist/queue-proxy.js`,
        ...sidecarFlags(ports),
      ]),
    plain: () => launch(({ port }) => [process.execPath, script('plain-proxy.js'), `${port}`, `${appPort}`]),
    nginx: () =>
      launch((ports) => {
        writeFileSync(join(folder, 'nginx.conf'), nginxConfig(folder, ports, appPort, appGrpcPort));
        return ['nginx', '-e', 'stderr', '-c', join(folder, 'nginx.conf')];
      }),
    /** Its one pod is the app itself, so that the figures are the activator's alone. */
    activator: () =>
      launch(({ port, grpcPort }) => activatorFor({ http: [port, appPort], grpc: [grpcPort, appGrpcPort] })),
    /** A request waits for a port that refuses connections. Gives the time from the port's opening to the reply. */
    async lateOpeningMs(way: 'sidecar' | 'activator'): Promise<number> {
      const [port, latePort] = [await freePort(), await freePort()];
      const flags = `queue-proxy --listen ${port} --upstream ${latePort} --nats ${nats.url} --revision bench/late`;
      const command = way === 'sidecar' ? [BIN, ...flags.split(' ')] : await activatorFor({ http: [port, latePort] });
      const proxy = startProcess(command[0], command.slice(1));
      started.push(proxy);
      await proxy.waitFor(new RegExp(`[:"]${port}\\b`));
      const answered = answers(port);
      await sleep(800);
      const late = createServer((_, response) => response.end()).listen(latePort, '127.0.0.1');
      const openedMs = performance.now();
      if (!(await answered)) throw new Error('the request failed');
      const delayMs = performance.now() - openedMs;
      await proxy.stop('SIGKILL');
      late.close();
      return delayMs;
    },
    async close() {
      await Promise.all(started.map((each) => each.stop('SIGKILL')));
      await nats.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** One process that is its own worker, keeps its connections, logs nothing and holds a large reply in memory. */
function nginxConfig(folder: string, { port, grpcPort }: Ports, appPort: number, appGrpcPort: number): string {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${folder};`);
  return `daemon off; master_process off; pid ${folder}/nginx.pid; events { worker_connections 1024; }
    http {
      access_log off; keepalive_requests 100000000; proxy_buffers 8 16k; ${temporary.join(' ')}
      upstream app { server 127.0.0.1:${appPort}; keepalive 128; keepalive_requests 100000000; }
      upstream grpc { server 127.0.0.1:${appGrpcPort}; keepalive 128; keepalive_requests 100000000; }
      server {
        listen 127.0.0.1:${port};
        location / { proxy_pass http://app; proxy_http_version 1.1; proxy_set_header Connection ""; }
      }
      server { listen 127.0.0.1:${grpcPort} http2; location / { grpc_pass grpc://grpc; } }
    }`;
}
