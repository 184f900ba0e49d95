import { expect, it } from 'vitest';
import { dueWarnings, troublesOf } from './warnings.ts';

function secondsOfWarnings(isTroubled) {
  let history = new Map();
  return Array.from({ length: 200 }, (_, second) => second).filter((second) => {
    const troubles = isTroubled(second) ? [{ code: 'held', message: `${second}`, afterMs: 5000 }] : [];
    const result = dueWarnings(history, troubles, second * 1000);
    history = result.history;
    return result.due.length > 0;
  });
}

it('warns once of a state that lasts, never of one that passes, and once a minute of one that comes and goes', () => {
  expect(secondsOfWarnings(() => true)).toEqual([5]);
  expect(secondsOfWarnings((second) => second % 10 < 4)).toEqual([]);
  expect(secondsOfWarnings((second) => second % 10 < 8)).toEqual([5, 65, 125, 185]);
});

it.each([
  ['missing-data', true, ['missing-data']],
  ['pods-not-starting', false, ['pods-not-starting']],
  ['fallback', true, ['fallback']],
  ['signal-unknown', true, []],
  ['short-history', true, []],
  ['load', false, []],
])('a decision for the reason %s', (reason, held, codes) => {
  const troubles = troublesOf({ constraints: [], pods: [], decision: { reason, held } });
  expect(troubles.map(({ code }) => code)).toEqual(codes);
});

it.each([
  [{ reason: 'load', conditions: ['failing', 'too-warm'] }, ['failing', 'too-warm']],
  [{ reason: 'pods-not-starting', conditions: ['pods-not-starting'] }, ['pods-not-starting']],
  [{ reason: 'missing-data', held: true, conditions: ['signal-unknown'] }, ['missing-data']],
  [{ reason: 'load', conditions: ['signal-unknown'] }, ['missing-data']],
  [{ reason: 'signal-unknown', held: true, conditions: ['signal-unknown'] }, ['signal-unknown']],
  [{ reason: 'fallback', held: true, conditions: ['signal-unknown'] }, ['fallback']],
  [{ reason: 'load', claims: [{ signal: 'query', known: false }], conditions: ['signal-unknown'] }, ['signal-unknown']],
  [{ reason: 'load', claims: [{ signal: 'queue.mail' }], conditions: ['signal-unknown'] }, ['queue-unavailable']],
  [
    { reason: 'queue-unavailable', held: true, algorithm: 'queue', conditions: ['signal-unknown'] },
    ['queue-unavailable'],
  ],
])('each condition of %j is one trouble', (decision, codes) => {
  const troubles = troublesOf({ constraints: [], pods: [], decision });
  expect(troubles.map(({ code }) => code)).toEqual(codes);
  expect(troubles.map(({ condition }) => condition)).toEqual(decision.conditions);
});

it('an invalid policy is told once, in the words of its constraint', () => {
  const constraints = [{ kind: 'HOLD', code: 'invalid-policy', message: 'window must be a duration.' }];
  const decision = { reason: 'invalid-policy', held: true, conditions: ['invalid-policy'] };
  expect(troublesOf({ constraints, pods: [], decision })).toMatchObject([
    { condition: 'invalid-policy', message: 'window must be a duration.' },
  ]);
});
