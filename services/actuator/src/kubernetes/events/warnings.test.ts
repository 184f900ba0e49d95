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
  ['short-history', true, []],
  ['load', false, []],
])('a decision for the reason %s', (reason, held, codes) => {
  const troubles = troublesOf({ constraints: [], pods: [], decision: { reason, held } });
  expect(troubles.map(({ code }) => code)).toEqual(codes);
});
