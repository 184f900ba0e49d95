import { expect, test } from 'vitest';
import { GatewayClock } from './clock.ts';

test('it comes closer with each answer, is never ahead, and follows a clock that is set back', async () => {
  let elapsedMs = 0;
  const clock = new GatewayClock(() => elapsedMs);
  const errorAfterAnswer = async (atMs, offsetMs) => {
    elapsedMs = atMs;
    const date = new Date(atMs + offsetMs).toUTCString();
    await clock.setBy(Promise.resolve(new Response('', { headers: { date } })));
    return clock.now() - (atMs + offsetMs);
  };
  expect(await errorAfterAnswer(900, 1e12)).toBe(-900);
  expect(await errorAfterAnswer(2100, 1e12)).toBe(-100);
  expect(await errorAfterAnswer(3700, 1e12)).toBe(-100);
  expect(await errorAfterAnswer(4500, 1e12 - 60_000)).toBe(-500);
});
