// Sidecars and activators in the test's own process, around a real NATS server and real sockets.
import { createServer, type RequestListener } from 'node:http';
import type { Server } from 'node:net';
import { startActivator } from '@tidegate/activator';
import { connectBus } from '@tidegate/bus';
import { reportKeyOf } from '@tidegate/bus/signature';
import { connectTestBus } from '@tidegate/bus/testing';
import { parsePolicy, type Stat } from '@tidegate/core';
import { type Report, revisionRecord } from '@tidegate/protocol';
import { startQueueProxy } from '@tidegate/queue-proxy';
import { listen, Metrics } from '@tidegate/runtime';
import { eventually, freePort, quietLog, startNats, type TestNats } from '@tidegate/testing';
import { afterAll, beforeAll, onTestFinished } from 'vitest';

export const HOST = '127.0.0.1';
/** With it the activator can prove itself to sidecars, as under the chart. */
const reportSecret = 'secret'.repeat(6);
export const WAYS = ['sidecar', 'activator'] as const;

export type Way = (typeof WAYS)[number];
export type App = RequestListener | Server | number;

export const annotationsOf = (policy: Record<string, string | number>) =>
  Object.fromEntries(Object.entries(policy).map(([key, value]) => [`tidegate.dev/${key}`, String(value)]));

/** Gives the app's port. A number is the port of an app that the test runs by itself. */
export async function serve(app: App, port = 0): Promise<number> {
  if (typeof app === 'number') return app;
  const server = typeof app === 'function' ? createServer({ maxHeaderSize: 128 * 1024 }, app) : app;
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (await listen(server, { host: HOST, port }, 'the app')).port;
}

/** The sum of the series whose line contains `text`. */
export function sumOf(exposition: string, text: string): number {
  const lines = exposition.split('\n').filter((line) => !line.startsWith('#') && line.includes(text));
  return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** Turns a rate back into the number of requests that the reports cover. */
export const total = (stats: Stat[], field: keyof Stat) =>
  Math.round(stats.reduce((sum, stat) => sum + (Number(stat[field]) * stat.periodMs) / 1000, 0));

function metered() {
  const metrics = new Metrics();
  return { metrics, metric: async (text: string) => sumOf(await metrics.metrics(), text) };
}

/** Starts one NATS server for the file. */
export function useStack() {
  let nats: TestNats;
  let bus;
  let listener;
  let revisions = 0;
  const heard: Report[] = [];

  beforeAll(async () => {
    nats = await startNats();
    bus = connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog });
    listener = await connectTestBus(nats.url);
    await listener.onReport((report) => heard.push(report));
    await bus.whenConnected();
  });
  afterAll(async () => {
    await Promise.all([bus.close(), listener.close()]);
    await nats.close();
  });

  async function newRevision(policy = {}) {
    const revision = { namespace: 'test', name: `app-${++revisions}` };
    const annotations = annotationsOf(policy);
    const port = await freePort();
    const routes = [{ name: 'http', activatorPort: port }];
    let pods = 0;
    const logged = [];
    const log = { ...quietLog, child: () => log, info: (fields, message) => logged.push({ ...fields, message }) };
    onTestFinished(async () => void (await bus.registry.delete(revision)));

    const route = (ready: { name: string; port: number }[], fields = {}) =>
      bus.registry.put(
        revisionRecord({
          ...revision,
          manager: 'KUBERNETES',
          annotations,
          routes,
          pods: ready.map(({ name, port }) => ({ name, ready: true, host: HOST, ports: { http: port }, problem: '' })),
          ...fields,
        }),
      );
    await route([]);

    return {
      revision,
      /** What its proxies have logged at the level `info`. */
      logged,
      /** The activators' port. */
      port,
      /** Tells activators which pods are ready. */
      route,
      reports: (source: 'SIDECAR' | 'ACTIVATOR') =>
        heard.filter(({ name, stat }) => name === revision.name && stat.source === source).map(({ stat }) => stat),

      /** A sidecar in front of each of `apps`, as the ports of one pod. */
      async addPod(apps: App | App[], listenPort = 0, settings = {}) {
        const name = `pod-${++pods}`;
        const upstreams = await Promise.all([apps].flat().map((app) => serve(app)));
        const { metrics, metric } = metered();
        const sidecar = await startQueueProxy({
          ports: upstreams.map((port) => ({
            listen: { host: HOST, port: listenPort },
            upstream: { host: HOST, port },
          })),
          revision,
          pod: name,
          settings: {
            ...parsePolicy(annotations),
            reportKey: reportKeyOf(reportSecret, revision.namespace),
            ...settings,
          },
          reporter: bus,
          log,
          metrics,
        });
        onTestFinished(() => sidecar.close());
        return { ...sidecar, name, port: sidecar.addresses[0].port, metric };
      },

      /** It serves every revision that there is. A second one needs another loopback address. */
      async addActivator(host = HOST, options = {}) {
        const { metrics, metric } = metered();
        const activator = await startActivator({
          bus,
          id: `activator-${host}`,
          host,
          reportSecret,
          log,
          metrics,
          ...options,
        });
        onTestFinished(() => activator.close(0));
        await eventually('it listens', () => activator.routes().some((route) => route.port === port));
        return { ...activator, metric };
      },
    };
  }

  /** One app, reached through its sidecar alone or through an activator too. */
  async function through(way: Way, app: App, policy = {}) {
    const revision = await newRevision(policy);
    const pod = await revision.addPod(app);
    await revision.route([pod]);
    const front = way === 'activator' ? await revision.addActivator() : pod;
    const untilMetric = (text: string, value: number) =>
      eventually(`${text} is ${value}`, async () => (await front.metric(text)) === value, { intervalMs: 5 });
    return {
      ...revision,
      pod,
      front,
      port: way === 'activator' ? revision.port : pod.port,
      untilMetric,
      /** Waits until the count is exactly 0 at every hop. */
      async untilEmpty() {
        await untilMetric('requests_in_flight', 0);
        await eventually('the sidecar is empty', async () => (await pod.metric('requests_in_flight')) === 0);
      },
    };
  }

  return { newRevision, through, natsUrl: () => nats.url, bus: () => bus };
}
