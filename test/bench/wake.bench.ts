// How long from a request at zero until the actuator starts a replica.
//
// Method: one real nats-server, and the real aggregator, activator and actuator, each with its own connection.
// Every trial has a revision of its own that has been idle at zero. The clock runs from just before the client
// connects until the actuator's rule tells the backend to start a pod, so it covers the HTTP request, the
// activator's report, the decision, its write to JetStream and its delivery. No process is started: how long that
// takes is the app's affair. Trials fall at random phases of the services' ticks, and the first, on cold code, counts.
// The services share this process, as they do under `tidegate run`.
import { get } from 'node:http';
import { startActivator } from '@tidegate/activator';
import { startActuator } from '@tidegate/actuator/process';
import { startAggregator } from '@tidegate/aggregator';
import { connectBus } from '@tidegate/bus';
import { parsePolicy } from '@tidegate/core';
import { revisionRecord } from '@tidegate/protocol';
import { Metrics, pause } from '@tidegate/runtime';
import { eventually, quietLog, startNats } from '@tidegate/testing';
import { actionFor } from '../../services/actuator/src/action.ts';

const TRIALS = 50;
const TARGET_MS = 100;
const ALGORITHMS = ['adaptive', 'knative'];

const server = await startNats();
const nats = { nats: [server.url] };
const parts = [];
const keep = (part) => {
  parts.unshift(part);
  return part;
};
const service = () => ({ log: quietLog, metrics: new Metrics() });
const connect = (name: string) => keep(connectBus(nats, { name, log: quietLog }));

const decided = new Set<string>();
const startedAtMs = new Map<string, number>();
const policy = parsePolicy();
let registry;
const backend = {
  async start(context) {
    registry = context.registry;
  },
  deliver(delivery) {
    const { name } = delivery.decision;
    decided.add(name);
    const starts = actionFor({ replicas: 0, policy, delivery }).action === 'scale';
    if (starts && !startedAtMs.has(name)) startedAtMs.set(name, performance.now());
  },
  async close() {},
};

async function idleRevision(bus, name: string, algorithm: string) {
  const revision = { namespace: 'bench', name };
  const address = { host: '127.0.0.1', port: 0 };
  const activator = keep(
    await startActivator({ bus, id: name, host: address.host, dedicated: { revision, address }, ...service() }),
  );
  const routes = [{ name: 'http', activatorPort: activator.address.port }];
  const annotations = { 'tidegate.dev/algorithm': algorithm };
  registry.set(
    revisionRecord({ ...revision, manager: 'PROCESS', routingControl: 'ALWAYS_PROXY', routes, annotations }),
  );
  await eventually('it is decided for', () => decided.has(name));
  return { revision, address: activator.address };
}

async function wakeMs({ revision, address }): Promise<number> {
  await pause(Math.random() * 400);
  if (startedAtMs.has(revision.name)) throw new Error(`${revision.name} woke with no request`);
  const sentAtMs = performance.now();
  const request = get({ ...address, agent: false }).on('error', () => {});
  const atMs = await eventually('it wakes', () => startedAtMs.get(revision.name));
  request.destroy();
  registry.delete(revision);
  return atMs - sentAtMs;
}

try {
  keep(await startAggregator({ nats, id: 'bench', ...service() }));
  keep(await startActuator({ bus: connect('actuator'), backend, ...service() }));
  const activatorBus = connect('activator');

  console.log('| Request at zero to the start call | Trials | First | Median | 90th percentile | Slowest | Target |');
  console.log('|---|---:|---:|---:|---:|---:|---|');
  for (const algorithm of ALGORITHMS) {
    const revisions = [];
    for (let trial = 0; trial < TRIALS; trial++)
      revisions.push(await idleRevision(activatorBus, `${algorithm}-${trial}`, algorithm));
    await pause(2000);
    const timesMs = [];
    for (const revision of revisions) timesMs.push(await wakeMs(revision));
    const [firstMs] = timesMs;
    timesMs.sort((a, b) => a - b);
    const percentilesMs = [0.5, 0.9, 1].map((share) => timesMs[Math.ceil(share * TRIALS) - 1]);
    const figures = [firstMs, ...percentilesMs].map((timeMs) => `${timeMs.toFixed(1)} ms`);
    const verdict = timesMs.at(-1) < TARGET_MS ? 'met' : 'missed';
    console.log(`| ${algorithm} | ${TRIALS} | ${figures.join(' | ')} | slowest under ${TARGET_MS} ms: ${verdict} |`);
  }
} finally {
  for (const part of parts) await part.close();
  await server.close();
}
