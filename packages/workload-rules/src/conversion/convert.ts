// From a workload's old autoscalers to its policy. `convert`, `check` and `simulate` all start here.
import { objectiveKeys, POLICY_PREFIX, policyKeys, signalKeys } from '@tidegate/core/policy';
import { merged } from '../apply-change.ts';
import { assess } from '../assess.ts';
import type { Capture } from '../injection/layout.ts';
import type { Autoscaler, KnativeService, Labels, Surroundings, Workload } from '../objects.ts';
import { resourceFindings } from '../rules/resources.ts';
import { trafficOf } from '../rules/served-ports.ts';
import { type AssessOptions, subjectOf } from '../rules/subject.ts';
import { annotationsFor } from '../steps.ts';
import { isEnabled, mergedAnnotations, sidecarRoleOf } from '../workload-policy.ts';
import { Draft } from './draft.ts';
import type { Loss } from './field.ts';
import { convertHpa } from './hpa.ts';
import { convertScaledObject } from './keda.ts';
import { convertHttpScaledObject } from './keda-http.ts';
import { convertKnativeSettings, plainObjectsFor } from './knative.ts';
import { autoscalersOf, type SourceAutoscaler, withoutGenerated } from './sources.ts';

export interface ConversionOptions extends AssessOptions {
  /** The user has chosen this way into the sidecar, and so wants requests counted. */
  capture?: Capture;
}

export interface Conversion {
  /** The old autoscaler as it runs today. Of several, the first that was read. */
  autoscaler: SourceAutoscaler;
  /** The annotations to add, with their full names. The sidecar's belong on the pod template. */
  annotations: Record<'workload' | 'template', Labels>;
  /** The annotations that a person must fill in, each with the form of its value. */
  blanks: Labels;
  lost: Loss[];
  /** What is carried over or added, but does not work quite as before. */
  notes: string[];
  /** Entries for the queue watcher's `--allow`, without credentials. */
  allow: string[];
}

const COUNT_REQUESTS = signalKeys.countRequests.name;
const OBJECTIVE = objectiveKeys.latencyObjectiveMs.name;
const SIGNAL = /^(cpu-target|memory-target|query|queue-uri|app-metric|schedule)(\.|$)/;
/** `count-requests` may be on either, but only a change to the template gives the pods their sidecars. */
const ON_TEMPLATE = new Set([
  COUNT_REQUESTS,
  ...policyKeys.flatMap((key) => (key.placement === 'template' ? [key.name] : [])),
]);

const withTemplateSettings = (workload: Workload, settings: Labels): Workload =>
  merged(workload, { spec: { template: { metadata: { annotations: annotationsFor(settings) } } } });

/**
 * A workload that serves HTTP has its requests counted beside its old signals, so that they can wake it. But nobody has
 * asked for that, so it is done only where it needs no other change.
 */
function chooseCounting(
  workload: Workload,
  surroundings: Surroundings,
  options: ConversionOptions,
  draft: Draft,
): boolean {
  // An objective times requests, so the policy would be refused if they were not counted.
  if (draft.needsRequests || draft.ownValue(OBJECTIVE) !== undefined) return true;
  const { capture, defaults = {} } = options;
  const counting = withTemplateSettings(workload, { [COUNT_REQUESTS]: 'true', ...(capture && { capture }) });
  const { exposures, pod } = subjectOf(counting, surroundings, options);
  const traffic = exposures.map((exposure) => trafficOf(exposure, pod.spec));
  if (!traffic.includes('http') && !traffic.includes('unknown')) return false;
  if (isEnabled(workload) && sidecarRoleOf(mergedAnnotations(workload), defaults) === 'proxy') return true;

  const hasSignal = Object.keys({ ...draft.settings, ...draft.blanks }).some((key) => SIGNAL.test(key));
  const findings = [
    ...assess(counting, surroundings, options).findings,
    ...resourceFindings(counting, surroundings, options),
  ];
  const needsNothing = traffic.includes('http') && findings.every(({ code }) => code === 'other-autoscaler');
  const counts = capture !== undefined || needsNothing || (!hasSignal && traffic.includes('http'));
  const annotation = `${POLICY_PREFIX}${COUNT_REQUESTS}`;
  const sizing =
    defaults[OBJECTIVE] === undefined
      ? `Set ${POLICY_PREFIX}${OBJECTIVE} to the latency that you want, or ${POLICY_PREFIX}target to the requests in flight that fill one pod, or`
      : `The operator's default ${OBJECTIVE} then applies. Set`;
  draft.notes.add(
    counts
      ? `Its requests are counted too, by a sidecar, and can wake it. ${sizing} ${annotation} to "false" to keep to the old signals.`
      : `As before, its requests are not counted and cannot wake it. To count them, set ${annotation}: "true" on the pod template, and take the steps of tidegate check.`,
  );
  return counts;
}

/** At zero with nothing to wake it, the workload would stay there. */
function keepOnePod(draft: Draft): void {
  if (!draft.hasLostWaker || draft.settings['min-scale'] !== '0') return;
  const why = 'A signal that woke the workload is lost, so min-scale is 1. Set it to 0 once that signal is replaced.';
  draft.overrule('min-scale', '1', why);
}

function conclude(autoscaler: SourceAutoscaler, draft: Draft): Conversion {
  draft.suggest('min-scale', `${autoscaler.minReplicas}`);
  draft.suggest('max-scale', `${autoscaler.maxReplicas}`);
  keepOnePod(draft);
  draft.close();
  const placed = (onTemplate: boolean) =>
    annotationsFor(
      Object.fromEntries(Object.entries(draft.settings).filter(([key]) => ON_TEMPLATE.has(key) === onTemplate)),
    );
  return {
    autoscaler,
    annotations: { workload: placed(false), template: placed(true) },
    blanks: annotationsFor(draft.blanks),
    lost: [...new Map(draft.lost.map((loss) => [`${loss.what} ${loss.why}`, loss])).values()],
    notes: [...draft.notes],
    allow: [...draft.allow],
  };
}

function read(autoscalers: readonly Autoscaler[], draft: Draft): SourceAutoscaler | undefined {
  const [first] = withoutGenerated(autoscalers).map((autoscaler) => {
    if (autoscaler.kind === 'HTTPScaledObject') return convertHttpScaledObject(autoscaler, draft);
    return autoscaler.kind === 'ScaledObject' ? convertScaledObject(autoscaler, draft) : convertHpa(autoscaler, draft);
  });
  return first;
}

/** `undefined` if nothing else scales the workload. Keys that it sets itself are left as they are. */
export function convertAutoscalers(
  workload: Workload,
  surroundings: Surroundings,
  options: ConversionOptions = {},
): Conversion | undefined {
  const draft = new Draft(workload);
  const autoscaler = read(autoscalersOf(workload, surroundings.autoscalers), draft);
  if (!autoscaler) return undefined;
  const own = draft.ownValue(COUNT_REQUESTS);
  if (own === undefined) draft.suggest(COUNT_REQUESTS, `${chooseCounting(workload, surroundings, options, draft)}`);
  else if (own === 'false' && draft.needsRequests) {
    draft.lost.push({ what: 'scaling on requests', why: `The workload sets ${COUNT_REQUESTS} to false. Remove that.` });
  }
  return conclude(autoscaler, draft);
}

/** For autoscalers of one workload that is not at hand, of whose pods and Services nothing is known. */
export function convertWithoutWorkload(autoscalers: readonly Autoscaler[]): Conversion | undefined {
  const draft = new Draft();
  const autoscaler = read(autoscalers, draft);
  draft.suggest(COUNT_REQUESTS, `${draft.needsRequests}`);
  return autoscaler && conclude(autoscaler, draft);
}

/** Gives the objects that take its place, without the conversion's annotations. */
export function convertKnativeService(knative: KnativeService) {
  const { workload, service } = plainObjectsFor(knative);
  const draft = new Draft(workload);
  return { workload, service, conversion: conclude(convertKnativeSettings(knative, draft), draft) };
}
