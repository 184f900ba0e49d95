import { InputError, type ValueType } from '@tidegate/base';
import { type Annotations, createScaler, type Policy, parsePolicy } from '@tidegate/core';
import {
  countsRequests,
  type Objective,
  objectiveKeys,
  objectiveOf,
  POLICY_PREFIX,
  parseKeys,
  withChanges,
} from '@tidegate/core/policy';
import { annotationName, assignment } from '@tidegate/runtime';
import type { Controller } from '../model/controller.ts';
import { Hpa } from '../model/hpa.ts';
import { Incumbent, type IncumbentSettings } from '../model/incumbent.ts';
import { withQueries } from '../model/queries.ts';
import type { Scenario } from '../model/scenario.ts';
import { modelledPart } from './modelled-signals.ts';

const KINDS = ['adaptive', 'knative', 'hpa', 'hpa-cpu'] as const;

/** One of the policies being compared. */
export interface Contender {
  label: string;
  kind: (typeof KINDS)[number];
  changes: Annotations;
  /** The autoscaler that a workload has today, which the shared policy does not touch: an HPA's settings, or Knative's. */
  own?: { settings: IncumbentSettings } | { annotations: Annotations };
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

const OBJECTIVE = POLICY_PREFIX + objectiveKeys.latencyObjectiveMs.name;
const PERCENTILE = POLICY_PREFIX + objectiveKeys.latencyPercentile.name;

/** `300ms`, as `adaptive` with that objective. */
export const objectiveContender: ValueType<Contender> = {
  ...objectiveKeys.latencyObjectiveMs.type,
  read: (text) =>
    objectiveKeys.latencyObjectiveMs.type.read(text) === undefined
      ? undefined
      : { label: `adaptive at ${text}`, kind: 'adaptive', changes: { [OBJECTIVE]: text } },
};

const withoutObjective = ({ [OBJECTIVE]: _objective, [PERCENTILE]: _percentile, ...rest }: Annotations) => rest;

/** What a contender is judged against, whether or not it can follow an objective. */
export function objectiveFor({ changes }: Contender, scenario: Scenario): Objective | undefined {
  const policy = parseKeys(withChanges(scenario.annotations, changes));
  return objectiveOf({ ...policy, algorithm: 'adaptive', countRequests: true });
}

/** With nothing in front of the pods to hold it, a request that finds none ready fails. */
const unheld = (policy: Policy): Policy => ({ ...policy, maxHeldRequests: 0 });

export function enter(
  { kind, changes, own }: Contender,
  scenario: Scenario,
): { policy: Policy; controller: Controller } {
  if (own && 'settings' in own) {
    const policy = parsePolicy({});
    const controller = new Incumbent(own.settings, scenario.app.cores);
    return { policy: own.settings.intercepts ? policy : unheld(policy), controller };
  }
  const isHpa = kind === 'hpa' || kind === 'hpa-cpu';
  const asked = withChanges(
    own?.annotations ?? scenario.annotations,
    isHpa ? changes : { ...changes, [`${POLICY_PREFIX}algorithm`]: kind },
  );
  const annotations = kind === 'adaptive' ? asked : withoutObjective(asked);
  // A converted policy may still lack the address of a server, which the model has no use for.
  const { policy, leftOut } = modelledPart(scenario.isConverted ? parseKeys(annotations) : parsePolicy(annotations));
  if (leftOut.length > 0 && !scenario.isConverted) {
    throw new InputError(`simulate models requests and CPU, and not ${leftOut.join(' or ')}`);
  }
  if (isHpa) return { policy, controller: new Hpa(policy, { onCpu: kind === 'hpa-cpu' }) };
  return {
    policy: countsRequests(policy) ? policy : unheld(policy),
    controller: withQueries(createScaler(policy), policy),
  };
}
