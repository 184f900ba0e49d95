import type { Reporter } from '@tidegate/bus';
import { activatorProofOf } from '@tidegate/bus/signature';
import { encodeStat, type RevisionName } from '@tidegate/protocol';
import {
  accessLog,
  budgetFor,
  type Listener,
  MemoryAccount,
  type MemoryBudget,
  registerGateMetrics,
  startListener,
  Upstream,
  whenDrained,
} from '@tidegate/proxy';
import {
  type Address,
  type AdminRoute,
  Gauge,
  type Log,
  logListening,
  type Metrics,
  pause,
  replyText,
} from '@tidegate/runtime';
import { AppGauge } from './app-gauge/app-gauge.ts';
import { locatePage, type ProxiedPort } from './app-gauge/page.ts';
import { PodGate, type PodSettings } from './pod-gate.ts';
import { Readiness } from './readiness.ts';
import { Shutdown } from './shutdown.ts';

/** Room for idle connections, beyond one for each request that the pod may hold. */
const SPARE_CONNECTIONS = 10_000;
/** With no limit on its container, it takes the default one for each this many of max-in-flight. */
const ASSUMED_LIMIT = { bytes: 256 * 2 ** 20, requests: 2000 };
const LATE_ARRIVAL_MS = 50;
/** An exit this soon after a probe leaves the kubelet half of the period to take the pod down. */
const EXIT_AFTER_PROBE_MS = 500;

export interface QueueProxyOptions {
  ports: ProxiedPort[];
  revision: RevisionName;
  pod: string;
  settings: PodSettings & {
    drainTimeoutMs: number;
    drainQuietPeriodMs: number;
    outliveAppMs?: number;
    memoryBudget?: number;
    reportKey?: string;
    appMetric?: string;
    appMetricsUrl?: string;
  };
  reporter: Reporter;
  log: Log;
  metrics: Metrics;
}

export interface QueueProxy {
  /** In the order of `ports`. */
  addresses: Address[];
  adminRoutes: Record<string, AdminRoute>;
  whyNotReady(): Promise<string | undefined>;
  /** Keeps serving until the pod is quiet, or the drain timeout has passed. */
  drain(): Promise<void>;
  /** Ends what is still in flight, and sends the last report. */
  close(): Promise<void>;
}

export async function startQueueProxy(options: QueueProxyOptions): Promise<QueueProxy> {
  const { ports, revision, settings, reporter, log, metrics } = options;
  const upstreams = new Map(ports.map(({ upstream }, index) => [String(index), new Upstream(upstream)]));
  const assumedLimitBytes = ASSUMED_LIMIT.bytes * Math.max(1, settings.maxInFlight / ASSUMED_LIMIT.requests);
  const budget = budgetFor({ setBytes: settings.memoryBudget, assumedLimitBytes });
  const { appMetric, appMetricsUrl } = settings;
  const appGauge = appMetric ? new AppGauge(locatePage(ports, appMetricsUrl), appMetric, log) : undefined;
  const gate = new PodGate(settings, upstreams, {
    memory: new MemoryAccount(budget, { isShared: false }),
    proof: settings.reportKey && activatorProofOf(settings.reportKey),
    logAccess: accessLog(log),
    podName: options.pod,
    appGauge,
    send: (stat) => reporter.report(revision, stat),
  });

  const listeners: Listener[] = [];
  async function close(): Promise<void> {
    for (const listener of listeners) listener.stopAccepting();
    gate.close();
    appGauge?.close();
    for (const upstream of upstreams.values()) upstream.close();
    await Promise.all(listeners.map((listener) => listener.close()));
  }

  const maxConnections = gate.capacity + SPARE_CONNECTIONS;
  try {
    for (const [index, { listen: address }] of ports.entries()) {
      const route = String(index);
      const listener = await startListener({ gate, route, address, purpose: '--listen', maxConnections, log });
      listeners.push(listener);
      logListening(log, 'proxy', listener.address);
    }
  } catch (error) {
    await close();
    throw error;
  }

  gate.reports.start(performance.now());
  // Until its first report a ready pod is unknown, which holds up decisions.
  reporter.whenConnected().then(
    () => gate.reports.flush(),
    () => {},
  );
  registerMetrics(metrics, gate, budget, reporter);

  const readiness = new Readiness([...upstreams.values()]);
  const shutdown = new Shutdown({
    gate,
    readiness,
    log,
    settings: { quietPeriodMs: settings.drainQuietPeriodMs, timeoutMs: settings.drainTimeoutMs },
    setDraining(draining) {
      gate.reports.draining = draining;
      for (const listener of listeners) listener.setDraining(draining);
    },
  });

  return {
    addresses: listeners.map(({ address }) => address),
    adminRoutes: {
      '/drain': async (_, response) => replyText(response, 200, (await shutdown.begin()) ? 'drained' : 'timed out'),
      '/wait-for-drain': async (_, response) => {
        await shutdown.follow();
        replyText(response, 200, 'ok');
      },
      '/stat': (_, response) =>
        response.writeHead(200, { 'content-type': 'application/protobuf' }).end(encodeStat(gate.reports.latest)),
    },
    async whyNotReady() {
      readiness.noteProbe();
      // Failing now would move no traffic, and would only put a warning on the pod.
      if (shutdown.hasReleasedApp) return undefined;
      return shutdown.terminating ? 'draining' : readiness.whyNotReady(shutdown.isDraining);
    },
    async drain() {
      if (await shutdown.terminate()) {
        await readiness.whenClosed(settings.outliveAppMs ?? 0);
        // A request may be on its way in just now. Later ones are refused, which their senders can safely try elsewhere.
        for (const listener of listeners) listener.stopAccepting();
        await pause(LATE_ARRIVAL_MS);
        const mayEnd = () => !shutdown.hasReleasedApp || readiness.isBetweenProbes(EXIT_AFTER_PROBE_MS);
        if (await whenDrained(() => [gate], { quietPeriodMs: 0, timeoutMs: settings.drainTimeoutMs, mayEnd })) return;
      }
      log.warn({ inFlight: gate.meter.inFlight }, 'the drain-timeout has passed; ending what is still in flight');
    },
    close,
  };
}

function registerMetrics(metrics: Metrics, gate: PodGate, budget: MemoryBudget, reporter: Reporter): void {
  registerGateMetrics({ metrics, prefix: 'tidegate_queue_proxy', labelNames: [], budget, gates: () => [[gate, {}]] });
  new Gauge({
    name: 'tidegate_queue_proxy_nats_connected',
    help: '1 while reports can be sent.',
    registers: [metrics],
    collect() {
      this.set(Number(reporter.connected));
    },
  });
}
