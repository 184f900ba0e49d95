// Whether the workload is ours to scale.
import { autoscalersOf, withoutGenerated } from '../conversion/sources.ts';
import { type Finding, finding } from '../findings.ts';
import { isPartOf } from '../kinds/custom.ts';
import { formatKind } from '../kinds/kind.ts';
import {
  type Autoscaler,
  controllerOf,
  nameOf,
  titleOf,
  typeOf,
  type Workload,
  type WorkloadKind,
} from '../objects.ts';
import { targetOf } from '../steps.ts';
import { isEnabled } from '../workload-policy.ts';

/** @param type As `typeOf` gives it. */
export const isScalableType = (type: string, listed: readonly WorkloadKind[] = []): boolean =>
  type === 'Deployment' || type === 'StatefulSet' || listed.some((kind) => typeOf(kind) === type);

/** Of two labelled workloads with one name the older keeps it, and at the same age the Deployment. */
function hasPrecedence(other: Workload, workload: Workload): boolean {
  const rank = ({ metadata, kind }: Workload) => `${metadata.creationTimestamp ?? 'not yet'} ${kind}`;
  return !isEnabled(workload) || rank(other) < rank(workload);
}

export function unsupportedKind(kind?: string): Finding {
  const message = `Only Deployments, StatefulSets and the kinds in the chart's workloadKinds are scaled, so a ${kind} gets no sidecar.`;
  return finding('unsupported-kind', message);
}

/** `check` knows Rollouts without being told, and the services do not. */
export function unlistedKind(workload: Workload, listed?: readonly WorkloadKind[]): Finding[] {
  if (!workload.custom || isScalableType(typeOf(workload), listed)) return [];
  const { kind } = workload.custom;
  const message = `It is scaled only if the chart lists its kind. If it does, tell this command with --workload-kind ${formatKind(kind)}.`;
  const description = `Add { apiVersion: ${kind.apiVersion}, kind: ${kind.kind} } to the chart's workloadKinds, unless it is there.`;
  return [finding('unlisted-kind', message, [{ stage: 'network', description }])];
}

/** Why the workload cannot be managed at all, if it cannot. */
export function refusalOf(workload: Workload, workloads: readonly Workload[]): Finding | undefined {
  const { custom } = workload;
  if (custom?.problem) return finding(custom.problem.code, custom.problem.message);
  if (!custom && !isScalableType(typeOf(workload))) return unsupportedKind(workload.kind);
  const owner = controllerOf(workload.metadata);
  if (owner) {
    const message = `${owner.kind} ${owner.name} controls this ${workload.kind} and would undo its scaling. Run the app as a workload of its own, or, if ${owner.kind} has a scale subresource, list it in the chart's workloadKinds.`;
    return finding('owned-by-controller', message);
  }
  const rival = workloads.find(
    (other) =>
      nameOf(other) === nameOf(workload) &&
      typeOf(other) !== typeOf(workload) &&
      !isPartOf(other, workload) &&
      !isPartOf(workload, other) &&
      isEnabled(other) &&
      !refusalOf(other, []) &&
      hasPrecedence(other, workload),
  );
  return rival && finding('name-taken', `${titleOf(rival)} is already scaled under this name. Rename one of the two.`);
}

export function otherAutoscalers(workload: Workload, autoscalers: readonly Autoscaler[]): Finding[] {
  return withoutGenerated(autoscalersOf(workload, autoscalers)).map((autoscaler) => {
    // KEDA would make its HPA again.
    const owner = controllerOf(autoscaler.metadata);
    const target = owner?.kind === 'ScaledObject' ? targetOf({ ...owner, metadata: owner }) : targetOf(autoscaler);
    const title = `${target.kind} ${target.name}`;
    return finding(
      'other-autoscaler',
      `${title} also scales this workload, so decisions are published but not applied. Delete it to hand over.`,
      [{ stage: 'handover', description: `Hand over: delete ${title}.`, change: { action: 'delete', target } }],
    );
  });
}
