// Whether the workload is ours to scale.
import { parsePolicy } from '@tidegate/core';
import { type Finding, finding } from '../findings.ts';
import { type Autoscaler, controllerOf, nameOf, titleOf, type Workload } from '../objects.ts';
import { annotationsFor, mergePatch, type Step, targetOf } from '../steps.ts';
import { isEnabled, readWorkloadPolicy } from '../workload-policy.ts';

export const isScalableKind = (kind?: string): boolean => kind === 'Deployment' || kind === 'StatefulSet';

/** Of two labelled workloads with one name the older keeps it, and at the same age the Deployment. */
function hasPrecedence(other: Workload, workload: Workload): boolean {
  const rank = ({ metadata, kind }: Workload) => `${metadata.creationTimestamp ?? 'not yet'} ${kind}`;
  return !isEnabled(workload) || rank(other) < rank(workload);
}

export function unsupportedKind(kind?: string): Finding {
  return finding('unsupported-kind', `Only Deployments and StatefulSets are scaled, so a ${kind} gets no sidecar.`);
}

/** Why the workload cannot be managed at all, if it cannot. */
export function refusalOf(workload: Workload, workloads: readonly Workload[]): Finding | undefined {
  if (!isScalableKind(workload.kind)) return unsupportedKind(workload.kind);
  const owner = controllerOf(workload.metadata);
  if (owner) {
    const message = `${owner.kind} ${owner.name} controls this ${workload.kind} and would undo its scaling. Run the app as a workload of its own.`;
    return finding('owned-by-controller', message);
  }
  const rival = workloads.find(
    (other) =>
      nameOf(other) === nameOf(workload) &&
      other.kind !== workload.kind &&
      isEnabled(other) &&
      !refusalOf(other, []) &&
      hasPrecedence(other, workload),
  );
  return rival && finding('name-taken', `${titleOf(rival)} is already scaled under this name. Rename one of the two.`);
}

/** Carries the other autoscaler's bounds over, where the workload has none of its own. */
function keepBounds(workload: Workload, { spec }: Autoscaler): Step[] {
  const { settings } = readWorkloadPolicy(workload, {}).policy ?? parsePolicy();
  if (settings.some(({ key }) => key === 'min-scale' || key === 'max-scale')) return [];
  const least = spec.minReplicas ?? spec.minReplicaCount ?? 1;
  const most = spec.maxReplicas ?? spec.maxReplicaCount;
  const annotations = annotationsFor({ 'min-scale': String(least), ...(most && { 'max-scale': String(most) }) });
  const change = mergePatch(workload, { metadata: { annotations } });
  return [{ stage: 'workload', description: "Keep the present autoscaler's bounds.", change }];
}

export function otherAutoscalers(workload: Workload, autoscalers: readonly Autoscaler[]): Finding[] {
  return autoscalers
    .filter(
      ({ spec: { scaleTargetRef: target } }) =>
        target.name === nameOf(workload) && (target.kind ?? 'Deployment') === workload.kind,
    )
    .map((autoscaler) => {
      // KEDA would make its HPA again.
      const owner = controllerOf(autoscaler.metadata);
      const target = owner?.kind === 'ScaledObject' ? { kind: owner.kind, name: owner.name } : targetOf(autoscaler);
      const title = `${target.kind} ${target.name}`;
      const description = `Compare the decisions in \`tidegate watch\` with the real pods. When they suit you, delete ${title}.`;
      return finding(
        'other-autoscaler',
        `${title} also scales this workload, so decisions are published but not applied. Delete it to hand over.`,
        [...keepBounds(workload, autoscaler), { stage: 'handover', description, change: { action: 'delete', target } }],
      );
    });
}
