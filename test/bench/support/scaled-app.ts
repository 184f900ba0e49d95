// An app under `tidegate run`, and what its fleet did.
import type { DecisionRecord } from '@tidegate/protocol';
import { eventually, jsonLines, startTidegate } from '@tidegate/testing';

/** A time in which the fleet stayed the same, counted from the start of the work. */
export interface FleetSpan {
  fromMs: number;
  toMs: number;
  replicas: number;
  readyReplicas: number;
  /** The one in force. */
  decision: DecisionRecord;
}

/** Does `work` once the first pods are ready, and then stops the app. `command` is a script for Node, with its arguments. */
export async function withScaledApp<T>(
  flags: string,
  command: string[],
  work: (url: string) => Promise<T>,
): Promise<{ result: T; fleet: FleetSpan[] }> {
  const run = startTidegate([
    ...`run --json --listen 0 --api 0 ${flags}`.split(' '),
    '--',
    process.execPath,
    ...command,
  ]);
  const decisions = () => jsonLines(run.output.stdout);
  try {
    const url = `http://${await run.addressOf('app')}/`;
    await eventually('the first pods are ready', () => {
      const { readyReplicas, desiredReplicas } = decisions().at(-1);
      return readyReplicas >= Math.max(1, desiredReplicas);
    });
    const startMs = Date.now();
    const result = await work(url);
    const lengthMs = Date.now() - startMs;
    const offsetMs = ({ time }) => Math.min(lengthMs, Math.max(0, Date.parse(time) - startMs));
    const spans = decisions().map((decision, index, all) => ({
      fromMs: offsetMs(decision),
      toMs: all[index + 1] ? offsetMs(all[index + 1]) : lengthMs,
      replicas: decision.replicas,
      readyReplicas: decision.readyReplicas,
      decision,
    }));
    return { result, fleet: spans.filter(({ fromMs, toMs }) => toMs > 0 && fromMs < lengthMs) };
  } finally {
    await run.stop();
  }
}

/** The parts of the spans that lie between two times. */
export const between = (fleet: FleetSpan[], fromMs: number, toMs: number): FleetSpan[] =>
  fleet
    .filter((span) => span.toMs > fromMs && span.fromMs < toMs)
    .map((span) => ({ ...span, fromMs: Math.max(fromMs, span.fromMs), toMs: Math.min(toMs, span.toMs) }));

export const podSeconds = (fleet: FleetSpan[]): number =>
  fleet.reduce((sum, { replicas, fromMs, toMs }) => sum + (replicas * (toMs - fromMs)) / 1000, 0);

export const mostPods = (fleet: FleetSpan[]): number => Math.max(...fleet.map(({ replicas }) => replicas));
