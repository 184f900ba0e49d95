// A steady revision is decided less often. These run a shard in simulated time, and check what that must not cost.
import { encodeReport, revisionId, revisionRecord } from '@tidegate/protocol';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Decider } from './decider.ts';
import { readyPods, web } from './test-support/fixture.ts';
import { SimulatedNats, Timeline } from './test-support/simulated-nats.ts';

const PODS = readyPods(5);

/** Five pods with the load that they are right for, and long enough for the estimators to have settled. */
async function steadyRevision(annotations = {}) {
  const time = new Timeline(1);
  const published = [];
  const nats = new SimulatedNats(time, {
    taken: () => undefined,
    decided: (decision) => published.push({ ...decision, atMs: time.nowMs }),
  });
  const record = revisionRecord({
    ...web,
    manager: 'PROCESS',
    annotations: { 'tidegate.dev/target': '10', ...annotations },
    replicas: PODS.length,
    pods: PODS,
  });
  nats.records.set(revisionId(record), record);
  const traffic = { load: 8, fields: {}, sent: 0 };
  for (const { name } of PODS) {
    const report = (sequence) => {
      const { load, fields } = traffic;
      const rates = { requestCount: 10 * load, completedCount: 10 * load, meanServiceSeconds: 0.1, ...fields };
      const stat = { podName: name, instanceId: name, sequence, averageConcurrentRequests: load, ...rates };
      nats.report(revisionId(record), encodeReport(record, stat));
      traffic.sent++;
      time.after(1000, () => report(sequence + 1));
    };
    time.after(time.between(0, 999), () => report(1));
  }
  nats.start('one');
  await time.run(120_000);
  const { shard } = nats.running[0];
  const decisionsIn = async (durationMs) => {
    const before = shard.tally.decisions;
    await time.run(durationMs);
    return shard.tally.decisions - before;
  };
  return { time, shard, record, traffic, published, decisionsIn };
}

describe('a steady revision', () => {
  it('is decided about every 5 s, and loses neither a report nor the repeats of its decision', async () => {
    const { shard, traffic, published, decisionsIn } = await steadyRevision();
    published.length = 0;
    expect(await decisionsIn(60_000)).toBeLessThan(20);
    expect(published.map(({ desiredReplicas, held }) => [desiredReplicas, held])).toEqual([
      [5, false],
      [5, false],
    ]);
    expect(shard.explain(web).observedRps).toBeCloseTo(400);
    expect(traffic.sent - shard.tally.reports).toBeLessThanOrEqual(PODS.length);
  });

  it.each([0, 1000, 2000, 3000, 4000])(
    'answers a rise within 3 s, when it comes %i ms into the wait',
    async (waitMs) => {
      const { time, traffic, published } = await steadyRevision();
      await time.run(waitMs);
      traffic.load = 20;
      await time.run(3000);
      expect(published.at(-1).desiredReplicas).toBeGreaterThan(PODS.length);
    },
  );

  it.each(['failedCount', 'abandonedCount', 'rejectedCount', 'queuedRequests'])(
    'is decided each second again once reports have %s',
    async (field) => {
      const { traffic, decisionsIn } = await steadyRevision();
      traffic.fields = { [field]: 1 };
      expect(await decisionsIn(10_000)).toBeGreaterThanOrEqual(9);
    },
  );

  it('stays so when reports have latencies, and gives all of them to its scaler', async () => {
    const { traffic, decisionsIn } = await steadyRevision();
    const observe = vi.spyOn(Decider.prototype, 'observe');
    onTestFinished(() => observe.mockRestore());
    const [sentBefore, latencyCounts] = [traffic.sent, [0, 0, 79, 1]];
    traffic.fields = { latencyCounts };
    expect(await decisionsIn(60_000)).toBeLessThan(20);
    traffic.fields = {};
    const sent = traffic.sent - sentBefore;
    await decisionsIn(10_000);
    const observed = observe.mock.calls.map(([stat]) => stat.latencyCounts).filter((counts) => counts.length > 0);
    expect(observed).toEqual(Array(sent).fill(latencyCounts));
  });

  it('notices a drift that no one second shows', async () => {
    const { traffic, decisionsIn } = await steadyRevision();
    let decisions = 0;
    for (let second = 0; second < 30; second++, traffic.load *= 0.98) decisions += await decisionsIn(1000);
    expect(decisions).toBeGreaterThan(20);
  });

  it('is decided each second under a delay that runs from the last decision', async () => {
    const { decisionsIn } = await steadyRevision({ 'tidegate.dev/scale-down-delay': '30s' });
    expect(await decisionsIn(20_000)).toBeGreaterThanOrEqual(19);
  });

  it('has the seconds that waited counted against the fleet that served them', async () => {
    const { time, shard, record, decisionsIn } = await steadyRevision();
    // Of five seconds, two in a row have no decision.
    let decisions = await decisionsIn(2000);
    for (let tries = 0; tries < 5 && decisions > 0; tries++) decisions = await decisionsIn(2000);
    expect(decisions).toBe(0);
    const before = shard.tally.decisions;
    shard.changed({ ...record, pods: PODS.slice(0, 1) });
    expect([shard.tally.decisions - before, shard.owned[0].latest.readyReplicas]).toEqual([1, 5]);
    await time.run(50);
    expect(shard.owned[0].latest.readyReplicas).toBe(1);
  });
});
