import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeRows, encodeRows } from './row-table.ts';

const rowOf = (minute, levels) => ({
  startMs: minute * 60_000,
  endMs: (minute + 1) * 60_000,
  levels: new Map(Object.entries(levels).map(([name, mean]) => [name, { seconds: 60, mean, peak: mean }])),
});
const stored = (figure, digits) =>
  decodeRows(encodeRows([rowOf(0, { figure })], () => digits))[0].levels.get('figure').mean;

test.each([
  [0, 3, 0],
  [1e-7, 3, 0],
  [0.30000000000000004, 3, 0.3],
  [999.6, 3, 1000],
  [9999, 4, 9999],
  [287, 2, 290],
  [-12.34, 3, -12.3],
  [2 ** 40, 3, 1.1e12],
  [Infinity, 3, 1e30],
  [Number.NaN, 3, 0],
])('%d to %d digits is stored as %d', (figure, digits, expected) => {
  expect(stored(figure, digits)).toBe(expected);
});

test('a figure keeps its digits at any size, and loses no more by being stored again', () => {
  const holds = (exponent, digits) => {
    const once = stored(10 ** exponent, digits);
    expect(Math.abs(once / 10 ** exponent - 1)).toBeLessThanOrEqual(5.0001 / 10 ** digits);
    expect(stored(once, digits)).toBe(once);
  };
  const exponents = fc.integer({ min: -5900, max: 15_000 }).map((thousandths) => thousandths / 1000);
  fc.assert(fc.property(exponents, fc.integer({ min: 2, max: 4 }), holds), { seed: 1, numRuns: 1000 });
});

test('a series that is unknown stays apart from one that is zero, and a gap stays a gap', () => {
  const rows = [rowOf(29_000_000, { a: 0, b: 5 }), rowOf(29_000_001, { b: 6 }), rowOf(29_000_500, { a: 2 })];
  const bytes = encodeRows(rows, () => 3);
  expect(decodeRows(bytes)).toEqual(rows);
  expect(decodeRows(bytes, { only: new Set(['a']) }).map(({ levels }) => [...levels.keys()])).toEqual([
    ['a'],
    [],
    ['a'],
  ]);
});

test('rows are joined and left out as they are read', () => {
  const bytes = encodeRows([rowOf(0, { a: 9 }), rowOf(1, { a: 1 }), rowOf(2, { b: 1 }), rowOf(3, { a: 4 })], () => 3);
  const [row, ...others] = decodeRows(bytes, { groupOf: (startMs) => (startMs > 0 ? 1 : undefined) });
  expect([row.startMs, row.endMs, others]).toEqual([60_000, 240_000, []]);
  expect(row.levels.get('a')).toEqual({ seconds: 120, mean: 2.5, peak: 4 });
});
