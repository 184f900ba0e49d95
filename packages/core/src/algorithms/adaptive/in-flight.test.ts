import { expect, test } from 'vitest';
import { InFlight } from './in-flight.ts';
import { repeat, secondOf, served } from './test-support/loads.ts';

function after(load, seconds?) {
  const inFlight = new InFlight({ memorySeconds: 20, leastNoise: 1, mostSurprise: Infinity });
  repeat(30, () => inFlight.record(load, { seconds, congested: false }));
  return inFlight;
}

test('with no completions, everything lingers', () => {
  expect(after(secondOf({ concurrency: 80 }))).toMatchObject({ running: 80, lingering: 80 });
});

test('requests that complete do not linger, and sockets beside them do', () => {
  expect(after(served(1000, 0.1), 0.1).lingering).toBe(0);
  expect(after({ ...served(1000, 0.1), concurrency: 400 }, 0.1).lingering).toBeCloseTo(280, 0);
});

test("pods with only Knative's fields are taken to be like the rest", () => {
  expect(after({ ...served(500, 0.1, 4), concurrency: 100, basicPods: 2 }, 0.1).lingering).toBe(0);
});

test('pods kept full by a backlog are not demand', () => {
  expect(after(served(1000, 0.1), 0.1).demand(20)).toBe(100);
  expect(after({ ...served(1000, 0.1), concurrency: 900, queued: 800 }, 0.1).demand(20)).toBe(20);
});

test('a queue inside the app is not counted, and a fall is at once', () => {
  const inFlight = after(served(100, 0.1), 0.1);
  inFlight.record(served(100, 9), { seconds: 0.1, congested: true });
  expect(inFlight.running).toBe(10);
  inFlight.record(served(80, 0.1), { seconds: 0.1, congested: false });
  expect(inFlight.running).toBe(8);
});
