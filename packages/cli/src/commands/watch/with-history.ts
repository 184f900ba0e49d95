// A watch of one revision in which the history stands in for what the stream has lost.
import { count } from '@tidegate/base';
import { type Decision, GatewayError, type HistoryClient, type WatchGap, type WatchOptions } from '@tidegate/client';
import type { RevisionName } from '@tidegate/protocol';
import type { Log } from '@tidegate/runtime';
import type { FullClient } from '../../connection/direct-client.ts';

/** The decisions that were kept as changes, in order. Both ends of the range are included. */
async function* keptChanges(
  client: HistoryClient,
  revision: RevisionName,
  { sinceMs, untilMs, signal }: { sinceMs: number; untilMs: number; signal?: AbortSignal },
): AsyncGenerator<{ decision: Decision; omittedAfter: number }> {
  if (sinceMs > untilMs) return;
  const range = { since: new Date(sinceMs), until: new Date(untilMs + 1) };
  const { changes, changesSince } = await client.getHistory(revision, { ...range, signal });
  // An answer has only the latest changes of a busy range, so those before them take another question.
  const completeSinceMs = Math.max(sinceMs, changesSince ? Date.parse(changesSince) : 0);
  yield* keptChanges(client, revision, { sinceMs, untilMs: completeSinceMs - 1, signal });
  for (const { time, omittedAfter } of changes) {
    if (Date.parse(time) < completeSinceMs) continue;
    const { decision, abridged } = await client.getDecisionAt(revision, time, { signal });
    yield { decision: Object.assign(decision, abridged && { abridged }), omittedAfter };
  }
}

/** Resolves when the watch has ended and `show` has had every decision, once and in order. */
export async function watchWithHistory(
  client: FullClient,
  options: WatchOptions,
  log: Log,
  show: (decision: Decision) => Promise<void>,
): Promise<void> {
  const { namespace, name, signal } = options;
  let shownUntilMs = -1;
  /** The history may have the very decision with which the stream goes on. */
  let lastKept: Decision | undefined;

  async function fill({ message, since, until }: WatchGap): Promise<void> {
    if (!namespace || !name || !since) {
      return log.warn(`${message}; 'tidegate history NAMESPACE/NAME' has what was kept of each revision`);
    }
    log.warn(`${message}; for that time, only the changes that the history kept are shown`);
    const range = { sinceMs: Math.max(Date.parse(since), shownUntilMs + 1), untilMs: Date.parse(until), signal };
    let omitted = 0;
    try {
      for await (const { decision, omittedAfter } of keptChanges(client, { namespace, name }, range)) {
        if (signal?.aborted) return;
        [lastKept, shownUntilMs] = [decision, Date.parse(decision.time)];
        omitted += omittedAfter;
        await show(decision);
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!(error instanceof GatewayError && error.code === 'not-found')) throw error;
      log.warn(error.message);
    }
    if (omitted > 0)
      log.warn(`the history lacks ${count(omitted, 'change')} there, because the revision was past its cap`);
  }

  const gaps: WatchGap[] = [];
  for await (const decision of client.watch({ ...options, onGap: (gap) => gaps.push(gap) })) {
    for (const gap of gaps.splice(0)) await fill(gap);
    if (decision.sequence === lastKept?.sequence && decision.time === lastKept.time) continue;
    shownUntilMs = Date.parse(decision.time);
    await show(decision);
  }
  for (const gap of gaps) await fill(gap);
  if (shownUntilMs < 0 && !signal?.aborted)
    log.info("there is no decision to show in that range; see 'tidegate history'");
}
