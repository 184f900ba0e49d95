import { controllerOf, type Labels, type PodTemplate, typeOf, type Workload } from '../objects.ts';
import { ROLLOUT } from './kind.ts';
import { VERSION_LABEL } from './rollout.ts';

/** The label in which each kind that keeps ReplicaSets puts the end of their names. */
const HASH_LABELS: Record<string, string> = {
  'pod-template-hash': 'Deployment',
  [VERSION_LABEL]: typeOf(ROLLOUT),
};

/** Those that tell whose a pod is. For a Rollout's that is all, since a Service may select some of its pods by any. */
export function ownerLabelsOf({ metadata: { labels = {} } = {} }: PodTemplate): Labels {
  if (Object.hasOwn(labels, VERSION_LABEL)) return labels;
  return Object.fromEntries(Object.entries(labels).filter(([name]) => Object.hasOwn(HASH_LABELS, name)));
}

export interface Owner {
  /** As `typeOf` gives it. */
  type: string;
  name: string;
  /** The pod has a ReplicaSet in between, so its type is only what the pod's labels suggest. */
  isIndirect?: boolean;
}

/** The workload that a pod belongs to. ReplicaSets are named `WORKLOAD-HASH`, which spares us reading them. */
export function ownerOf({ metadata }: PodTemplate): Owner | undefined {
  const controller = controllerOf(metadata);
  if (!controller) return undefined;
  const type = typeOf(controller);
  if (type !== 'ReplicaSet') return { type, name: controller.name };
  const [, name = controller.name, hash] = /^(.+)-([^-]+)$/.exec(controller.name) ?? [];
  const maker = Object.entries(HASH_LABELS).find(([label]) => hash && metadata?.labels?.[label] === hash)?.[1];
  return { type: maker ?? type, name, isIndirect: true };
}

/** @param named Every workload with the owner's name. Any listed kind may keep ReplicaSets. */
export const ownerAmong = (named: readonly Workload[], { type, isIndirect }: Owner): Workload | undefined =>
  named.find((workload) => typeOf(workload) === type) ?? named.find(({ custom }) => isIndirect && custom);
