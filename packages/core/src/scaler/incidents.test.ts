// Reports that would mislead. Incidents that need a model of pods are among the simulator's scenarios.
import { describe, expect, test } from 'vitest';
import { MAX_SENDERS } from '../ledger/ledger.ts';
import { desired, Story, sidecarStat } from '../test-support/stories.ts';

const failsAtOnce = ({ completedCount }) => ({
  failedCount: completedCount,
  meanServiceSeconds: 0.001,
  meanFailedSeconds: 0.001,
  averageConcurrentRequests: completedCount * 0.001,
  runningRequests: 0,
});

test('an app that fails every request at once keeps its pods', () => {
  const story = new Story({ target: 10 }, 8);
  story.run(300, 70);
  const { replicas } = story;
  const decisions = story.run(300, 70, { change: failsAtOnce });
  expect(new Set(desired(decisions))).toEqual(new Set([replicas]));
  expect(story.decision).toMatchObject({ reason: 'failing', conditions: ['failing'] });
});

test('it keeps them too when only some sidecars report failures', () => {
  const story = new Story({ target: 10 }, 8);
  story.run(300, 70);
  const { replicas } = story;
  const released = { failedCount: 0, meanFailedSeconds: 0 };
  story.run(300, 70, { change: (stat, index) => ({ ...failsAtOnce(stat), ...(index % 2 === 0 && released) }) });
  expect(story.replicas).toBe(replicas);
});

test('one report of 100,000 requests is forgotten within a window, and leaves no reserve', () => {
  const story = new Story({ target: 5, 'max-scale': 200 }, 5);
  story.run(300, 20);
  const { replicas } = story;
  story.run(1, 20, { change: (_, index) => index === 0 && { requestCount: 100_000, completedCount: 100_000 } });
  story.run(60, 20);
  expect(story.replicas).toBeLessThanOrEqual(replicas + 1);
  expect(Math.max(...desired(story.run(200, 40)))).toBeLessThanOrEqual(2 * replicas + 2);
});

describe.each(['knative', 'adaptive'])('under %s', (algorithm) => {
  test.each([2 ** 32 - 1, 60_000, 10_000])('a sender with a period of %d ms does not delay a scale-up', (periodMs) => {
    const story = new Story({ algorithm, target: 10 }, 5);
    story.run(90, 33);
    const { replicas } = story;
    story.scaler.observe(sidecarStat('extra', 0, { periodMs }), story.nowMs);
    story.run(8, 132);
    expect(story.replicas).toBeGreaterThanOrEqual(2 * replicas);
  });

  function crowded(replicas) {
    const story = new Story({ algorithm, target: 10 }, replicas);
    story.scaler.decide({ replicas, readyReplicas: replicas, readyPods: story.pods }, story.nowMs);
    for (let name = 0; name < MAX_SENDERS; name++) story.scaler.observe(sidecarStat(`made-up-${name}`, 0), story.nowMs);
    return story;
  }

  test('made-up pod names do not keep an activator from waking a revision', () => {
    expect(desired(crowded(0).run(1, 1))).toEqual([1]);
  });

  test('nor a ready pod from being heard', () => {
    const { scaler, nowMs } = crowded(1);
    expect(scaler.observe(sidecarStat('one-more', 1), nowMs)).toBe('too-many-senders');
    expect(scaler.observe(sidecarStat('pod-0', 1), nowMs)).toBe('accepted');
  });
});
