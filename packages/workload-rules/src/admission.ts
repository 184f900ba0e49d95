// What the webhook answers. A pod is always admitted; a workload is refused only for a mistake that is new.

import { quote } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import type { Finding } from './findings.ts';
import { credentialVariables, type SidecarOptions } from './injection/containers.ts';
import { injectSidecar } from './injection/inject.ts';
import { NOT_INJECTED_ANNOTATION, sidecarContainerOf, sidecarOf } from './injection/layout.ts';
import { planInjection, redirectObstacle } from './injection/plan.ts';
import { copyOf, withoutSidecar } from './injection/remove.ts';
import { type Owner, ownerAmong, ownerOf } from './kinds/owner.ts';
import { controllerOf, type Namespace, type PodTemplate, typeOf, type Workload, type WorkloadKind } from './objects.ts';
import type { Allowances } from './resources/quotas.ts';
import { isScalableType, refusalOf, unsupportedKind } from './rules/ownership.ts';
import {
  ENABLED_LABEL,
  isEnabled,
  isPodEnabled,
  mergedAnnotations,
  readWorkloadPolicy,
  sidecarRoleOf,
} from './workload-policy.ts';

export interface PodContext extends Allowances {
  sidecar: SidecarOptions;
  defaults: Annotations;
  namespace?: Namespace;
  kinds?: readonly WorkloadKind[];
  /** Default: the pod's own. An operator's object takes the place of the workload that it controls. */
  owner?: Owner;
  /** The workloads with that owner's name, as far as they are known. */
  workloads: readonly Workload[];
}

/** A manifest keeps the slower native sidecar, since its owner's patches and older injectors look for it there. */
const POD_DEFAULTS = { 'sidecar-placement': 'container' };

export interface PodAdmission {
  pod: PodTemplate;
  /** Why a pod that asked for a sidecar has none. */
  obstacle?: Finding;
}

function passedOver(given: PodTemplate, obstacle: Finding): PodAdmission {
  const pod = withoutSidecar(given);
  const annotations = { ...pod.metadata?.annotations, [NOT_INJECTED_ANNOTATION]: obstacle.message };
  return { pod: { ...pod, metadata: { ...pod.metadata, annotations } }, obstacle };
}

/** The sidecar is left as it is, since other webhooks may have adjusted it. One from `tidegate inject` gets credentials. */
function admitInjected(given: PodTemplate, { sidecar, namespace }: PodContext): PodAdmission {
  // A mesh's webhook may have come after ours.
  const obstacle = sidecarOf(given)?.capture === 'redirect' ? redirectObstacle(given, namespace) : undefined;
  if (obstacle) return passedOver(given, obstacle);
  const pod = copyOf(given);
  const container = sidecarContainerOf(pod);
  const hasCredentials =
    container?.envFrom?.length || container?.env?.some(({ name }) => name.startsWith('TIDEGATE_NATS_'));
  if (container && !hasCredentials) container.env = [...(container.env ?? []), ...credentialVariables(sidecar)];
  return { pod };
}

export function admitPod(pod: PodTemplate, context: PodContext): PodAdmission {
  if (!isPodEnabled(pod)) return { pod };
  if (sidecarOf(pod)) return admitInjected(pod, context);
  const { owner = ownerOf(pod), kinds } = context;
  const workload = owner && ownerAmong(context.workloads, owner);
  if (!owner || !(workload || isScalableType(owner.type, kinds))) {
    return passedOver(pod, unsupportedKind(owner?.type ?? 'Pod on its own'));
  }
  const annotations = { ...pod.metadata?.annotations, ...(workload && mergedAnnotations(workload)) };
  const role = sidecarRoleOf(annotations, context.defaults);
  if (!role) return { pod };
  // The sidecars of a workload whose name is taken would report as the other's.
  const refusal = workload && refusalOf(workload, context.workloads);
  // Argo has found the template that it made this pod from, so it is only our look-up that failed.
  const isMistaken = refusal?.code === 'no-template' && workload?.custom?.versions;
  if (refusal && !isMistaken) return passedOver(pod, refusal);

  const injected = injectSidecar(pod, {
    ...context,
    defaults: { ...POD_DEFAULTS, ...context.defaults },
    workloadName: owner.name,
    role,
  });
  const [obstacle] = injected.obstacles;
  return obstacle ? passedOver(pod, obstacle) : { pod: injected.pod };
}

export interface WorkloadContext {
  defaults: Annotations;
  namespace?: Namespace;
  kinds?: readonly WorkloadKind[];
}

/** What is wrong with a labelled workload, whatever surrounds it. */
export function mistakesIn(workload: Workload, { defaults, namespace }: WorkloadContext): string[] {
  if (!isEnabled(workload)) return [];
  const { problems } = readWorkloadPolicy(workload, defaults);
  const role = sidecarRoleOf(mergedAnnotations(workload), defaults);
  if (!role) return [...problems];
  const { obstacles } = planInjection(workload.spec.template, { role, defaults, namespace });
  const distinct = obstacles.filter(({ code }) => code !== 'invalid-policy' || problems.length === 0);
  return [...problems, ...distinct.map(({ message }) => message.replace(/\.$/, ''))];
}

/** Attempts to opt in that have no effect. */
export function labelWarnings(workload: Workload): string[] {
  const value = workload.spec.template.metadata?.labels?.[ENABLED_LABEL];
  if (value === undefined && workload.metadata.labels?.[ENABLED_LABEL] === 'true') {
    return [`the label ${ENABLED_LABEL} has no effect here; it belongs on the pod template (spec.template.metadata)`];
  }
  const isOdd = value !== undefined && value !== 'true' && value !== 'false';
  return isOdd ? [`the label ${ENABLED_LABEL} opts in only with the value "true", not ${quote(value)}`] : [];
}

/** A mistake that was there before only warns, so that it never stands in the way of a rollback or a new image. */
export function reviewWorkload(workload: Workload, previous: Workload | undefined, context: WorkloadContext) {
  const mistakes = mistakesIn(workload, context);
  const known = previous ? mistakesIn(previous, context) : [];
  const controller = controllerOf(workload.metadata);
  const servesListed = controller && context.kinds?.some((kind) => typeOf(kind) === typeOf(controller));
  const refusal = isEnabled(workload) && !servesListed ? refusalOf(workload, []) : undefined;
  return {
    errors: mistakes.filter((mistake) => !known.includes(mistake)),
    warnings: [
      ...mistakes.filter((mistake) => known.includes(mistake)),
      ...labelWarnings(workload),
      ...(refusal ? [refusal.message] : []),
    ],
  };
}
