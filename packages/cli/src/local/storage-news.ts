import { SECOND_MS } from '@tidegate/base';
import type { Bus } from '@tidegate/bus';
import { pause } from '@tidegate/runtime';

/** Each question is one message to each shard and one back. */
const ASK_INTERVAL_MS = 2 * SECOND_MS;

/** Gives each new reason why decisions cannot be stored, and `undefined` once the shards no longer give one. */
export async function* storageNews(bus: Bus, signal: AbortSignal): AsyncGenerator<string | undefined> {
  let known: string | undefined;
  for (await pause(ASK_INTERVAL_MS, signal); !signal.aborted; await pause(ASK_INTERVAL_MS, signal)) {
    // A lost connection is logged where it is noticed, and tells nothing about the storage.
    const problem = await bus.storageProblem().catch(() => known);
    if (problem !== known && !signal.aborted) yield problem;
    known = problem;
  }
}
