import { MINUTE_MS } from '@tidegate/base';
import { expect, test } from 'vitest';
import { periodsOf } from '../charts/reading.ts';
import { frameOf } from './frame.ts';
import { Timeline } from './timeline.ts';

const minutes = (from, to) => ({ fromMs: from * MINUTE_MS, toMs: to * MINUTE_MS });
const timeAt = (minute) => new Date(minute * MINUTE_MS).toISOString();
const whole = { known: true, knownSeconds: 60, concurrency: 4, peakConcurrency: 6, desiredReplicas: 1 };

/** One step for each minute, read at the end of the last. */
function frameWith(steps, { changes = [], objective = undefined, ...sources } = {}) {
  const timed = steps.map((step, minute) => ({ time: timeAt(minute), ...step }));
  const history = { steps: timed, stepMs: MINUTE_MS, metric: 'concurrency', changes };
  const past = { history, objective, readAtMs: steps.length * MINUTE_MS };
  return frameOf({ period: minutes(0, steps.length), past, timeline: new Timeline(), ...sources });
}

test('each kind of unknown time has its mark, but the minute that is not saved yet has none', () => {
  const unseen = { known: false, desiredReplicas: 1 };
  const { readings } = frameWith([whole, { known: false }, unseen, { ...whole, knownSeconds: 20 }, { known: false }]);
  expect(readings.map(({ marks }) => marks)).toEqual([[], ['unobserved'], ['load-unknown'], ['partly-unknown'], []]);
  expect(readings.map(({ values }) => values.mean)).toEqual([4, undefined, undefined, 4, undefined]);
});

test('the objective is drawn as it was at each time', () => {
  const moved = (minute, from, to) => ({
    time: timeAt(minute),
    policyChanges: [{ key: 'latency-objective', from, to }],
  });
  const changes = [moved(1, undefined, '300ms'), moved(2, '300ms', '200ms')];
  const { readings } = frameWith([whole, whole, whole], { changes, objective: { objectiveMs: 200, percentile: 95 } });
  expect(readings.map(({ values }) => values.objectiveMs)).toEqual([undefined, 300, 200]);
});

test("a revision that is scaled on memory alone has that as its load, in the decision's unit", () => {
  const claims = [{ signal: 'memory', replicas: 1, load: 2 ** 21, peakLoad: 2 ** 22 }];
  const { readings, charts } = frameWith([{ known: true, knownSeconds: 60, desiredReplicas: 1, claims }]);
  expect(readings[0].values).toMatchObject({ mean: 2, peak: 4 });
  expect(charts.map(({ title, unit }) => [title, unit])[0]).toEqual(['Load', 'MiB']);
});

test('by the second, a silence between heartbeats is a gap where the history lacks part of that minute', () => {
  const timeline = new Timeline();
  for (let minute = 0; minute < 4; minute += 0.5)
    timeline.addPublished({ time: timeAt(minute), loadKnown: true, replicas: 1, readyReplicas: 1, desiredReplicas: 1 });
  const { readings } = frameWith([whole, { ...whole, knownSeconds: 40 }, whole, whole], { timeline, isBySecond: true });
  expect(periodsOf(readings, 'unobserved').map(({ toMs }) => toMs / MINUTE_MS)).toEqual([1.5, 2]);
});
