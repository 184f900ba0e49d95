// An activator and sidecars, each a process of its own, in front of apps of which one fails fast.
import { once } from 'node:events';
import { status } from '@grpc/grpc-js';
import { eventually } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { keepAliveAgent, open, send, steadyLoad, times } from './support/clients.ts';
import { grpcApp, grpcClient } from './support/grpc.ts';
import { activatorProcess, sidecarProcess } from './support/processes.ts';
import { serve, total, useStack } from './support/stack.ts';

const { newRevision, natsUrl } = useStack();

const GOOD_MS = 10;
const CLIENTS = 8;
/** Enough requests for a share to mean something. */
const SAMPLE = 150;

/** For each protocol, an app that is told how to answer, and a client of it. */
const PROTOCOLS = {
  http: {
    app: (answer) => serve((_, response) => answer((fails) => response.writeHead(fails ? 500 : 200).end())),
    client(port: number) {
      const agent = keepAliveAgent();
      return () => send(port, { agent });
    },
  },
  grpc: {
    app: (answer) =>
      grpcApp({ say: (_, reply) => answer((fails) => reply(fails ? { code: status.INTERNAL } : null, '')) }),
    client(port: number) {
      const { call } = grpcClient(port);
      return () => call('say', 'x').then(() => ({}));
    },
  },
};

test.each([
  { protocol: 'http', count: 4, limit: 0 },
  { protocol: 'grpc', count: 2, limit: 1 },
])(
  'of $count $protocol pods with a limit of $limit, one that fails fast gets a trickle until it recovers or all fail',
  async ({ protocol, count, limit }) => {
    const { port, route, revision, reports } = await newRevision({ 'concurrency-limit': limit });
    const apps = times(count, () => ({ fails: false, requests: 0 }));
    const flags = `--revision test/${revision.name} --concurrency-limit ${limit}`;
    const pods = await Promise.all(
      apps.map(async (app, index) => {
        const appPort = await PROTOCOLS[protocol].app((reply) => {
          app.requests++;
          if (app.fails) reply(true);
          else setTimeout(reply, GOOD_MS, false);
        });
        return sidecarProcess(natsUrl(), appPort, flags, `pod-${index}`);
      }),
    );
    await route(pods);
    const activator = await activatorProcess(natsUrl());

    /**
     * Of the next requests. A share of 1 is an even one. A sidecar that is kept off the CPU can miss a whole sample, so
     * for a lower bound the count goes on, from the same start, until that is met.
     */
    function shares(what = 'the sample is whole', areSuch = (_: number[]) => true) {
      for (const app of apps) app.requests = 0;
      const sum = () => apps.reduce((all, { requests }) => all + requests, 0);
      return eventually(what, () => {
        const soFar = apps.map(({ requests }) => (requests * count) / sum());
        return sum() >= SAMPLE && areSuch(soFar) && soFar;
      });
    }

    apps[0].fails = true;
    const load = steadyLoad(CLIENTS, PROTOCOLS[protocol].client(port));
    expect((await shares())[0]).toBeLessThan(1);
    expect((await shares())[0]).toBeLessThan(0.2);
    expect(await activator.metric('failing_pods')).toBe(1);
    const ownReports = () => reports('SIDECAR').filter(({ podName }) => podName === pods[0].name);
    await eventually('its sidecar reports the failures', () => total(ownReports(), 'failedCount') > 0);

    apps[0].fails = false;
    await activator.untilMetric('failing_pods', 0);
    await shares('it has its share again', ([share]) => share > 0.6);

    apps[0].fails = true;
    await activator.untilMetric('failing_pods', 1);
    for (const app of apps) app.fails = true;
    await activator.untilMetric('failing_pods', 0);
    await shares('every pod has its share', (all) => Math.min(...all) > 0.5);
    await load.stop();
  },
);

test('a failing pod is trusted again on the strength of streams that are still open', async () => {
  const { port, route, addPod, addActivator } = await newRevision();
  let [fails, streams] = [true, 0];
  const mended = await addPod((_, response) => {
    if (fails) return void response.writeHead(500).end();
    streams++;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n');
  });
  await route([mended, await addPod((_, response) => response.end())]);
  const activator = await addActivator();
  const failingPods = () => activator.metric('failing_pods');
  await eventually('it is failing', () => send(port).then(async () => (await failingPods()) === 1), { intervalMs: 1 });

  fails = false;
  await eventually('it is trusted again', async () => {
    await once(open(port).outgoing.end(), 'response');
    return (await failingPods()) === 0;
  });
  expect(await mended.metric('requests_in_flight')).toBe(streams);
});
