import { DAY_MS, HOUR_MS } from '@tidegate/base';
import { expect, test } from 'vitest';
import { atMinute, START_MS, setUp, web } from '../test-support/scene.ts';

test('the baseline is the peak for the time that is known, and the sidecars count against the saving', async () => {
  const { shard, archive, clock } = setUp();
  const own = shard();
  await own.watch(3600, { pods: 2, sidecarShare: 0.25 });
  own.recorder.pause(clock.nowMs);
  clock.nowMs += 2 * HOUR_MS;
  // Pods that are still starting are paid for too.
  await own.watch(3600, { pods: 10, readyReplicas: 4, sidecarShare: 0.25 });
  await own.stop();
  const figures = { knownShare: 0.5, podHours: 12, peakPodHours: 20, sidecarPodHours: 3, savedPodHours: 5 };
  expect(await archive.savings(web)).toEqual({
    since: '2026-03-02T00:00:00.000Z',
    until: '2026-03-02T04:00:00.000Z',
    ...figures,
    revisions: [{ ...web, ...figures, peakReplicas: 10 }],
  });
  expect(await archive.savings(web, { sinceMs: atMinute(30), untilMs: atMinute(45) })).toMatchObject({
    knownShare: 1,
    podHours: 0.5,
    savedPodHours: -0.125,
  });
});

test('only the time in shadow is compared with the autoscaler in charge', async () => {
  const { shard, archive } = setUp();
  const own = shard();
  await own.watch(1800, { pods: 8, desiredReplicas: 4, shadow: true, sidecarShare: 0.1 });
  await own.watch(1800, { pods: 4 });
  await own.stop();
  const { podHours, shadow } = await archive.savings(web);
  expect(podHours).toBe(6);
  expect(shadow).toEqual({
    hours: 0.5,
    inChargePodHours: 4,
    tidegatePodHours: 2,
    sidecarPodHours: 0.2,
    savedPodHours: 1.8,
  });
});

test('sidecars whose share is unknown are not counted as free', async () => {
  const { shard, archive } = setUp();
  const own = shard();
  await own.watch(60);
  expect(await archive.savings(web)).not.toHaveProperty('sidecarPodHours');
});

test("one revision's damaged page is named, and leaves the savings of the others", async () => {
  const { shard, archive, store } = setUp();
  const damaged = { ...web, name: 'api' };
  await store.write({ shelf: 'open', revision: damaged }, Uint8Array.of(8, 1, 18, 99), 0);
  await shard().watch(60);
  expect(await archive.savings({})).toMatchObject({ revisions: [web], unreadable: ['shop/api'] });
  await expect(archive.savings(damaged)).rejects.toThrow('cannot read the stored history of shop/api');
});

test('many revisions, read from their totals, add up to what each gives alone', async () => {
  const { shard, archive, clock } = setUp();
  const revisions = Array.from({ length: 24 }, (_, index) => ({
    namespace: index < 3 ? 'small' : 'large',
    name: `app-${index}`,
  }));
  for (const [index, revision] of revisions.entries()) {
    for (const day of [0, 4, 5]) {
      clock.nowMs = atMinute(50) + day * DAY_MS;
      const own = shard(revision);
      await own.watch(15 * 60, { pods: index + day });
      await own.stop();
    }
  }
  const asked = { sinceMs: START_MS };
  const all = await archive.savings({}, asked);
  const alone = await Promise.all(
    all.revisions.map(({ namespace, name }) => archive.savings({ namespace, name }, asked)),
  );
  expect(all.revisions).toEqual(alone.map(({ revisions }) => revisions[0]));
  expect(all).toMatchObject({ podHours: 261, peakPodHours: 297 });
  expect((await archive.savings({ namespace: 'small' }, asked)).podHours).toBe(9);

  // Totals are by the day that far back and by the hour lately, and the answer says what was used.
  expect((await archive.savings({}, { sinceMs: atMinute(55) })).since).toBe('2026-03-02T00:00:00.000Z');
  expect(await archive.savings({}, { sinceMs: atMinute(62) + 5 * DAY_MS })).toMatchObject({
    since: '2026-03-07T01:00:00.000Z',
    podHours: expect.closeTo(33, 3),
  });
});
