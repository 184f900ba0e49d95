import type { Bus, Registry, RegistryListener } from '@tidegate/bus';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import {
  budgetFor,
  type DrainSettings,
  type MemoryBudget,
  registerGateMetrics,
  startListener,
  whenDrained,
} from '@tidegate/proxy';
import { type Address, Gauge, type Log, logListening, type Metrics } from '@tidegate/runtime';
import { MAX_CONNECTIONS, Ports, type RouteStatus } from './ports.ts';
import { Revisions } from './revisions.ts';

export interface ActivatorOptions {
  bus: Pick<Bus, 'report' | 'connected'> & { registry: Pick<Registry, 'watch'> };
  /** Its name in reports. */
  id: string;
  /** Where the routes' ports are opened. */
  host: string;
  /** Serve only this revision's route `http`, on this address. */
  dedicated?: { revision: RevisionName; address: Address };
  /** In bytes, for all revisions together. Default: from the container's limit. */
  memoryBudget?: number;
  /** With it, the activator proves itself to sidecars. */
  reportSecret?: string;
  log: Log;
  metrics: Metrics;
}

export interface Activator {
  /** Of a dedicated activator. */
  address: Address | undefined;
  /** What it listens on now. */
  routes(): RouteStatus[];
  whyNotReady(): string | undefined;
  /** Keeps serving, held requests included, until all is quiet or the time is up. */
  drain(settings: DrainSettings): Promise<void>;
  /** Requests that have a pod to run on get `graceMs` to finish. The rest, and what is left then, get 503. */
  close(graceMs?: number): Promise<void>;
}

const DEDICATED_ROUTE = 'http';
/** With no limit on its container, it takes the chart's. */
const ASSUMED_LIMIT_BYTES = 2 ** 30;
const CLOSE_GRACE_MS = 10_000;

export async function startActivator(options: ActivatorOptions): Promise<Activator> {
  const { bus, id, host, dedicated, reportSecret, log, metrics } = options;
  const budget = budgetFor({ setBytes: options.memoryBudget, assumedLimitBytes: ASSUMED_LIMIT_BYTES });
  const revisions = new Revisions({ reporter: bus, activatorId: id, budget, isShared: !dedicated, reportSecret, log });
  const ports = new Ports(host, log);
  const own =
    dedicated &&
    (await startListener({
      gate: revisions.gateOf(dedicated.revision),
      route: DEDICATED_ROUTE,
      address: dedicated.address,
      purpose: '--listen',
      maxConnections: MAX_CONNECTIONS,
      log,
    }));
  if (own) logListening(log, 'activator', own.address);

  const follower = dedicated ? followOne(dedicated.revision, revisions) : followAll(revisions, ports);
  const view = bus.registry.watch(follower);
  for (const record of view.records.values()) follower.changed?.(record);
  let state: 'loading' | 'binding' | 'ready' | 'draining' = 'loading';
  void view.loaded.then(() => {
    if (state === 'loading') state = 'binding';
  });
  registerMetrics(metrics, revisions, budget, bus);

  return {
    address: own?.address,
    routes: () => (own ? [{ ...dedicated.revision, route: DEDICATED_ROUTE, port: own.address.port }] : ports.listening),
    whyNotReady() {
      if (state === 'loading') return 'the registry has not been read yet';
      if (state === 'draining') return 'draining';
      // Once ready it stays so: one route's busy port must not take it away from all the others.
      if (state === 'binding' && ports.problem) return ports.problem;
      state = 'ready';
      return undefined;
    },
    async drain(settings) {
      state = 'draining';
      log.info('draining');
      ports.startDraining();
      own?.setDraining(true);
      if (await whenDrained(() => revisions.gates, settings)) return;
      log.warn('the drain-timeout has passed; ending what is still in flight');
    },
    async close(graceMs = CLOSE_GRACE_MS) {
      state = 'draining';
      own?.setDraining(true);
      own?.stopAccepting();
      const ableToFinish = () => revisions.gates.filter((gate) => gate.hasPods || gate.meter.running > 0);
      await whenDrained(ableToFinish, { quietPeriodMs: 0, timeoutMs: graceMs });
      view.close();
      for (const gate of revisions.gates) gate.close();
      await Promise.all([ports.close(), own?.close()]);
    },
  };
}

function followOne(revision: RevisionName, revisions: Revisions): RegistryListener {
  const isOwn = (other: RevisionName) => revisionId(other) === revisionId(revision);
  return {
    changed: (record) => isOwn(record) && revisions.update(record),
    removed: (other) => isOwn(other) && revisions.gateOf(revision).setPods([]),
  };
}

function followAll(revisions: Revisions, ports: Ports): RegistryListener {
  function removed(revision: RevisionName): void {
    ports.delete(revision);
    void revisions.remove(revision);
  }
  return {
    removed,
    changed(record) {
      if (record.manager !== 'KUBERNETES' || record.routes.length === 0) removed(record);
      else ports.set(record, revisions.update(record), record.routes);
    },
  };
}

function registerMetrics(
  metrics: Metrics,
  revisions: Revisions,
  budget: MemoryBudget,
  bus: ActivatorOptions['bus'],
): void {
  registerGateMetrics({
    metrics,
    prefix: 'tidegate_activator',
    labelNames: ['revision'],
    budget,
    gates: () => revisions.entries.map(({ gate, revision }) => [gate, { revision: revisionId(revision) }]),
  });
  new Gauge({
    name: 'tidegate_activator_failing_pods',
    help: 'Pods that get only a trickle of requests, because they fail more than the others.',
    labelNames: ['revision'],
    registers: [metrics],
    collect() {
      this.reset();
      for (const { gate, revision } of revisions.entries)
        this.set({ revision: revisionId(revision) }, gate.failingPods);
    },
  });
  new Gauge({
    name: 'tidegate_activator_nats_connected',
    help: '1 while it can report, and learn of new pods.',
    registers: [metrics],
    collect() {
      this.set(Number(bus.connected));
    },
  });
}
