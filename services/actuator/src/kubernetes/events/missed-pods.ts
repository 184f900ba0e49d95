import { isPodEnabled, missingSidecar, type Pod } from '@tidegate/workload-rules';
import type { EventText } from './recorder.ts';

/**
 * A Warning for each pod that asked for a sidecar and has none, once. A pod without the label is older than its
 * workload's adoption, and is about to be replaced.
 * @param told The uids that the last call gave.
 */
export function missedPods(pods: readonly Pod[], told: ReadonlySet<string | undefined> = new Set()) {
  const missed = pods.filter((pod) => isPodEnabled(pod) && missingSidecar(pod));
  const due = missed
    .filter(({ metadata }) => !told.has(metadata.uid))
    .map((pod) => {
      const message = `Tidegate cannot see this pod's load, so its workload will not shrink: ${missingSidecar(pod)}`;
      const event: EventText = { type: 'Warning', code: 'no-sidecar', message };
      return { pod: { apiVersion: 'v1', kind: 'Pod', metadata: pod.metadata }, event };
    });
  return { due, told: new Set(missed.map(({ metadata }) => metadata.uid)) };
}
