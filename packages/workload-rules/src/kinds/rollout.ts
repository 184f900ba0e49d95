// What is particular to Argo Rollouts. Its controller keeps a ReplicaSet for each version of the pod template, labels
// each pod with its version, and adds that label to the selectors of the Services that a Rollout names.
import {
  type KubernetesObject,
  type Labels,
  matchesSelector,
  nameOf,
  type PodTemplate,
  podLabelsOf,
  type Service,
  typeOf,
  type Versions,
  type Workload,
} from '../objects.ts';
import { ROLLOUT } from './kind.ts';

export const VERSION_LABEL = 'rollouts-pod-template-hash';
const MANAGED_BY_ANNOTATION = 'argo-rollouts.argoproj.io/managed-by-rollouts';

type AddedMetadata = { labels?: Labels };

export interface Rollout extends KubernetesObject {
  spec?: {
    workloadRef?: { apiVersion?: string; kind?: string; name?: string };
    strategy?: {
      blueGreen?: { activeMetadata?: AddedMetadata; previewMetadata?: AddedMetadata };
      canary?: {
        stableMetadata?: AddedMetadata;
        canaryMetadata?: AddedMetadata;
        trafficRouting?: object;
        dynamicStableScale?: boolean;
      };
    };
  };
  status?: { stableRS?: string; currentPodHash?: string; blueGreen?: { activeSelector?: string } };
}

export const isRollout = (object: KubernetesObject): object is Rollout => typeOf(object) === typeOf(ROLLOUT);

/** The object whose pod template a Rollout uses in place of its own. */
export const workloadRefOf = (object: KubernetesObject) => (isRollout(object) ? object.spec?.workloadRef : undefined);

export function versionsOf({ spec, status = {} }: Rollout): Versions {
  const { blueGreen, canary } = spec?.strategy ?? {};
  const { stableRS, currentPodHash } = status;
  // Otherwise a canary's pods are taken out of `replicas`, and not added to them.
  const keepsStableWhole = canary?.trafficRouting && !canary.dynamicStableScale;
  return {
    settledLabels: (blueGreen?.activeMetadata ?? canary?.stableMetadata)?.labels,
    passingLabels: (blueGreen?.previewMetadata ?? canary?.canaryMetadata)?.labels,
    whole: (blueGreen && status.blueGreen?.activeSelector) || (keepsStableWhole && stableRS) || undefined,
    isUpdating: !!stableRS && !!currentPodHash && stableRS !== currentPodHash,
  };
}

/** Whether a pod runs on top of the workload's `replicas`, as a blue-green's preview does. */
export function isExtraPod({ metadata }: PodTemplate, { custom }: Workload): boolean {
  const whole = custom?.versions?.whole;
  return whole !== undefined && metadata?.labels?.[VERSION_LABEL] !== whole;
}

/**
 * When a Service's selector matches pods of a workload. For a Rollout the version in the selector is left out, since
 * Argo moves it on as the pods change.
 */
export function whenSelected(service: Service, workload: Workload): 'always' | 'in-updates' | 'never' {
  const { selector } = service.spec;
  const versions = workload.custom?.versions;
  if (!versions) return matchesSelector({ matchLabels: selector }, podLabelsOf(workload)) ? 'always' : 'never';

  const { [VERSION_LABEL]: version, ...matchLabels } = selector ?? {};
  const managers = service.metadata.annotations?.[MANAGED_BY_ANNOTATION]?.split(',');
  if (version !== undefined && managers && !managers.includes(nameOf(workload))) return 'never';
  const matches = (added?: Labels) => matchesSelector({ matchLabels }, { ...podLabelsOf(workload), ...added });
  if (matches(versions.settledLabels)) return 'always';
  return matches(versions.passingLabels) ? 'in-updates' : 'never';
}
