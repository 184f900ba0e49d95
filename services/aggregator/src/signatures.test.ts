import { connectReporter } from '@tidegate/bus';
import { reportKeyOf, signReport } from '@tidegate/bus/signature';
import { encodeReport, statsSubject } from '@tidegate/protocol';
import { eventually, quietLog } from '@tidegate/testing';
import { expect, it, onTestFinished } from 'vitest';
import { SignatureCheck } from './signature-check.ts';
import { readyPods, setUp, web } from './test-support/fixture.ts';

const [secret, formerSecret] = ['present'.repeat(5), 'former'.repeat(6)];
const ownKey = reportKeyOf(secret, web.namespace);

async function startWith(signatures) {
  const system = await setUp();
  const aggregator = await system.aggregator('one', { signatures });
  await system.register({ replicas: 2, readyReplicas: 2, pods: readyPods(2) });
  await system.decided({ replicas: 2 });

  /** Sends one report as a sender with these settings would, and says what became of it. */
  async function fateOf(podName, settings, revision = web) {
    const reporter = connectReporter({ nats: [system.server.url], ...settings }, { name: 'test', log: quietLog });
    onTestFinished(() => reporter.close());
    await reporter.whenConnected();
    return fateAfter(() => reporter.report(revision, { podName, averageConcurrentRequests: 1 }));
  }

  async function fateAfter(send) {
    const dropped = ['forged', 'unsigned', 'wrong-subject', 'undecodable'];
    const counts = async () => [
      await aggregator.metric('reports_total'),
      ...(await Promise.all(dropped.map((reason) => aggregator.metric(`dropped_reports_total{reason="${reason}"}`)))),
    ];
    const before = await counts();
    send();
    return eventually('the report is counted', async () => {
      const after = await counts();
      return ['accepted', ...dropped].find((_, index) => after[index] > before[index]);
    });
  }
  return { ...system, aggregator, fateOf, fateAfter };
}

it("drops and counts a report that is signed with another namespace's key, even while unsigned ones count", async () => {
  const { fateOf, bus } = await startWith({ secret, isRequired: false });
  expect(await fateOf('forger', { reportKey: reportKeyOf(secret, 'other') })).toBe('forged');
  expect(await fateOf('pod-0', { reportKey: ownKey })).toBe('accepted');
  expect(await fateOf('pod-1', {})).toBe('accepted');
  expect((await bus.explain(web)).pods.map(({ name }) => name).sort()).toEqual(['pod-0', 'pod-1']);
});

it('hears an activator, which holds the secret, and no unsigned sender once signatures are required', async () => {
  const { fateOf } = await startWith({ secret, isRequired: true });
  expect(await fateOf('activator', { reportSecret: secret })).toBe('accepted');
  expect(await fateOf('pod-1', {})).toBe('unsigned');
});

it.each([true, false])('tells how many senders are left to replace (required: %s)', async (isRequired) => {
  const { fateOf, bus, server, aggregator, signal } = await startWith({ secret, formerSecret, isRequired });
  const former = { reportKey: reportKeyOf(formerSecret, web.namespace) };
  expect(await fateOf('former', former)).toBe('accepted');
  expect(await fateOf('forger', { reportKey: reportKeyOf(formerSecret, 'other') })).toBe('forged');

  const senders = Object.entries({ former, released: {}, present: { reportKey: ownKey } }).map(
    ([podName, settings]) => {
      const reporter = connectReporter({ nats: [server.url], ...settings }, { name: podName, log: quietLog });
      signal.addEventListener('abort', () => reporter.close());
      return () => reporter.report(web, { podName });
    },
  );
  const timer = setInterval(() => senders.map((send) => send()), 100);
  onTestFinished(() => clearInterval(timer));
  await eventually(
    'two are counted',
    async () => (await aggregator.metric('outdated_senders{revision="shop/web"}')) > 1,
  );
  expect((await bus.shards()).shards[0].outdatedSenders).toEqual({ 'shop/web': 2 });
});

it('takes signed reports where it has no secret, as after signatures have been turned off', async () => {
  const { fateOf, bus } = await startWith(undefined);
  expect(await fateOf('pod-0', { reportKey: ownKey })).toBe('accepted');
  expect(await fateOf('pod-1', {})).toBe('accepted');
  expect((await bus.shards()).shards[0]).not.toHaveProperty('outdatedSenders');
});

it('lets nothing be added to a signed report, or be sent under another name', async () => {
  const { fateAfter, otherClient } = await startWith({ secret, isRequired: true });
  const nats = await (await otherClient()).raw();
  const fateOf = (...parts) => fateAfter(() => nats.publish(statsSubject(web), Buffer.concat(parts)));
  const signed = (revision) => signReport(encodeReport(revision, { podName: 'pod-0' }), ownKey);
  // Protobuf merges messages that are joined, and the later figures win.
  const inflation = encodeReport(web, { averageConcurrentRequests: 1000 });

  expect(await fateOf(signed(web))).toBe('accepted');
  expect(await fateOf(signed(web), inflation)).toBe('forged');
  expect(await fateOf(inflation, signed(web))).toBe('unsigned');
  expect(await fateOf(signed(web).subarray(0, 10))).toBe('undecodable');
  expect(await fateOf(signed({ ...web, name: 'other' }))).toBe('wrong-subject');
});

it('forgets a sender five seconds after its last report, and remembers a bounded number', () => {
  const check = new SignatureCheck({ secret, isRequired: false }, 'shop');
  check.noteOutdated('stays', 0);
  check.noteOutdated('leaves', 100);
  check.noteOutdated('stays', 1000);
  expect([5100, 5101, 6001].map((nowMs) => check.countOutdated(nowMs))).toEqual([2, 1, 0]);
  for (let index = 0; index < 5000; index++) check.noteOutdated(`made-up-${index}`, 7000);
  expect(check.countOutdated(7000)).toBe(4000);
});
