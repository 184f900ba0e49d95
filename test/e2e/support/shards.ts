// Real aggregator processes, and made-up revisions for them to decide on. The failover benchmark uses these too.

import { connectBus } from '@tidegate/bus';
import { bucketOf } from '@tidegate/core/latency-buckets';
import { revisionId, revisionRecord } from '@tidegate/protocol';
import { eventually, quietLog, startTidegate } from '@tidegate/testing';

export async function startShard(url: string, id: string, flags: string[] = [], env = {}) {
  const shard = startTidegate(['aggregator', '--nats', url, '--id', id, '--admin', '127.0.0.1:0', ...flags], { env });
  const admin = `http://${await shard.addressOf('admin')}`;
  return {
    ...shard,
    id,
    admin,
    /** @param name With its labels, if it has any. */
    async metric(name: string): Promise<number> {
      const lines = (await (await fetch(`${admin}/metrics`)).text()).split('\n');
      return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
    },
  };
}

/** One second's report of a pod whose requests take 100 ms. */
export const steadyStat = (podName: string, sequence: number, inFlight: number) => ({
  podName,
  instanceId: `${podName}-process`,
  sequence,
  periodMs: 1000,
  timestamp: Math.floor(Date.now() / 1000),
  processUptime: sequence,
  averageConcurrentRequests: inFlight,
  runningRequests: Math.round(inFlight),
  requestCount: 10 * inFlight,
  completedCount: 10 * inFlight,
  meanServiceSeconds: 0.1,
  latencyCounts: [...Array(bucketOf(100)).fill(0), Math.round(10 * inFlight)],
});

export function madeUpRevisions(count: number, podCount: number, policyOf: (index: number) => Record<string, string>) {
  return Array.from({ length: count }, (_, index) => {
    const name = `app-${index}`;
    const pods = Array.from({ length: podCount }, (_, pod) => {
      // The same in every revision, so that one revision's history fits them all.
      return { name: `checkout-5d9c7b6f4-${pod}`, ready: true, host: '127.0.0.1', ports: { http: 8012 }, problem: '' };
    });
    const annotations = Object.fromEntries(
      Object.entries(policyOf(index)).map(([key, text]) => [`tidegate.dev/${key}`, text]),
    );
    return revisionRecord({ namespace: 'shop', name, manager: 'PROCESS', annotations, replicas: podCount, pods });
  });
}

/** Has each pod report once a second, at its own phase. Gives the function that stops them. */
export function keepReporting(bus, records, loadOf: (index: number) => number): () => void {
  const senders = records[0].pods.flatMap((_, pod) => records.map((record, index) => ({ record, index, pod })));
  const startedMs = performance.now();
  let sent = 0;
  const timer = setInterval(() => {
    const due = ((performance.now() - startedMs) / 1000) * senders.length;
    // A sender that cannot keep up falls behind, instead of spending ever longer in this loop.
    for (const until = Math.min(due, sent + 2000); sent < until; sent++) {
      const { record, index, pod } = senders[sent % senders.length];
      bus.report(record, steadyStat(record.pods[pod].name, Math.floor(sent / senders.length) + 1, loadOf(index)));
    }
  }, 10);
  return () => clearInterval(timer);
}

/** Registers the revisions, and follows their decisions. */
export async function watchRevisions(url: string, records, settings = {}) {
  const bus = connectBus({ nats: url.split(','), ...settings }, { name: 'test', log: quietLog });
  const stop = new AbortController();
  const writer = bus.registry.writer();
  for (const record of records) writer.set(record);
  await writer.flushed();

  const [decisions, latest] = [[], new Map()];
  void (async () => {
    for await (const event of bus.decisions.follow({}, { from: 'time', timeMs: 0 }, stop.signal)) {
      if (event.kind !== 'decision') continue;
      const decision = { ...event.decision, revision: revisionId(event.decision), seenAtMs: performance.now() };
      decisions.push(decision);
      latest.set(decision.revision, decision);
    }
  })();

  return {
    bus,
    writer,
    decisions,
    latest,
    /** Waits until exactly these shards own the revisions, each owner having spoken last. Gives the owners. */
    ownedBy: (ids: string[]) =>
      eventually(
        `${ids} own one revision each of all`,
        async () => {
          if (latest.size < records.length) return false;
          const { shards } = await bus.shards();
          const claims = shards.flatMap(({ id, revisions }) => revisions.map((revision) => [revision, id] as const));
          const owners = new Map(claims);
          const isComplete = claims.length === records.length && owners.size === records.length;
          const hasSpoken = claims.every(([revision, id]) => latest.get(revision)?.shard === id);
          return `${shards.map(({ id }) => id)}` === `${ids}` && isComplete && hasSpoken && owners;
        },
        { intervalMs: 200, timeoutMs: 90_000 },
      ),
    async close() {
      stop.abort();
      await bus.close();
    },
  };
}
