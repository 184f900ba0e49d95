// Why the API server would refuse a pod for its resources.
import { type LimitRange, type PodSpec, titleOf } from '../objects.ts';
import { type Amounts, formatQuantity } from './quantity.ts';
import { type Allowances, ceilingsOn } from './quotas.ts';
import {
  allContainers,
  boundsOf,
  budgetOf,
  COMPUTE_RESOURCES,
  containersTotal,
  hasBudget,
  podTotal,
  type Requirements,
  requirementsOf,
} from './requirements.ts';

export interface Objection {
  /** Who asks for what: `LimitRange floor wants at least 100m of cpu for each container`. */
  rule: string;
  /** What breaks it: `tidegate-proxy has a request of 50m and no limit`. */
  fact: string;
  /** The line of a quota, where that is the rule. */
  quotaKey?: string;
}

/** A container, or the whole pod. */
type Claimant = Requirements & { name: string };

function describe({ name, requests, limits }: Claimant, resource: string): string {
  const part = (noun: string, amount?: number) =>
    amount === undefined ? `no ${noun}` : `a ${noun} of ${formatQuantity(amount)}`;
  return `${name} has ${part('request', requests[resource])} and ${part('limit', limits[resource])}`;
}

/** Tries one rule for each resource that it names. */
function broken(
  claimant: Claimant,
  amounts: Amounts,
  rule: (amount: number, resource: string) => string,
  holds: (amount: number, request?: number, limit?: number) => boolean,
): Objection[] {
  return Object.entries(amounts).flatMap(([resource, amount = 0]) =>
    holds(amount, claimant.requests[resource], claimant.limits[resource])
      ? []
      : [{ rule: rule(amount, resource), fact: describe(claimant, resource) }],
  );
}

function outOfRange(claimant: Claimant, limitRanges: readonly LimitRange[], type: 'Container' | 'Pod'): Objection[] {
  return boundsOf(limitRanges, type).flatMap(({ limitRange, min, max, ratio }) => {
    const wants = (what: string) => `${titleOf(limitRange)} wants ${what} for each ${type.toLowerCase()}`;
    return [
      ...broken(
        claimant,
        min,
        (least, resource) => wants(`at least ${formatQuantity(least)} of ${resource}`),
        (least, request = -1, limit = least) => Math.min(request, limit) >= least,
      ),
      ...broken(
        claimant,
        max,
        (most, resource) => wants(`a ${resource} limit of at most ${formatQuantity(most)}`),
        (most, request = 0, limit = Infinity) => Math.max(request, limit) <= most,
      ),
      ...broken(
        claimant,
        ratio,
        (most, resource) => wants(`a ${resource} limit of at most ${most / 1000} times the request`),
        (most, request = 0, limit = 0) => limit > 0 && (limit / request) * 1000 <= most,
      ),
    ];
  });
}

function overBudget(spec: PodSpec, containers: Claimant[], limitRanges: readonly LimitRange[]): Objection[] {
  const budget = budgetOf(spec);
  const allows = (noun: string) => (most: number, resource: string) =>
    `the pod's own resources allow a ${resource} ${noun} of ${formatQuantity(most)}`;
  const sum = { name: 'the sum of its containers', ...containersTotal(spec, limitRanges) };
  return [
    ...broken(sum, budget.requests, allows('request'), (most, request = 0) => request <= most),
    ...containers.flatMap((each) =>
      broken(each, budget.limits, allows('limit'), (most, _, limit = 0) => limit <= most),
    ),
  ];
}

/** A quota on CPU or memory refuses a whole pod if one container does not give its figure. */
function uncountable(spec: PodSpec, containers: Claimant[], allowances: Allowances): Objection[] {
  return ceilingsOn(spec, allowances)
    .filter(({ resource }) => COMPUTE_RESOURCES.some((each) => each === resource))
    .flatMap(({ quota, key, side, resource }) =>
      containers
        .filter((container) => container[side][resource] === undefined)
        .map((container) => ({
          rule: `${titleOf(quota)} wants ${side}.${resource} from each container`,
          fact: describe(container, resource),
          quotaKey: key,
        })),
    );
}

/** Leaves aside how much of a quota is used. */
export function objectionsTo(spec: PodSpec, allowances: Allowances): Objection[] {
  const { limitRanges = [] } = allowances;
  const containers = allContainers(spec).map((each) => ({ name: each.name, ...requirementsOf(each, limitRanges) }));
  return [
    ...containers.flatMap((container) => [
      ...outOfRange(container, limitRanges, 'Container'),
      ...broken(
        container,
        container.limits,
        (_, resource) => `a ${resource} request may not be above its limit, even a LimitRange's default one`,
        (limit, request = 0) => request <= limit,
      ),
    ]),
    ...outOfRange({ name: 'the pod', ...podTotal(spec, limitRanges) }, limitRanges, 'Pod'),
    ...(hasBudget(spec) ? overBudget(spec, containers, limitRanges) : uncountable(spec, containers, allowances)),
  ];
}
