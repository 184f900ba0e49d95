import type { History } from '@tidegate/client';

/** What a gRPC client accepts unless it is told otherwise. */
const MOST_BYTES = 4 * 2 ** 20;

type Part = History & { nextSince?: string };

function firstHalfOf(whole: Part): Part | undefined {
  const kept = Math.floor(whole.steps.length / 2);
  const until = kept > 0 && whole.steps[kept]?.time;
  if (!until) return undefined;
  const changes = whole.changes.filter(({ time }) => Date.parse(time) < Date.parse(until));
  return { ...whole, until, nextSince: until, steps: whole.steps.slice(0, kept), changes };
}

/** The whole history where that fits, as 35 days do unless there are many signals, or else as much as does. */
export function encodeFirstPart(history: History, encode: (part: Part) => Buffer): Buffer {
  const bytes = encode(history);
  const half = bytes.length > MOST_BYTES && firstHalfOf(history);
  return half ? encodeFirstPart(half, encode) : bytes;
}
