import { InputError, nearest, quote, readValue } from '@tidegate/base';
import type { PolicyKey, ValuesOf } from './key.ts';
import { bookkeepingNames, kubernetesKeys, STATUS_PREFIX } from './kubernetes-keys.ts';
import { queueKeys } from './queue-keys.ts';
import { scalingKeys } from './scaling-keys.ts';
import { trafficKeys } from './traffic-keys.ts';

export const POLICY_PREFIX = 'tidegate.dev/';
export const KNATIVE_PREFIX = 'autoscaling.knative.dev/';

/** The one table behind annotations, flags, validation and the reference page. */
export const policyTable = { ...scalingKeys, ...trafficKeys, ...queueKeys, ...kubernetesKeys };

export const policyKeys: readonly PolicyKey[] = Object.values(policyTable);

export type Annotations = Readonly<Record<string, string>>;

/** A key that somebody set. */
export interface Setting {
  key: string;
  text: string;
  /** The annotation as it was spelled, or `operator default`. */
  origin: string;
}

export type Policy = ValuesOf<typeof policyTable> & {
  readonly settings: readonly Setting[];
  /** A sentence for each annotation that was ignored although it looks like a policy key, such as a bare `target`. */
  readonly warnings?: readonly string[];
};

export interface PolicyOptions {
  /** The operator's defaults, by bare key: `{ 'min-scale': '1' }`. Annotations win over them. */
  defaults?: Annotations;
  /** Refuse what would otherwise be one of the policy's `warnings`. */
  strict?: boolean;
}

/** One or more policy keys are wrong. */
export class PolicyError extends InputError {
  override name = 'PolicyError';

  constructor(readonly problems: readonly string[]) {
    super(problems.join('; '));
  }
}

const OPERATOR = 'operator default';
const keyNames = policyKeys.map(({ name }) => name);

/** The annotations that set `key`, strongest first. */
export function spellingsOf(key: PolicyKey): string[] {
  return [POLICY_PREFIX + key.name, ...(key.knative ?? []).map((name) => KNATIVE_PREFIX + name)];
}

/** The annotations that `parsePolicy` looks at, without the rest of an object's. */
export function policyAnnotations(annotations: Annotations = {}): Record<string, string> {
  const relevant = ([name]: [string, string]) => name.startsWith(POLICY_PREFIX) || name.startsWith(KNATIVE_PREFIX);
  return Object.fromEntries(Object.entries(annotations).filter(relevant));
}

/** A change replaces the value of its key, however either is spelled. */
export function withChanges(annotations: Annotations, changes: Annotations): Annotations {
  const replaced = policyKeys.map(spellingsOf).filter((spellings) => spellings.some((name) => name in changes));
  const kept = Object.entries(annotations).filter(([name]) => !replaced.flat().includes(name));
  return { ...Object.fromEntries(kept), ...changes };
}

function unknownKeys(annotations: Annotations, defaults: Annotations): string[] {
  const isUnknown = (name: string) => !keyNames.includes(name) && !bookkeepingNames.includes(name);
  const ours = Object.keys(annotations).flatMap((name) =>
    name.startsWith(POLICY_PREFIX) ? [name.slice(POLICY_PREFIX.length)] : [],
  );
  const complain = (what: string, prefix: string) => (name: string) =>
    `unknown ${what} ${quote(prefix + name)}; did you mean ${prefix}${nearest(name, keyNames)}?`;
  return [
    ...ours.filter(isUnknown).map(complain('annotation', POLICY_PREFIX)),
    ...Object.keys(defaults).filter(isUnknown).map(complain(OPERATOR, '')),
  ];
}

/** Keys that are ours but for their prefix, and what is ignored under Knative's prefix or one like ours. */
function lookalikes(annotations: Annotations): string[] {
  const plain = (name: string) => name.toLowerCase().replace(/[-_]/g, '');
  return Object.keys(annotations).flatMap((name) => {
    if (name.startsWith(POLICY_PREFIX) || name.startsWith(STATUS_PREFIX)) return [];
    if (policyKeys.some((key) => spellingsOf(key).includes(name))) return [];
    const [, prefix = '', bare = ''] = /^(.*\/)?(.*)$/s.exec(name) ?? [];
    if (prefix && !/tidegate/i.test(prefix) && prefix !== KNATIVE_PREFIX) return [];
    const meant = keyNames.find((key) => plain(key) === plain(bare));
    return meant || prefix
      ? [`${quote(name)} is ignored${meant ? `; did you mean ${POLICY_PREFIX}${meant}?` : ''}`]
      : [];
  });
}

function findSetting(key: PolicyKey, annotations: Annotations, defaults: Annotations): Setting | undefined {
  const spelling = spellingsOf(key).find((name) => annotations[name] !== undefined);
  if (spelling && key.placement === 'operator') throw new InputError(`${spelling} is for the operator's defaults only`);
  const text = spelling ? annotations[spelling] : defaults[key.name];
  return text === undefined ? undefined : { key: key.name, text: String(text), origin: spelling ?? OPERATOR };
}

function contradictions(policy: Policy): string[] {
  const { minScale, maxScale, maxScaleLimit, activationScale, pausedReplicas = 0 } = policy;
  const named = (key: string, value: number) => {
    const fromOperator = policy.settings.some((setting) => setting.key === key && setting.origin === OPERATOR);
    return `${key} ${value}${fromOperator ? ` (${OPERATOR})` : ''}`;
  };
  const notAbove = (key: string, value: number, ceilingKey: string, ceiling: number) =>
    ceiling > 0 && value > ceiling ? [`${named(key, value)} is above ${named(ceilingKey, ceiling)}`] : [];
  const problems = [
    ...notAbove('min-scale', minScale, 'max-scale', maxScale),
    ...notAbove('activation-scale', activationScale, 'max-scale', maxScale),
    ...notAbove('max-scale', maxScale, 'max-scale-limit', maxScaleLimit),
    ...notAbove('paused-replicas', pausedReplicas, 'max-scale-limit', maxScaleLimit),
  ];
  if (policy.queueUri !== undefined && policy.targetMessagesPerWorker === undefined && !policy.secondsToProcessOneJob) {
    problems.push('queue-uri needs target-messages-per-worker or seconds-to-process-one-job');
  }
  return problems;
}

/**
 * Reads a policy from annotations, ours and Knative's. Other annotations are ignored.
 * @throws PolicyError naming every key that is unknown, malformed or contradicted.
 */
export function parsePolicy(annotations: Annotations = {}, { defaults = {}, strict }: PolicyOptions = {}): Policy {
  const warnings = lookalikes(annotations);
  const problems = [...unknownKeys(annotations, defaults), ...(strict ? warnings : [])];
  const settings: Setting[] = [];
  const values = Object.entries<PolicyKey>(policyTable).map(([property, key]) => {
    try {
      const setting = findSetting(key, annotations, defaults);
      if (!setting) return [property, key.default === undefined ? undefined : key.type.read(key.default)];
      settings.push(setting);
      const subject = setting.origin === OPERATOR ? `the ${OPERATOR} ${key.name}` : setting.origin;
      return [property, readValue(key.type, setting.text, subject)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(error.message);
      return [property, undefined];
    }
  });
  if (problems.length > 0) throw new PolicyError(problems);

  const read = { ...Object.fromEntries(values), settings, warnings } as Policy;
  const policy = { ...read, maxScale: read.maxScale || read.maxScaleLimit };
  const contradicted = contradictions(policy);
  if (contradicted.length > 0) throw new PolicyError(contradicted);
  return policy;
}
