import { POLICY_PREFIX } from '@tidegate/core/policy';
import type { Operation } from 'fast-json-patch';
import { groupOf, type KubernetesObject, type Labels, type Metadata, nameOf } from './objects.ts';

/**
 * The order in which changes are safe. Traffic is allowed before it moves; every pod has a port's name before a
 * Service asks for it; and the old autoscaler goes only once the sidecars report and their decisions have been compared with it.
 */
export const STAGES = ['network', 'port-names', 'services', 'workload', 'template', 'shadow', 'handover'] as const;

export type Stage = (typeof STAGES)[number];

export interface Target {
  kind: string;
  name: string;
  /** Absent for Kubernetes' own kinds. */
  group?: string;
}

export type Change =
  | { action: 'patch'; target: Target; patchType: 'json'; patch: Operation[] }
  | { action: 'patch'; target: Target; patchType: 'merge'; patch: object }
  | { action: 'create'; target: Target; object: KubernetesObject }
  | { action: 'delete'; target: Target };

export interface Step {
  stage: Stage;
  description: string;
  /** Absent where only a person can make the change. */
  change?: Change;
  /** The workload whose pods the change replaces, which must finish before the next step. */
  rolls?: Target;
}

export function targetOf(object: KubernetesObject): Target {
  const group = groupOf(object);
  return { kind: object.kind ?? '', name: nameOf(object), ...(group && { group }) };
}

export const isTarget = (object: KubernetesObject, { target }: Change): boolean =>
  object.kind === target.kind && nameOf(object) === target.name && groupOf(object) === target.group;

export const mergePatch = (object: KubernetesObject, patch: object): Change => ({
  action: 'patch',
  target: targetOf(object),
  patchType: 'merge',
  patch,
});

export const jsonPatch = (object: KubernetesObject, patch: Operation[]): Change => ({
  action: 'patch',
  target: targetOf(object),
  patchType: 'json',
  patch,
});

export const annotationsFor = (settings: Labels): Labels =>
  Object.fromEntries(Object.entries(settings).map(([key, value]) => [POLICY_PREFIX + key, value]));

export const patchTemplateMetadata = (workload: KubernetesObject, metadata: Metadata): Change =>
  mergePatch(workload, { spec: { template: { metadata } } });

/** Sets policy keys, given by their bare names, on the pod template. */
export function annotateTemplate(workload: KubernetesObject, description: string, settings: Labels): Step {
  return {
    stage: 'template',
    description,
    change: patchTemplateMetadata(workload, { annotations: annotationsFor(settings) }),
  };
}
