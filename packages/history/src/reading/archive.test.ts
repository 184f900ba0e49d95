import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import { expect, test } from 'vitest';
import { atMinute, decisionOf, START_MS, setUp, web } from '../test-support/scene.ts';
import { Archive } from './archive.ts';

/** An hour with a burst at 00:25, seen from some days later. */
async function afterBurst(days) {
  const scene = setUp();
  const own = scene.shard();
  own.publish(2, {}, { target: '5' });
  await own.watch(25 * 60, { pods: 2, rps: 10 });
  own.publish(
    2,
    { desiredReplicas: 9, reason: 'surge', observedRps: 312.345678, pods: [{ name: 'a' }] },
    { target: '5' },
  );
  await own.watch(60, { pods: 9, rps: 310 });
  own.publish(9, { desiredReplicas: 2 }, { target: '5' });
  await own.watch(34 * 60, { pods: 2, rps: 10 });
  await own.stop();
  scene.clock.nowMs += days * DAY_MS;
  await scene.sweep();
  return scene;
}

test.each([0, 1, 34])('a burst is found and explained %d days later', async (days) => {
  const { archive } = await afterBurst(days);
  const { steps } = await archive.history(web, { sinceMs: START_MS, untilMs: atMinute(60), stepMs: 10 * MINUTE_MS });
  expect(steps.map(({ peakRps }) => peakRps)).toEqual([10, 10, 310, 10, 10, 10]);
  expect(steps[2]).toMatchObject({ rps: 40, readyReplicas: 9, meanReadyReplicas: 2.7 });

  const then = await archive.decisionAt(web, atMinute(25.5));
  expect(then).toMatchObject({ abridged: true, observed: true, settings: [{ key: 'target', value: '5' }] });
  expect(then.decision).toMatchObject({ desiredReplicas: 9, reason: 'surge', observedRps: 312, pods: [] });
  expect(then.decision.steps).toHaveLength(1);
  expect([then.stepMs / MINUTE_MS, then.step.peakRps]).toEqual([days > 2 ? 10 : 1, 310]);
});

test('a decision is in force from its own moment, and through a time with no shard', async () => {
  const { archive } = await afterBurst(20);
  const inForce = async (atMs) => {
    const { decision, observed } = await archive.decisionAt(web, atMs);
    return [decision.desiredReplicas, observed];
  };
  expect(await inForce(atMinute(25) - 1)).toEqual([2, true]);
  expect(await inForce(atMinute(25))).toEqual([9, true]);
  expect(await inForce(START_MS + 19 * DAY_MS)).toEqual([2, false]);
  await expect(archive.decisionAt(web, START_MS - 1)).rejects.toThrow('its history begins later');
  await expect(archive.decisionAt(web, START_MS + 21 * DAY_MS)).rejects.toThrow('is in the future');
});

test.each([0, 3])('%d days later, a gap is told from the watched time around it within one row', async (days) => {
  const { shard, clock, archive } = setUp();
  for (const minute of [0.5, 19.5]) {
    clock.nowMs = atMinute(minute);
    const own = shard();
    own.publish(2);
    await own.watch(10 * 60 + 10);
    await own.stop();
  }
  clock.nowMs += days * DAY_MS;
  const observed = async (minute) => (await archive.decisionAt(web, atMinute(minute))).observed;
  const answers = await Promise.all([5, 10.5, 12, 18, 19.6, 29.5].map(observed));
  expect(answers).toEqual([true, true, false, false, true, true]);
});

test("the stream's own decision is preferred while it has one", async () => {
  const { store, clock } = await afterBurst(0);
  const published = decisionOf(9, { time: new Date(atMinute(25.2)).toISOString() });
  const archive = new Archive({ history: store, decisions: { lastBetween: async () => published } }, () => clock.nowMs);
  expect(await archive.decisionAt(web, atMinute(25.5))).toMatchObject({ decision: published, abridged: false });
});

test('a decision from before the retention is still the one in force within it', async () => {
  const { shard, store, archive, clock } = setUp();
  store.retention = HOUR_MS;
  const own = shard();
  own.publish(2, { metric: 'messages' }, { target: '5' });
  await own.watch(2 * 3600);
  expect((await archive.decisionAt(web, clock.nowMs - MINUTE_MS)).settings).toHaveLength(1);
  expect(await archive.history(web)).toMatchObject({ metric: 'messages', changes: [] });
});

test('nothing past the retention is shown, though its page has not expired', async () => {
  const { archive, history } = await afterBurst(35.5);
  const { steps, changes } = await history(60);
  expect([steps.some(({ known }) => known), changes]).toEqual([false, []]);
  await expect(archive.decisionAt(web, atMinute(30))).rejects.toThrow('history reaches back to 2026-03-02T13:00');
  expect(await archive.savings(web, { untilMs: atMinute(60) })).toMatchObject({
    revisions: [],
    keptSince: '2026-03-02T13:00:00.000Z',
  });
  expect((await archive.savings(web)).revisions).toEqual([]);
});

test.each([
  [{}, '5m', 288],
  [{ ago: HOUR_MS }, '1m', 60],
  [{ ago: 48 * HOUR_MS, stepMs: MINUTE_MS }, '1m', 2880],
  [{ ago: 35 * DAY_MS }, '180m', 281],
  [{ ago: 35 * DAY_MS, stepMs: 10 * MINUTE_MS }, '10m', 5040],
])('%o is in steps of %s', async ({ ago, stepMs }, step, count) => {
  const { archive, clock } = await afterBurst(0);
  const history = await archive.history(web, { sinceMs: ago && clock.nowMs - ago, stepMs });
  expect([`${history.stepMs / MINUTE_MS}m`, history.steps.length]).toEqual([step, count]);
});

test.each([
  [{ stepMs: 30_000 }, 'history is kept by the minute, so step cannot be 30s; try 1m'],
  [{ stepMs: 0 }, 'step cannot be 0s; try 1m'],
  [
    { sinceMs: START_MS - 3 * DAY_MS, stepMs: 15 * MINUTE_MS },
    'by ten minutes beyond the last 48h, so step cannot be 15m; try 20m',
  ],
  [{ sinceMs: 0, stepMs: HOUR_MS }, 'more than 10,080 steps; shorten the range, or use a step of 2d1h'],
  [{ sinceMs: atMinute(-8), untilMs: atMinute(-9) }, 'must be before until'],
  [{ sinceMs: atMinute(999) }, 'must be before now'],
])('%o is refused', async (asked, message) => {
  const { archive } = setUp();
  await expect(archive.history(web, asked)).rejects.toThrow(message);
});

test('a name that nobody knows is not shown as an empty past', async () => {
  const { archive } = await afterBurst(0);
  const typo = { ...web, name: 'wbe' };
  for (const ask of [
    () => archive.history(typo),
    () => archive.decisionAt(typo, START_MS),
    () => archive.savings(typo),
  ]) {
    await expect(ask()).rejects.toMatchObject({ code: 'not-found' });
  }
});
