import { parsePolicy } from '@tidegate/core';
import { expect, test } from 'vitest';
import { checkLocalChange, checkLocalPolicy } from './local-policy.ts';

const policyOf = (defaults) => parsePolicy({}, { defaults });
const QUEUE = { 'queue-uri': 'beanstalk://127.0.0.1:1/jobs', 'target-messages-per-worker': '1' };
const GAUGE = { 'app-metric': 'waiting', 'app-metric-target': '1' };
const SCHEDULE = { schedule: '08:00-18:00 min-scale=1' };

test.each([
  [{ 'cpu-target': '70%' }, 'darwin', /cpu-target is read from \/proc, which only Linux has/],
  [{ 'memory-target': '70%' }, 'linux', /give a quantity such as 512Mi/],
  [{ ...GAUGE, 'app-metrics-url': 'http://localhost:9090/metrics' }, 'linux', /all copies would share; give a path/],
])('%j is refused on %s', (keys, platform, cause) => {
  expect(() => checkLocalPolicy(policyOf(keys), platform)).toThrow(cause);
});

test.each([
  [{}, { ...QUEUE, ...GAUGE, ...SCHEDULE, 'count-requests': 'true' }],
  [{}, { ...GAUGE, 'count-requests': 'false' }],
  [QUEUE, { ...SCHEDULE, 'count-requests': 'false' }],
])('a run can change between %j and %j', (...both) => {
  const [one, other] = both.map(policyOf);
  expect(() => [checkLocalChange(one, other), checkLocalChange(other, one)]).not.toThrow();
});

test.each([
  [{}, QUEUE, /servers into workers.*add --count-requests,/],
  [QUEUE, {}, /workers have no port.*add --count-requests=false/],
  [QUEUE, { ...QUEUE, ...GAUGE }, /no sidecar to read app-metric/],
])('a run cannot change from %j to %j', (before, after, cause) => {
  expect(() => checkLocalChange(policyOf(before), policyOf(after))).toThrow(cause);
});
