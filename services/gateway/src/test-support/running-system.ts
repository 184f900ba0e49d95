import { connectBus } from '@tidegate/bus';
import { createClient } from '@tidegate/client';
import { revisionId, revisionRecord } from '@tidegate/protocol';
import { eventually, freePort, quietLog, startNats, startTidegate } from '@tidegate/testing';
import { onTestFinished } from 'vitest';

const REPORT_INTERVAL_MS = 500;

/** NATS and the built services, each in its own process, with this process standing in for the sidecars. */
export async function runningSystem() {
  const nats = await startNats();
  const bus = connectBus({ nats: [nats.url] }, { name: 'test', log: quietLog });
  const loads = new Map();
  const reporting = setInterval(() => {
    for (const { revision, byPod } of loads.values()) {
      for (const [podName, load] of Object.entries(byPod)) {
        const figures = { averageConcurrentRequests: load, runningRequests: load, requestCount: load * 10 };
        const served = { completedCount: load * 10, meanServiceSeconds: load > 0 ? 0.1 : 0 };
        bus.report(revision, { podName, periodMs: REPORT_INTERVAL_MS, ...figures, ...served });
      }
    }
  }, REPORT_INTERVAL_MS);
  onTestFinished(async () => {
    clearInterval(reporting);
    await bus.close();
    await nats.close();
  });
  await bus.whenConnected();

  async function startService(name: string, args: string[] = [], env = {}) {
    const service = startTidegate([name, '--nats', nats.url, ...args], { env });
    onTestFinished(async () => void (await service.stop('SIGKILL')));
    const admin = await service.addressOf('admin');
    await eventually(`the ${name} is ready`, async () => (await fetch(`http://${admin}/readyz`)).ok);
    return { ...service, admin };
  }

  const [api, grpc] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  return {
    nats,
    bus,
    startService,
    startAggregator: (id: string, ...args: string[]) => startService('aggregator', ['--id', id, ...args]),

    /** Always on the same ports, so that one can take another's place. */
    async startGateway({ token = undefined } = {}) {
      const service = await startService('gateway', ['--api', api, '--grpc', grpc], { TIDEGATE_TOKEN: token });
      return { ...service, url: `http://${api}`, grpc, client: createClient({ url: `http://${api}`, token }) };
    },

    /** @param policy By bare key, over a target of 10 and a short window. */
    register(revision, policy = {}, fields = {}) {
      const keys = {
        algorithm: 'knative',
        target: '10',
        'target-utilization-percentage': '100',
        window: '6s',
        ...policy,
      };
      const annotations = Object.fromEntries(
        Object.entries(keys).map(([key, value]) => [`tidegate.dev/${key}`, value]),
      );
      return bus.registry.put(revisionRecord({ ...revision, annotations, ...fields }));
    },

    /** From now on, each of these pods reports this many requests in flight. */
    setLoad: (revision, byPod: Record<string, number>) => void loads.set(revisionId(revision), { revision, byPod }),
  };
}
