import type { Policy } from '@tidegate/core';
import { applyChange, merged } from './apply-change.ts';
import { assess } from './assess.ts';
import { type Conversion, convertAutoscalers } from './conversion/convert.ts';
import { annotateWorkload, conversionFindings, conversionSteps } from './conversion/handover.ts';
import { type Finding, findingTable, type Verdict, verdictOf } from './findings.ts';
import { graceSecondsOf, raisedGraceSeconds } from './injection/grace-period.ts';
import { type Capture, type Sidecar, sidecarOf } from './injection/layout.ts';
import { withoutSidecar } from './injection/remove.ts';
import { fieldAt } from './kinds/custom.ts';
import { withRealChanges } from './kinds/real-changes.ts';
import { isSameObject, type Labels, type Surroundings, type Workload, type WorkloadKind } from './objects.ts';
import { countedScrapes, declaredReplicas, meshedSidecarPorts, ownShutdownHooks, released } from './rules/advice.ts';
import { staleSidecar } from './rules/capture.ts';
import { gkeFirewall, gkeHealthChecks } from './rules/gke.ts';
import { numericRoutePorts } from './rules/openshift.ts';
import { unlistedKind } from './rules/ownership.ts';
import { resizedSidecar, resourceConflicts } from './rules/resources.ts';
import { missingQueueUri, missingResourceRequests } from './rules/signals.ts';
import { type AssessOptions, subjectOf } from './rules/subject.ts';
import { annotateTemplate, type Change, patchTemplateMetadata, STAGES, type Step } from './steps.ts';
import { ENABLED_LABEL, isEnabled, mergedAnnotations, sidecarRoleOf } from './workload-policy.ts';

/** Far more than the rules can need; it only guards against two fixes that undo each other. */
const MOST_FIXES = 100;

export interface AdoptionOptions extends AssessOptions {
  /** Judge as if the template asked for this way, and make that one of the steps. */
  capture?: Capture;
  /** The kinds that the chart is known to list. */
  kinds?: readonly WorkloadKind[];
  /** Default: that of the autoscalers that target the workload. */
  conversion?: Conversion;
}

export interface PlannedStep extends Step {
  /** It only allows scale to zero. */
  optional: boolean;
}

export interface AdoptionPlan {
  verdict: Verdict;
  /** What stands in the way now, and what will once that is fixed. */
  findings: Finding[];
  steps: PlannedStep[];
  /** All that can be written down, even where `steps` waits for a person's choice. */
  changes?: Change[];
  /** The policy that the workload has after the steps, unless that is invalid. */
  policy?: Policy;
  /** The sidecar that it has then. */
  sidecar?: Sidecar;
  /** The pod's own, and the one that it has with that sidecar. */
  gracePeriodSeconds?: { own: number; withSidecar: number };
  /** Where it has another autoscaler. */
  conversion?: Conversion;
}

const PLATFORM_ADVICE = [numericRoutePorts, gkeHealthChecks, gkeFirewall];
const SIDECAR_ADVICE = [resourceConflicts, resizedSidecar, meshedSidecarPorts];
const ADVICE = {
  proxy: [...PLATFORM_ADVICE, ...SIDECAR_ADVICE, countedScrapes, ownShutdownHooks],
  reader: SIDECAR_ADVICE,
};

function examine(
  workload: Workload,
  surroundings: Surroundings,
  options: AdoptionOptions,
): Pick<AdoptionPlan, 'findings' | 'policy' | 'sidecar'> {
  const { findings, policy, sidecarRole } = assess(workload, surroundings, options);
  const fatal = findings.filter(({ code }) => findingTable[code].verdict === 'unsupported');
  // A slip in the policy may be all that makes it look so.
  if (fatal.length > 0) return { findings: [...findings.filter(({ code }) => code === 'invalid-policy'), ...fatal] };
  const subject = subjectOf(workload, surroundings, options);
  const general = [
    ...(policy ? [...missingResourceRequests(subject, policy), ...missingQueueUri(workload, policy)] : []),
    ...unlistedKind(workload, options.kinds),
    ...declaredReplicas(workload),
    ...released(workload),
  ];
  if (!sidecarRole || subject.upstreams.length === 0) return { findings: [...findings, ...general], policy };
  const advice = ADVICE[sidecarRole].flatMap((rule) => rule(subject));
  return { findings: [...findings, ...advice, ...general], policy, sidecar: subject.sidecar };
}

/**
 * One fix can bring on another finding, or settle several, so the fixes are tried on a copy of the namespace,
 * one at a time, until none is left.
 */
function rehearse(workload: Workload, surroundings: Surroundings, options: AdoptionOptions, first: Step[]) {
  const others = surroundings.workloads.filter((other) => !isSameObject(other, workload));
  let state: Surroundings = { ...surroundings, workloads: [workload, ...others] };
  const findings: Finding[] = [];
  const steps: PlannedStep[] = [];
  const tried = new Set<string>();
  // As if they had been filled in.
  const { blanks } = options.conversion ?? {};
  if (blanks) state = applyChange(state, annotateWorkload(workload, blanks));

  let fix: Pick<Finding, 'steps'> & Partial<Finding> = { steps: first };
  for (;;) {
    for (const step of fix.steps) {
      steps.push({ ...step, optional: fix.effect === 'floor' });
      if (step.change) state = applyChange(state, step.change);
    }
    const outcome = examine(state.workloads[0] ?? workload, state, options);
    findings.push(...outcome.findings.filter(({ code }) => !findings.some((known) => known.code === code)));
    const next = outcome.findings.find((each) => each.steps.length > 0 && !tried.has(each.message));
    if (!next || tried.size === MOST_FIXES) return { findings, steps, outcome };
    tried.add(next.message);
    fix = next;
  }
}

const templateAnnotationsOf = ({ change }: Step) =>
  Object.entries((fieldAt(change, ['patch', 'spec', 'template', 'metadata', 'annotations']) ?? {}) as Labels);

/** A fix may reverse an earlier one, as when a mesh rules out `redirect`. Only the last word is a step. */
function withoutReversed(steps: PlannedStep[]): PlannedStep[] {
  // A list that a later step adds to still holds.
  const reverses = (later: Step, [name, text]: [string, string]) =>
    templateAnnotationsOf(later).some(([other, last]) => other === name && !`${last},`.startsWith(`${text},`));
  return steps.filter((step, at) => {
    const settings = templateAnnotationsOf(step);
    const isReversed = (setting: [string, string]) => steps.slice(at + 1).some((later) => reverses(later, setting));
    return settings.length === 0 || !settings.every(isReversed);
  });
}

/** Sorts the steps, and joins those of a stage that patch the same object, so that each needs one rollout. */
function inSafeOrder(steps: PlannedStep[]): PlannedStep[] {
  const ordered: PlannedStep[] = [];
  for (const step of steps.toSorted((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage))) {
    const { change } = step;
    const twin = ordered.findLast(
      (each) => each.stage === step.stage && JSON.stringify(each.change?.target) === JSON.stringify(change?.target),
    );
    if (twin?.change?.action !== 'patch' || change?.action !== 'patch') {
      ordered.push({ ...step });
      continue;
    }
    twin.description += ` ${step.description}`;
    twin.change =
      twin.change.patchType === 'json' && change.patchType === 'json'
        ? { ...change, patch: [...twin.change.patch, ...change.patch] }
        : merged(twin.change, change);
  }
  return ordered;
}

function optIn(workload: Workload): PlannedStep[] {
  const change = patchTemplateMetadata(workload, { labels: { [ENABLED_LABEL]: 'true' } });
  return isEnabled(workload) ? [] : [{ stage: 'template', description: 'Opt in.', change, optional: false }];
}

const byHand = (description: string): PlannedStep => ({ stage: 'network', description, optional: false });

/** Everything that a workload needs before Tidegate scales it. */
export function planAdoption(
  workload: Workload,
  surroundings: Surroundings,
  options: AdoptionOptions = {},
): AdoptionPlan {
  const { template } = workload.spec;
  const present = sidecarOf(template)?.capture;
  const plain = { ...workload, spec: { ...workload.spec, template: withoutSidecar(template) } };
  const { conversion = convertAutoscalers(workload, surroundings, options) } = options;
  const assessOptions = {
    ...options,
    conversion,
    defaults: { ...options.defaults, ...(present && { capture: present }) },
  };
  const subject = subjectOf(workload, surroundings, options);
  const { capture = subject.sidecar.capture } = options;
  const isProxied =
    sidecarRoleOf({ ...mergedAnnotations(workload), ...conversion?.annotations.template }, options.defaults ?? {}) ===
    'proxy';
  const switchesCapture = isProxied && capture !== subject.sidecar.capture;
  const first = [
    ...(conversion ? conversionSteps(workload, conversion) : []),
    ...(switchesCapture ? [annotateTemplate(workload, `Use ${capture} capture.`, { capture })] : []),
  ];

  const rehearsal = rehearse(plain, surroundings, assessOptions, first);
  // The rehearsal was of a new sidecar. One that the template holds has the resources that it was given then.
  const outdated = (present ? resourceConflicts(subject) : []).filter(
    ({ code }) => !rehearsal.findings.some((known) => known.code === code),
  );
  const findings = [
    ...staleSidecar(subject),
    ...outdated,
    ...rehearsal.findings,
    ...(conversion ? conversionFindings(conversion) : []),
  ];
  const { policy, sidecar } = rehearsal.outcome;
  const own = graceSecondsOf(subject.pod.spec);
  const withSidecar = sidecar?.ports.length ? raisedGraceSeconds(own, subject.settings.drainTimeoutMs) : own;
  const gracePeriodSeconds = sidecar && { own, withSidecar };
  const verdict = verdictOf(findings);
  if (verdict === 'unsupported') return { verdict, findings, steps: [], conversion };

  const byHandFirst = (outdated[0]?.steps ?? []).map(({ description }) => byHand(description));
  const ordered = inSafeOrder([...byHandFirst, ...withoutReversed(rehearsal.steps), ...optIn(workload)]);
  const steps = withRealChanges(ordered, [workload, ...surroundings.workloads]);
  const changes = steps.flatMap(({ change }) => change ?? []);
  // Every other step may depend on how these are settled.
  const open = rehearsal.outcome.findings.filter(({ effect }) => effect === 'hold').map(({ code }) => code);
  if (open.length > 0) {
    return {
      verdict,
      findings,
      policy,
      sidecar,
      gracePeriodSeconds,
      conversion,
      changes,
      steps: [byHand(`Settle ${[...new Set(open)].join(' and ')} as it says, and check again.`)],
    };
  }
  if (present && steps.some(({ stage }) => stage === 'port-names' || stage === 'template')) {
    steps.unshift(
      byHand(
        'This template holds its sidecar: make the changes to it in the manifest, and run `tidegate inject` after each.',
      ),
    );
  }
  return { verdict, findings, policy, sidecar, gracePeriodSeconds, steps, changes, conversion };
}
