// Whether the API server takes the pod once it has its sidecar, and what the sidecar's resources change.
import { count } from '@tidegate/base';
import { type Finding, finding } from '../findings.ts';
import { REDIRECT_CONTAINER, SIDECAR_CONTAINER, sidecarContainerOf } from '../injection/layout.ts';
import { configuredFigures, sidecarResources } from '../injection/resources.ts';
import { type PodSpec, type Surroundings, titleOf, type Workload } from '../objects.ts';
import { objectionsTo } from '../resources/objections.ts';
import { formatQuantity, quantitiesOf } from '../resources/quantity.ts';
import { ceilingsOn } from '../resources/quotas.ts';
import { budgetOf, COMPUTE_RESOURCES, podTotal, qosClassOf, requirementsOf, SIDES } from '../resources/requirements.ts';
import { annotateTemplate, type Step } from '../steps.ts';
import { isEnabled } from '../workload-policy.ts';
import { type AssessOptions, type Rule, type Subject, subjectOf } from './subject.ts';

const ANNOTATIONS = 'tidegate.dev/sidecar-cpu-request, -cpu-limit, -memory-request and -memory-limit';

const INJECT_AGAIN = "Run tidegate inject again, with the namespace's LimitRanges and ResourceQuotas among its files.";

const MAKE_ROOM: Step = { stage: 'network', description: "Make room for the sidecar's resources, and check again." };

/** The pod as the API server will see it, as far as resources go. The webhook leaves a template's own sidecar alone. */
export function specWithSidecar({ workload, pod: { spec }, sidecar, settings, surroundings }: Subject): PodSpec {
  const { template } = workload.spec;
  if (sidecarContainerOf(template)) return template.spec;
  const resources = sidecarResources(settings, spec, surroundings);
  const redirect = sidecar.capture === 'redirect' ? [{ name: REDIRECT_CONTAINER, resources }] : [];
  return {
    ...spec,
    // A budget's missing requests are filled in before the webhook is called.
    resources: { ...spec.resources, requests: quantitiesOf(budgetOf(spec).requests) },
    initContainers: [...(spec.initContainers ?? []), ...redirect],
    containers: [...spec.containers, { name: SIDECAR_CONTAINER, resources }],
  };
}

/** The template holds a sidecar with other resources than a new one would get. */
function isOutdated({ workload, pod, settings, surroundings }: Subject): boolean {
  const held = sidecarContainerOf(workload.spec.template);
  const resources = sidecarResources(settings, pod.spec, surroundings);
  const [before, now] = [requirementsOf(held ?? { resources }, []), requirementsOf({ resources }, [])];
  return SIDES.some((side) => COMPUTE_RESOURCES.some((resource) => before[side][resource] !== now[side][resource]));
}

/** A rule that the pod breaks without its sidecar too is not Tidegate's to report. */
function refusals(subject: Subject, injected: PodSpec): Finding[] {
  const { workload, pod, settings, surroundings } = subject;
  const told = objectionsTo(pod.spec, surroundings).map(({ rule }) => rule);
  return objectionsTo(injected, surroundings).flatMap(({ rule, fact, quotaKey }) => {
    if (told.includes(rule) || fact.startsWith(REDIRECT_CONTAINER)) return [];
    const cause = `Kubernetes would refuse every pod with the sidecar: ${rule}, and ${fact}.`;
    if (isOutdated(subject)) return [finding('resources-refused', `${cause} ${INJECT_AGAIN}`, [MAKE_ROOM])];
    if (quotaKey === 'limits.cpu') {
      const limit = String(Math.max(1, settings.sidecarCpuRequest.amount));
      const step = annotateTemplate(workload, 'Give the sidecar a CPU limit.', { 'sidecar-cpu-limit': limit });
      const fix = 'Set tidegate.dev/sidecar-cpu-limit, and leave room for it in the quota.';
      return [finding('quota-needs-cpu-limit', `${cause} ${fix}`, [step])];
    }
    const fix = `Change that rule, or the sidecar's figures with ${ANNOTATIONS}.`;
    return [finding('resources-refused', `${cause} ${fix}`, [MAKE_ROOM])];
  });
}

/** The workload's pods and one more for a rollout must still fit, as far as they do without sidecars. */
function fullQuotas({ workload, pod, surroundings }: Subject, injected: PodSpec): Finding[] {
  const { limitRanges = [] } = surroundings;
  const { replicas = 1 } = workload.spec;
  const [plain, withSidecar] = [podTotal(pod.spec, limitRanges), podTotal(injected, limitRanges)];
  return ceilingsOn(injected, surroundings).flatMap(({ quota, key, side, resource, hard, used = 0 }) => {
    const [before = 0, after = 0] = [plain[side][resource], withSidecar[side][resource]];
    const usedByOthers = Math.max(0, used - replicas * (isEnabled(workload) ? after : before));
    const roomFor = (each: number) => (each > 0 ? Math.floor(Math.max(0, hard - usedByOthers) / each) : Infinity);
    if (roomFor(after) >= Math.min(roomFor(before), replicas + 1)) return [];
    const cause = `The sidecar raises each pod's ${key} from ${formatQuantity(before)} to ${formatQuantity(after)}, which leaves room in ${titleOf(quota)} for ${count(roomFor(after), 'pod')}`;
    const message = `${cause}. A rollout needs room for ${replicas + 1}. Raise the quota, or lower the sidecar's figures with ${ANNOTATIONS}.`;
    return [finding('quota-too-small', message, [MAKE_ROOM])];
  });
}

function changedClass(subject: Subject, injected: PodSpec): Finding[] {
  const { limitRanges = [] } = subject.surroundings;
  const [before, after] = [qosClassOf(subject.pod.spec, limitRanges), qosClassOf(injected, limitRanges)];
  if (before === after) return [];
  const fix = isOutdated(subject) ? INJECT_AGAIN : `To keep it, remove ${ANNOTATIONS}.`;
  return [
    finding('qos-changed', `The sidecar's resources change the pod's QoS class from ${before} to ${after}. ${fix}`),
  ];
}

/** The ways in which the sidecar's resources stand in the pod's way. */
export const resourceConflicts: Rule = (subject) => {
  const injected = specWithSidecar(subject);
  return [...refusals(subject, injected), ...fullQuotas(subject, injected), ...changedClass(subject, injected)];
};

export const resourceFindings = (workload: Workload, surroundings: Surroundings, options: AssessOptions): Finding[] =>
  resourceConflicts(subjectOf(workload, surroundings, options));

/** Figures that are not the configured ones cost more, or give the sidecar less, than its user expects. */
export const resizedSidecar: Rule = ({ pod, settings, surroundings }) => {
  const resources = sidecarResources(settings, pod.spec, surroundings);
  const changes = COMPUTE_RESOURCES.flatMap((resource) =>
    SIDES.flatMap((side) => {
      const [given, configured] = [resources?.[side]?.[resource], configuredFigures(settings, resource)[side].text];
      return given === undefined || given === configured ? [] : [`${side}.${resource} ${given}`];
    }),
  );
  if (changes.length === 0) return [];
  const message = `To keep the pod's QoS class and the namespace's limits, the sidecar gets ${changes.join(', ')}. Choose other figures with ${ANNOTATIONS}.`;
  return [finding('sidecar-resized', message)];
};
