import { readFileSync } from 'node:fs';
import { connectBus } from '@tidegate/bus';
import { parsePolicy } from '@tidegate/core';
import { Metrics } from '@tidegate/runtime';
import { PROJECT_ROOT, quietLog, startNats } from '@tidegate/testing';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { startActivator } from '../../services/activator/src/index.ts';
import { startActuator } from '../../services/actuator/src/actuator.ts';
import { registerMetrics as registerKubernetesMetrics } from '../../services/actuator/src/kubernetes/metrics.ts';
import { startAggregator } from '../../services/aggregator/src/index.ts';
import { startGateway } from '../../services/gateway/src/index.ts';
import { startInjector } from '../../services/injector/src/index.ts';
import { startQueueProxy } from '../../services/queue-proxy/src/queue-proxy.ts';
import { startQueueWatcher } from '../../services/queue-watcher/src/index.ts';

export const MONITORING = `${PROJECT_ROOT}deploy/monitoring/`;

export const grafana = JSON.parse(readFileSync(`${MONITORING}grafana-dashboard.json`, 'utf8'));

export const panelQueries = grafana.panels.flatMap(({ targets = [] }) => targets);

export const alerts = parse(readFileSync(`${MONITORING}alerts.yaml`, 'utf8')).groups.flatMap(({ rules }) => rules);

/** Starts every service on one registry. Those that need Kubernetes get a stand-in that never reaches a cluster. */
export async function metricsOfEveryService(): Promise<Metrics> {
  const nats = await startNats();
  const [metrics, log, settings] = [new Metrics(), quietLog, { nats: [nats.url] }];
  const bus = connectBus(settings, { name: 'test', log });
  const address = { host: '127.0.0.1', port: 0 };
  const idle = async () => {};
  const no = () => false;
  const absentCluster = new Proxy({}, { get: () => () => Promise.reject(new Error('there is no cluster')) });
  const certificate = { secret: { namespace: 'test', name: 'test' }, webhookConfiguration: 'test', hosts: ['test'] };
  const sidecar = { ports: [], revision: { namespace: 'shop', name: 'web' }, pod: 'web-1', settings: parsePolicy() };

  registerKubernetesMetrics(metrics, {
    isLeader: no,
    isPaused: no,
    isViewCurrent: no,
    listedKinds: () => [],
    records: () => [],
  });
  const services = await Promise.all([
    startAggregator({ nats: settings, id: 'a', log, metrics }),
    startActivator({ bus, id: 'a', host: address.host, log, metrics }),
    startActuator({ bus, backend: { start: idle, deliver: idle, close: idle }, log, metrics }),
    startGateway({ bus, api: address, log, metrics }),
    startInjector({ client: absentCluster, address, certificate, defaults: {}, log, metrics }),
    startQueueProxy({ ...sidecar, reporter: bus, log, metrics }),
    startQueueWatcher({ bus, allow: [], log, metrics }),
  ]);
  onTestFinished(async () => {
    await Promise.all(services.map((service) => service.close()));
    await bus.close();
    await nats.close();
  });
  return metrics;
}
