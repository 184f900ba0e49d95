import { testDecision } from '@tidegate/bus/testing';
import { expect, test } from 'vitest';
import { formatPastExplanation } from './past-explanation.ts';

const claims = [{ signal: 'requests', known: true, replicas: 8, load: 80, target: 10, won: true }];
const past = {
  at: '2026-01-31T14:02:41.900Z',
  decision: testDecision({ namespace: 'shop', name: 'web', time: '2026-01-31T14:02:11Z', desiredReplicas: 8, claims }),
  abridged: false,
  omittedChanges: 0,
  observed: true,
  settings: [{ key: 'target', value: '10', origin: 'operator default' }],
  step: { time: '2026-01-31T14:02:00Z', known: true, knownSeconds: 45, concurrency: 61.24, peakConcurrency: 80 },
  stepMs: 60_000,
};

const textOf = (fields = {}) => formatPastExplanation({ ...past, ...fields }).replace(/\s+/g, ' ');

test('it gives the age of the decision, a lone claim, the figures of the minute and the policy', () => {
  const text = textOf();
  expect(text).toMatch(/shop\/web was to have 8 pods\..* 30s earlier, by shard test\./);
  expect(text).toContain('requests 80 in flight 10 8 the largest');
  expect(text).toContain('MEAN PEAK Requests in flight 61.2 80 The load is known for 45s of it.');
  expect(text).toContain('Policy then KEY VALUE FROM target 10 operator default');
  expect(text).not.toMatch(/abridged|Nobody|cap\b/);
});

test('it says how far it can be trusted', () => {
  const step = { time: past.step.time, known: false };
  expect(textOf({ abridged: true, observed: false, omittedChanges: 3, step })).toMatch(
    /Nobody was observing.* It is abridged.* lacks the next 3 changes.* The history has nothing for this time/,
  );
  expect(textOf({ abridged: true })).toContain('nobody may have been observing');
  expect(textOf({ step, settings: [] })).toContain('The history names no key');
});
