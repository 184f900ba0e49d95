import type { ValueType } from '@tidegate/base';
import {
  objectiveKeys,
  POLICY_PREFIX,
  type PolicyKey,
  parseKeys,
  queueKeys,
  scalingKeys,
  scheduleKeys,
  signalKeys,
  trafficKeys,
} from '@tidegate/core/policy';
import type { PolicyFlags } from './command.ts';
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

const annotationFlag = flag.repeated(
  'annotation',
  assignment,
  "A policy annotation, ours or Knative's. A policy flag wins over it.",
  { short: 'a' },
);

const keyFlags: Flag[] = Object.values<PolicyKey>({
  ...scalingKeys,
  ...objectiveKeys,
  ...signalKeys,
  ...queueKeys,
  ...scheduleKeys,
  ...trafficKeys,
})
  .filter(({ placement }) => placement !== 'operator')
  .map((key) => flag.fromPolicy(key));

export const policyFlags: PolicyFlags = {
  flags: [...keyFlags, annotationFlag],
  annotationsFrom(read) {
    const assignments = read(annotationFlag).value as [string, string][];
    const annotations = Object.fromEntries(assignments.map(([key, text]) => [annotationName(key), text]));
    for (const each of keyFlags) {
      // Read here as well as by the policy, so that an error names the flag as it was typed.
      const { text } = read(each);
      if (text !== undefined) annotations[POLICY_PREFIX + each.name] = text;
    }
    parseKeys(annotations);
    return annotations;
  },
};
