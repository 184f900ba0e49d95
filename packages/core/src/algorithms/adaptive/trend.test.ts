import { expect, test } from 'vitest';
import { poisson, repeat } from './test-support/loads.ts';
import { Trend } from './trend.ts';

function trendOf(seconds, rateAt) {
  const trend = new Trend();
  repeat(seconds, (second) => trend.add(rateAt(second), 1));
  return trend;
}

test('extends a ramp', () => {
  const trend = trendOf(61, (second) => 100 + 5 * second);
  expect(trend.slope).toBeCloseTo(5);
  expect(trend.rateIn(20)).toBeCloseTo(500);
});

test('finds a ramp under noise', () => {
  const draw = poisson();
  expect(trendOf(60, (second) => draw(200 + 4 * second)).slope).toBeCloseTo(4, -0.3);
});

test('seldom sees a slope in steady random arrivals', () => {
  const draw = poisson();
  const trend = new Trend();
  let sloped = 0;
  repeat(2000, () => {
    trend.add(draw(200), 1);
    if (trend.slope !== 0) sloped++;
  });
  expect(sloped).toBeLessThan(30);
});

test('does not take a step for a slope', () => {
  const trend = trendOf(70, (second) => (second < 60 ? 100 : 400));
  expect(trend.slope).toBe(0);
  expect(trend.rateIn(30)).toBeCloseTo(400);
});

test('does not take a load that stops and starts for a slope', () => {
  const rates = [20, 8, 30, 12, 6, 34, 10, 14, 38, 12, 40, 44];
  expect(trendOf(rates.length, (second) => rates[second]).slope).toBe(0);
});

test('never foresees a negative rate', () => {
  expect(trendOf(50, (second) => 300 - 5 * second).rateIn(60)).toBe(0);
});
