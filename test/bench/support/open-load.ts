// Poisson load that does not wait for its replies, and is the same on every run.
import { Agent, get } from 'node:http';
import { pause } from '@tidegate/runtime';
import { atRates } from '../../../packages/simulator/src/model/arrivals.ts';
import { createRandom } from '../../../packages/simulator/src/model/random.ts';

export interface Answer {
  /** When the request was due, from the start of the load. */
  atMs: number;
  /** Counted from then. Infinity where it failed, or its client gave up. */
  tookMs: number;
}

/**
 * @param url The same for every request, or that of the one which is due at a time.
 * @param timeoutMs A client leaves after this long. Without it, it waits for ever.
 */
export async function sendLoad(
  url: string | ((atMs: number) => string),
  rates: Parameters<typeof atRates>[0],
  timeoutMs?: number,
): Promise<Answer[]> {
  const agent = new Agent({ keepAlive: true });
  const next = atRates(rates)(createRandom(1));
  const startMs = performance.now();
  const answers: Promise<Answer>[] = [];
  for (let arrival = next(); arrival; arrival = next()) {
    const { atMs } = arrival;
    const dueMs = startMs + atMs;
    if (dueMs > performance.now() + 1) await pause(dueMs - performance.now());
    answers.push(
      new Promise((resolve) => {
        const end = (isGood: boolean) => resolve({ atMs, tookMs: isGood ? performance.now() - dueMs : Infinity });
        const signal = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
        get(typeof url === 'string' ? url : url(atMs), { agent, signal }, (response) => {
          response.resume().on('close', () => end(response.complete && response.statusCode === 200));
        }).on('error', () => end(false));
      }),
    );
  }
  return Promise.all(answers).finally(() => agent.destroy());
}

export const latePercent = (answers: Answer[], lateMs: number): number =>
  (100 * answers.filter(({ tookMs }) => tookMs > lateMs).length) / answers.length;
