import jsonPatch from 'fast-json-patch';
import {
  type BackendConfig,
  isRecord,
  type KubernetesObject,
  type NetworkPolicy,
  type Surroundings,
} from './objects.ts';
import { type Change, isTarget } from './steps.ts';

/** Applies a JSON merge patch. */
export function merged<T>(target: T, patch: unknown): T {
  if (!isRecord(target) || !isRecord(patch)) return patch as T;
  const patched = Object.entries(patch).map(([key, value]) => [key, merged(target[key], value) ?? undefined]);
  return { ...target, ...Object.fromEntries(patched) };
}

/** A copy of the object with the change made. */
export function patched<T>(object: T, change: Extract<Change, { action: 'patch' }>): T {
  if (change.patchType === 'merge') return merged(object, change.patch);
  return jsonPatch.applyPatch(object, structuredClone(change.patch), true, false).newDocument;
}

/** The namespace as it would be after the change. */
export function applyChange(surroundings: Surroundings, change: Change): Surroundings {
  const changed = <T extends KubernetesObject>(objects: readonly T[]): T[] =>
    objects.flatMap((object) => {
      if (!isTarget(object, change)) return [object];
      return change.action === 'patch' ? [patched(object, change)] : [];
    });
  const created = <T>(kind: string) =>
    change.action === 'create' && change.target.kind === kind ? [change.object as T] : [];
  return {
    ...surroundings,
    workloads: changed(surroundings.workloads),
    services: changed(surroundings.services),
    autoscalers: changed(surroundings.autoscalers),
    networkPolicies: [...changed(surroundings.networkPolicies), ...created<NetworkPolicy>('NetworkPolicy')],
    openShiftRoutes: changed(surroundings.openShiftRoutes ?? []),
    backendConfigs: [...changed(surroundings.backendConfigs ?? []), ...created<BackendConfig>('BackendConfig')],
  };
}
