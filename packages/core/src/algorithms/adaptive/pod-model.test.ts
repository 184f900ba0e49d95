import { expect, test } from 'vitest';
import { PodModel } from './pod-model.ts';
import { policyOf, repeat } from './test-support/loads.ts';

const modelOf = (settings, seconds?, capacityRps?, variability = 1) =>
  new PodModel(policyOf(settings), { serviceTime: { seconds, variability }, capacity: { rps: capacityRps } });

test('gives a small fleet relatively more headroom than a large one', () => {
  const pod = modelOf({ target: 1 }, 1);
  expect(pod.podsForRate(4) / 4).toBeGreaterThan(1.2);
  expect(pod.podsForRate(400) / 400).toBeLessThan(1.05);
});

test('gives more headroom where request sizes vary widely', () => {
  expect(modelOf({ target: 1 }, 1).podsForRate(16)).toBe(19);
  expect(modelOf({ target: 1 }, 1, undefined, 4).podsForRate(16)).toBe(22);
});

test('uses target-utilization-percentage in place of its own headroom', () => {
  expect(modelOf({ target: 10, 'target-utilization-percentage': 50 }, 0.1).podsForRate(400)).toBeCloseTo(8);
});

test('needs a service time for a target in concurrency, but not for one in requests a second', () => {
  expect(modelOf({ target: 10 }).podRps).toBeUndefined();
  expect(modelOf({ target: 10, metric: 'rps' }).podRps).toBe(10);
});

test('goes by whichever fills a pod first: target, limit or capacity', () => {
  const settings = { metric: 'rps', target: 100, 'concurrency-limit': 10 };
  expect(modelOf(settings, 0.05).podRps).toBe(100);
  expect(modelOf(settings, 0.2).podRps).toBe(50);
  expect(modelOf(settings, 0.05, 30).podRps).toBe(30);
});

test('keeps pods 70% full of the load that it is unsure of', () => {
  expect(modelOf({ target: 10 }).podsForCount(70, 70)).toBeCloseTo(10);
  expect(modelOf({ target: 10 }).podsForCount(70, 0)).toBeCloseTo(7);
});

test('leaves free slots in pods that have queues of their own, and not behind an activator', () => {
  const podRpsWith = (held) => {
    const pod = modelOf({ 'concurrency-limit': 8 }, 1);
    repeat(5, (second) => pod.watchQueues({ concurrency: 30, rps: 30, running: 27, queued: 3, held }, 4, second + 1));
    return pod.podRps;
  };
  expect(podRpsWith(3)).toBe(8);
  expect(podRpsWith(0)).toBeLessThan(7);
});
