// Runs the shipping shard, ownership rules and scaler against a simulated NATS, under seeded faults.
// Safety is checked at every stored write; then the faults stop, and the shards must settle.
import { encodeReport, revisionId, revisionRecord } from '@tidegate/protocol';
import { describe, expect, it } from 'vitest';
import { assign } from './sharding/assignment.ts';
import { readyPods } from './test-support/fixture.ts';
import { SimulatedNats, Timeline } from './test-support/simulated-nats.ts';

const SEEDS = Number(process.env.TIDEGATE_TEST_SEEDS ?? 16);
const PODS = readyPods(3);
const IDS = ['a', 'b', 'c', 'd', 'e'];

class Checker {
  violations = [];
  latest = new Map();
  mayScaleDown = false;
  takes = 0;
  #takeOf = new Map();
  #lastSpeaker = new Map();

  taken(revision, instance) {
    this.#takeOf.set(`${revision} ${instance}`, ++this.takes);
  }

  decided(decision, instance) {
    const revision = revisionId(decision);
    const take = this.#takeOf.get(`${revision} ${instance}`) ?? -1;
    if (take < (this.#lastSpeaker.get(revision) ?? 0)) this.violations.push(`a former owner spoke for ${revision}`);
    if (decision.desiredReplicas < PODS.length && !this.mayScaleDown) {
      this.violations.push(`${decision.time} ${revision} lost pods under steady load: ${decision.explanation}`);
    }
    this.#lastSpeaker.set(revision, take);
    this.latest.set(revision, decision);
  }
}

/** Nine revisions whose load needs exactly their three pods. Every third is unmanaged. */
function startRevisions(nats, traffic) {
  const { time } = nats;
  for (let index = 0; index < 9; index++) {
    const annotations = { 'tidegate.dev/target': '10', 'tidegate.dev/window': '6s' };
    const managed = index % 3 === 0 ? {} : { manager: 'PROCESS', pods: PODS };
    const record = revisionRecord({ namespace: 'shop', name: `app-${index}`, annotations, replicas: 3, ...managed });
    nats.records.set(revisionId(record), record);
    for (const { name } of PODS) {
      const report = (sequence) => {
        const { load, silentUntilMs } = traffic;
        const rates = { requestCount: 10 * load, completedCount: 10 * load, meanServiceSeconds: 0.1 };
        const stat = { podName: name, instanceId: name, sequence, averageConcurrentRequests: load, ...rates };
        // An unmanaged pod that stays silent for a window is gone by definition, so those keep reporting.
        if (time.nowMs >= silentUntilMs || record.manager === 'NONE') {
          nats.report(revisionId(record), encodeReport(record, stat));
        }
        time.after(1000, () => report(sequence + 1));
      };
      time.after(time.between(0, 999), () => report(1));
    }
  }
}

function faultsOf(nats, traffic) {
  const { time } = nats;
  const until = (leastMs, mostMs) => time.nowMs + time.between(leastMs, mostMs);
  const onOne = (fault) => () => nats.running.length > 0 && fault(time.pick(nats.running));
  const outage = () => {
    const durationMs = time.between(100, 12_000);
    for (const each of nats.running) each.disconnect(durationMs + time.between(0, 1000));
  };
  const join = () => nats.running.length < 6 && nats.start(time.pick(IDS));
  return [
    join,
    join,
    join,
    onOne((each) => Object.assign(each, { isAlive: false })),
    onOne((each) => each.leave()),
    onOne((each) => Object.assign(each, { pausedUntilMs: until(200, 12_000) })),
    onOne((each) => Object.assign(each, { isolatedUntilMs: until(1000, 10_000) })),
    onOne((each) => Object.assign(each, { lagMs: time.pick([0, 300, 3000]) })),
    onOne((each) => each.disconnect(time.between(100, 10_000))),
    () => Object.assign(nats, { leaderlessUntilMs: until(1000, 9000) }),
    () => Object.assign(traffic, { silentUntilMs: until(1000, 12_000) }),
    outage,
    () => {
      outage();
      nats.loseStorage();
    },
  ];
}

async function simulate(seed, { isFenced = true } = {}) {
  const time = new Timeline(Math.imul(seed, 0x9e3779b9));
  const checker = new Checker();
  const nats = new SimulatedNats(time, checker, isFenced);
  const traffic = { load: 6, silentUntilMs: 0 };
  startRevisions(nats, traffic);
  for (const id of IDS.slice(0, 3)) nats.start(id);
  await time.run(10_000);

  const faults = faultsOf(nats, traffic);
  for (let step = 0; step < 30; step++) {
    time.pick(faults)();
    await time.run(time.between(1, 4000));
  }
  return { time, nats, checker, traffic };
}

describe('shards under random joins, crashes, pauses and delays', () => {
  it.each(Array.from({ length: SEEDS }, (_, index) => index + 1))(
    'stay safe and settle, with seed %i',
    async (seed) => {
      const { time, nats, checker, traffic } = await simulate(seed);
      for (const each of nats.running) each.lagMs = 0;
      nats.start('late');
      await time.run(35_000);
      expect(checker.violations).toEqual([]);

      const settled = { takes: checker.takes, refusals: nats.refusals };
      const revisions = [...nats.records.keys()];
      const ids = new Set(nats.running.map(({ identity }) => identity.id));
      const expected = assign(
        revisions,
        [...ids].map((id) => ({ id, maxRevisions: 0 })),
      );
      const actual = nats.running.flatMap(({ shard }) => shard.owned.map(({ id }) => [id, shard.self.id]));
      expect(actual.sort()).toEqual([...expected].sort());

      // Holding scale for ever would be safe too.
      checker.mayScaleDown = true;
      traffic.load = 0.5;
      await time.run(40_000);
      expect(revisions.filter((revision) => checker.latest.get(revision).desiredReplicas >= PODS.length)).toEqual([]);
      expect({ takes: checker.takes, refusals: nats.refusals }).toEqual(settled);
    },
  );

  it('would let a former owner speak if the store had no fences', async () => {
    const violations = [];
    for (let seed = 1; seed <= 30 && violations.length === 0; seed++) {
      violations.push(...(await simulate(seed, { isFenced: false })).checker.violations);
    }
    expect(violations[0]).toMatch(/^a former owner spoke/);
  });
});
