import { SECOND_MS } from '@tidegate/base';
import type { Stat } from '@tidegate/core';
import { completeQueueState } from '@tidegate/core/stat';
import type { Reading } from './source.ts';

/** Two of these still fit the report's 32-bit fields. */
const MOST_MESSAGES = 2 ** 31 - 1;

/** Unknown for a first reading, and for a counter that started again. */
function rateOf(total: number | undefined, before: number | undefined, periodMs: number): number | undefined {
  if (total === undefined || before === undefined || total < before) return undefined;
  return ((total - before) * SECOND_MS) / periodMs;
}

/** @param previous The reading `periodMs` earlier, if there was one. */
export function statOf(reading: Reading, previous: Reading | undefined, periodMs: number): Partial<Stat> {
  const arrivals = reading.arrivalsPerSecond ?? rateOf(reading.arrivedTotal, previous?.arrivedTotal, periodMs);
  const completions = rateOf(reading.completedTotal, previous?.completedTotal, periodMs);
  const [ready, inFlight] = [Math.min(reading.ready, MOST_MESSAGES), Math.min(reading.inFlight, MOST_MESSAGES)];
  const changed = previous !== undefined && reading.changesTotal !== previous.changesTotal;
  return {
    periodMs,
    queuedRequests: ready,
    runningRequests: inFlight,
    averageConcurrentRequests: ready + inFlight,
    averageQueuedRequests: ready,
    requestCount: arrivals ?? 0,
    queueArrivalsKnown: arrivals !== undefined,
    completedCount: completions ?? 0,
    queueCompletionsKnown: completions !== undefined,
    queueState: reading.state && completeQueueState({ ...reading.state, changed }),
  };
}
