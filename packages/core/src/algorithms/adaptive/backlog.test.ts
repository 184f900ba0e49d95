import { describe, expect, test } from 'vitest';
import { podsToDrain, podsToProbe, StandingQueue } from './backlog.ts';
import { secondOf } from './test-support/loads.ts';

describe('draining', () => {
  const queue = {
    rps: 1000,
    podRps: 100,
    podSlots: 10,
    readyPods: 10,
    startupSeconds: 10,
    reliefSeconds: 10,
    trust: 1,
  };

  test('adds the pods that clear the backlog in a few seconds', () => {
    expect(podsToDrain({ ...queue, waiting: 2000 })).toBe(15);
  });

  test('counts what will pile up until new pods are ready', () => {
    expect(podsToDrain({ ...queue, waiting: 2000, readyPods: 8 })).toBe(20);
    expect(podsToDrain({ ...queue, waiting: 2000, readyPods: 8, reliefSeconds: 2 })).toBe(16);
  });

  test('asks for nothing where the ready pods will be done first', () => {
    expect(podsToDrain({ ...queue, waiting: 2000, readyPods: 12 })).toBe(0);
  });

  test('stays bounded however much waits', () => {
    expect(podsToDrain({ ...queue, waiting: 1e9 })).toBe(32);
  });

  test('gives long requests no more than a slot each', () => {
    expect(podsToDrain({ ...queue, waiting: 20, rps: 1, podRps: 0.1 })).toBe(12);
  });
});

test('work of unknown length gets a few pods, and more as they fill', () => {
  expect([0, 1, 4, 50].map((readyPods) => podsToProbe(100, readyPods))).toEqual([4, 4, 12, 100]);
  expect(podsToProbe(0.3, 0)).toBe(1);
});

describe('a standing queue', () => {
  function inFlightAfter(concurrencies, rejected = 0) {
    const queue = new StandingQueue();
    for (const concurrency of concurrencies) {
      queue.record(secondOf({ concurrency, queued: concurrency - 5, rps: 50, rejected }));
    }
    return queue.inFlight;
  }

  test('is one that keeps its length', () => {
    expect(inFlightAfter([40, 39.8, 40])).toBe(40);
  });

  test('is not one that grows, drains, refuses requests or is empty', () => {
    expect(inFlightAfter([1000, 1020, 1040])).toBe(0);
    expect(inFlightAfter([60, 50, 40])).toBe(0);
    expect(inFlightAfter([40, 40, 40], 3)).toBe(0);
    expect(inFlightAfter([5, 5, 5])).toBe(0);
  });
});
