import { expect, it } from 'vitest';
import { dueClearances } from './clearances.ts';
import { dueWarnings, troublesOf } from './warnings.ts';

function eventsOf(isFailing) {
  let [history, open] = [new Map(), new Map()];
  return Array.from({ length: 200 }).flatMap((_, second) => {
    const decision = { reason: 'load', conditions: isFailing(second) ? ['failing'] : [] };
    const troubles = troublesOf({ constraints: [], pods: [], decision });
    const warnings = dueWarnings(history, troubles, second * 1000);
    const clearances = dueClearances(open, troubles, warnings.history, second * 1000);
    [history, open] = [warnings.history, clearances.open];
    return [...warnings.due, ...clearances.due].map(({ code }) => `${second} ${code}`);
  });
}

it('tells of the end of a condition once, and only if it told of the beginning', () => {
  expect(eventsOf((second) => second < 40)).toEqual(['15 failing', '55 condition-cleared']);
  expect(eventsOf((second) => second < 10)).toEqual([]);
});

it('takes no short lull for the end, and writes at most a pair of Events a minute', () => {
  expect(eventsOf((second) => second < 20 || (second >= 30 && second < 40))).toEqual([
    '15 failing',
    '55 condition-cleared',
  ]);
  expect(eventsOf((second) => second % 40 < 20)).toEqual([
    '15 failing',
    '35 condition-cleared',
    '95 failing',
    '115 condition-cleared',
    '175 failing',
    '195 condition-cleared',
  ]);
});
