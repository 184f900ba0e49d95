import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { encodePage } from '@tidegate/protocol/history';
import { quietLog } from '@tidegate/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptySection } from '../sections.ts';
import { untilIdle } from '../test-support/index.ts';
import { atMinute, decisionOf, requestsIn, START_MS, setUp, web } from '../test-support/scene.ts';
import { Historian } from './historian.ts';

const shelvesOf = (store) => [...store.pages.values()].map(({ name }) => name.shelf).sort();

/** A store whose writes go through `intercept`, which is given the page's shelf, the real write and the revision. */
const interceptingWrites = (store, intercept) =>
  new Proxy(store, {
    get: (target, key) =>
      key === 'write'
        ? (name, ...rest) => intercept(name.shelf, () => target.write(name, ...rest), name.revision)
        : (target[key].bind?.(target) ?? target[key]),
  });

test('a handover loses nothing, and a crash no more than what was unsaved', async () => {
  const { shard, history } = setUp();
  const [first, second, third] = [shard(), shard(), shard()];
  await first.watch(90, { rps: 10 });
  await first.stop();
  await second.watch(100, { rps: 10 });
  await third.watch(50, { rps: 10 });
  await third.stop();
  expect((await history()).steps.map(({ knownSeconds }) => knownSeconds)).toEqual([60, 60, 30, 50]);
});

test("a former owner's last save is not undone by a successor that had read the one before", async () => {
  const { shard, history, clock } = setUp();
  const [former, successor] = [shard(), shard()];
  await former.watch(10, { rps: 10 });
  await former.save();
  await former.watch(20, { rps: 10 });
  former.recorder.pause(clock.nowMs);
  await successor.watch(10, { rps: 10 });
  await successor.save();
  await former.stop();
  await successor.watch(20, { rps: 10 });
  await successor.stop();
  expect(requestsIn((await history()).steps)).toBe(600);
});

test('two shards that both record a minute count it once', async () => {
  const { shard, history, clock, archive } = setUp();
  const [one, other] = [shard(), shard()];
  await one.watch(40, { pods: 3, rps: 10 });
  await one.stop();
  // This one's clock is 20 seconds behind.
  clock.nowMs -= 20_000;
  await other.watch(40, { pods: 3, rps: 10 });
  await other.stop();
  expect(requestsIn((await history()).steps)).toBe(600);
  expect(await archive.savings(web)).toMatchObject({ knownShare: 1, podHours: 0.05 });
});

test('whichever writes are lost or go unanswered, every request is counted once in the end', async () => {
  const fates = fc.array(fc.constantFrom('stored', 'stored', 'lost', 'unanswered'), { minLength: 5, maxLength: 40 });
  const holds = async (fate) => {
    const { shard, store, history, archive, clock } = setUp();
    let [writes, isHealed] = [0, false];
    const unreliable = interceptingWrites(store, async (_, write) => {
      const outcome = isHealed ? 'stored' : fate[writes++ % fate.length];
      const sequence = outcome === 'lost' ? 0 : await write();
      if (outcome !== 'stored') throw new Error(outcome);
      return sequence;
    });
    const own = shard(web, unreliable);
    await own.watch(3 * 3600, { pods: 2, rps: 10 });
    isHealed = true;
    await own.watch(3600, { pods: 2, rps: 10 });
    await own.stop();

    expect(own.historian.problem).toBeUndefined();
    for (const step of [1, 10]) expect(requestsIn((await history(step)).steps)).toBe(144_000);
    expect((await archive.savings({}, { untilMs: clock.nowMs })).podHours).toBe(8);
  };
  await fc.assert(fc.asyncProperty(fates, holds), { seed: 1, numRuns: 5 });
});

test('while the weeks are full it says so, tries ever more seldom, and goes on with the minutes', async () => {
  const { shard, store, history } = setUp();
  let filings = 0;
  const refuse = () => Promise.reject(new Error(`no ${++filings}`));
  const own = shard(
    web,
    interceptingWrites(store, (shelf, write) => (shelf === 'weeks' ? refuse() : write())),
  );
  await own.watch(7 * 3600, { rps: 10 });
  expect(own.historian.problem.message).toMatch(/^History is not being stored, but scaling goes on: no \d/);
  expect(filings).toBeLessThan(20);
  expect(requestsIn((await history(1)).steps)).toBe(7 * 36_000);
  expect((await history(60)).steps.map(({ known }) => known)).toEqual([false, ...Array(6).fill(true)]);
});

test('a filing that fails once is a problem for a minute', async () => {
  const { shard, store } = setUp();
  let hasFailed = false;
  const failOnce = (shelf, write) => {
    if (shelf !== 'weeks' || hasFailed) return write();
    hasFailed = true;
    return Promise.reject(new Error('no leader'));
  };
  const own = shard(web, interceptingWrites(store, failOnce));
  while (!hasFailed) await own.watch(60, { rps: 10 });
  expect(own.historian.problem).toBeDefined();
  await own.watch(60, { rps: 10 });
  expect(own.historian.problem).toBeUndefined();
});

test('a clock that was a day ahead for a minute does not stop the filing', async () => {
  const { shard, history, clock } = setUp();
  const own = shard();
  await own.watch(1800, { rps: 10 });
  clock.nowMs += DAY_MS;
  await own.watch(60, { rps: 10 });
  clock.nowMs = atMinute(30);
  await own.watch(7.5 * 3600, { rps: 10 });
  // The minute of the jump was filed as it stood.
  expect(requestsIn((await history(60)).steps)).toBe(8 * 36_000 - 600);
});

test('a page of a later release is left as it is, and named', async () => {
  const { shard, store, history } = setUp();
  // Field 1, the format version, is 2.
  const data = Uint8Array.of(8, 2);
  await store.write({ shelf: 'open', revision: web }, data, 0);
  const own = shard();
  await own.watch(60, { rps: 10 });
  expect(own.historian.problem.message).toMatch(/of shop\/web: .*format version 2; upgrade Tidegate/);
  expect((await store.read({ shelf: 'open', revision: web })).data).toBe(data);
  await expect(history()).rejects.toMatchObject({ code: 'unavailable' });
});

test.each(['rows', 'decisions'])(
  'a page with damaged %s is named, and history goes on once it is gone',
  async (part) => {
    const { shard, store, history } = setUp();
    const name = { shelf: 'open', revision: web };
    const sequence = await store.write(name, encodePage([{ ...emptySection(), [part]: Uint8Array.of(255, 255) }]), 0);
    const own = shard();
    await own.watch(30 * 60, { rps: 10 });
    expect(own.historian.problem.message).toContain('of shop/web');
    await store.remove(name, sequence);
    await own.stop();
    expect(requestsIn((await history()).steps)).toBe(18_000);
  },
);

test('an open page stays small, though it changes hands at every save', async () => {
  const { shard, store, history } = setUp();
  for (let minute = 0; minute < 50; minute++) {
    const own = shard();
    await own.watch(60, { rps: 10 });
    await own.stop();
  }
  expect((await store.read({ shelf: 'open', revision: web })).data.length).toBeLessThan(7000);
  expect(requestsIn((await history()).steps)).toBe(30_000);
});

test('packing an open page keeps its decisions, whether or not there are new ones', async () => {
  const { shard, store, history } = setUp();
  const own = shard();
  for (const pods of [1, 2]) {
    own.publish(pods);
    await own.watch(35 * 60, { pods, rps: 10 });
  }
  await own.stop();
  expect((await store.read({ shelf: 'open', revision: web })).data.length).toBeLessThan(7000);
  const { changes, steps } = await history();
  expect([changes.map(({ desiredReplicas }) => desiredReplicas), requestsIn(steps)]).toEqual([[1, 2], 42_000]);
});

test.each([
  { revisions: 25, mostWaitMs: 7000 },
  { revisions: 1000, mostWaitMs: 57_000 },
])('$revisions revisions are saved in groups, each within $mostWaitMs ms', async ({ revisions, mostWaitMs }) => {
  const { store, clock } = setUp();
  const [savedAtMs, moments, waitsMs] = [new Map(), new Set(), []];
  const noteWait = (name) => waitsMs.push(clock.elapsedMs - (savedAtMs.get(name) ?? 0));
  const noting = interceptingWrites(store, (_, write, { name }) => {
    noteWait(name);
    savedAtMs.set(name, clock.elapsedMs);
    moments.add(clock.elapsedMs);
    return write();
  });
  const [now, elapsed] = [() => START_MS + clock.elapsedMs, () => clock.elapsedMs];
  const historian = new Historian({ store: noting, log: quietLog, now, elapsed });
  const names = Array.from({ length: revisions }, (_, index) => `app-${index}`);
  const recorders = names.map((name) => historian.open({ ...web, name }));
  for (; clock.elapsedMs < 2 * MINUTE_MS; clock.elapsedMs += 100) {
    if (clock.elapsedMs % 5000 === 0) for (const recorder of recorders) recorder.decided(decisionOf(1), {}, now());
    historian.tick();
    await untilIdle(historian);
  }
  names.forEach(noteWait);
  expect(Math.max(...waitsMs)).toBeLessThanOrEqual(mostWaitMs);
  // Of 1,200 ticks.
  expect(moments.size).toBeLessThan(80);
});

test('a store that never answers has a bounded number of writes waiting on it', async () => {
  const { shard, store, clock } = setUp();
  let writes = 0;
  const { historian } = shard(
    web,
    interceptingWrites(store, () => new Promise(() => writes++)),
  );
  for (let index = 0; index < 100; index++) {
    const recorder = historian.open({ namespace: 'shop', name: `app-${index}` });
    recorder.decided(
      { replicas: 1, readyReplicas: 1, desiredReplicas: 1, claims: [], conditions: [] },
      {},
      clock.nowMs,
    );
  }
  for (let tick = 0; tick < 50; tick++) {
    clock.nowMs += 5000;
    clock.elapsedMs += 5000;
    historian.tick();
    await new Promise(setImmediate);
  }
  expect(writes).toBeGreaterThan(0);
  expect(writes).toBeLessThanOrEqual(32);
});

/** Watches many revisions on a shard with their own schedules, and gives the number of filings in each minute. */
async function filingsWhileWatching({ store, clock }, minutes, ticksPerMinute = 3) {
  const [now, elapsed] = [() => clock.nowMs, () => clock.elapsedMs];
  const historian = new Historian({ store, log: quietLog, now, elapsed });
  const recorders = Array.from({ length: 100 }, (_, index) => historian.open({ ...web, name: `app-${index}` }));
  const filings = [];
  for (let minute = 0; minute < minutes; minute++) {
    const before = historian.counts.filing;
    for (const recorder of recorders) recorder.decided(decisionOf(1), {}, clock.nowMs);
    for (let tick = 0; tick < ticksPerMinute; tick++) {
      clock.nowMs += MINUTE_MS / ticksPerMinute;
      clock.elapsedMs += MINUTE_MS / ticksPerMinute;
      historian.tick();
      await untilIdle(historian);
    }
    filings.push(historian.counts.filing - before);
  }
  for (const recorder of recorders) historian.close(recorder);
  await untilIdle(historian);
  return filings;
}

test('a new owner finds nothing overdue that the former would not have', async () => {
  const scene = setUp();
  await filingsWhileWatching(scene, 90, 10);
  const [filings] = await filingsWhileWatching(scene, 1, 120);
  // 100 revisions come due over an hour.
  expect(filings).toBeLessThanOrEqual(5);
});

test('after an outage, what is overdue is filed at a pace that leaves the shard its time', async () => {
  const scene = setUp();
  await filingsWhileWatching(scene, 2);
  scene.clock.nowMs += 3 * HOUR_MS;
  // One a second, from the first saves on.
  expect(await filingsWhileWatching(scene, 2, 600)).toEqual([58, 42]);
});

test('the last minutes of a deleted revision are filed, and its open page goes', async () => {
  const { shard, store, history, clock, sweep } = setUp();
  const own = shard();
  own.publish(1);
  await own.watch(150, { rps: 10 });
  await own.stop();
  const before = await history();

  await sweep();
  expect(shelvesOf(store)).toEqual(['open']);
  clock.nowMs += HOUR_MS;
  await sweep();
  expect(shelvesOf(store)).toEqual(['minutes', 'totals', 'weeks']);
  const after = await history();
  expect([after.steps.slice(0, 3), after.changes]).toEqual([before.steps, before.changes]);
});

test('a revision that is only ever run briefly is filed too, across days and weeks', async () => {
  const { shard, history, clock, store } = setUp();
  for (let day = 0; day < 12; day++) {
    clock.nowMs = atMinute(23 * 60 + 40) + day * DAY_MS;
    const own = shard();
    await own.watch(40 * 60, { rps: 10 });
    await own.stop();
  }
  expect(requestsIn((await history(60, START_MS)).steps)).toBe(12 * 24_000);
  expect(shelvesOf(store)).toEqual(['minutes', 'open', 'totals', 'weeks', 'weeks', 'weeks']);
});
