import { testDecision } from '@tidegate/bus/testing';
import { describeRevision } from '@tidegate/client/revisions';
import { revisionRecord } from '@tidegate/protocol';
import { expect, test } from 'vitest';
import { formatExplanation } from './explanation.ts';
import { formatDecisionLine, formatShards, formatStatus } from './format.ts';

const web = { namespace: 'shop', name: 'web' };
const madeAt = new Date(2026, 0, 31, 14, 2, 11);
const nowMs = madeAt.getTime() + 95_000;
const decision = testDecision({
  ...web,
  time: madeAt.toISOString(),
  shard: 'a',
  replicas: 2,
  readyReplicas: 1,
  recommendedReplicas: 8,
  desiredReplicas: 5,
  routing: 'SERVE',
  reason: 'max-scale',
  explanation: 'The load needs 8 pods, but max-scale is 5.',
  loadKnown: true,
  currentConcurrency: 79.96,
  panic: true,
  pods: [{ name: 'web-1', state: 'reporting', concurrency: 79.96, rps: 812.3, queuedRequests: 4 }],
  steps: [{ stage: 'load', text: '80 in flight.' }],
  hints: ['Raise max-scale.'],
});

test('a decision is one line, with an arrow only where the number changes', () => {
  expect(formatDecisionLine(decision)).toBe(
    '14:02:11  shop/web  2 → 5 pods, 1 ready    SERVE  max-scale (panic): The load needs 8 pods, but max-scale is 5.',
  );
  expect(formatDecisionLine({ ...decision, replicas: 1, desiredReplicas: 1 })).toContain('shop/web  1 pod, 1 ready');
});

test('status keeps unknown load apart from none, and names what no shard owns', () => {
  const revisions = [
    { namespace: 'news', name: 'blog', shard: '' },
    {
      ...web,
      name: 'cart',
      shard: 'a',
      decision: { ...decision, loadKnown: false, reason: 'missing-data', panic: false, held: true },
    },
    { ...web, shard: 'a', decision },
  ];
  expect(formatStatus(revisions, nowMs).split('\n').slice(0, 6)).toEqual([
    'REVISION   READY  DESIRED  LOAD          ROUTING  REASON               SHARD   AGE',
    'news/blog  -      -        -             -        (no decision yet)    (none)  -',
    'shop/cart  1/2    5        unknown       SERVE    missing-data (held)  a       1m',
    'shop/web   1/2    5        80 in flight  SERVE    max-scale (panic)    a       1m',
    '',
    expect.stringMatching(/^No shard owns 1 revision, so scale is kept as it is: news\/blog\./),
  ]);
  expect(formatShards({ shards: [], unowned: [] })).toBe('No aggregator is running.');
});

test('status and shards say when history is not being stored', () => {
  const historyProblem = 'History is not being stored.';
  const shard = { id: 'a', revisions: [], maxRevisions: 0, reportsPerSecond: 0, uptimeSeconds: 1, historyProblem };
  expect(formatShards({ shards: [shard], unowned: [] })).toContain(historyProblem);
  expect(formatStatus([{ ...web, shard: 'a', decision }], nowMs, historyProblem)).toContain(historyProblem);
});

test('explain gives the working, the pods, and where each policy value came from', () => {
  const record = revisionRecord({
    ...web,
    annotations: { 'autoscaling.knative.dev/maxScale': '5' },
    defaults: { target: '10' },
    pods: ['web-2', 'web-3'].map((name) => ({ name, problem: 'Unschedulable' })),
    constraints: [{ kind: 'NOTICE', code: 'other-writer', message: 'Something else writes replicas.' }],
  });
  expect(formatExplanation(describeRevision(record, { fresh: decision }), nowMs)).toBe(
    `shop/web should have 5 pods; it has 2, with 1 ready. Requests go straight to the pods.
max-scale (panic): The load needs 8 pods, but max-scale is 5.
Decided at 14:02:11 by shard a, with the knative algorithm.

Problems
  - Something else writes replicas.
  - web-2, web-3: Unschedulable

How it was decided
  load       80 in flight.
  result     the recommendation, which is the largest claim, is 8 pods; the decision, after the
             guard, is 5; it calls for an action, from 2 to 5

What would change it
  - Raise max-scale.

Pods
  NAME   STATE      IN FLIGHT  REQ/S  QUEUED
  web-1  reporting  80         812    4

Policy
  KEY        VALUE  FROM
  target     10     operator default
  max-scale  5      autoscaling.knative.dev/maxScale
  The rest are built-in defaults.`,
  );
});

test('explain says when no shard answered, and what is wrong with a policy', () => {
  const record = revisionRecord({ ...web, annotations: { 'tidegate.dev/window': 'soon' } });
  const text = formatExplanation(describeRevision(record, { published: decision }), nowMs);
  expect(text).toContain('No shard answered, so this is the last decision published, 1m ago by shard a.');
  expect(text).toContain('tidegate.dev/window must be a duration');
  expect(text).not.toContain('built-in default');
  expect(formatExplanation(describeRevision(record, {}), nowMs)).toContain('shop/web has no decision yet');
});

test("a queue's password is never shown", () => {
  const policy = { 'tidegate.dev/target-messages-per-worker': '5' };
  for (const uri of ['nats://me:hunter2@nats:4222/JOBS/workers', 'ftp://me:hunter2@host']) {
    const record = revisionRecord({ ...web, annotations: { ...policy, 'tidegate.dev/queue-uri': uri } });
    expect(JSON.stringify(describeRevision(record, {}))).not.toContain('hunter2');
  }
});

test('text from elsewhere cannot move the cursor or forge a line', () => {
  const text = 'a\u001b[2J\nb';
  const odd = { ...decision, shard: text, reason: text, explanation: text, algorithm: text, hints: [text] };
  odd.pods = [{ ...decision.pods[0], name: text }];
  odd.conditions = [`${text}c`];
  odd.steps = [{ stage: text, text }];
  const outputs = [
    formatDecisionLine(odd),
    formatStatus([{ ...web, shard: text, decision: odd }], nowMs),
    formatShards({ shards: [{ id: text, revisions: [text], reportsPerSecond: 0, uptimeSeconds: 0 }], unowned: [text] }),
    formatExplanation(describeRevision(revisionRecord(web), { fresh: odd }), nowMs),
  ];
  for (const output of outputs) {
    expect(output).toContain('a\\x1b[2J\\x0ab');
    expect(output).not.toContain('\u001b');
  }
});

test('a condition marks its decision, and status and explain say what to do about it', () => {
  const troubled = { ...decision, reason: 'failing', conditions: ['failing', 'not-helping'] };
  expect(formatDecisionLine(troubled)).toContain('SERVE  failing (panic, not-helping): ');
  const status = formatStatus(
    ['cart', 'web'].map((name) => ({ ...web, name, shard: 'a', decision: troubled })),
    nowMs,
  );
  expect(status).toMatch(/\n\nfailing: shop\/cart, shop\/web\n {2}Many recent requests.* Look at the app's log/);
  expect(status.match(/bottleneck/g)).toHaveLength(1);
  const explanation = formatExplanation(describeRevision(revisionRecord(web), { fresh: troubled }), nowMs);
  expect(explanation).toMatch(/\nConditions\n {2}- failing: Many.*\n {2}- not-helping: .*bottleneck/s);
});

test.each([
  ['an older release', undefined, 'max-scale (panic)'],
  ['a later release', ['too-warm', 'constructor'], 'max-scale (panic, too-warm, constructor)'],
])('a decision from %s is shown as it is', (_, conditions, shown) => {
  const other = { ...decision, conditions };
  for (const output of [
    formatDecisionLine(other),
    formatStatus([{ ...web, shard: 'a', decision: other }], nowMs),
    formatExplanation(describeRevision(revisionRecord(web), { fresh: other }), nowMs),
  ]) {
    expect(output).toContain(shown);
    expect(output).not.toContain('undefined');
  }
});

test('explain lists the claims of several signals, and status gives the load of a revision with only a gauge', () => {
  const claim = (signal, replicas, load, target, more = {}) => ({
    signal,
    known: true,
    won: false,
    replicas,
    load,
    target,
    ...more,
  });
  const memory = claim('memory', 3, 600 * 2 ** 20, 256 * 2 ** 20);
  const claims = [
    claim('requests', 8, 79.96, 10, { won: true }),
    claim('query.lag', 0, 0, 0, { known: false }),
    memory,
  ];
  const detail = describeRevision(revisionRecord(web), { fresh: { ...decision, claims } });
  expect(formatExplanation(detail, nowMs)).toContain(
    [
      'Claims',
      '  SIGNAL     LOAD          FOR EACH POD  PODS',
      '  requests   80 in flight  10            8     the largest',
      '  query.lag  unknown       -             -',
      '  memory     600 MiB       256           3',
    ].join('\n'),
  );
  const alone = { ...decision, loadKnown: false, claims: [memory] };
  expect(formatStatus([{ ...web, shard: 'a', decision: alone }], nowMs)).toContain('600 MiB');
});

const goal = { objectiveMs: 300, percentile: 95 };
const met = { ...goal, state: 'met', latencyMs: 212.4, slowShare: 0.021, budgetLeft: 0.58, learnedTarget: 7.24 };

function objectiveSectionOf(objective) {
  const revision = describeRevision(revisionRecord(web), { fresh: { ...decision, objective } });
  const sections = formatExplanation(revision, nowMs).split('\n\n');
  return sections.find((section) => section.startsWith('Latency objective'));
}

test('explain shows the percentile against the objective, the budget and the learned target', () => {
  expect(objectiveSectionOf(met).split('\n')).toEqual([
    'Latency objective',
    '  The objective is 95% within 300ms. It is being met.',
    '  Latency, p95    212ms          against 300ms',
    '  Slow requests   2.1%           with 5% allowed',
    "  Budget left     58%            of an hour's slow requests",
    '  Learned target  7.2 in flight  for each pod',
  ]);
  expect(objectiveSectionOf(undefined)).toBeUndefined();
});

test('explain says what is within reach, and gives no figure that is unknown', () => {
  const unreachable = { ...met, percentile: 99.99, state: 'unreachable', budgetLeft: -2, reachableMs: 1254 };
  expect(objectiveSectionOf(unreachable)).toMatch(/0\.01% allowed.*−200% .*overspent.*Within reach +1\.25s/s);
  const unknown = objectiveSectionOf({ ...goal, state: 'too-few-requests' });
  expect(unknown).toContain('too few requests');
  expect(unknown.match(/ unknown /g)).toHaveLength(4);
  expect(objectiveSectionOf({ ...goal, state: 'resting' })).toContain('Its state is resting.');
});

test('status and watch show the latency of the revisions that have an objective', () => {
  const objectives = [met, { ...met, latencyMs: 1500 }, { ...goal, state: 'not-reported' }, undefined];
  const revisions = objectives.map((objective) => ({ ...web, shard: 'a', decision: { ...decision, objective } }));
  const lines = formatStatus([...revisions, { ...web, shard: 'a' }], nowMs).split('\n');
  expect(lines.map((line) => line.split(/ {2,}/).slice(4, 6))).toEqual([
    ['LATENCY', 'ROUTING'],
    ['p95 212ms ≤ 300ms', 'SERVE'],
    ['p95 1.5s > 300ms', 'SERVE'],
    ['p95 unknown', 'SERVE'],
    ['-', 'SERVE'],
    ['-', '-'],
  ]);
  expect(formatDecisionLine({ ...decision, objective: met })).toContain('SERVE  p95 212ms ≤ 300ms  max-scale');
});

test('a missed objective points to more pods only where they could meet it', () => {
  const explain = (...conditions) =>
    formatExplanation(describeRevision(revisionRecord(web), { fresh: { ...decision, conditions } }), nowMs);
  expect(explain('objective-missed')).toMatch(/Pods\s+are\s+added/);
  expect(explain('objective-missed', 'objective-unreachable')).not.toMatch(/Pods\s+are\s+added/);
});
