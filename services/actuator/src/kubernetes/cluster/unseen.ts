import { type EndpointSlice, typeOf, workloadKind } from '@tidegate/workload-rules';
import { readyEndpoints, serviceNameOf } from '../routing/slices.ts';
import type { WorkloadState } from '../state/state.ts';
import type { ClusterView } from './view.ts';

/**
 * Why a workload that we have scaled must not be forgotten, though the view may lack it. Its state and its slices are
 * all that tells a later actuator, or `tidegate release`, that its zero is ours.
 */
export function whyUnseen(state: WorkloadState | undefined, view: ClusterView): string | undefined {
  const kind = workloadKind.read(state?.kind ?? '');
  if (!state || !kind) return undefined;
  const watch = view.watchOf(kind);
  if (watch) return watch.isComplete ? undefined : 'its kind cannot be read';
  const isAllThereIs = (slice: EndpointSlice) =>
    view.otherSlices(`${slice.metadata.namespace}/${serviceNameOf(slice)}`).flatMap(readyEndpoints).length === 0;
  if (!view.ourSlices(state.id).some(isAllThereIs)) return undefined;
  return `${typeOf(kind)} is no longer listed, so no request wakes it. List that again, or run tidegate release`;
}
