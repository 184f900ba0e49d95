// The constraints that only the actuator can know of. Those that follow from manifests come from the shared rules.

import { formatDuration, listSome, quote } from '@tidegate/base';
import type { Constraint } from '@tidegate/core';
import { hasSelector, isBypassed, type Pod, sidecarOf, type Workload } from '@tidegate/workload-rules';
import type { Observation } from '../cluster/observation.ts';
import { isReady } from '../cluster/pods.ts';
import { PAUSE_NAME } from '../cluster/view.ts';
import type { WorkloadService } from '../routing/plan-routing.ts';
import { readyEndpoints } from '../routing/slices.ts';

export const clusterPaused = (reason: string | undefined): Constraint => ({
  kind: 'HOLD',
  code: 'cluster-paused',
  message: `The whole cluster is paused${reason ? ` (${quote(reason)})` : ''}. Delete the ConfigMap ${PAUSE_NAME} in Tidegate's namespace to resume.`,
});

export const STOPPED: Constraint = {
  kind: 'HOLD',
  code: 'stopped',
  message: 'Somebody else set replicas to 0, so it stays there and requests do not wake it. Scale it to 1 to resume.',
};

export const RELEASED: Constraint = {
  kind: 'SHADOW',
  code: 'released',
  message: 'It has opted out, and is being handed back to Kubernetes.',
};

/** Argo would take a version through its steps with no pod to judge, and leave the Services on the one before. */
export const UPDATING: Constraint = {
  kind: 'FLOOR',
  code: 'updating',
  message: 'One pod stays, because a new version is neither promoted nor withdrawn yet.',
};

export const PODS_NOT_FOUND: Constraint = {
  kind: 'HOLD',
  code: 'pods-not-found',
  message:
    'Its Services have ready pods, but none that it owns directly, through a ReplicaSet named after it, or through one Deployment or StatefulSet. Tidegate cannot scale a kind that keeps its pods in another way.',
};

export const handoverNotice = (windowMs: number): Constraint => ({
  kind: 'NOTICE',
  code: 'handover',
  message: `Its other autoscaler has just been deleted, so no pod is removed for one window (${formatDuration(windowMs)}).`,
});

export const recountNotice = (windowMs: number): Constraint => ({
  kind: 'NOTICE',
  code: 'recounting',
  message: `Some of its requests went uncounted until just now, so no pod is removed for one window (${formatDuration(windowMs)}).`,
});

/** The rules assess the template, but a pod keeps the sidecar that it started with. */
export function podsBypassed({ pods, assessment }: Pick<Observation, 'pods' | 'assessment'>): Constraint[] {
  // A sidecar that only reads app-metric takes no request, whichever port is dialled.
  const takesNone = (pod: Pod) => assessment.sidecarRole === 'proxy' && sidecarOf(pod)?.ports.length === 0;
  const names = pods
    .filter((pod) => isReady(pod) && (takesNone(pod) || isBypassed(pod, assessment.dialledPorts)))
    .map(({ metadata }) => metadata.name);
  if (names.length === 0) return [];
  const message = `Requests go past the sidecar of ${listSome(names)}, which started under other settings. Let the rollout finish, or start one with kubectl rollout restart.`;
  return [{ kind: 'HOLD', code: 'pods-bypassed', message }];
}

/** When a Service's selector is removed, Kubernetes leaves its endpoints there, and never updates them again. */
export const foreignEndpoints = (services: readonly WorkloadService[]): Constraint[] =>
  services
    .filter(({ service, otherSlices }) => !hasSelector(service) && otherSlices.flatMap(readyEndpoints).length > 0)
    .map(({ service: { metadata } }) => ({
      kind: 'NOTICE',
      code: 'foreign-endpoints',
      message: `The Service ${metadata.name} has endpoints that Tidegate did not write, and that do not follow the pods. If they are left from a selector, delete its Endpoints object and its other EndpointSlices.`,
    }));

export const portsExhausted = (routes: readonly string[]): Constraint => ({
  kind: 'FLOOR',
  code: 'no-activator-port',
  message: `One pod stays, because no activator port is left for ${listSome(routes)}. Widen the actuator's --activator-ports.`,
});

export const sliceRefused = (refusal: string): Constraint => ({
  kind: 'NOTICE',
  code: 'write-refused',
  message: `The activators' EndpointSlice cannot be written, so the last pod is not removed. ${refusal}`,
});

/** A quota or an admission policy refuses its pods, so there is no pod to carry the problem. */
export function podsRefused({ status }: Workload): Constraint[] {
  const failure = status?.conditions?.find((each) => each.type === 'ReplicaFailure' && each.status === 'True');
  if (!failure) return [];
  const message = `Kubernetes refuses to create its pods: ${failure.message?.slice(0, 300)}`;
  return [{ kind: 'NOTICE', code: 'pods-refused', message }];
}
