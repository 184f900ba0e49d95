import { expect, test } from 'vitest';
import { budgetFor, MemoryAccount } from './memory.ts';

test.each([
  [{ limitBytes: 1000 }, 350],
  [{ limitBytes: 1000, setBytes: 900 }, 900],
  // How Node reports no limit, under each version of cgroups.
  [{ limitBytes: 0 }, 700],
  [{ limitBytes: 2 ** 63 }, 700],
  [{ limitBytes: 2 ** 64 }, 700],
])('with %j the budget is %d bytes', (sources, bytes) => {
  expect(budgetFor({ assumedLimitBytes: 2000, ...sources }).bytes).toBe(bytes);
});

test('each flooded revision takes two thirds of what the others leave, so one more always has room', () => {
  const budget = { bytes: 2700, usedBytes: 0 };
  const flood = () => {
    const account = new MemoryAccount(budget, { isShared: true });
    while (account.hasRoomFor(1)) account.charge({ chargedBytes: 0 }, 1);
    return account.usedBytes;
  };
  expect([flood(), flood(), flood()]).toEqual([1800, 600, 200]);
});
