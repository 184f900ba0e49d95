import { type Annotations, type Policy, PolicyError, parsePolicy } from '@tidegate/core';
import {
  POLICY_PREFIX,
  policyAnnotations,
  policyKeys,
  queueKeys,
  STATUS_PREFIX,
  spellingsOf,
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

function tryPolicy(annotations: Annotations, defaults: Annotations): PolicyReading {
  try {
    return { policy: parsePolicy(annotations, { defaults }), problems: [] };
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
  const { policy, problems } = tryPolicy(given, sidecarDefaults);
  if (policy) return { settings: policy, problems: resourceProblems(policy) };
  const wellFormed = pick(given, (name, text) => tryPolicy({ [name]: text }, {}).policy !== undefined);
  return { settings: tryPolicy(wellFormed, sidecarDefaults).policy ?? parsePolicy(), problems };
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

export const namesQueue = (annotations: Annotations = {}): boolean =>
  annotations[POLICY_PREFIX + queueKeys.queueUri.name] !== undefined;

export function readWorkloadPolicy(workload: Workload, defaults: Annotations): PolicyReading {
  const misplaced = Object.keys(ownAnnotations(workload))
    .filter((name) => templateSpellings.has(name))
    .map((name) => `${name} is read by the sidecar, so it belongs on the pod template (spec.template.metadata)`);
  const { policy, problems } = tryPolicy(mergedAnnotations(workload), defaults);
  const all = [...misplaced, ...problems, ...(policy ? resourceProblems(policy) : [])];
  return all.length > 0 ? { problems: all } : { policy, problems: [] };
}
