import { expect, test } from 'vitest';
import { Level } from './level.ts';
import { poisson, repeat } from './test-support/loads.ts';

function levelAt(rate, draw = (mean) => mean, mostSurprise = Infinity) {
  const level = new Level({ memorySeconds: 20, leastNoise: 1, mostSurprise });
  repeat(200, () => level.add(draw(rate), 1, 1));
  return level;
}

test('is the mean of the history there is, never padded with zeros', () => {
  const level = new Level({ memorySeconds: 600, leastNoise: 1, mostSurprise: Infinity });
  expect(level.known).toBe(false);
  level.add(100, 1, 1);
  level.add(104, 1, 1);
  expect(level.mean).toBeCloseTo(102, 1);
});

test.each([50, 500])('smooths the noise in %d random arrivals a second', (rate) => {
  const draw = poisson();
  const level = levelAt(rate, draw);
  let seconds = 0;
  repeat(1000, () => {
    level.add(draw(rate), 1, 1);
    if (Math.abs(level.mean - rate) > Math.sqrt(rate) / 2) seconds++;
  });
  expect(seconds).toBeLessThan(20);
});

test.each([300, 10])('follows a jump from 100 to %d in one second', (rate) => {
  const level = levelAt(100, poisson());
  level.add(rate, 1, 1);
  expect(level.mean).toBe(rate);
});

test('follows a smaller change once a few seconds agree', () => {
  const level = levelAt(100);
  level.add(130, 1, 1);
  expect(level.mean).toBeLessThan(105);
  repeat(2, () => level.add(130, 1, 1));
  expect(level.mean).toBe(130);
});

test('learns how noisy a load is, and then takes more to be surprised', () => {
  const draw = poisson();
  expect(levelAt(100, draw).wouldJumpTo(180)).toBe(true);
  expect(levelAt(100, (mean) => 10 * draw(mean / 10)).wouldJumpTo(180)).toBe(false);
});

test('with a cap on surprise, one outlier is no jump', () => {
  const level = levelAt(100, undefined, 3);
  level.add(400, 1, 1);
  expect(level.mean).toBeLessThan(120);
});

test('believes only in part a jump seen in too little weight', () => {
  const level = levelAt(0);
  level.add(100, 1, 1, 10);
  expect(level.mean).toBe(10);
});
