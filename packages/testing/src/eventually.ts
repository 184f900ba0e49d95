import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@tidegate/base';

type Truthy<T> = Exclude<T, false | undefined | null>;

/**
 * Polls until `probe` gives something other than false, undefined or null, and returns that.
 * A probe that throws is tried again. The deadline is generous because it only matters on failure.
 */
export async function eventually<T>(
  what: string,
  probe: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 25 } = {},
): Promise<Truthy<T>> {
  const deadlineMs = performance.now() + timeoutMs;
  let lastError = '';
  do {
    try {
      const value = await probe();
      if (value !== false && value !== undefined && value !== null) return value as Truthy<T>;
    } catch (error) {
      lastError = `; last error: ${messageOf(error)}`;
    }
    await sleep(intervalMs);
  } while (performance.now() < deadlineMs);
  throw new Error(`gave up after ${timeoutMs} ms of waiting until ${what}${lastError}`);
}
