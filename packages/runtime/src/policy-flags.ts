import type { ValueType } from '@tidegate/base';
import { POLICY_PREFIX, type PolicyKey, queueKeys, scalingKeys, trafficKeys } from '@tidegate/core/policy';
import { type Flag, flag } from './flags.ts';

/** `KEY=VALUE`. */
export const assignment: ValueType<[string, string]> = {
  placeholder: 'KEY=VALUE',
  expected: 'KEY=VALUE',
  read(text) {
    const equals = text.indexOf('=');
    return equals > 0 ? [text.slice(0, equals), text.slice(equals + 1)] : undefined;
  },
};

/** `min-scale` is short for `tidegate.dev/min-scale`. */
export const annotationName = (key: string): string => (key.includes('/') ? key : POLICY_PREFIX + key);

export const annotationFlag = flag.repeated(
  'annotation',
  assignment,
  "A policy annotation, ours or Knative's. A policy flag wins over it.",
  { short: 'a' },
);

export const policyFlags: Flag[] = Object.values<PolicyKey>({ ...scalingKeys, ...trafficKeys, ...queueKeys })
  .filter(({ placement }) => placement !== 'operator')
  .map((key) => flag.fromPolicy(key));
