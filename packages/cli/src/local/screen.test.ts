import { testDecision } from '@tidegate/bus/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { textScreen } from './screen.ts';

test('the screen gives advice once when a condition begins, and says when it clears', () => {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const screen = textScreen();
  const printedFor = (desiredReplicas, conditions) => {
    write.mockClear();
    screen.decision(testDecision({ namespace: 'shop', name: 'web', desiredReplicas, conditions }));
    return write.mock.calls.map(([text]) => text).join('');
  };

  expect(printedFor(2, [])).not.toContain('failing');
  expect(printedFor(2, ['failing'])).toMatch(/load \(failing\).*Look at the app's log/s);
  expect(printedFor(2, ['failing'])).toBe('');
  expect(printedFor(3, ['failing'])).not.toContain('Look at');
  expect(printedFor(3, [])).toContain('failing has cleared.');
});

test('the screen shows every claim and the winner, where there are several', () => {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const claims = [
    { signal: 'requests', known: true, replicas: 2, won: false },
    { signal: 'query.lag', known: false, replicas: 0, won: false },
    { signal: 'app-metric', known: false, replicas: 3, won: false },
    { signal: 'cpu', known: true, replicas: 5, won: true },
  ];
  for (const some of [claims, claims.slice(0, 1)]) {
    textScreen().decision(testDecision({ namespace: 'shop', name: 'web', claims: some }));
  }
  expect(write.mock.calls.map(([text]) => /Claims: .*/.exec(text)?.[0])).toEqual([
    'Claims: requests 2, query.lag unknown, app-metric 3 or more, cpu 5 (wins).',
    undefined,
  ]);
});
