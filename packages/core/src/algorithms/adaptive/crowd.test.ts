import { expect, test } from 'vitest';
import { Crowd } from './crowd.ts';
import { poisson, repeat, secondOf } from './test-support/loads.ts';

function clientsAfter(seconds, load) {
  const crowd = new Crowd();
  let most = 0;
  repeat(seconds, (second) => {
    crowd.record(secondOf(load(second)), 0.25);
    most = Math.max(most, crowd.clients);
  });
  return { most, last: crowd.clients };
}

test('requests in flight that stand still while arrivals follow the pods are a fixed number of clients', () => {
  expect(clientsAfter(12, (second) => ({ concurrency: 40, rps: second < 8 ? 80 : 160 })).last).toBe(40);
});

test('so is a queue that neither grows nor drains', () => {
  expect(clientsAfter(12, () => ({ concurrency: 40, queued: 35, rps: 20 })).last).toBe(40);
});

test('a queue that stands still because it is full is not', () => {
  expect(clientsAfter(60, () => ({ concurrency: 40, queued: 35, rps: 50, rejected: 30 })).most).toBe(0);
});

test('nor are random arrivals, in an hour of them', () => {
  const draw = poisson();
  const random = () => {
    const rps = draw(160);
    return { rps, concurrency: rps * 0.25 };
  };
  expect(clientsAfter(3600, random).most).toBe(0);
});

test('nor arrivals at a perfectly even rate', () => {
  expect(clientsAfter(60, () => ({ concurrency: 40, rps: 160 })).most).toBe(0);
});

test('a rise in arrivals is taken for an echo only if the requests in flight lag it by more than chance', () => {
  const hidesTrend = (slope) => {
    const crowd = new Crowd();
    repeat(8, (second) => crowd.record(secondOf({ concurrency: 208, rps: 520 + slope * second }), 0.4, slope));
    return crowd.hidesTrend;
  };
  expect(hidesTrend(4)).toBe(false);
  expect(hidesTrend(12)).toBe(true);
});
