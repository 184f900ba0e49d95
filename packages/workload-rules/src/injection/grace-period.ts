// The drain needs a longer grace period. Whatever else Kubernetes uses that period for keeps the pod's own.
import { SECOND_MS } from '@tidegate/base';
import { STATUS_PREFIX } from '@tidegate/core/policy';
import type { PodSpec, PodTemplate } from '../objects.ts';
import { runningContainers } from '../ports.ts';

const KUBERNETES_DEFAULT_SECONDS = 30;

/** On an injected pod: its grace period before injection, unless that was Kubernetes' default. */
const OWN_GRACE_ANNOTATION = `${STATUS_PREFIX}own-grace-period-seconds`;

export const graceSecondsOf = (spec: PodSpec): number =>
  spec.terminationGracePeriodSeconds ?? KUBERNETES_DEFAULT_SECONDS;

/** After the drain the app has its own time. More than the default is taken to allow for a drain already. */
export function raisedGraceSeconds(ownSeconds: number, drainTimeoutMs: number): number {
  const drainSeconds = Math.ceil(drainTimeoutMs / SECOND_MS);
  return Math.max(ownSeconds, drainSeconds + Math.min(ownSeconds, KUBERNETES_DEFAULT_SECONDS));
}

/** A probe's grace period may not be 0. The kubelet gives a container 2 s in either case. */
const probeGraceSeconds = (ownSeconds: number) => Math.max(1, ownSeconds);

const restartingProbes = (spec: PodSpec) =>
  runningContainers(spec)
    .flatMap(({ livenessProbe, startupProbe }) => [livenessProbe, startupProbe])
    .filter((probe) => !!probe);

export function raiseGracePeriod(pod: PodTemplate, drainTimeoutMs: number): void {
  const ownSeconds = graceSecondsOf(pod.spec);
  const raisedSeconds = raisedGraceSeconds(ownSeconds, drainTimeoutMs);
  if (ownSeconds !== KUBERNETES_DEFAULT_SECONDS) {
    const annotations = { ...pod.metadata?.annotations, [OWN_GRACE_ANNOTATION]: String(ownSeconds) };
    pod.metadata = { ...pod.metadata, annotations };
  }
  if (raisedSeconds === ownSeconds) return;
  pod.spec.terminationGracePeriodSeconds = raisedSeconds;
  for (const probe of restartingProbes(pod.spec)) probe.terminationGracePeriodSeconds ??= probeGraceSeconds(ownSeconds);
}

/** @param drainTimeoutMs The one that the pod was injected with. */
export function restoreGracePeriod({ metadata, spec }: PodTemplate, drainTimeoutMs: number): void {
  const noted = metadata?.annotations?.[OWN_GRACE_ANNOTATION] ?? '';
  delete metadata?.annotations?.[OWN_GRACE_ANNOTATION];
  const ownSeconds = /^\d+$/.test(noted) ? Number(noted) : KUBERNETES_DEFAULT_SECONDS;
  const raisedSeconds = raisedGraceSeconds(ownSeconds, drainTimeoutMs);
  if (raisedSeconds === ownSeconds) return;

  for (const probe of restartingProbes(spec)) {
    if (probe.terminationGracePeriodSeconds === probeGraceSeconds(ownSeconds))
      delete probe.terminationGracePeriodSeconds;
  }
  // Any other number was written since, and is the pod's own now.
  if (spec.terminationGracePeriodSeconds === raisedSeconds) spec.terminationGracePeriodSeconds = ownSeconds;
}
