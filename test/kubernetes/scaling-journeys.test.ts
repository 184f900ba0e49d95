// Workloads of several shapes, scaled by a default install of the chart, with only its times shortened and the
// signals' servers allowed. The plain Deployment, with each way of capture, is in test/node.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatAddress, listen } from '@tidegate/runtime';
import { tidegate } from '@tidegate/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { testAgainstHpa } from './signals/against-hpa.ts';
import { testConverted } from './signals/converted.ts';
import { testSignals } from './signals/journeys.ts';
import { type Sources, startSources } from './signals/sources.ts';
import {
  type Cluster,
  deployment,
  fetchOnce,
  parseManifests,
  type ServiceClient,
  service,
  startCluster,
} from './support/index.ts';
import { type Installation, install, OPT_IN, SYSTEM } from './support/installation.ts';

const REDIRECT = { 'tidegate.dev/capture': 'redirect' };
/** Two journeys take this, so that both algorithms meet the real control plane. */
const KNATIVE_TO_ZERO = { 'tidegate.dev/min-scale': '0', 'tidegate.dev/algorithm': 'knative' };
const CLIENTS = 6;
const PODS_FOR_CLIENTS = 3;

let cluster: Cluster;
let sources: Sources;
let system: Installation;
beforeAll(async () => {
  cluster = await startCluster({ runsHpa: true });
  sources = await startSources(cluster);
  system = await install(cluster, sources.values);
});
afterAll(async () => {
  await system?.close();
  await sources?.close();
  await cluster?.close();
});

type Workload = ReturnType<Installation['workload']>;

const sidecarsOf = (pod) =>
  [...pod.spec.containers, ...(pod.spec.initContainers ?? [])].filter(({ name }) => name === 'tidegate-proxy');

/** Shares the clients among the ports, and checks that their requests are counted once and bring enough pods. */
async function growsUnderLoad(workload: Workload, ...ports: ServiceClient[]) {
  await workload.until('has endpoints', () => ports.every((port) => port.endpoints().length > 0));
  const loads = ports.map((port) => port.load({ clients: CLIENTS / ports.length, holdMs: 1000 }));
  try {
    await workload.until('is served by more pods', () =>
      loads.every(({ tally }) => tally.pods.size >= PODS_FOR_CLIENTS),
    );
    // One port alone would read as half of this, and a double count as twice.
    await workload.decides(
      'on the whole load',
      ({ observedConcurrency, readyReplicas }) =>
        readyReplicas >= PODS_FOR_CLIENTS && observedConcurrency > CLIENTS * 0.7 && observedConcurrency < CLIENTS * 1.1,
    );
  } finally {
    await Promise.all(loads.map((load) => load.stop()));
  }
  expect(loads.flatMap(({ tally }) => tally.failures)).toEqual([]);
}

/** Gives the reply to the request that woke it. */
async function sleepsAndWakes(workload: Workload, port: ServiceClient) {
  await workload.settlesAt(0);
  const reply = await port.request('/', { method: 'POST' });
  expect(reply).toMatchObject({ status: 200, endpoint: { slice: expect.stringContaining('-tidegate') } });
  return JSON.parse(reply.body);
}

describe.concurrent('a labelled workload', { timeout: 480_000 }, () => {
  test('from `helm create` scales with nothing but the label', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'tidegate-chart-'));
    const values = { image: { repository: 'test-app' }, service: { port: 8080 }, podLabels: OPT_IN };
    const namespace = await cluster.createNamespace('scaffold');
    await cluster.helm(['create', join(folder, 'shop')]);
    await cluster.helm(['install', 'shop', join(folder, 'shop'), '-n', namespace, '-f', '-'], JSON.stringify(values));
    rmSync(folder, { recursive: true });
    const workload = system.workload(namespace, 'shop');

    await growsUnderLoad(workload, cluster.service(namespace, 'shop'));
    // The chart's default, so that zero is a choice.
    await workload.decides('on its minimum', ({ reason, replicas }) => reason === 'min-scale' && replicas === 1);
  });

  test('with two ports has them counted together, and wakes on either', async () => {
    const namespace = await cluster.createNamespace('two-ports');
    const container = {
      env: [{ name: 'PORT', value: '8080,9000' }],
      ports: [
        { name: 'http', containerPort: 8080 },
        { name: 'http-api', containerPort: 9000 },
      ],
    };
    const ports = container.ports.map(({ name, containerPort }) => ({ name, port: containerPort, targetPort: name }));
    const web = deployment('web', { annotations: KNATIVE_TO_ZERO, podLabels: OPT_IN, container });
    await cluster.api.apply([service('web', { ports }), web], namespace);
    const workload = system.workload(namespace, 'web');
    const [http, api] = [cluster.service(namespace, 'web', 'http'), cluster.service(namespace, 'web', 'http-api')];

    await growsUnderLoad(workload, http, api);
    expect(await sleepsAndWakes(workload, api)).toMatchObject({ port: 9000 });
    expect(await sleepsAndWakes(workload, http)).toMatchObject({ port: 8080 });
  });

  test('behind a headless Service scales as a StatefulSet, but keeps one pod and says why', async () => {
    const namespace = await cluster.createNamespace('headless');
    const { spec, ...rest } = deployment('web', {
      annotations: KNATIVE_TO_ZERO,
      podLabels: OPT_IN,
      podAnnotations: REDIRECT,
    });
    const web = { ...rest, kind: 'StatefulSet', spec: { ...spec, serviceName: 'web' } };
    await cluster.api.apply(
      [service('web', { clusterIP: 'None', ports: [{ name: 'http', port: 8080 }] }), web],
      namespace,
    );
    const workload = system.workload(namespace, 'web');

    await growsUnderLoad(workload, cluster.service(namespace, 'web'));
    const decision = await workload.decides(
      'on its floor',
      ({ reason, replicas }) => reason === 'floor' && replicas === 1,
    );
    expect(decision.explanation).toMatch(/headless/);
    expect(workload.history()).not.toContain(0);
  });

  test('keeps its own preStop hook, and fails no request while the hook runs', async () => {
    const namespace = await cluster.createNamespace('own-hook');
    // The hook lasts until this server answers it.
    const server = createServer();
    const hookCall = once(server, 'request');
    const address = formatAddress(await listen(server, { host: cluster.hostAddress, port: 0 }, 'the hook'));
    const lifecycle = { preStop: { exec: { command: ['node', '--eval', `fetch('http://${address}')`] } } };
    await cluster.api.apply(
      [service('web'), deployment('web', { podLabels: OPT_IN, container: { lifecycle } })],
      namespace,
    );
    const [workload, port] = [system.workload(namespace, 'web'), cluster.service(namespace, 'web')];
    const [pod] = await workload.settlesAt(1);
    expect(pod.spec.containers[0].lifecycle).toEqual(lifecycle);
    const endpoint = await workload.until('has an endpoint', () => port.endpoints()[0]);
    const history = () => cluster.node.events.filter((each) => each.pod === pod.metadata.name);
    const timeOf = (event: string) => history().find((each) => `${each.container} ${each.event}` === event)?.timeMs;

    // Such a hook exists for callers that learn late, so this one never learns. It is silent for longer than the
    // sidecar's quiet period, to show that the sidecar still serves when it thinks that the drain is over.
    await cluster.api.delete('Pod', namespace, pod.metadata.name);
    await workload.until('has drained', () => timeOf('tidegate-proxy preStop ended'));
    const [, hookReply] = await hookCall;
    for (let sent = 0; sent < 10; sent++) {
      await sleep(250);
      expect(await fetchOnce(endpoint, '/', { method: 'POST' })).toMatchObject({ status: 200 });
    }
    expect(timeOf('app preStop ended')).toBeUndefined();
    hookReply.setHeader('connection', 'close').end();
    server.close();
    await workload.until('has stopped', () => timeOf('tidegate-proxy exited 0'));
  });

  test('that is a Job still ends', async () => {
    const namespace = await cluster.createNamespace('job');
    const options = { podLabels: OPT_IN, container: { command: ['sleep', '1'] }, podSpec: { restartPolicy: 'Never' } };
    const { template } = deployment('once', options).spec;
    await cluster.api.apply(
      { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'once' }, spec: { template } },
      namespace,
    );

    const status = async () => (await cluster.api.get('Job', namespace, 'once')).status;
    await system.until('the Job ends', async () => (await status()).completionTime, namespace);
    expect(await status()).toMatchObject({ succeeded: 1 });
  });

  test('that `tidegate inject` has already changed gets one working sidecar', async () => {
    const namespace = await cluster.createNamespace('twice');
    const input = JSON.stringify(deployment('web', { podLabels: OPT_IN }));
    const injected = parseManifests((await tidegate(['inject', '-f', '-'], { input })).stdout);
    expect(sidecarsOf(injected[0].spec.template)).toHaveLength(1);
    await cluster.api.apply([service('web'), ...injected], namespace);
    const workload = system.workload(namespace, 'web');

    const [pod] = await workload.settlesAt(1);
    expect(sidecarsOf(pod)).toHaveLength(1);
    await workload.decides('on its reports', ({ pods }) => pods.some(({ state }) => state === 'reporting'));
  });
});

describe.concurrent('a workload with other signals', { timeout: 480_000 }, () => {
  const stage = () => ({ cluster, system, sources });
  testSignals(stage);
  testAgainstHpa(stage);
  testConverted(stage);
});

test('CPU and memory were read only in lists, and only of the namespaces with a target', () => {
  const reads = cluster.audit().filter(({ objectRef }) => objectRef?.apiGroup === 'metrics.k8s.io');
  expect(new Set(reads.map(({ verb, objectRef }) => `${verb} ${objectRef.namespace}`))).toEqual(
    new Set(['list against-hpa', 'list from-hpa', 'list several']),
  );
});

test("a policy past the chart's max-scale-limit is refused at kubectl apply", async () => {
  const greedy = deployment('greedy', { podLabels: OPT_IN, annotations: { 'tidegate.dev/max-scale': '5000' } });
  await expect(cluster.kubectl(['apply', '-f', '-'], JSON.stringify(greedy))).rejects.toThrow(
    /denied.*max-scale.*1,?000/s,
  );
});

test('the gateway serves its dashboard, and decisions only for the generated token', async () => {
  const host = await system.addressOf('tidegate-gateway');
  const status = (token: string) =>
    tidegate(['status', '--json', '--gateway', `http://${host}:7070`, '--token', token]);
  const { token = '' } = await system.secret('tidegate-gateway');

  expect((await status(token)).stdout).toContain('"name":"shop"');
  expect(await status('not-the-token-of-this-gateway')).toMatchObject({ code: 1, stdout: '' });
  expect(await fetchOnce({ host, port: 7070 }, '/')).toMatchObject({
    status: 200,
    body: expect.stringMatching(/<html/i),
  });
});

test('through all of that, each service used its own account, was refused nothing, and never crashed', () => {
  const accounts = new Set(cluster.audit().map(({ user }) => user.username));
  expect([...accounts].sort()).toEqual(
    ['actuator', 'injector'].map((name) => `system:serviceaccount:${SYSTEM}:tidegate-${name}`),
  );
  expect(system.refusals()).toEqual([]);
  expect(system.crashes()).toEqual([]);
});
