import { readFileSync } from 'node:fs';
import { HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { connectBus, connectReporter } from '@tidegate/bus';
import { connectConsumerCounter } from '@tidegate/bus/consumers';
import { connectTestBus } from '@tidegate/bus/testing';
import { Archive } from '@tidegate/history/reading';
import { playHistory } from '@tidegate/history/testing';
import { revisionRecord } from '@tidegate/protocol';
import { eventually, PROJECT_ROOT, quietLog, startNats } from '@tidegate/testing';
import { expect, it, onTestFinished } from 'vitest';
import { startShard } from './support/shards.ts';

const web = { namespace: 'shop', name: 'web' };
const options = { name: 'test', log: quietLog };

const [tidegateBlock, queueBlock] = readFileSync(`${PROJECT_ROOT}docs/nats.md`, 'utf8').match(
  /^authorization \{.*?^\}/gms,
);

async function serverWithDocumentedPermissions() {
  const server = await startNats({ config: `SIDECAR_PASSWORD = "one"\nTIDEGATE_PASSWORD = "two"\n${tidegateBlock}` });
  onTestFinished(() => server.close());
  const as = (user) => server.url.replace('//', `//${user}@`);
  return { url: server.url, sidecarUrl: as('sidecar:one'), serviceUrl: as('tidegate:two') };
}

function closing(connection) {
  onTestFinished(() => connection.close());
  return connection;
}

it('works in full under the documented permissions', async () => {
  const { url, sidecarUrl, serviceUrl } = await serverWithDocumentedPermissions();
  const shard = await startShard(url, 'one', ['--nats-user', 'tidegate'], { TIDEGATE_NATS_PASSWORD: 'two' });
  onTestFinished(async () => void (await shard.stop('SIGKILL')));
  const bus = closing(connectBus({ nats: [serviceUrl] }, options));
  const sidecar = closing(connectReporter({ nats: [sidecarUrl] }, options));

  await bus.registry.put(revisionRecord(web));
  await eventually("the sidecar's report is decided on", async () => {
    sidecar.report(web, { podName: 'pod', averageConcurrentRequests: 1 });
    return (await bus.decisions.latest())[0].desiredReplicas === 1;
  });
  expect((await bus.explain(web)).shard).toBe('one');
  expect((await bus.shards()).shards[0].revisions).toEqual(['shop/web']);
  const events = bus.tap(web, new AbortController().signal)[Symbol.asyncIterator]();
  expect((await events.next()).value.kind).toBe('state');
  await events.return();
  expect(await bus.registry.delete(web)).toBe(true);
  expect((await shard.stop()).stderr).not.toMatch(/NATS refused/);
  expect((await new Archive(bus).history(web)).changes.at(-1)).toMatchObject({ desiredReplicas: 1 });
});

it('files, reads and removes history under the documented permissions', async () => {
  const { serviceUrl } = await serverWithDocumentedPermissions();
  const bus = closing(connectBus({ nats: [serviceUrl] }, options));
  await eventually('it is connected', () => bus.connected);
  // Longer than an open page goes without being filed.
  const range = { sinceMs: Date.now() - 3 * HOUR_MS, untilMs: Date.now() - HOUR_MS };
  await playHistory(bus.history, web, { ...range, at: () => ({ concurrency: 4, replicas: 2 }), decideEverySeconds: 5 });

  const archive = new Archive(bus);
  expect((await archive.savings({})).podHours).toBeCloseTo(4, 1);
  expect(await bus.history.readAll('totals', {})).toHaveLength(1);
  const open = { shelf: 'open', revision: web };
  await bus.history.remove(open, (await bus.history.read(open)).sequence);
  expect(await bus.history.read(open)).toBeUndefined();
  for (const stepMs of [MINUTE_MS, 10 * MINUTE_MS]) {
    const { steps } = await archive.history(web, { ...range, stepMs });
    expect(steps[2]).toMatchObject({ known: true, concurrency: 4, readyReplicas: 2 });
  }
});

it("reads a queue's counters under the queue watcher's documented permissions", async () => {
  const withOwner = queueBlock.replace('users = [', 'users = [ { user: owner, password: two }');
  const server = await startNats({ config: `QUEUE_WATCHER_PASSWORD = "one"\n${withOwner}` });
  onTestFinished(() => server.close());
  const owner = await closing(await connectTestBus(server.url.replace('//', '//owner:two@'))).raw();
  const { streams, consumers } = await owner.jetstreamManager();
  await streams.add({ name: 'JOBS', subjects: ['jobs'] });
  await consumers.add('JOBS', { durable_name: 'workers', ack_policy: 'explicit' });
  await owner.jetstream().publish('jobs');

  const counter = closing(
    connectConsumerCounter({ nats: [server.url.replace('//', '//queue-watcher:one@')] }, options),
  );
  expect(await counter.count('JOBS', 'workers', 10_000)).toMatchObject({
    pending: 1,
    unacknowledged: 0,
    deliveries: 0,
  });
  await expect(counter.count('JOBS', 'nobody', 10_000)).rejects.toThrow('consumer not found');
});

it('lets a sidecar do nothing but report', async () => {
  const { sidecarUrl } = await serverWithDocumentedPermissions();
  const sidecar = await closing(await connectTestBus(sidecarUrl)).raw();
  const refused = [];
  void (async () => {
    for await (const { permissionContext } of sidecar.status())
      if (permissionContext) refused.push(permissionContext.subject);
  })();

  const publishes = [
    'tidegate.decisions.shop.web',
    'tidegate.shards.heartbeat',
    'tidegate.tap.shop.web',
    'tidegate.history.open.shop.web',
    'tidegate.history.minutes.shop.web',
    'tidegate.history.weeks.1.shop.web',
    'tidegate.history.totals.shop.web',
    '$KV.tidegate-registry.shop.web',
    '$KV.tidegate-checkpoints.shop.web',
    '$JS.API.STREAM.INFO.tidegate-decisions',
    '_INBOX.anyone',
  ];
  const subscriptions = ['tidegate.stats.>', 'tidegate.decisions.>', 'tidegate.history.>', '_INBOX.>'];
  for (const subject of ['tidegate.stats.shop.web', ...publishes]) sidecar.publish(subject);
  for (const subject of subscriptions) sidecar.subscribe(subject, { callback() {} });
  await eventually('the last is refused', () => refused.includes('_INBOX.>'));
  expect(refused).toEqual([...publishes, ...subscriptions]);
});
