import { expect, test } from 'vitest';
import { createScaler } from '../../index.ts';
import { completeStat } from '../../ledger/stat.ts';
import { policyOf, Story } from '../../test-support/stories.ts';
import { AppMetricGauge } from './app-metric.ts';

const KEYS = { 'app-metric': 'waiting', 'app-metric-target': 5 };
const known = (value) => ({ value, valueKnown: true });
const fleetOf = (...readyPods) => ({ replicas: readyPods.length, readyReplicas: readyPods.length, readyPods });

function gaugeWith(readings, saved?) {
  const gauge = new AppMetricGauge(policyOf(KEYS), saved);
  const hear = (podName, fields, nowMs = 0) => gauge.observe(completeStat({ podName, ...fields }), nowMs);
  for (const [pod, fields] of Object.entries(readings)) hear(pod, fields);
  function measure(fleet, nowMs = 0) {
    const { need, blindness } = gauge.measure(fleet, nowMs);
    return { replicas: need?.replicas, load: need?.load, unknown: blindness?.describe(), blindness };
  }
  return { gauge, hear, measure };
}

test("the ready pods' latest values add up, and each target's worth needs a pod", () => {
  const { hear, measure } = gaugeWith({ a: known(99), b: known(9), starting: known(99) });
  hear('a', known(12));
  expect(measure(fleetOf('a', 'b'))).toEqual({ replicas: 5, load: 21 });
});

test('a sum within a tenth of what the pods can take changes nothing', () => {
  const podsFor = (value) => gaugeWith({ a: known(value), b: known(0) }).measure(fleetOf('a', 'b')).replicas;
  expect([10.9, 11.1].map(podsFor)).toEqual([2, 3]);
});

test("a pod that cannot read it is unknown, with that pod's cause and not a starting one's", () => {
  const { measure } = gaugeWith({ a: known(20), b: { valueError: 'answers 404' }, c: { valueError: 'refused' } });
  expect(measure({ ...fleetOf('a', 'b'), replicas: 3 })).toMatchObject({
    replicas: 4,
    unknown: 'waiting is unknown for 1 of 2 ready pods (b: answers 404)',
  });
});

test('a sidecar that was not told of it is unknown, not zero', () => {
  expect(gaugeWith({ a: {} }).measure(fleetOf('a'))).toMatchObject({
    replicas: undefined,
    unknown: expect.stringContaining('started without app-metric'),
  });
});

test('a reading lapses after 5 s, or when its pod drains', () => {
  const { hear, measure } = gaugeWith({ a: known(1), b: known(2) });
  hear('b', { ...known(2), draining: true });
  expect(measure(fleetOf('a', 'b'), 5000).load).toBe(1);
  expect(measure(fleetOf('a'), 5001)).toMatchObject({ load: undefined, unknown: expect.stringContaining('1 of 1') });
});

test('one silent pod of many counts as few, and no ready pod is expected', () => {
  const pods = [...'abcdefghijk'];
  const { measure } = gaugeWith(Object.fromEntries(pods.slice(1).map((pod) => [pod, known(1)])));
  expect(measure(fleetOf(...pods)).blindness.fewSilentPods).toBe(1);
  expect(measure({ ...fleetOf(), replicas: 1 }).blindness.isExpected).toBe(true);
  expect(measure(fleetOf())).toEqual({ replicas: 0, load: 0 });
});

test('made-up names are bounded, and never shut a ready pod out', () => {
  const { hear, measure } = gaugeWith({});
  measure(fleetOf('a'));
  const receipts = Array.from({ length: 1002 }, (_, index) => hear(`other-${index}`, known(1)));
  expect([receipts.at(-1), hear('a', known(1))]).toEqual(['too-many-senders', 'accepted']);
});

test('its readings and their errors are saved', () => {
  const { gauge } = gaugeWith({ a: known(20), b: { valueError: 'answers 404' } });
  expect(gaugeWith({}, gauge.save()).measure(fleetOf('a', 'b'))).toMatchObject({
    load: 20,
    unknown: expect.stringContaining('answers 404'),
  });
});

test('alone, it raises scale, holds it while unknown, and lowers it to one pod but never to none', () => {
  const story = new Story({ ...KEYS, 'count-requests': false, window: '6s' }, 1);
  const after = (fields) => story.run(60, 0, { change: fields }).at(-1);
  expect(after(() => known(20 / story.replicas))).toMatchObject({ desiredReplicas: 4, reason: 'app-metric' });
  expect(after(() => ({ valueError: 'late' }))).toMatchObject({ desiredReplicas: 4, reason: 'signal-unknown' });
  expect(after(() => known(0))).toMatchObject({ desiredReplicas: 1, reason: 'floor' });
});

test.each([
  'http://localhost:0/metrics',
  'http://localhost:65536/metrics',
  'http://other:80/metrics',
  '//other/metrics',
])('its page cannot be %s', (url) =>
  expect(() => policyOf({ ...KEYS, 'app-metrics-url': url })).toThrow('a URL on the pod itself'),
);

test('the largest values that a report can carry give a decision within the bounds', () => {
  const scaler = createScaler(policyOf({ ...KEYS, 'count-requests': false, 'max-scale': 9 }));
  for (const podName of 'ab') scaler.observe({ podName, ...known(Number.MAX_VALUE) }, 0);
  const { desiredReplicas, claims } = scaler.decide(fleetOf('a', 'b'), 0);
  expect([desiredReplicas, claims[0].load]).toEqual([9, Number.MAX_VALUE]);
});
