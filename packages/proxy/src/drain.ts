import { pause } from '@tidegate/runtime';
import type { Gate } from './gate.ts';

const POLL_MS = 20;
/** A poll this late means that the process was not running, and requests may be waiting unread. */
const STALL_MS = 250;

export interface DrainSettings {
  quietPeriodMs: number;
  timeoutMs: number;
  /** One more condition for the drain to end before its time is up. */
  mayEnd?(): boolean;
}

/**
 * Waits until nothing is in flight and nothing has arrived for the quiet period. Gives false if time ran out first.
 * @param quietSinceMs The earliest that the quiet period can start.
 */
export async function whenDrained(
  gates: () => Iterable<Gate>,
  { quietPeriodMs, timeoutMs, mayEnd = () => true }: DrainSettings,
  quietSinceMs = performance.now(),
): Promise<boolean> {
  const deadlineMs = performance.now() + timeoutMs;
  let [polledMs, listeningSinceMs] = [performance.now(), quietSinceMs];
  for (;;) {
    const nowMs = performance.now();
    if (nowMs - polledMs > STALL_MS) listeningSinceMs = nowMs;
    polledMs = nowMs;
    const isQuiet = (gate: Gate) => gate.isIdle && nowMs - gate.lastArrivalMs >= quietPeriodMs;
    const isDrained = nowMs - listeningSinceMs >= quietPeriodMs && [...gates()].every(isQuiet);
    if (nowMs >= deadlineMs || (isDrained && mayEnd())) return isDrained;
    await pause(POLL_MS);
  }
}
