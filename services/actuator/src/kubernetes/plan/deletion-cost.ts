import type { PodLoad } from '@tidegate/core';
import { STATUS_PREFIX } from '@tidegate/core/policy';
import type { Pod } from '@tidegate/workload-rules';

export const COST_ANNOTATION = 'controller.kubernetes.io/pod-deletion-cost';
/** The cost that we wrote, which tells it from one that the pod's owner set. */
export const OUR_COST_ANNOTATION = `${STATUS_PREFIX}deletion-cost`;

const MOST_COST = 1_000_000;

/** A silent pod may be busy, so it goes after the ones known to be idle. */
function costOf(load: Pick<PodLoad, 'state' | 'concurrency'> | undefined): string | undefined {
  const cost = Math.max(Math.ceil(load?.concurrency ?? 0), load?.state === 'silent' ? 1 : 0);
  return cost > 0 ? String(Math.min(cost, MOST_COST)) : undefined;
}

/**
 * The annotations that make a ReplicaSet remove idle pods first. An idle pod has none, which is a cost of 0,
 * so only busy pods and formerly busy ones are written. A pod missing from `loads` is less busy than any in it.
 */
export function costPatches(pods: readonly Pod[], loads: readonly Pick<PodLoad, 'name' | 'state' | 'concurrency'>[]) {
  const byName = new Map(loads.map((load) => [load.name, load]));
  return pods.flatMap(({ metadata }) => {
    const present = metadata.annotations?.[COST_ANNOTATION];
    const wanted = costOf(byName.get(metadata.name));
    const isOurs = present === metadata.annotations?.[OUR_COST_ANNOTATION];
    if (!isOurs || present === wanted) return [];
    const annotations = { [COST_ANNOTATION]: wanted ?? null, [OUR_COST_ANNOTATION]: wanted ?? null };
    return [{ pod: metadata, patch: { metadata: { annotations } } }];
  });
}
