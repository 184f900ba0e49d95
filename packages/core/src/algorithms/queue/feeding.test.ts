import { expect, test } from 'vitest';
import { createScaler } from '../../index.ts';
import { policyOf, START_MS } from '../../test-support/stories.ts';

/** A reading and a decision each second, with a restart from a snapshot now and then. Gives every decision. */
function run({ keys = {}, workers, seconds, readingAt }) {
  const policy = policyOf({
    'queue-uri': 'beanstalk://queues/mail',
    'target-messages-per-worker': 1,
    'scale-down-delay-after-last-scale-activity': '0s',
    ...keys,
  });
  let scaler = createScaler(policy);
  return Array.from({ length: seconds }, (_, second) => {
    const { ready = 0, inFlight = 0, state, ...rates } = readingAt(second, workers);
    const stat = { podName: 'a', queuedRequests: ready, runningRequests: inFlight, queueState: state, ...rates };
    scaler.observe({ source: 'QUEUE', ...stat }, START_MS + second * 1000);
    if (second % 7 === 0) scaler = createScaler(policy, { snapshot: scaler.snapshot() });
    const decision = scaler.decide({ replicas: workers, readyReplicas: workers }, START_MS + second * 1000);
    workers = decision.desiredReplicas;
    return decision;
  });
}

/** Each number of workers, with the second at which it begins. */
const stepsOf = (decisions) =>
  decisions.flatMap(({ desiredReplicas }, second) =>
    desiredReplicas === decisions[second - 1]?.desiredReplicas ? [] : [[second, desiredReplicas]],
  );

const JOB_SECONDS = 'seconds-to-process-one-job';

test.each([
  ['counts them', (flows) => ({ requestCount: flows ? 5 : 0, completedCount: flows ? 5 : 0 })],
  ['only says that it changed', (flows) => ({ state: { inFlightHidden: true, changed: flows } })],
])('jobs that come and go between readings keep a worker for a window, where the queue %s', (_, readingOf) => {
  const decisions = run({ workers: 1, seconds: 400, readingAt: (second) => readingOf(second <= 300) });
  expect(stepsOf(decisions)).toEqual([
    [0, 1],
    [360, 0],
  ]);
  expect(decisions[100].explanation).toContain('jobs came within the last 1m, which keeps a worker');
});

test('arrivals that something else takes start no worker', () => {
  expect(stepsOf(run({ workers: 0, seconds: 10, readingAt: () => ({ requestCount: 5 }) }))).toEqual([[0, 0]]);
});

test('a paused queue that fills up keeps only the workers that have a job, and says why', () => {
  const state = { limit: 'is paused', mostWorkers: 0 };
  const readingAt = (second) => ({ ready: 100 * second, inFlight: second < 5 ? 2 : 0, requestCount: 100, state });
  const decisions = run({ workers: 2, seconds: 20, readingAt });
  expect(stepsOf(decisions)).toEqual([
    [0, 2],
    [5, 0],
  ]);
  expect(decisions[10]).toMatchObject({
    reason: 'queue-limit',
    explanation:
      'Keep 0 pods: a backlog of 1,000 messages ÷ 1 a worker needs 1,000 workers, but the queue is paused, so it gives out no job.',
  });
});

test('a pause is not measured as a long job', () => {
  const working = { ready: 50, completedCount: 5, requestCount: 5 };
  const paused = { ready: 50, inFlight: 5, state: { limit: 'is paused' } };
  const readingAt = (second) => (second >= 30 && second < 300 ? paused : working);
  const keys = { 'target-messages-per-worker': 1000, 'min-scale': 5, 'max-scale': 5 };
  expect(run({ keys, workers: 5, seconds: 302, readingAt }).at(-1).explanation).toContain('× 1s a job');
});

test("no more workers are asked for than the queue's own limit", () => {
  const state = { limit: 'has a single active consumer', mostWorkers: 1 };
  const [decision] = run({ workers: 5, seconds: 1, readingAt: () => ({ ready: 500, inFlight: 10, state }) });
  expect(decision).toMatchObject({ desiredReplicas: 1, reason: 'queue-limit' });
});

const retrying = (idleWorkers, more = {}) => ({ inFlight: 40, state: { inFlightMayWait: true, idleWorkers, ...more } });

test('40 messages that wait out a retry wake one worker, and add none', () => {
  expect(stepsOf(run({ workers: 0, seconds: 200, readingAt: (_, workers) => retrying(workers) }))).toEqual([[0, 1]]);
});

test.each([
  [0, 60],
  [120_000, 120],
])('with an ack wait of %i ms, 40 idle workers go %i s after those messages were taken', (ackWaitMs, second) => {
  const readingAt = (_, workers) => retrying(workers, { ackWaitMs });
  expect(stepsOf(run({ keys: { [JOB_SECONDS]: 1 }, workers: 40, seconds: 200, readingAt }))).toEqual([
    [0, 40],
    [second, 1],
  ]);
});

test('with no job time, workers that ask ahead all through a long job keep it', () => {
  const readingAt = (_, workers) => retrying(workers, { ackWaitMs: 30_000 });
  expect(stepsOf(run({ workers: 40, seconds: 1200, readingAt }))).toEqual([[0, 40]]);
});

test('workers that ask for no job keep theirs, however long it takes', () => {
  const readingAt = (_, workers) => retrying(workers - 6);
  expect(stepsOf(run({ keys: { [JOB_SECONDS]: 1 }, workers: 40, seconds: 300, readingAt }))).toEqual([
    [0, 40],
    [60, 6],
  ]);
});

test('workers that ask ahead while they finish jobs are not taken to be idle', () => {
  const readingAt = (_, workers) => ({ ...retrying(workers), completedCount: 4 });
  expect(stepsOf(run({ keys: { [JOB_SECONDS]: 1 }, workers: 40, seconds: 300, readingAt }))).toEqual([[0, 40]]);
});

test('a queue whose limit is filled by retries gets one worker for its ready messages', () => {
  const limit = { limit: 'has a max_ack_pending of 40', mostWorkers: 40 };
  const readingAt = (_, workers) => ({ ...retrying(workers, limit), ready: 5000 });
  const last = run({ workers: 0, seconds: 100, readingAt }).at(-1);
  expect(last.desiredReplicas).toBe(1);
  expect(last.explanation).toContain('gives out no job until one in flight ends');
});

const hidden = (ready, changed = false) => ({ ready, state: { inFlightHidden: true, changed } });

test.each([
  [{ [JOB_SECONDS]: 600 }, 605],
  [{}, 65],
])('with %j, workers that popped the last jobs of a list stay until second %i', (keys, second) => {
  const readingAt = (at) => hidden(at < 5 ? 3 : 0, at === 5);
  expect(stepsOf(run({ keys, workers: 0, seconds: 700, readingAt }))).toEqual([
    [0, 3],
    [second, 0],
  ]);
});

test('a trickle through a list does not keep the workers of a past burst', () => {
  const readingAt = (second) => hidden(second < 5 ? 20 : 0, true);
  expect(stepsOf(run({ workers: 0, seconds: 200, readingAt }))).toEqual([
    [0, 20],
    [65, 1],
  ]);
});

test('nor does a list whose length goes up and down', () => {
  const readingAt = (second) => hidden(second < 5 ? 50 : 2 * (second % 2), true);
  expect(run({ workers: 0, seconds: 200, readingAt }).at(-1).desiredReplicas).toBe(2);
});

test('a state with a figure that is no number is refused', () => {
  const scaler = createScaler(policyOf({ 'queue-uri': 'beanstalk://queues/mail', 'target-messages-per-worker': 1 }));
  expect(scaler.observe({ source: 'QUEUE', queueState: { mostWorkers: Number.NaN } }, START_MS)).toBe('invalid');
});
