import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { decodePage } from '@tidegate/protocol/history';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MOST_DECISION_BYTES } from './sections.ts';
import { atMinute, START_MS, setUp, web } from './test-support/scene.ts';

const kindsIn = ({ changes }) => changes.map(({ kinds }) => String(kinds));

test('changes of scale, policy and conditions are kept, and repeats are not', async () => {
  const { shard, history, clock } = setUp();
  const own = shard();
  const published = [
    [2, {}, { target: '5' }],
    [2, { reason: 'trend', readyReplicas: 1 }, { target: '5' }],
    [2, { desiredReplicas: 4 }, { target: '5' }],
    [4, {}, { target: '5' }],
    [4, { conditions: ['at-max-scale'] }, { 'max-scale': '4' }],
    [4, { conditions: ['at-max-scale'], shadow: true, replicas: 7 }, { 'max-scale': '4' }],
  ];
  for (const each of published) {
    own.publish(...each);
    clock.nowMs += 1000;
  }
  await own.stop();
  const kept = await history();
  expect(kindsIn(kept)).toEqual(['start', 'scale', 'policy,conditions', 'scale']);
  expect(kept.changes[2].policyChanges).toEqual([
    { key: 'max-scale', to: '4' },
    { key: 'target', from: '5' },
  ]);
});

test('a failover is no change, but a policy that changed while no shard ran is one', async () => {
  const { shard, history, clock } = setUp();
  for (const target of ['5', '5', '8']) {
    const own = shard();
    own.publish(2, {}, { target });
    // Long enough for the decision to have been filed.
    await own.watch(6000);
    await own.stop();
    clock.nowMs += DAY_MS;
  }
  const kept = await history(60);
  expect(kindsIn(kept)).toEqual(['start', 'policy']);
  expect(kept.changes[1].policyChanges).toEqual([{ key: 'target', from: '5', to: '8' }]);
});

test('a policy that is new when a deleted revision comes back is a change too', async () => {
  const { shard, history, clock, sweep } = setUp();
  for (const target of ['5', '1']) {
    const own = shard();
    own.publish(2, {}, { target });
    await own.watch(5);
    await own.stop();
    clock.nowMs += 8 * DAY_MS;
    await sweep();
  }
  expect(kindsIn(await history(60))).toEqual(['start', 'policy']);
});

test('a policy that cannot be read is a change, and does not unset every key', async () => {
  const { shard, history, clock } = setUp();
  const own = shard();
  for (const each of [[{}, { target: '5' }], [{ reason: 'invalid-policy' }], [{}, { target: '6' }]]) {
    own.publish(2, ...each);
    clock.nowMs += 1000;
  }
  await own.stop();
  expect((await history()).changes.map(({ kinds, policyChanges }) => [String(kinds), policyChanges])).toEqual([
    ['start', []],
    ['policy', []],
    ['policy', [{ key: 'target', from: '5', to: '6' }]],
  ]);
});

test('a revision that flaps stays within its cap, keeps what matters, and counts what it dropped', async () => {
  const { shard, store, archive, clock } = setUp();
  const own = shard();
  const noise = fc.sample(fc.uuid(), { seed: 1, numRuns: 4000 });
  for (const [index, explanation] of noise.entries()) {
    const [replicas, desiredReplicas] = index === 1000 ? [21, 90] : [21 - (index % 2), 20 + (index % 2)];
    own.publish(replicas, { desiredReplicas, explanation }, { target: index < 2000 ? '5' : '6' });
    await own.watch(index % 60 === 59 ? 60 : 1);
  }
  await own.watch(2 * 3600);

  const [day] = decodePage((await store.read({ shelf: 'weeks', week: 2930, revision: web })).data);
  expect(day.decisions.length).toBeLessThanOrEqual(MOST_DECISION_BYTES);
  const changes = [];
  for (let sinceMs = START_MS; sinceMs < clock.nowMs; sinceMs += 5 * MINUTE_MS) {
    changes.push(...(await archive.history(web, { sinceMs, untilMs: sinceMs + 5 * MINUTE_MS })).changes);
  }
  expect(changes.length).toBeLessThan(3000);
  expect(changes.reduce((sum, { omittedAfter }) => sum + 1 + omittedAfter, 0)).toBe(4000);
  expect(changes.map(({ explanation }) => explanation)).toEqual(expect.arrayContaining([noise[1000], noise[2000]]));

  expect(Math.max(...changes.map(({ omittedAfter }) => omittedAfter))).toBeLessThan(30);

  const lossy = changes.find(({ omittedAfter }) => omittedAfter > 0);
  expect((await archive.decisionAt(web, Date.parse(lossy.time))).omittedChanges).toBe(lossy.omittedAfter);
});

test('a long range lists its last 500 changes, and every change of policy', async () => {
  const { shard, history, clock } = setUp();
  const own = shard();
  for (let index = 0; index < 700; index++) {
    clock.nowMs = atMinute(10 * index);
    own.publish(1 + (index % 2), {}, { target: index < 3 ? '5' : '6' });
    await own.watch(1);
    await own.save();
  }
  clock.nowMs += HOUR_MS;
  const { changes, changesSince } = await history(60);
  expect(changes.slice(0, 2).map(({ time }) => Date.parse(time))).toEqual([atMinute(30), atMinute(2000)]);
  expect([changes.length, changesSince]).toEqual([501, changes[1].time]);
});
