// One story in order: 300 revisions under steady load, while aggregators come and go.

import { eventually, startNats } from '@tidegate/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { assign } from '../../services/aggregator/src/sharding/assignment.ts';
import { keepReporting, madeUpRevisions, startShard, watchRevisions } from './support/shards.ts';

// Every tenth has had a burst, and is kept at max-scale by nothing but its scaler's memory of it.
const hadBurst = (index) => index % 10 === 0;
const AFTER_BURST = { target: '10', 'max-scale': '6', window: '6s', 'scale-down-delay': '10m' };
const records = madeUpRevisions(300, 2, (index) => (hadBurst(index) ? AFTER_BURST : { target: '10', window: '6s' }));

const PATIENT = { timeoutMs: 90_000 };

const shards = new Map();
let nats;
let watch;
let stopReporting;
let steady;

const start = async (id) => shards.set(id, await startShard(nats.url, id));
const loadOf = (owners, id) => [...owners.values()].filter((owner) => owner === id).length;

/** A loaded machine can make a shard seem dead for a moment, so this waits for the spread that lasts. */
function settledOn(...ids) {
  const revisions = records.map(({ name }) => `shop/${name}`);
  const lasting = assign(
    revisions,
    ids.map((id) => ({ id, maxRevisions: 0 })),
  );
  const isLasting = (owners) => revisions.filter((id) => owners.get(id) !== lasting.get(id)).length <= 30;
  return eventually('the spread lasts', () => watch.ownedBy(ids).then((owners) => isLasting(owners) && owners), {
    timeoutMs: 90_000,
  });
}

function expectNoChangeOfScale() {
  const changed = watch.decisions
    .slice(steady.from)
    .filter((each) => each.desiredReplicas !== steady.desired.get(each.revision));
  expect(
    changed.slice(0, 3).map(({ revision, shard, explanation }) => `${revision} on ${shard}: ${explanation}`),
  ).toEqual([]);
}

beforeAll(async () => {
  nats = await startNats();
  watch = await watchRevisions(nats.url, records);
  await Promise.all(['a', 'b', 'c'].map(start));
  let burstLoad = 40;
  stopReporting = keepReporting(watch.bus, records, (index) => (hadBurst(index) ? burstLoad : 6));
  const all = (isSuch) => records.every(({ name }, index) => isSuch(watch.latest.get(`shop/${name}`), index));
  await eventually(
    'the bursts are met',
    () => all((each, index) => !hadBurst(index) || each.desiredReplicas === 6),
    PATIENT,
  );
  burstLoad = 6;
  const isSteady = (each, index) => !each.held && (hadBurst(index) ? each.observedConcurrency < 13 : each.loadKnown);
  await eventually('the bursts have left the window', () => all(isSteady), PATIENT);
  const desired = new Map([...watch.latest].map(([revision, each]) => [revision, each.desiredReplicas]));
  steady = { from: watch.decisions.length, desired };
});

afterAll(async () => {
  stopReporting?.();
  await Promise.all([watch?.close(), ...[...shards.values()].map((shard) => shard.stop('SIGKILL'))]);
  await nats.close();
});

describe('aggregators', () => {
  it('give each revision one owner, and none over 1.25 times its share', async () => {
    const owners = await settledOn('a', 'b', 'c');
    for (const id of ['a', 'b', 'c']) expect(loadOf(owners, id)).toBeLessThanOrEqual(125);
    expect(new Set(steady.desired.values())).toEqual(new Set([2, 6]));
  });

  it('give a fourth about a quarter, and move few others', async () => {
    const before = await settledOn('a', 'b', 'c');
    await start('d');
    const after = await settledOn('a', 'b', 'c', 'd');
    expect(loadOf(after, 'd')).toBeGreaterThan(55);
    expect(loadOf(after, 'd')).toBeLessThanOrEqual(93);
    expect([...after].filter(([id, owner]) => owner !== 'd' && owner !== before.get(id)).length).toBeLessThan(15);
    expectNoChangeOfScale();
  });

  it('take over from one that is killed, with what it knew', async () => {
    await shards.get('a').stop('SIGKILL');
    await settledOn('b', 'c', 'd');
    expectNoChangeOfScale();
  });

  it('take over from one that is paused, which says nothing stale when it wakes', async () => {
    const paused = shards.get('b');
    const before = await settledOn('b', 'c', 'd');
    const takeovers = () => paused.metric('tidegate_aggregator_takeovers_total{from="handover"}');
    const earlier = await takeovers();
    paused.child.kill('SIGSTOP');
    await settledOn('c', 'd');
    paused.child.kill('SIGCONT');
    await settledOn('b', 'c', 'd');
    // It speaks again only as a new owner, of what was handed back to it.
    expect((await takeovers()) - earlier).toBeGreaterThanOrEqual(loadOf(before, 'b'));
    expectNoChangeOfScale();
  });

  it('hand over at each step of a rolling restart', async () => {
    for (const id of ['b', 'c', 'd']) {
      expect((await shards.get(id).stop('SIGTERM')).code).toBe(0);
      await settledOn(...['b', 'c', 'd'].filter((other) => other !== id));
      await start(id);
      await settledOn('b', 'c', 'd');
    }
    expectNoChangeOfScale();
  });

  it('go on where they were after all are killed at once', async () => {
    await Promise.all([...shards.values()].map((shard) => shard.stop('SIGKILL')));
    expect((await watch.bus.shards()).unowned).toHaveLength(300);
    await start('e');
    await settledOn('e');
    expectNoChangeOfScale();
  });
});
