import type { Client } from '@tidegate/client';
import { briefly, type Log } from '@tidegate/runtime';
import { historyProblemAmong } from '../terminal/format.ts';

/** Live shards answer within milliseconds. The wait for one that has just died is not worth holding a command for. */
const PATIENCE_MS = 300;

/** Asks the shards while `answer` runs, and afterwards warns if one of them cannot store history. */
export async function warningOfHistoryProblem(
  client: Client,
  { log, signal }: { log: Log; signal: AbortSignal },
  answer: () => Promise<void>,
): Promise<void> {
  let problem: string | undefined;
  const asking = client.listShards({ signal }).then(
    ({ shards }) => {
      problem = historyProblemAmong(shards);
    },
    // It only adds to the answer, so a failure to ask must not take the answer's place.
    () => {},
  );
  try {
    await answer();
  } finally {
    await briefly(asking, PATIENCE_MS);
    if (problem) log.warn(problem);
  }
}

export const NO_HISTORY =
  'No history is kept in this NATS yet. An aggregator begins it within a minute, unless it has --history-retention 0 or is of an earlier release.';
