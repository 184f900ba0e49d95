// Further questions that make a chart more useful than the first answer alone would.
import { MINUTE_MS } from '@tidegate/base';
import type { History, HistoryClient, HistoryOptions, HistoryStep } from '@tidegate/client';
import { isObserved, loadOf } from './panels.ts';

/** So that a chart of a run that has just begun still has an axis. */
const SHORTEST_RANGE_MS = 10 * MINUTE_MS;

/** A revision that began an hour ago would fill three columns of a day's chart. */
export async function zoomedToWhatIsKnown(
  client: HistoryClient,
  history: History,
  options: Pick<HistoryOptions, 'step' | 'signal'>,
): Promise<History> {
  const { steps, until } = history;
  const first = steps.find(isObserved);
  if (!first || steps.indexOf(first) < steps.length / 2) return history;
  const since = new Date(Math.min(Date.parse(first.time), Date.parse(until) - SHORTEST_RANGE_MS));
  return client.getHistory(history, { ...options, since, until });
}

/** The first step with the most load or, where no load is counted, with the most pods. */
function peakStepOf({ steps, metric }: History): HistoryStep | undefined {
  for (const figureOf of [(step: HistoryStep) => loadOf(step, metric), (step: HistoryStep) => step.desiredReplicas]) {
    const most = steps.reduce((highest, step) => Math.max(highest, figureOf(step) ?? 0), 0);
    if (most > 0) return steps.find((step) => figureOf(step) === most);
  }
  return undefined;
}

/** A moment at which the decision in force was the largest of the peak's step. */
export function peakMomentOf(history: History): number | undefined {
  const step = peakStepOf(history);
  if (!step) return undefined;
  const startMs = Date.parse(step.time);
  const endMs = Math.min(startMs + history.stepMs, Date.parse(history.until));
  const largest = history.changes.find(({ time, desiredReplicas }) => {
    const timeMs = Date.parse(time);
    return timeMs >= startMs && timeMs < endMs && desiredReplicas >= (step.desiredReplicas ?? 0);
  });
  if (largest) return Date.parse(largest.time);
  // That decision is then from before the step, and has stood through all of it or through its beginning.
  return step.meanDesiredReplicas === step.desiredReplicas ? Math.floor((startMs + endMs) / 2) : startMs;
}

/** A step may be hours long, and its changes cut from the list, so it is asked for again by itself. */
export async function findPeak(client: HistoryClient, history: History, signal: AbortSignal) {
  const step = peakStepOf(history);
  if (!step) return undefined;
  const until = new Date(Math.min(Date.parse(step.time) + history.stepMs, Date.parse(history.until)));
  return peakMomentOf(await client.getHistory(history, { since: step.time, until, signal }));
}
