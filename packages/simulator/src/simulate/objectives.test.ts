import { expect, test } from 'vitest';
import { ObjectiveScore } from '../model/objective-score.ts';
import { compare, summaryOf } from './comparison.ts';
import { contender, objectiveContender } from './contender.ts';
import { objectiveNotesOf, objectiveTableOf } from './objectives.ts';
import { htmlReport } from './report.ts';
import { scenarioOf } from './sketch.ts';

const sketch = (policy, app = {}) =>
  scenarioOf({
    name: 'steady',
    description: '',
    policy: { 'max-scale': 30, ...policy },
    app: { cpuMs: 20, waitMs: 40, startupMs: 2000, ...app },
    replicas: 6,
    seconds: 300,
    lateAfterMs: 500,
    rpsAt: () => 150,
  });

/** @param groups How many requests took how long, and how long they would have on an idle pod. */
function resultOf(...groups) {
  const score = new ObjectiveScore({ objectiveMs: 300, percentile: 95 });
  for (const [requests, latencyMs, idleMs = 10] of groups)
    for (let request = 0; request < requests; request++) score.add(latencyMs, idleMs);
  return score.result;
}

test('a run is judged by its exact share of slow requests, and its percentile agrees', () => {
  expect(resultOf([95, 300], [5, 900])).toMatchObject({ state: 'met', latencyMs: 300, slowShare: 0.05 });
  const missed = resultOf([94, 300], [6, 300.1]);
  expect(missed).toMatchObject({ state: 'missed', slowShare: 0.06, reachableMs: undefined });
  expect(missed.latencyMs).toBeGreaterThan(300);
  expect(missed.latencyMs).toBeLessThan(304);
  expect(resultOf([90, 10], [10, Infinity])).toMatchObject({ state: 'missed', latencyMs: undefined });
  expect(resultOf([9, 900, 500])).toMatchObject({ state: 'unreachable', reachableMs: expect.closeTo(500, -1) });
  expect(resultOf()).toMatchObject({ state: 'too-few-requests', slowShare: undefined });
});

test('policies that cannot follow an objective run as they would without it, and are judged against it', async () => {
  const others = ['knative:target=2', 'hpa:max-scale=2', 'hpa-cpu'].map(contender.read);
  const judged = await compare(sketch({ 'latency-objective': '200ms', 'latency-percentile': 90 }), others, 1);
  const plain = await compare(sketch({}), others, 1);
  const summaries = judged.results.map(summaryOf);
  expect(summaries.map(({ objective, ...rest }) => rest)).toEqual(plain.results.map(summaryOf));
  expect(summaries.map(({ objective }) => objective)).toMatchObject(
    ['met', 'missed', 'met'].map((state) => ({ objectiveMs: 200, percentile: 90, state, followed: false })),
  );
  expect(objectiveNotesOf(judged).at(-1)).toContain('all the same: knative:target=2, hpa:max-scale=2, hpa-cpu.');
  expect([objectiveTableOf(plain), objectiveNotesOf(plain)]).toEqual([[], []]);
});

test('a tighter objective costs more, and one that an idle pod misses is out of reach', async () => {
  const comparison = await compare(sketch({}), ['130ms', '1s', '30ms'].map(objectiveContender.read), 1);
  const [tight, loose] = comparison.results.map(summaryOf);
  expect(tight.podSeconds).toBeGreaterThan(loose.podSeconds);
  expect(tight.objective.learnedTarget).toBeLessThan(loose.objective.learnedTarget);
  expect(objectiveTableOf(comparison).map(([label, goal, , , result]) => [label, goal, result])).toEqual([
    ['Policy', 'Objective', 'Result'],
    ['adaptive at 130ms', 'p95 130ms', 'met'],
    ['adaptive at 1s', 'p95 1s', 'met'],
    ['adaptive at 30ms', 'p95 30ms', 'out of reach'],
  ]);
  expect(objectiveNotesOf(comparison)).toEqual([expect.stringMatching(/p95 would still be 10\dms/)]);
  expect(htmlReport([comparison])).toContain('<td>out of reach</td>');
});

test('it names the flags that give a capacity to an app that has none', async () => {
  const notesOf = async (policy) => {
    const scenario = sketch({ 'latency-objective': '1s', ...policy }, { cpuMs: 0 });
    return objectiveNotesOf(await compare(scenario, [contender.read('hpa')], 1)).join();
  };
  expect(await notesOf({})).toContain('Give it a capacity with --cpu-time or --concurrency-limit');
  expect(await notesOf({ 'concurrency-limit': 4 })).not.toContain('never fills up');
});
