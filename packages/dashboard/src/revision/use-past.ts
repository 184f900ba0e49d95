import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { History, ObjectiveStatus } from '@tidegate/client';
import type { RevisionName } from '@tidegate/protocol';
import { rangeParameters } from '../address/route.ts';
import type { System } from '../gateway/system.ts';
import { type Answer, isNotFound, useAnswer } from '../gateway/use-answer.ts';
import type { Range } from '../time/range.ts';
import { SAVING_LAG_MS } from './steps.ts';

/** A range that is still growing is read again about twelve times in each of its steps. */
const RENEWAL = { leastMs: 5 * SECOND_MS, mostMs: 5 * MINUTE_MS, timesInStep: 12 };

export interface Past {
  history: History;
  /** The latency objective at the end of the range. */
  objective: ObjectiveStatus | undefined;
  readAtMs: number;
}

/** How long an answer about the time up to `endMs` lasts: for ever, once all of that has been saved. */
export function lastingMs(endMs: number, nowMs: number, stepMs = MINUTE_MS): number {
  if (endMs + stepMs + SAVING_LAG_MS < nowMs) return Infinity;
  return Math.min(RENEWAL.mostMs, Math.max(RENEWAL.leastMs, stepMs / RENEWAL.timesInStep));
}

export function usePast(system: System, revision: RevisionName, range: Range): Answer<Past> {
  const { client, clock } = system;
  const { since, until } = rangeParameters(range);

  async function ask(signal: AbortSignal): Promise<Past> {
    const history = await client.getHistory(revision, { since, until, signal });
    const hasLatency = history.steps.some(({ latency }) => latency);
    const last = hasLatency
      ? await client.getDecisionAt(revision, history.until, { signal }).catch((error) => {
          if (!isNotFound(error)) throw error;
        })
      : undefined;
    return { history, objective: last?.decision.objective, readAtMs: clock.now() };
  }

  return useAnswer(system, `${since} ${until}`, {
    ask,
    lastsMs: ({ history, readAtMs }) => lastingMs(Date.parse(history.until), readAtMs, history.stepMs),
  });
}
