import { InputError, nearest, quote, readValue } from '@tidegate/base';
import { contradictions } from './contradictions.ts';
import { KNATIVE_PREFIX, POLICY_PREFIX, type PolicyKey } from './key.ts';
import { bookkeepingNames, STATUS_PREFIX } from './kubernetes-keys.ts';
import { type Annotations, OPERATOR_DEFAULT, type Policy, policyKeys, policyTable, type Setting } from './table.ts';

export * from './table.ts';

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

/** With the longest key, it still fits the 63 characters of an annotation's name. */
const LABEL = /^[a-z0-9]([a-z0-9-]{0,30}[a-z0-9])?$/;
/** Each is read every second, and has its part in every decision. */
const MOST_LABELS = 16;

const keyNames = policyKeys.map(({ name }) => name);

/** `query.lag` is the key `query` with the label `lag`. Gives `undefined` unless that key takes a label. */
export function splitLabel(name: string): { key: PolicyKey; label: string } | undefined {
  const dot = name.indexOf('.');
  const key = dot < 0 ? undefined : policyKeys.find((each) => each.takesLabel && each.name === name.slice(0, dot));
  return key && { key, label: name.slice(dot + 1) };
}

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

/** The key that `name` is most likely a slip for, with its label if that key takes one. */
export function nearestKey(name: string): string {
  const [, bare = '', label = ''] = /^([^.]*)(.*)$/s.exec(name) ?? [];
  const meant = nearest(bare, keyNames) ?? '';
  return splitLabel(meant + label) && LABEL.test(label.slice(1)) ? meant + label : (nearest(name, keyNames) ?? '');
}

const bareNames = (annotations: Annotations): string[] =>
  Object.keys(annotations).flatMap((name) =>
    name.startsWith(POLICY_PREFIX) ? [name.slice(POLICY_PREFIX.length)] : [],
  );

function unknownKeys(annotations: Annotations, defaults: Annotations): string[] {
  const isUnknown = (name: string) => !keyNames.includes(name) && !bookkeepingNames.includes(name) && !splitLabel(name);
  const complain = (what: string, prefix: string) => (name: string) =>
    `unknown ${what} ${quote(prefix + name)}; did you mean ${prefix}${nearestKey(name)}?`;
  return [
    ...bareNames(annotations).filter(isUnknown).map(complain('annotation', POLICY_PREFIX)),
    ...Object.keys(defaults).filter(isUnknown).map(complain(OPERATOR_DEFAULT, '')),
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
  return text === undefined ? undefined : { key: key.name, text: String(text), origin: spelling ?? OPERATOR_DEFAULT };
}

function labelsIn(names: readonly string[], problems: string[]): string[] {
  const labels = [...new Set(names.flatMap((name) => splitLabel(name)?.label ?? []))].sort();
  for (const label of labels.filter((each) => !LABEL.test(each))) {
    problems.push(`the label ${quote(label)} must be at most 32 lower-case letters, digits and inner hyphens`);
  }
  if (labels.length > MOST_LABELS) problems.push(`there are ${labels.length} labels, and the most is ${MOST_LABELS}`);
  return labels.slice(0, MOST_LABELS);
}

/**
 * Reads each key by itself, as is right for a part of a policy.
 * @throws PolicyError naming every key that is unknown or malformed.
 */
export function parseKeys(annotations: Annotations = {}, { defaults = {}, strict }: PolicyOptions = {}): Policy {
  const warnings = lookalikes(annotations);
  const problems = [...unknownKeys(annotations, defaults), ...(strict ? warnings : [])];
  const settings: Setting[] = [];

  function read(key: PolicyKey): unknown {
    try {
      const setting = findSetting(key, annotations, defaults);
      if (!setting) return key.default === undefined ? undefined : key.type.read(key.default);
      settings.push(setting);
      const subject = setting.origin === OPERATOR_DEFAULT ? `the ${OPERATOR_DEFAULT} ${key.name}` : setting.origin;
      return readValue(key.type, setting.text, subject);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(error.message);
      return undefined;
    }
  }

  const keys = Object.entries<PolicyKey>(policyTable);
  const readLabelled = (label: string) =>
    Object.fromEntries(
      keys
        .filter(([, { takesLabel }]) => takesLabel)
        .map(([property, key]) => [property, read({ ...key, name: `${key.name}.${label}` })]),
    );
  const values = Object.fromEntries(keys.map(([property, key]) => [property, read(key)]));
  const labels = labelsIn([...bareNames(annotations), ...Object.keys(defaults)], problems);
  const labelled = labels.length > 0 && { labelled: new Map(labels.map((label) => [label, readLabelled(label)])) };
  if (problems.length > 0) throw new PolicyError(problems);

  const policy = { ...values, ...labelled, settings, warnings } as unknown as Policy;
  return { ...policy, maxScale: policy.maxScale || policy.maxScaleLimit };
}

/**
 * Reads a policy from annotations, ours and Knative's. Other annotations are ignored.
 * @throws PolicyError naming every key that is unknown, malformed or contradicted.
 */
export function parsePolicy(annotations: Annotations = {}, options: PolicyOptions = {}): Policy {
  const policy = parseKeys(annotations, options);
  const contradicted = contradictions(policy);
  if (contradicted.length > 0) throw new PolicyError(contradicted);
  return policy;
}
