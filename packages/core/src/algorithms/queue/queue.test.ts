import { expect, test } from 'vitest';
import { createScaler } from '../../index.ts';
import { policyOf, START_MS } from '../../test-support/stories.ts';

const queuePolicy = (keys) =>
  policyOf({
    'queue-uri': 'beanstalk://queues:11300/mail',
    'scale-down-delay-after-last-scale-activity': '0s',
    ...keys,
  });
const reading = (ready, inFlight = 0, more = {}) => ({
  source: 'QUEUE',
  podName: 'a',
  queuedRequests: ready,
  runningRequests: inFlight,
  ...more,
});
const fleetOf = (replicas) => ({ replicas, readyReplicas: replicas });
const [PER_WORKER, JOB_SECONDS] = ['target-messages-per-worker', 'seconds-to-process-one-job'];

test.each([
  [{ [PER_WORKER]: 20 }, reading(200), 5, 10],
  [{ [PER_WORKER]: 10 }, reading(210), 20, 20],
  [{ [PER_WORKER]: 10, 'max-disruption': '10%' }, reading(10), 100, 90],
  [{ [PER_WORKER]: 10, 'max-disruption': '10%' }, reading(0), 10, 9],
  [{ [PER_WORKER]: 10 }, reading(0), 10, 0],
  [{ [PER_WORKER]: 10 }, reading(1), 0, 1],
  [{ [PER_WORKER]: 10, [JOB_SECONDS]: 0.5 }, reading(0, 0, { requestCount: 5 }), 10, 3],
  [{ [PER_WORKER]: 10, [JOB_SECONDS]: 1, 'max-scale': 50 }, reading(0, 0, { requestCount: 100 }), 10, 50],
  [{ [JOB_SECONDS]: 2 }, reading(300), 1, 10],
  [{ [JOB_SECONDS]: 600 }, reading(3), 0, 3],
])('%j with %j takes %i workers to %i', (keys, stat, replicas, expected) => {
  const scaler = createScaler(queuePolicy(keys));
  scaler.observe(stat, START_MS);
  expect(scaler.decide(fleetOf(replicas), START_MS)).toMatchObject({ desiredReplicas: expected, algorithm: 'queue' });
});

test('workers for arrivals and for the backlog add up, however many watchers report', () => {
  const scaler = createScaler(queuePolicy({ [PER_WORKER]: 50, [JOB_SECONDS]: 0.5 }));
  for (let half = 0; half <= 60; half++)
    scaler.observe(reading(200, 5, { podName: `${half % 2}`, requestCount: 10 }), START_MS + half * 500);
  expect(scaler.decide(fleetOf(5), START_MS + 30_000).explanation).toBe(
    'Scale from 5 to 9 pods: 10 messages a second × 0.5s a job, plus 200 ready messages ÷ 50 a worker, needs 9 workers.',
  );
});

/** A queue of one-second jobs, with a decision each second and a restart from a snapshot each time. */
function runQueue({ keys, seconds, arrivalsAt, pollSeconds = 1 }) {
  const policy = queuePolicy(keys);
  let scaler = createScaler(policy);
  let [ready, workers, arrived, completed] = [0, 0, 0, 0];
  const curve = [];
  for (let second = 0; second < seconds; second++) {
    const done = Math.min(ready, workers);
    ready += arrivalsAt(second) - done;
    arrived += arrivalsAt(second);
    completed += done;
    if (second % pollSeconds === 0) {
      const rates = { requestCount: arrived / pollSeconds, completedCount: completed / pollSeconds };
      const known = { queueArrivalsKnown: true, queueCompletionsKnown: true };
      scaler.observe(reading(ready, 0, { periodMs: pollSeconds * 1000, ...rates, ...known }), START_MS + second * 1000);
      arrived = completed = 0;
    }
    if (second % 7 === 0) scaler = createScaler(policy, { snapshot: scaler.snapshot() });
    workers = scaler.decide(fleetOf(workers), START_MS + second * 1000).desiredReplicas;
    curve.push(workers);
  }
  return { curve, ready, scaler };
}

test('500 jobs every 2 minutes give the same curve whether polled each 1 s or 20 s, and end at 0', () => {
  const keys = { [PER_WORKER]: 50, [JOB_SECONDS]: 0, 'max-disruption': 2, 'disruption-period': '20s' };
  const arrivalsAt = (second) => (second < 600 && second % 120 === 0 ? 500 : 0);
  const [often, seldom] = [1, 20].map((pollSeconds) => runQueue({ keys, seconds: 900, arrivalsAt, pollSeconds }).curve);
  // A reading may be one poll old, which is one step of the budget.
  expect(Math.max(...often.map((workers, second) => Math.abs(workers - seldom[second])))).toBeLessThanOrEqual(2);
  expect([Math.max(...often), Math.max(...seldom), often.at(-1), seldom.at(-1)]).toEqual([10, 10, 0, 0]);
});

test('a burst is a backlog, not a rate', () => {
  const { curve } = runQueue({
    keys: { [PER_WORKER]: 50, [JOB_SECONDS]: 1 },
    seconds: 5,
    arrivalsAt: (second) => (second === 1 ? 500 : 0),
  });
  expect(curve[1]).toBe(10);
  expect(Math.max(...curve)).toBeLessThan(20);
});

/** Readings with no more than the rates: nothing marks a zero as known. Gives the most workers, and the last. */
function runJobs({ keys, seconds, jobSeconds, arrivalsAt, mostAtOnce = Infinity }) {
  const scaler = createScaler(queuePolicy(keys));
  let [ready, workers, most, endings] = [0, 0, 0, []];
  for (let second = 0; second < seconds; second++) {
    const completedCount = endings.filter((ending) => ending <= second).length;
    endings = endings.slice(completedCount);
    ready += arrivalsAt(second);
    for (; ready > 0 && endings.length < Math.min(workers, mostAtOnce); ready--) endings.push(second + jobSeconds);
    scaler.observe(reading(ready, endings.length, { requestCount: arrivalsAt(second), completedCount }), second * 1000);
    workers = scaler.decide(fleetOf(workers), second * 1000).desiredReplicas;
    most = Math.max(most, workers);
  }
  return { most, last: workers };
}

test.each([{ [JOB_SECONDS]: 1 }, {}])('a burst between plain zeros is not a lasting rate, with %j', (more) => {
  const arrivalsAt = (second) => (second === 120 ? 500 : 0);
  const keys = { [PER_WORKER]: 50, ...more };
  expect(runJobs({ keys, seconds: 300, jobSeconds: 1, arrivalsAt })).toEqual({ most: 10, last: 0 });
});

test.each([
  [[10], 3],
  [[700], 3],
  [[700, 900], 7],
])('three 10-minute jobs at each of the seconds %j get at most %i workers', (times, most) => {
  const arrivalsAt = (second) => (times.includes(second) ? 3 : 0);
  const keys = { [JOB_SECONDS]: 600 };
  expect(runJobs({ keys, seconds: 1600, jobSeconds: 600, arrivalsAt })).toEqual({ most, last: 0 });
});

test('where something else caps completions, the measured job time does not run away', () => {
  const run = (keys) => runJobs({ keys, seconds: 1800, jobSeconds: 1, arrivalsAt: () => 20, mostAtOnce: 10 }).most;
  expect(run({ [PER_WORKER]: 100 })).toBeLessThan(1.5 * run({ [PER_WORKER]: 100, [JOB_SECONDS]: 0 }));
});

test('a job time that the sender tells is used', () => {
  const scaler = createScaler(queuePolicy({ [PER_WORKER]: 100 }));
  const steady = reading(0, 1, { requestCount: 10, completedCount: 10, meanServiceSeconds: 2 });
  for (let second = 0; second <= 10; second++) scaler.observe(steady, second * 1000);
  expect(scaler.decide(fleetOf(1), 10_000).explanation).toBe(
    'Scale from 1 to 20 pods: 10 messages a second × 2s a job needs 20 workers.',
  );
});

test('an earlier reading that comes again does not replace a later one', () => {
  const scaler = createScaler(queuePolicy({ [PER_WORKER]: 10 }));
  const observe = (ready, sequence) => scaler.observe(reading(ready, 0, { instanceId: 'x', sequence }), START_MS);
  expect([observe(0, 1), observe(80, 2), observe(0, 1)]).toEqual(['accepted', 'accepted', 'duplicate']);
  expect(scaler.decide(fleetOf(8), START_MS).desiredReplicas).toBe(8);
});

test('a measured job time keeps up with arrivals without a standing backlog', () => {
  const run = (keys) => runQueue({ keys: { [PER_WORKER]: 100, ...keys }, seconds: 900, arrivalsAt: () => 20 });
  const measured = run({});
  expect(measured.scaler.explain().steps.map(({ text }) => text)).toContain('a job was measured to take a worker 1s');
  expect(measured.ready).toBeLessThan(300);
  expect(run({ [JOB_SECONDS]: 0 }).ready).toBeGreaterThan(1500);
});

test('workers stay while their jobs are unacknowledged, and a job awaiting redelivery wakes from zero', () => {
  const scaler = createScaler(queuePolicy({ [PER_WORKER]: 100 }));
  scaler.observe(reading(0, 3), START_MS);
  expect([5, 3, 0].map((workers) => scaler.decide(fleetOf(workers), START_MS).desiredReplicas)).toEqual([3, 3, 1]);
});

test('53 workers with max-disruption 1% lose one a period, after the default cooldown', () => {
  const scaler = createScaler(
    policyOf({ 'queue-uri': 'beanstalk://queues/mail', [PER_WORKER]: 10, 'max-disruption': '1%' }),
  );
  const removedAtSeconds = [];
  let workers = 53;
  for (let atMs = 0; atMs < 1_300_000; atMs += 200) {
    if (atMs % 1000 === 0) scaler.observe(reading(10), START_MS + atMs);
    const { desiredReplicas } = scaler.decide(fleetOf(workers), START_MS + atMs);
    if (desiredReplicas < workers) removedAtSeconds.push(Math.round(atMs / 1000));
    workers = desiredReplicas;
  }
  expect([workers, removedAtSeconds]).toEqual([51, [600, 1200]]);
});

test('a queue that cannot be read is unknown, not empty', () => {
  const scaler = createScaler(queuePolicy({ [PER_WORKER]: 10 }));
  const decideAt = (second) => scaler.decide(fleetOf(4), START_MS + second * 1000);
  expect(decideAt(0).explanation).toContain('no queue watcher has reported yet');

  scaler.observe(reading(80), START_MS);
  scaler.observe(reading(0, 0, { podName: 'b', queueError: 'connection refused' }), START_MS);
  expect(decideAt(1).desiredReplicas).toBe(8);

  scaler.observe(reading(0, 0, { queueError: 'consumer not found' }), START_MS + 2000);
  expect(decideAt(2)).toMatchObject({ desiredReplicas: 4, reason: 'queue-unavailable', held: true, loadKnown: false });
  expect(decideAt(2).explanation).toContain('the queue cannot be read (consumer not found)');

  scaler.observe(reading(0), START_MS + 3000);
  expect(decideAt(20)).toMatchObject({
    desiredReplicas: 4,
    explanation: expect.stringContaining('no queue watcher has reported for 17s'),
  });
});
