// Several signals on one revision.
import { describe, expect, test } from 'vitest';
import { noUsage } from '../algorithms/gauges/pod-usage.ts';
import { signalNamesOf } from '../policy/signals.ts';
import { desired, policyOf, Story } from '../test-support/stories.ts';

const REQUESTS = {
  target: 10,
  'target-utilization-percentage': 100,
  algorithm: 'knative',
  window: '6s',
  'scale-to-zero-grace-period': '1s',
};
const QUERY = { query: 'lag', 'query-target': 100, 'query-server': 'http://prometheus' };
const QUEUE = { 'queue-uri': 'beanstalk://jobs/mail', 'target-messages-per-worker': 10 };
const ALL = { ...REQUESTS, ...QUERY, 'cpu-target': '500m' };

/** Each signal's reading is sent every second. An `Error` is one that failed, and `undefined` is silence. */
function run(story, seconds, { requests = 0, ...readings }, options = {}) {
  return Array.from({ length: seconds }, () => {
    for (const [name, reading] of Object.entries(readings)) {
      if (reading !== undefined) story.scaler.observe(statOf(name, reading, story.replicas), story.nowMs);
    }
    return story.run(1, requests, options)[0];
  });
}

function statOf(name, reading, pods) {
  const [kind, label = ''] = name.split('.');
  const error = reading instanceof Error ? reading.message : '';
  const value = error ? 0 : reading;
  if (kind === 'queue') return { source: 'QUEUE', label, queuedRequests: value, queueError: error };
  if (kind === 'query') return { source: 'QUERY', label, value, valueKnown: !error, valueError: error };
  const usage = { ...noUsage(), used: kind === 'memory' ? value * pods : value, measuredPods: pods };
  return { source: 'RESOURCE', label: kind, periodMs: 1000, usage, valueError: error };
}

const claimsOf = ({ claims }) => claims.map(({ signal, replicas, won }) => `${signal} ${replicas}${won ? ' won' : ''}`);
const DOWN = new Error('connection refused');

test('the largest claim wins, whichever signal makes it', () => {
  const story = new Story(ALL, 2);
  const settle = (loads) => run(story, 30, loads).at(-1);
  expect(claimsOf(settle({ requests: 60, cpu: 1, query: 150 }))).toEqual(['requests 6 won', 'query 2', 'cpu 2']);
  expect(settle({ requests: 10, cpu: 4, query: 150 })).toMatchObject({ desiredReplicas: 8, reason: 'cpu' });
  const last = settle({ requests: 10, cpu: 0.4, query: 290 });
  expect(last).toMatchObject({ desiredReplicas: 3, recommendedReplicas: 3, reason: 'query', conditions: [] });
  expect(last.claims[1]).toEqual({ signal: 'query', known: true, replicas: 3, load: 290, target: 100, won: true });
  expect(last.explanation).toBe('Keep 3 pods: the query gives 290, which at 100 for each pod needs 3 pods.');
  expect(last.observedConcurrency).toBeCloseTo(10);
  expect(story.scaler.explain().steps.map(({ text }) => text)).toContain(
    'the largest claim is for 3 pods (requests 1, query 3, cpu 1)',
  );
});

describe.each([
  ['fails', DOWN, 'the query cannot be read (connection refused)'],
  ['falls silent', undefined, 'no queue watcher has reported on the query for'],
])('while a signal %s', (_, query, cause) => {
  test('scale does not fall, and still rises on the others', () => {
    const story = new Story(ALL, 2);
    run(story, 20, { requests: 10, cpu: 0.4, query: 500 });
    expect(new Set(desired(run(story, 120, { requests: 10, cpu: 0.4, query })))).toEqual(new Set([5]));
    expect(story.decision).toMatchObject({ reason: 'signal-unknown', held: true, conditions: ['signal-unknown'] });
    expect(story.decision.explanation).toContain(cause);
    expect(story.decision.claims.map(({ known }) => known)).toEqual([true, false, true]);

    expect(run(story, 20, { requests: 90, cpu: 0.4, query }).at(-1).desiredReplicas).toBe(9);
    expect(run(story, 40, { requests: 10, cpu: 0.4, query: 0 }).at(-1)).toMatchObject({
      desiredReplicas: 1,
      conditions: [],
    });
  });
});

describe('fallback-replicas', () => {
  const KEYS = { ...REQUESTS, ...QUERY, 'fallback-replicas': 4, 'fallback-after': '20s' };

  test('applies after fallback-after, even from zero and across a handover, and ends with the outage', () => {
    const story = new Story(KEYS);
    expect(Math.max(...desired(run(story, 15, { query: DOWN })))).toBe(0);
    story.restart({ withSnapshot: true });
    expect(desired(run(story, 7, { query: DOWN }))).toEqual([0, 0, 0, 0, 0, 4, 4]);
    expect(story.decision.reason).toBe('fallback');
    expect(run(story, 40, { query: 0 }).at(-1).desiredReplicas).toBe(0);
  });

  test('never lowers scale, and keeps to max-scale', () => {
    const large = new Story(KEYS, 2);
    run(large, 10, { query: 900 });
    expect(new Set(desired(run(large, 60, { query: DOWN })))).toEqual(new Set([9]));
    expect(run(new Story({ ...KEYS, 'max-scale': 3 }), 30, { query: DOWN }).at(-1).desiredReplicas).toBe(3);
  });

  test('does not take the wait for a first figure of CPU for an outage', () => {
    const story = new Story({ ...REQUESTS, 'cpu-target': '500m', 'fallback-replicas': 4, 'fallback-after': '5s' });
    expect(run(story, 60, { requests: 5 }).at(-1)).toMatchObject({ desiredReplicas: 1, conditions: [] });
    expect(run(story, 90, { requests: 5 }).at(-1)).toMatchObject({
      desiredReplicas: 4,
      conditions: ['signal-unknown'],
    });
  });
});

describe.each(['knative', 'adaptive'])('under %s, zero', (algorithm) => {
  const KEYS = { ...ALL, algorithm, 'memory-target': '100Mi' };
  const IDLE = { cpu: 0.01, memory: 95 * 2 ** 20, query: 0 };

  test('is reached when every signal that can wake it is idle, whatever memory idle pods hold, and it stays', () => {
    const story = new Story(KEYS, 3);
    expect(run(story, 30, { ...IDLE, requests: 4, query: 1 }).at(-1).desiredReplicas).toBe(3);
    expect(new Set(desired(run(story, 200, IDLE)).slice(30))).toEqual(new Set([0]));
    expect(story.decision).toMatchObject({ reason: 'idle', conditions: [] });
  });

  test('is not reached while the CPU has work for several pods, or with a min-scale', () => {
    expect(run(new Story(KEYS, 3), 60, { ...IDLE, cpu: 1.5 }).at(-1).desiredReplicas).toBe(3);
    expect(run(new Story({ ...KEYS, 'min-scale': 1 }, 3), 60, IDLE).at(-1)).toMatchObject({
      desiredReplicas: 3,
      reason: 'memory',
    });
  });

  test('is left at once on a query, to the activation-scale', () => {
    const story = new Story({ ...ALL, 'activation-scale': 2 });
    run(story, 5, { query: 0 });
    expect(story.scaler.observe(statOf('query', 1, 0), story.nowMs)).toBe('urgent');
    expect(run(story, 1, { query: 1 })[0].desiredReplicas).toBe(2);
  });

  test('is never reached by a revision that nothing could wake', () => {
    const story = new Story({ 'count-requests': false, 'cpu-target': '500m', window: '6s' }, 3);
    expect(run(story, 60, { cpu: 0 }, { deaf: true }).at(-1)).toMatchObject({
      desiredReplicas: 1,
      reason: 'floor',
      routing: 'SERVE',
      loadKnown: false,
    });
  });
});

test('queues with labels are read apart, and with count-requests a request wakes their workers too', () => {
  const urgent = { 'queue-uri.urgent': 'beanstalk://jobs/urgent', 'target-messages-per-worker.urgent': 1 };
  const story = new Story({ ...REQUESTS, ...QUEUE, ...urgent, 'count-requests': true });
  const EMPTY = { queue: 0, 'queue.urgent': 0 };
  expect(run(story, 3, EMPTY).at(-1)).toMatchObject({ desiredReplicas: 0, routing: 'PROXY' });
  expect(run(story, 2, { ...EMPTY, requests: 1 }).at(-1).desiredReplicas).toBe(1);
  const decision = run(story, 2, { queue: 30, 'queue.urgent': 7 }).at(-1);
  expect(claimsOf(decision).slice(1)).toEqual(['queue 3', 'queue.urgent 7 won']);
  expect(decision.claims.map(({ signal }) => signal)).toEqual(signalNamesOf(story.policy));
  expect(story.scaler.observe(statOf('queue.other', 1, 0), story.nowMs)).toBe('invalid');
});

test('one low reading of a query removes no pod', () => {
  const story = new Story({ ...QUERY, 'count-requests': false, window: '10s' }, 5);
  const second = (query) => run(story, 1, { query }, { deaf: true })[0];
  const decisions = Array.from({ length: 60 }, (_, at) => second(at % 7 === 0 ? 500 : 100));
  expect(new Set(desired(decisions))).toEqual(new Set([5]));
});

test('the same figures of CPU are not answered twice', () => {
  const story = new Story({ 'count-requests': false, 'cpu-target': '500m', window: '6s' }, 2);
  story.scaler.observe({ ...statOf('cpu', 2, 2), periodMs: 15_000 }, story.nowMs);
  expect(desired(story.run(14, 0, { deaf: true }))).toEqual(Array(14).fill(4));
});

test('a scaler that is handed over each second decides exactly as one that is not, and explains each decision', () => {
  const keys = { ...ALL, ...QUEUE, algorithm: 'adaptive', 'count-requests': true, 'fallback-replicas': 3 };
  const more = { 'fallback-after': '3s', 'scale-down-delay-after-last-scale-activity': '0s' };
  const [steady, handed] = [0, 1].map(() => new Story({ ...keys, ...more, schedule: '08:02-08:03 min-scale=6' }, 1));
  let seed = 7;
  const below = (limit) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const reading = (most) => [0, 0, 0, below(most), below(most), below(most), DOWN, undefined][below(8)];
  for (let phase = 0; phase < 20; phase++) {
    const loads = { requests: below(2) * below(90), cpu: reading(5), query: reading(900), queue: reading(90) };
    for (let second = 0; second < 20; second++) {
      handed.restart({ withSnapshot: true });
      const [expected, decision] = [steady, handed].map((story) => run(story, 1, loads)[0]);
      expect(decision).toEqual(expected);
      expect(decision.explanation).not.toMatch(/undefined|NaN|Infinity/);
      const isBlind = decision.claims.some(({ known }) => !known);
      if (isBlind) expect(decision.desiredReplicas).toBeGreaterThanOrEqual(decision.replicas);
      const winner = decision.claims.find(({ won }) => won);
      if (winner) expect(winner.replicas).toBe(decision.recommendedReplicas);
    }
  }
  const winners = new Set(steady.decisions.flatMap(({ claims }) => claims.find(({ won }) => won)?.signal ?? []));
  expect([...winners].sort()).toEqual(['cpu', 'query', 'queue', 'requests']);
});

test('adaptive does not take the pods of another signal for its own, nor keep them after it', () => {
  const story = new Story({ ...ALL, algorithm: 'adaptive', window: '60s' }, 2);
  const alone = run(story, 300, { requests: 20, cpu: 0.2, query: 0 }).at(-1).desiredReplicas;
  const raised = run(story, 600, { requests: 20, cpu: 0.2, query: 4000 });
  expect(new Set(raised.slice(5).map(({ desiredReplicas, reason }) => `${desiredReplicas} ${reason}`))).toEqual(
    new Set(['40 query']),
  );
  expect(story.decision.claims[0].replicas).toBe(alone);
  expect(run(story, 120, { requests: 20, cpu: 0.2, query: 0 }).at(-1).desiredReplicas).toBe(alone);
});

test('at zero, a signal that cannot be read is named, and not taken for an idle one', () => {
  const decision = run(new Story(ALL), 20, { query: DOWN }).at(-1);
  expect(decision).toMatchObject({ desiredReplicas: 0, reason: 'signal-unknown', held: true });
  expect(decision.explanation).toContain('the query cannot be read (connection refused)');
});

test("the result of a former query is not set against a new one's target", () => {
  const story = new Story({ ...QUERY, 'count-requests': false, query: 'bytes', 'query-target': 1e6 }, 3);
  run(story, 5, { query: 3e6 }, { deaf: true });
  story.policy = policyOf({ ...QUERY, 'count-requests': false, query: 'jobs', 'query-target': 10 });
  story.restart({ withSnapshot: true });
  expect(story.run(1, 0, { deaf: true })[0]).toMatchObject({ desiredReplicas: 3, reason: 'signal-unknown' });
});
