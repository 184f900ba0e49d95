// What the signals besides requests are read from. The tests in this folder run in scaling-journeys.test.ts, because an
// installation of their own would cost more than they do.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { listen } from '@tidegate/runtime';
import { startProcess } from '@tidegate/testing';
import { startPrometheus } from '../../queues/support/prometheus.ts';
import { type Cluster, run } from '../support/index.ts';
import type { Installation } from '../support/installation.ts';
import { startMetricsApi } from '../support/metrics-api.ts';

export type Sources = Awaited<ReturnType<typeof startSources>>;

/** Gives what a test runs on, once that has started. */
export type Stage = () => { cluster: Cluster; system: Installation; sources: Sources };

export async function startSources(cluster: Cluster) {
  const host = cluster.hostAddress;
  const redis = startProcess('redis-server', ['--bind', host, '--protected-mode', 'no', '--save', '']);
  const [metrics, prometheus] = await Promise.all([
    startMetricsApi(cluster),
    startPrometheus(),
    redis.waitFor(/Ready to accept connections/, 90_000),
  ]);
  // Prometheus listens on loopback, which no pod reaches.
  const relay = createServer((socket) =>
    pipeline(socket, connect(Number(new URL(prometheus.url).port), '127.0.0.1'), socket, () => {}),
  );
  const { port } = await listen(relay, { host, port: 0 }, 'the way to Prometheus');
  const [queryServer, redisServer] = [`http://${host}:${port}`, `redis://${host}:6379`];

  return {
    metrics,
    prometheus,
    queryServer,
    redisServer,
    redis: async (...command: string[]) => (await run('redis-cli', ['-h', host, ...command])).trim(),
    /** The chart's values that let Tidegate read them. */
    values: { queueWatcher: { allow: [queryServer, redisServer] }, actuator: { extraArgs: ['--usage-interval=3s'] } },
    async close() {
      relay.close();
      metrics.close();
      await Promise.all([prometheus.close(), redis.stop('SIGKILL')]);
    },
  };
}
