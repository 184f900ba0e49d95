import { MINUTE_MS } from '@tidegate/base';
import { expect, test } from 'vitest';
import { policy } from '../actuator/system.ts';
import { deployment, type Resource, service } from '../support/index.ts';
import { OPT_IN } from '../support/installation.ts';
import type { Stage } from './sources.ts';

const NO_PORT = { ports: undefined, readinessProbe: undefined };
const TO_ZERO = { 'min-scale': '0', 'scale-down-delay-after-last-scale-activity': '0s' };

const program = (script: string) => ({ ...NO_PORT, image: 'node', args: ['--eval', script] });

/** Moves a job from the list `mail` to `done` five times a second, once the list `go` has an entry. */
const workerOn = (host: string) =>
  program(`
    const redis = net.connect(6379, '${host}').resume();
    redis.write('BLMOVE go go LEFT LEFT 0\\r\\n');
    setInterval(() => redis.write('LMOVE mail done LEFT RIGHT\\r\\n'), 200);
    process.on('SIGTERM', () => process.exit());`);

const containersOf = ({ spec }: Resource) =>
  [...spec.containers, ...(spec.initContainers ?? [])].map(({ name }) => name);

const claimOf = ({ claims }: Resource, signal: string) => claims.find((claim: Resource) => claim.signal === signal);

export function testSignals(stage: Stage) {
  async function create(name: string, keys: Record<string, string>, options: Resource = {}, ...others: Resource[]) {
    const { cluster, system } = stage();
    const namespace = await cluster.createNamespace(name);
    const web = deployment('web', { ...options, annotations: policy(keys), podLabels: OPT_IN });
    await cluster.api.apply([...others, web], namespace);
    return system.workload(namespace, 'web');
  }

  test('on requests, CPU and a query follows the largest, and without Prometheus grows but does not shrink', async () => {
    const { cluster, sources } = stage();
    const { prometheus, metrics, queryServer } = sources;
    prometheus.expose('orders_waiting 20');
    let millicores = 10;
    const keys = {
      'cpu-target': '50%',
      query: 'sum(orders_waiting)',
      'query-target': '10',
      'query-server': queryServer,
    };
    const container = { resources: { requests: { cpu: '200m' } } };
    const workload = await create('several', keys, { container }, service('web'));
    metrics.serve('several', async () =>
      (await workload.pods()).map((pod, _, all) => ({
        pod,
        used: { app: { cpu: `${Math.floor(millicores / all.length)}m` }, 'tidegate-proxy': { cpu: '9' } },
      })),
    );
    const follows = (signal: string, count: number) =>
      workload.decides(
        `on ${signal}`,
        (decision) => claimOf(decision, signal)?.won && decision.readyReplicas === count && decision.replicas === count,
      );

    await follows('query', 2);
    millicores = 300;
    await follows('cpu', 3);

    await prometheus.stop();
    await workload.decides('without its query', (decision) => !claimOf(decision, 'query').known);
    millicores = 10;
    const held = await workload.decides(
      'to hold',
      ({ reason, recommendedReplicas }) => reason === 'signal-unknown' && recommendedReplicas < 3,
    );
    expect(held).toMatchObject({ desiredReplicas: 3, held: true });

    const load = cluster.service('several', 'web').load({ clients: 10, holdMs: 1000 });
    await follows('requests', 4).finally(load.stop);
    expect(load.tally.failures).toEqual([]);
    expect(workload.history()).toEqual([1, 2, 3, 4]);

    await prometheus.start();
    await follows('query', 2);
  });

  test('that works off a Redis list goes from zero to many and back, with no sidecar', async () => {
    const { cluster, sources } = stage();
    const keys = { ...TO_ZERO, 'queue-uri': `${sources.redisServer}/0/mail`, 'target-messages-per-worker': '5' };
    const workload = await create('worker', keys, { replicas: 0, container: workerOn(cluster.hostAddress) });
    await workload.decides('on an empty list', ({ loadKnown, desiredReplicas }) => loadKnown && desiredReplicas === 0);

    await sources.redis('RPUSH', 'mail', ...Array.from({ length: 10 }, (_, index) => `job-${index}`));
    expect((await workload.settlesAt(2)).map(containersOf)).toEqual([['app'], ['app']]);
    await sources.redis('RPUSH', 'go', 'now');
    await workload.settlesAt(0);
    expect(await sources.redis('LLEN', 'done')).toBe('10');
  });

  test('with a queue and count-requests is woken by a request', async () => {
    const { cluster, sources } = stage();
    const queue = { 'queue-uri.images': `${sources.redisServer}/0/images`, 'target-messages-per-worker.images': '5' };
    const keys = { ...TO_ZERO, ...queue, 'count-requests': 'true' };
    const workload = await create('http-and-queue', keys, { replicas: 0 }, service('web'));
    const port = cluster.service('http-and-queue', 'web');

    await workload.until('leads to the activators', () => port.endpoints().length > 0);
    expect(await port.request('/', { method: 'POST' })).toMatchObject({ status: 200 });
    await workload.settlesAt(0);
  });

  test("with no port for requests scales on its app's gauge, and its pods still stop", async () => {
    const container = program(`
      http.createServer((_, response) => response.end('jobs_waiting 10\\n')).listen(9090);
      process.on('SIGTERM', () => process.exit());`);
    const podAnnotations = policy({
      'count-requests': 'false',
      'app-metric': 'jobs_waiting',
      'app-metrics-url': 'http://127.0.0.1:9090/metrics',
    });
    const keys = { 'app-metric-target': '5', 'max-scale': '2' };
    const workload = await create('gauge', keys, { container, podAnnotations });

    await workload.decides('on both pods', (decision) => claimOf(decision, 'app-metric')?.load === 20);
    const annotations = policy({ 'paused-replicas': '0' });
    await stage().cluster.api.patch('Deployment', 'gauge', 'web', { metadata: { annotations } });
    await workload.settlesAt(0);
  });

  test('on a schedule alone is raised from zero when its span begins', async () => {
    const start = new Date(Math.ceil(Date.now() / MINUTE_MS + 0.2) * MINUTE_MS);
    const span = `${start.toISOString().slice(0, 16)}..${start.getUTCFullYear() + 2}-01-01T00:00`;
    const keys = { ...TO_ZERO, 'count-requests': 'false', schedule: `${span} min-scale=3` };
    const workload = await create('scheduled', keys, { replicas: 0, container: { ...NO_PORT, image: 'inert' } });

    const pods = await workload.settlesAt(3);
    expect(pods.filter(({ metadata }) => new Date(metadata.creationTimestamp) < start)).toEqual([]);
    await workload.decides('on its schedule', ({ reason }) => reason === 'schedule');

    const annotations = policy({ schedule: `${span} paused-replicas=0` });
    await stage().cluster.api.patch('Deployment', 'scheduled', 'web', { metadata: { annotations } });
    await workload.settlesAt(0);
    expect(workload.history()).toEqual([0, 3, 0]);
  });

  test.each([
    [{ schedule: 'Sat 08:00-09:00 min-scale=1; Mon-Fry 08:00-18:00 min-scale=2' }, /tidegate.dev\/schedule: .*Fry/],
    [{ schedule: '08:00-18:00 min-scale=2', 'schedule-time-zone': 'CEST' }, /schedule-time-zone must be an IANA/],
  ])('with %j is refused at kubectl apply', async (keys, message) => {
    const mistaken = deployment('mistaken', { podLabels: OPT_IN, annotations: policy(keys) });
    await expect(stage().cluster.kubectl(['apply', '-f', '-'], JSON.stringify(mistaken))).rejects.toThrow(message);
  });
}
