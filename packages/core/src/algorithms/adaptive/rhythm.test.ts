import { expect, test } from 'vitest';
import { Rhythm } from './rhythm.ts';
import { repeat } from './test-support/loads.ts';

/** Bursts of 500 a second for 20 s over a calm 50, recorded up to `seconds`. A pod carries 50. */
function rhythmOf(onsets, seconds, burstRps = 500) {
  const rhythm = new Rhythm(60);
  const inBurst = (second) => onsets.some((onset) => second >= onset && second < onset + 20);
  repeat(seconds, (second) => rhythm.record(second, inBurst(second) ? burstRps : 50, 50));
  return rhythm;
}

test('finds a beat in three evenly spaced bursts, and proves it on the fourth', () => {
  expect(rhythmOf([100, 220], 300).beat).toBeUndefined();
  expect(rhythmOf([100, 220, 340], 400)).toMatchObject({
    beat: { periodSeconds: 120, lengthSeconds: 20, rps: 500 },
    isProven: false,
  });
  expect(rhythmOf([100, 220, 340, 461], 500).isProven).toBe(true);
});

test('expects the burst from a start-up before it until it is over', () => {
  const rhythm = rhythmOf([100, 220, 340], 400);
  expect([400, 445, 450, 470, 485].map((second) => rhythm.expectedRps(second, 10))).toEqual([0, 0, 500, 500, 0]);
});

test('finds no beat in uneven bursts, but counts them', () => {
  const rhythm = rhythmOf([100, 190, 340], 400);
  expect(rhythm.beat).toBeUndefined();
  expect([0, 150, 350].map((second) => rhythm.spellsSince(second))).toEqual([3, 2, 0]);
});

test('counts bursts that come close together as one spell', () => {
  expect(rhythmOf([100, 130, 175, 240], 400).spellsSince(0)).toBe(1);
});

test('ignores a rise that is small', () => {
  expect(rhythmOf([100, 220, 340], 400, 90).spellsSince(0)).toBe(0);
});

test('keeps time through a stray burst and a missed one', () => {
  expect(rhythmOf([100, 220, 340, 400, 580], 650).expectedRps(695, 10)).toBe(500);
});

test('gives up after two missed bursts', () => {
  const rhythm = rhythmOf([100, 220, 340], 650);
  expect(rhythm.beat).toBeUndefined();
  expect(rhythm.expectedRps(695, 10)).toBe(0);
});
