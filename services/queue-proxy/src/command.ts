import { hostname } from 'node:os';
import { InputError, values } from '@tidegate/base';
import { connectReporter, natsFlags } from '@tidegate/bus/reporter';
import { reportKeyFlag } from '@tidegate/bus/signature';
import { signalKeys, trafficKeys } from '@tidegate/core/policy';
import { revisionName } from '@tidegate/protocol';
import { type Address, address, adminFlag, defineService, flag, formatAddress, isLoopback } from '@tidegate/runtime';
import { startQueueProxy } from './queue-proxy.ts';

const podName = values.matching('NAME', /^[!-~]{1,253}$/, 'at most 253 printable characters with no spaces');

function pairPorts(listens: Address[], upstreams: Address[]) {
  if (listens.length === 0) throw new InputError('--listen HOST:PORT is required (or set TIDEGATE_LISTEN)');
  if (upstreams.length !== listens.length) {
    throw new InputError(`each --listen needs one --upstream, but there are ${listens.length} and ${upstreams.length}`);
  }
  return listens.map((listen, index) => {
    const upstream = upstreams[index] as Address;
    if (upstream.port === 0) throw new InputError("--upstream needs the app's port, not 0");
    if (listens.some((own) => reaches(upstream, own))) {
      throw new InputError(`--upstream ${formatAddress(upstream)} is the sidecar's own --listen, not the app`);
    }
    return { listen, upstream };
  });
}

function reaches(target: Address, listener: Address): boolean {
  const listensEverywhere = listener.host === '::' || listener.host === '0.0.0.0';
  return (
    target.port === listener.port && (target.host === listener.host || (listensEverywhere && isLoopback(target.host)))
  );
}

export const queueProxyCommand = defineService({
  name: 'queue-proxy',
  description: `The sidecar. It stands in front of one pod's app, forwards HTTP/1.1, WebSockets, h2c and gRPC, holds the app to its concurrency-limit, and reports the load to NATS each second. It starts and serves with NATS down. With --app-metric it also reads that gauge from the app each second, and reports it.

    SIGTERM starts a drain: it keeps serving until nothing is in flight and nothing has arrived for the drain-quiet-period, then exits.

    Besides /healthz and /metrics, --admin serves /readyz (the app accepts connections), /stat (the last report, as protobuf), and /drain and /wait-for-drain for preStop hooks.`,
  examples: [
    'tidegate queue-proxy --listen :8012 --upstream :8080 --nats localhost:4222 --revision shop/cart --pod cart-1',
  ],
  flags: {
    listen: flag.repeated('listen', address, 'Where requests arrive. All ports are counted and limited together.'),
    upstream: flag.repeated('upstream', address, "The app's port, one for each --listen and in the same order."),
    admin: adminFlag,
    adminFd: flag.optional('admin-fd', values.integer(3, 255), 'An inherited socket that listens on --admin already.'),
    revision: flag.required('revision', revisionName, 'The revision that this pod belongs to.'),
    pod: flag.optional('pod', podName, "This pod's name.", { whenUnset: 'the host name' }),
    concurrencyLimit: flag.fromPolicy(trafficKeys.concurrencyLimit),
    queueDepth: flag.fromPolicy(trafficKeys.queueDepth),
    maxInFlight: flag.fromPolicy(trafficKeys.maxInFlight),
    timeoutMs: flag.fromPolicy(trafficKeys.timeoutMs),
    streamTimeoutMs: flag.fromPolicy(trafficKeys.streamTimeoutMs),
    clientTimeoutMs: flag.fromPolicy(trafficKeys.clientTimeoutMs),
    idleTimeoutMs: flag.fromPolicy(trafficKeys.idleTimeoutMs),
    drainTimeoutMs: flag.fromPolicy(trafficKeys.drainTimeoutMs),
    drainQuietPeriodMs: flag.fromPolicy(trafficKeys.drainQuietPeriodMs),
    outliveAppMs: flag.withDefault(
      'outlive-app',
      values.duration(),
      '0s',
      'After the drain, keep serving while the app accepts connections, for at most this long.',
    ),
    ignorePaths: flag.fromPolicy(trafficKeys.ignorePaths),
    maxConnectionAgeMs: flag.fromPolicy(trafficKeys.maxConnectionAgeMs),
    whenClientLeaves: flag.fromPolicy(trafficKeys.whenClientLeaves),
    forwardedFor: flag.fromPolicy(trafficKeys.forwardedFor),
    accessLog: flag.fromPolicy(trafficKeys.accessLog),
    memoryBudget: flag.fromPolicy(trafficKeys.memoryBudget),
    appMetric: flag.fromPolicy(signalKeys.appMetric),
    appMetricsUrl: flag.fromPolicy(signalKeys.appMetricsUrl),
    ...natsFlags,
    reportKey: reportKeyFlag,
  },
  omitsProcessMetrics: true,
  async start({ flags, log, metrics }) {
    const ports = pairPorts(flags.listen, flags.upstream);
    const { revision, pod = hostname() } = flags;
    const reporter = connectReporter(flags, { name: `queue-proxy ${pod}`, log });
    const proxy = await startQueueProxy({ ports, revision, pod, settings: flags, reporter, log, metrics });
    const { whyNotReady, adminRoutes: routes } = proxy;
    return { whyNotReady, routes, stopSteps: [() => proxy.drain(), () => proxy.close(), () => reporter.close()] };
  },
});
