import { isDeepStrictEqual } from 'node:util';
import { SECOND_MS } from '@tidegate/base';
import { ApiError, isConflict, isNotFound, type KubernetesClient, resources } from '@tidegate/kubernetes';
import { leadsToActivators, type SliceWrite } from './slices.ts';

/** How long to wait for our own write to show, before making it again. */
export const ECHO_MS = SECOND_MS;
/** A refusal lasts until somebody changes a policy or a role, so asking sooner would only fill the audit log. */
const REFUSED_MS = 5 * SECOND_MS;

/** The writes last made for a workload. */
export interface SliceAttempt {
  writes: SliceWrite[];
  /** The same writes are not made again before this. */
  untilMs: number;
  /** What the API server said, if it turned down a slice of the activators. */
  refusal?: string;
}

/** The other two answers only mean that our view was behind. */
const isRefusal = (error: unknown): error is ApiError =>
  error instanceof ApiError && !isConflict(error) && !isNotFound(error);

export async function writeSlice(client: KubernetesClient, { verb, slice }: SliceWrite, signal: AbortSignal) {
  if (verb === 'delete') await client.delete(resources.endpointSlices, slice.metadata, { signal });
  else await client[verb](resources.endpointSlices, slice, { signal });
}

/**
 * Only the last pod depends on the activators' slices, so a refusal of one is given back and not thrown.
 * The first refusal ends the attempt, because the writes after it were planned on its success.
 */
export async function attemptWrites(
  client: KubernetesClient,
  writes: SliceWrite[],
  last: SliceAttempt | undefined,
  signal: AbortSignal,
): Promise<SliceAttempt> {
  if (last && performance.now() < last.untilMs && isDeepStrictEqual(last.writes, writes)) return last;
  let refusal: string | undefined;
  for (const write of writes) {
    try {
      await writeSlice(client, write, signal);
    } catch (error) {
      if (!leadsToActivators(write.slice) || !isRefusal(error)) throw error;
      refusal = error.message;
      if (last?.refusal === undefined) return { writes, refusal, untilMs: -Infinity };
    }
  }
  return { writes, refusal, untilMs: performance.now() + (refusal === undefined ? ECHO_MS : REFUSED_MS) };
}
