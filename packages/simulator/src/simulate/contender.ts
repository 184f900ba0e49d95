import { InputError, type ValueType } from '@tidegate/base';
import { type Annotations, createScaler, type Policy, parsePolicy } from '@tidegate/core';
import { POLICY_PREFIX, signalNamesOf, withChanges } from '@tidegate/core/policy';
import { annotationName, assignment } from '@tidegate/runtime';
import type { Controller } from '../model/controller.ts';
import { Hpa } from '../model/hpa.ts';

const KINDS = ['adaptive', 'knative', 'hpa', 'hpa-cpu'] as const;

/** One of the policies being compared. */
export interface Contender {
  label: string;
  kind: (typeof KINDS)[number];
  changes: Annotations;
}

/** `knative`, or `knative:window=30s,scale-down-delay=2m`. */
export const contender: ValueType<Contender> = {
  placeholder: 'NAME[:KEY=VALUE,…]',
  expected: `one of ${KINDS.join(', ')}, optionally with policy keys, such as knative:window=30s,target=20`,
  read(label) {
    const [, name, list] = /^([^:]+)(?::(.+))?$/.exec(label) ?? [];
    const kind = KINDS.find((each) => each === name);
    const pairs = list?.split(',').map((pair) => assignment.read(pair.trim())) ?? [];
    if (!kind || !pairs.every((pair) => pair !== undefined)) return undefined;
    return { label, kind, changes: Object.fromEntries(pairs.map(([key, value]) => [annotationName(key), value])) };
  },
};

export function enter({ kind, changes }: Contender, shared: Annotations): { policy: Policy; controller: Controller } {
  const isHpa = kind === 'hpa' || kind === 'hpa-cpu';
  const policy = parsePolicy(
    withChanges(shared, isHpa ? changes : { ...changes, [`${POLICY_PREFIX}algorithm`]: kind }),
  );
  const others = signalNamesOf(policy).filter((signal) => signal !== 'requests' && signal !== 'cpu');
  if (others.length > 0) throw new InputError(`simulate models requests and CPU, and not ${others.join(' or ')}`);
  return { policy, controller: isHpa ? new Hpa(policy, { onCpu: kind === 'hpa-cpu' }) : createScaler(policy) };
}
