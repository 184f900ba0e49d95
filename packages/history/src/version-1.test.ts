// The pages in fixtures/version-1 stand for what users have stored. Never write them again with newer code.
//
// They are of 140 minutes from 23:00 on the last day of a week, with 20 requests in flight. A burst at 23:25 meets
// max-scale and half fails, no shard runs from 23:40 to 23:50, the policy gains a schedule at 00:10, and from 01:00
// it is in shadow behind a fleet of 5.
import { readdirSync, readFileSync } from 'node:fs';
import { MINUTE_MS } from '@tidegate/base';
import { expect, test } from 'vitest';
import { requestsIn, setUp, web } from './test-support/scene.ts';

const FOLDER = new URL('fixtures/version-1/', import.meta.url);
const at = (minutes) => Date.parse('2026-03-04T23:00:00Z') + minutes * MINUTE_MS;

async function opened() {
  const scene = setUp();
  scene.clock.nowMs = at(140);
  for (const file of readdirSync(FOLDER)) {
    const [shelf, week] = file.replace('.bin', '').split('-');
    await scene.store.write({ shelf, week, revision: web }, readFileSync(new URL(file, FOLDER)), 0);
  }
  return scene;
}

test('version 1 gives its minutes, changes, decisions and savings', async () => {
  const { archive, history } = await opened();
  const { steps, changes } = await history(1, at(0));
  expect(steps[26]).toMatchInlineSnapshot(`
    {
      "capacity": 80,
      "claims": [
        {
          "meanReplicas": 14,
          "replicas": 14,
          "signal": "requests",
        },
      ],
      "concurrency": 118,
      "conditions": [
        "at-max-scale",
        "failing",
      ],
      "desiredReplicas": 8,
      "failedRps": 590,
      "known": true,
      "knownSeconds": 60,
      "latency": [
        {
          "meanMs": 95,
          "peakMs": 95,
          "percentile": 50,
        },
        {
          "meanMs": 140,
          "peakMs": 140,
          "percentile": 95,
        },
        {
          "meanMs": 260,
          "peakMs": 260,
          "percentile": 99,
        },
      ],
      "meanDesiredReplicas": 8,
      "meanReadyReplicas": 8,
      "peakConcurrency": 120,
      "peakFailedRps": 600,
      "peakQueued": 0,
      "peakRefusedRps": 0,
      "peakRps": 1200,
      "readyReplicas": 8,
      "refusedRps": 0,
      "rps": 1180,
      "states": [],
      "time": "2026-03-04T23:26:00.000Z",
    }
  `);
  expect([steps[45].known, steps[85].states, steps[130].states]).toEqual([false, ['scheduled'], ['shadow']]);
  expect(changes.filter(({ kinds }) => kinds.includes('policy')).map(({ policyChanges }) => policyChanges)).toEqual([
    [
      { key: 'max-scale', from: '8', to: '20' },
      { key: 'schedule', to: '00:20-00:30 min-scale=6' },
    ],
    [
      { key: 'mode', to: 'shadow' },
      { key: 'schedule', from: '00:20-00:30 min-scale=6' },
    ],
  ]);
  expect((await archive.decisionAt(web, at(25.5))).decision.explanation).toMatchInlineSnapshot(
    `"Keep 8 pods: 1,200 requests a second × 100ms = 120 in flight needs 13 pods at a target of 10 with 7% headroom, but max-scale is 8."`,
  );
  const { revisions, ...savings } = await archive.savings(web);
  expect(savings).toMatchInlineSnapshot(`
    {
      "knownShare": 0.929286,
      "peakPodHours": 17.346667,
      "podHours": 7.850833,
      "savedPodHours": 8.710751,
      "shadow": {
        "hours": 0.333333,
        "inChargePodHours": 1.666667,
        "savedPodHours": 0.566667,
        "sidecarPodHours": 0.1,
        "tidegatePodHours": 1,
      },
      "sidecarPodHours": 0.785083,
      "since": "2026-03-04T23:00:00.000Z",
      "until": "2026-03-05T01:20:00.000Z",
    }
  `);
});

test('a shard carries on from version 1, and keeps all that was there', async () => {
  const { shard, history } = await opened();
  const before = await history(10, at(0));
  const own = shard();
  await own.watch(2 * 3600, { rps: 10 });
  await own.stop();
  const after = await history(10, at(0));
  expect(own.historian.counts).toMatchObject({ failure: 0, filing: expect.toSatisfy((count) => count > 0) });
  expect(requestsIn(after.steps) / (requestsIn(before.steps) + 72_000)).toBeCloseTo(1, 2);
  expect(after.changes).toEqual(before.changes);
});
