import { POLICY_PREFIX } from '@tidegate/core/policy';
import type { Operation } from 'fast-json-patch';
import { type KubernetesObject, type Labels, type Metadata, nameOf } from './objects.ts';

/**
 * The order in which changes are safe. Traffic is allowed before it moves; every pod has a port's name before a
 * Service asks for it; and the old autoscaler goes only once the sidecars report.
 */
export const STAGES = ['network', 'port-names', 'services', 'workload', 'template', 'handover'] as const;

export type Stage = (typeof STAGES)[number];

export interface Target {
  kind: string;
  name: string;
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
}

export const targetOf = (object: KubernetesObject): Target => ({ kind: object.kind ?? '', name: nameOf(object) });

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
