import { describe, expect, test } from 'vitest';
import { podsToDrain, podsToProbe } from './backlog.ts';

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

  test('adds fewer pods where they take long to start', () => {
    expect(podsToDrain({ ...queue, waiting: 1e9, startupSeconds: 120 })).toBe(16);
  });

  test('gives long requests no more than a slot each', () => {
    expect(podsToDrain({ ...queue, waiting: 20, rps: 1, podRps: 0.1 })).toBe(12);
  });
});

test('work of unknown length gets a few pods, and more as they fill', () => {
  expect([0, 1, 4, 50].map((readyPods) => podsToProbe(100, readyPods))).toEqual([4, 4, 12, 100]);
  expect(podsToProbe(0.3, 0)).toBe(1);
});
