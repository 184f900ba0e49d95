// An object of a listed kind is read into the shape of a Deployment, so that no rule need know where its fields are.
import {
  type CustomTraits,
  controllerOf,
  isSameObject,
  type KubernetesObject,
  type LabelSelector,
  nameOf,
  type PodTemplate,
  titleOf,
  typeOf,
  type Workload,
  type WorkloadKind,
} from '../objects.ts';
import { isEnabled } from '../workload-policy.ts';
import { isRollout, versionsOf, workloadRefOf } from './rollout.ts';

const NO_TEMPLATE: PodTemplate = { spec: { containers: [] } };

/** A listed kind, with what the API server has said of it. */
export interface ServedKind extends WorkloadKind {
  /** Default: `spec.replicas`. */
  replicasPath?: readonly string[];
  /** Why its objects cannot be scaled. */
  scaleProblem?: string;
}

export const fieldAt = (object: unknown, path: readonly string[]): unknown =>
  path.reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], object);

/** A CRD need not check its objects, and some give a template only labels. */
function templateAt(object: KubernetesObject, path: readonly string[]): PodTemplate | undefined {
  const template = fieldAt(object, path) as PodTemplate | undefined;
  return Array.isArray(template?.spec?.containers) && template.spec.containers.length > 0 ? template : undefined;
}

function selectorOf(object: KubernetesObject): LabelSelector | undefined {
  const selector = fieldAt(object, ['spec', 'selector']) as LabelSelector | undefined;
  return selector?.matchLabels || selector?.matchExpressions ? selector : undefined;
}

/** An operator may run several workloads for one object, and then the label says which is meant. */
function childOf(object: KubernetesObject, builtIn: readonly Workload[]): Workload | undefined {
  const children = builtIn.filter(({ metadata }) => {
    const controller = controllerOf(metadata);
    return controller?.name === nameOf(object) && typeOf(controller) === typeOf(object);
  });
  const candidates = children.length > 1 ? children.filter(isEnabled) : children;
  return candidates.length === 1 ? candidates[0] : undefined;
}

function whyNoTemplate(object: KubernetesObject, { templatePath }: WorkloadKind): NonNullable<CustomTraits['problem']> {
  const reference = workloadRefOf(object);
  if (!reference) {
    const message = `${titleOf(object)} has no pod template at ${templatePath.join('.')}, and no single Deployment or StatefulSet runs its pods. Give the template's path where the kind is listed.`;
    return { code: 'no-template', message };
  }
  const source = `${titleOf(object)} takes its pod template from ${reference.kind} ${reference.name}`;
  return reference.kind === 'Deployment'
    ? { code: 'no-template', message: `${source}, which was not found beside it.` }
    : { code: 'unsupported-kind', message: `${source}. Refer to a Deployment, or put the template in the Rollout.` };
}

/** @param builtIn The Deployments and StatefulSets of its namespace, or those that it may refer to or control. */
export function readCustom(object: KubernetesObject, kind: ServedKind, builtIn: readonly Workload[]): Workload {
  const reference = workloadRefOf(object);
  const child = isRollout(object) ? undefined : childOf(object, builtIn);
  const own = reference ? undefined : templateAt(object, kind.templatePath);
  const referred = builtIn.find(
    (other) => reference?.kind === 'Deployment' && other.kind === reference.kind && nameOf(other) === reference.name,
  );
  const holder = own ? undefined : (referred ?? child);
  const template = own ?? holder?.spec.template;
  const replicas = fieldAt(object, kind.replicasPath ?? ['spec', 'replicas']);
  const conditions = fieldAt(object, ['status', 'conditions']);
  const noScale =
    kind.scaleProblem === undefined ? undefined : ({ code: 'no-scale', message: kind.scaleProblem } as const);
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata: object.metadata,
    spec: {
      replicas: typeof replicas === 'number' ? replicas : undefined,
      selector: selectorOf(object) ?? holder?.spec.selector,
      template: template ?? NO_TEMPLATE,
    },
    status: child?.status ?? { conditions: Array.isArray(conditions) ? conditions : undefined },
    custom: {
      kind,
      holder,
      child,
      versions: isRollout(object) ? versionsOf(object) : undefined,
      problem: noScale ?? (template ? undefined : whyNoTemplate(object, kind)),
    },
  };
}

/** Whether a Deployment or StatefulSet is no workload of its own, because it serves this one. */
export const isPartOf = (other: Workload, { custom }: Workload): boolean =>
  [custom?.holder, custom?.child].some((part) => part && isSameObject(part, other));

/** All that may have pods of its own. A Deployment that a Rollout refers to has them until it is scaled to zero. */
export function podOwners(builtIn: readonly Workload[], custom: readonly Workload[]): Workload[] {
  const hasOwnPods = (other: Workload) =>
    custom.every((workload) => !isPartOf(other, workload) || (!workload.custom?.child && other.spec.replicas !== 0));
  return [...builtIn.filter(hasOwnPods), ...custom];
}
