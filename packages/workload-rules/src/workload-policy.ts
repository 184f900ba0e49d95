import { type Annotations, type Policy, PolicyError, parsePolicy } from '@tidegate/core';
import {
  POLICY_PREFIX,
  parseKeys,
  policyAnnotations,
  policyKeys,
  queueKeys,
  STATUS_PREFIX,
  signalKeys,
  spellingsOf,
  splitLabel,
} from '@tidegate/core/policy';
import type { PodTemplate, Workload } from './objects.ts';

export const ENABLED_LABEL = `${POLICY_PREFIX}enabled`;

/** On a workload that `tidegate release` has handed back. */
export const RELEASED_ANNOTATION = `${STATUS_PREFIX}released`;

export const isPodEnabled = (pod: PodTemplate): boolean => pod.metadata?.labels?.[ENABLED_LABEL] === 'true';

export const isEnabled = (workload: Workload): boolean => isPodEnabled(workload.spec.template);

const templateKeys = policyKeys.filter(({ placement }) => placement === 'template');
const templateSpellings = new Set(templateKeys.flatMap(spellingsOf));

const pick = (annotations: Annotations, keep: (name: string, text: string) => boolean) =>
  Object.fromEntries(Object.entries(annotations).filter(([name, text]) => keep(name, text)));

export interface PolicyReading {
  /** `undefined` if there are problems. */
  policy?: Policy;
  problems: readonly string[];
}

function tryTo(parse: typeof parsePolicy, annotations: Annotations, defaults: Annotations): PolicyReading {
  try {
    return { policy: parse(annotations, { defaults }), problems: [] };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return { problems: error.problems };
  }
}

/**
 * The sidecar's own settings, with a malformed one left at its default. The rest of the policy is not read, so that
 * a slip in a scaling key costs no pod its sidecar, and no workload its routes.
 */
export function readSidecarSettings(
  pod: PodTemplate,
  defaults: Annotations,
): { settings: Policy; problems: readonly string[] } {
  const given = pick(pod.metadata?.annotations ?? {}, (name) => templateSpellings.has(name));
  const sidecarDefaults = pick(defaults, (name) => templateSpellings.has(POLICY_PREFIX + name));
  const { policy, problems } = tryTo(parseKeys, given, sidecarDefaults);
  if (policy) return { settings: policy, problems: resourceProblems(policy) };
  const wellFormed = pick(given, (name, text) => tryTo(parseKeys, { [name]: text }, {}).policy !== undefined);
  return { settings: tryTo(parseKeys, wellFormed, sidecarDefaults).policy ?? parsePolicy(), problems };
}

/** The API server would refuse every pod with a request above its limit. */
function resourceProblems(settings: Policy): string[] {
  const pairs = [
    ['cpu', settings.sidecarCpuRequest, settings.sidecarCpuLimit],
    ['memory', settings.sidecarMemoryRequest, settings.sidecarMemoryLimit],
  ] as const;
  return pairs
    .filter(([, request, limit]) => limit.text !== undefined && request.amount > limit.amount)
    .map(
      ([name, request, limit]) =>
        `sidecar-${name}-request ${request.text} is above sidecar-${name}-limit ${limit.text}`,
    );
}

/** A Deployment's go on counting when a Rollout takes it over. */
const ownAnnotations = ({ metadata, custom }: Workload): Annotations => ({
  ...custom?.holder?.metadata.annotations,
  ...metadata.annotations,
});

/** The template's policy annotations, and over them the workload's. */
export function mergedAnnotations(workload: Workload): Record<string, string> {
  const own = pick(policyAnnotations(ownAnnotations(workload)), (name) => !templateSpellings.has(name));
  return { ...policyAnnotations(workload.spec.template.metadata?.annotations), ...own };
}

/** A `proxy` takes the pod's requests and counts them. A `reader` only reads `app-metric`, and takes no request. */
export type SidecarRole = 'proxy' | 'reader';

/** What `countsRequests` and `needsSidecar` say of a policy, but also of one that is invalid. */
export function sidecarRoleOf(annotations: Annotations, defaults: Annotations): SidecarRole | undefined {
  const { countRequests, appMetric } = signalKeys;
  const own = Object.entries(annotations)
    .filter(([name]) => name.startsWith(POLICY_PREFIX))
    .map(([name, text]) => [name.slice(POLICY_PREFIX.length), text]);
  const given: Annotations = { ...defaults, ...Object.fromEntries(own) };
  const hasQueue = Object.keys(given).some((name) => (splitLabel(name)?.key.name ?? name) === queueKeys.queueUri.name);
  if (countRequests.type.read(given[countRequests.name]?.trim() ?? '') ?? !hasQueue) return 'proxy';
  return given[appMetric.name] === undefined ? undefined : 'reader';
}

export function readWorkloadPolicy(workload: Workload, defaults: Annotations): PolicyReading {
  const misplaced = Object.keys(ownAnnotations(workload))
    .filter((name) => templateSpellings.has(name))
    .map((name) => `${name} is read by the sidecar, so it belongs on the pod template (spec.template.metadata)`);
  const { policy, problems } = tryTo(parsePolicy, mergedAnnotations(workload), defaults);
  const all = [...misplaced, ...problems, ...(policy ? resourceProblems(policy) : [])];
  return all.length > 0 ? { problems: all } : { policy, problems: [] };
}
