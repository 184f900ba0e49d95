import { expect, test } from 'vitest';
import { parsePolicy, policyKeys, withChanges } from './policy.ts';

test("ours wins over Knative's name, which wins over its legacy name and the operator's default", () => {
  const legacy = { 'autoscaling.knative.dev/minScale': '2' };
  const knative = { ...legacy, 'autoscaling.knative.dev/min-scale': '3' };
  const ours = { ...knative, 'tidegate.dev/min-scale': '4' };
  const policies = [{}, legacy, knative, ours].map((each) => parsePolicy(each, { defaults: { 'min-scale': '1' } }));
  expect(policies.map(({ minScale, settings }) => [minScale, settings[0].origin])).toEqual([
    [1, 'operator default'],
    [2, 'autoscaling.knative.dev/minScale'],
    [3, 'autoscaling.knative.dev/min-scale'],
    [4, 'tidegate.dev/min-scale'],
  ]);
});

test("a change in Knative's spelling replaces a value in ours", () => {
  const changed = withChanges({ 'tidegate.dev/target': '1' }, { 'autoscaling.knative.dev/target': '2' });
  expect(parsePolicy(changed).target).toBe(2);
});

test('every default is a valid value of its key', () => {
  const defaulted = policyKeys.filter((key) => key.default !== undefined);
  expect(defaulted.filter((key) => key.type.read(key.default) === undefined)).toEqual([]);
});

test.each([
  [{ windw: '10s' }, 'unknown annotation "tidegate.dev/windw"; did you mean tidegate.dev/window?'],
  [{ utilization: '70' }, 'did you mean tidegate.dev/target-utilization-percentage?'],
  [
    { window: '60' },
    'tidegate.dev/window must be a duration such as 30s or 1m30s, from 6s to 1h, in whole seconds, not "60"',
  ],
  [{ window: '6.5s' }, 'in whole seconds'],
  [{ target: 'NaN' }, 'must be a number from 0.01'],
  [{ target: '0x10' }, 'must be a number'],
  [{ 'target-burst-capacity': 'Infinity' }, 'a number from 0, or -1'],
  [{ 'min-scale': '' }, 'must be a whole number from 0'],
  [{ 'max-disruption': '120%' }, 'a percentage from 0% to 100%'],
  [{ 'min-scale': '5', 'max-scale': '2' }, 'min-scale 5 is above max-scale 2'],
  [{ 'max-scale-limit': '500' }, "is for the operator's defaults only"],
  [{ target: 'a', metric: 'cpu' }, /metric must be one of concurrency, rps.*target must be/],
])('%j is refused', (keys, message) => {
  const annotations = Object.fromEntries(Object.entries(keys).map(([key, value]) => [`tidegate.dev/${key}`, value]));
  expect(() => parsePolicy(annotations)).toThrow(message);
});

test("the operator's max-scale-limit bounds max-scale, and stands in for an unlimited one", () => {
  const defaults = { 'max-scale-limit': '50' };
  expect(parsePolicy({ 'tidegate.dev/max-scale': '0' }, { defaults }).maxScale).toBe(50);
  expect(() => parsePolicy({ 'tidegate.dev/max-scale': '51' }, { defaults })).toThrow(
    'max-scale 51 is above max-scale-limit 50 (operator default)',
  );
});

test.each([
  ['target', '"target" is ignored; did you mean tidegate.dev/target?'],
  ['minScale', '"minScale" is ignored; did you mean tidegate.dev/min-scale?'],
  ['tidegate.io/window', '"tidegate.io/window" is ignored; did you mean tidegate.dev/window?'],
  ['autoscaling.knative.dev/class', '"autoscaling.knative.dev/class" is ignored'],
])('%s is ignored with a warning, and refused when strict', (name, warning) => {
  expect(parsePolicy({ [name]: '10' })).toEqual({ ...parsePolicy(), warnings: [warning] });
  expect(() => parsePolicy({ [name]: '10' }, { strict: true })).toThrow(warning);
});

test("other programs' annotations give no warning, and neither do ours", () => {
  const annotations = {
    'example.com/target': 'a',
    team: 'b',
    'autoscaling.knative.dev/minScale': '1',
    'status.tidegate.dev/x': 'c',
  };
  expect(parsePolicy(annotations, { strict: true }).warnings).toEqual([]);
});
