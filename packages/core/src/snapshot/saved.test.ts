import { expect, test } from 'vitest';
import { restore, restoreRows, saveRows } from './saved.ts';

test('a field that is added, dropped or moved leaves the others as they were saved', () => {
  const saved = { mean: 3, dropped: 9, since: -Infinity, recent: [1, 2] };
  const restored = restore({ added: 7, since: 0, recent: [], mean: 0 }, saved);
  expect(restored).toEqual({ added: 7, since: -Infinity, recent: [1, 2], mean: 3 });
  expect(restored.recent).not.toBe(saved.recent);
});

test('the same holds for rows', () => {
  const rows = [
    { name: 'a', dropped: 1, load: 0.1 },
    { name: 'b', dropped: 2, load: 0.2 },
  ];
  expect(restoreRows(() => ({ load: 0, added: true, name: '' }), saveRows(rows, rows[0]))).toEqual([
    { name: 'a', added: true, load: 0.1 },
    { name: 'b', added: true, load: 0.2 },
  ]);
});

test('a value of another kind is not taken, but a number may become a flag', () => {
  expect(restore({ mean: 1, strained: false }, { mean: 'high', strained: 1 })).toEqual({ mean: 1, strained: true });
});
