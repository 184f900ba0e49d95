import { SECOND_MS } from '@tidegate/base';
import type { Client, Decision } from '@tidegate/client';
import type { RevisionName } from '@tidegate/protocol';
import { useRef } from 'preact/hooks';
import type { System } from '../gateway/system.ts';
import { useAnswer } from '../gateway/use-answer.ts';
import { LONGEST_SILENCE_MS, type Timeline } from './timeline.ts';

const SHORTEST_BACKFILL_MS = 10 * SECOND_MS;

/** Gives nothing if some of them have aged out. The stream is closed as soon as it has caught up. */
async function publishedSince(client: Client, revision: RevisionName, sinceMs: number, signal: AbortSignal) {
  const over = new AbortController();
  let decisions: Decision[] | undefined = [];
  const stream = client.watch({
    ...revision,
    since: new Date(sinceMs),
    signal: AbortSignal.any([signal, over.signal]),
    onEvent({ type }) {
      if (type === 'reset') decisions = undefined;
      if (type !== 'interrupted') over.abort();
    },
  });
  for await (const decision of stream) decisions?.push(decision);
  signal.throwIfAborted();
  return decisions;
}

/**
 * Fills a timeline with what was published before the page was looking, and gives false until that has been tried.
 * @param fromMs Where the timeline is to begin, or undefined while it is not shown.
 */
export function useBackfill(system: System, revision: RevisionName, timeline: Timeline, fromMs: number | undefined) {
  // It only ever moves back, so a range that follows the clock is read once.
  const wanted = useRef<{ fromMs?: number; epoch: number }>({ epoch: system.epoch });
  const isAfterBreak = wanted.current.epoch !== system.epoch;
  if (isAfterBreak || (fromMs ?? Infinity) < (wanted.current.fromMs ?? Infinity)) {
    wanted.current = { fromMs, epoch: system.epoch };
  }
  const startMs = wanted.current.fromMs;

  async function ask(signal: AbortSignal): Promise<void> {
    if (startMs === undefined) return;
    const nowMs = system.clock.now();
    // The chart's left edge needs the decision before it. Where that is more than NATS keeps, less may be whole.
    for (let backMs = nowMs - startMs + LONGEST_SILENCE_MS.idle; backMs >= SHORTEST_BACKFILL_MS; backMs /= 2) {
      const decisions = await publishedSince(system.client, revision, nowMs - backMs, signal);
      if (!decisions) continue;
      // What the stream does not have was of an installation that is gone, such as an earlier run on this port.
      timeline.forgetBefore(decisions[0] ? Date.parse(decisions[0].time) : nowMs);
      for (const decision of decisions) timeline.addPublished(decision);
      return;
    }
  }
  return !useAnswer(system, String(startMs), { ask, lastsMs: () => Infinity }).isPending;
}
