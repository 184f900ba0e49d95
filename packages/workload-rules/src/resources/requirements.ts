// What a pod asks for, as the API server works it out.
import type { Container, LimitRange, PodSpec } from '../objects.ts';
import { runningContainers } from '../ports.ts';
import { type Amounts, amountsOf } from './quantity.ts';

/** The two that settle a pod's QoS class, and that a quota can insist on. */
export const COMPUTE_RESOURCES = ['cpu', 'memory'] as const;
export const SIDES = ['requests', 'limits'] as const;

export type ComputeResource = (typeof COMPUTE_RESOURCES)[number];
export type Side = (typeof SIDES)[number];
export type Requirements = Record<Side, Amounts>;
export type QosClass = 'Guaranteed' | 'Burstable' | 'BestEffort';

export const allContainers = ({ containers, initContainers = [] }: PodSpec): Container[] => [
  ...initContainers,
  ...containers,
];

/** The entries of one type, with the defaults that the API server gives them when they are stored. */
export function boundsOf(limitRanges: readonly LimitRange[], type: 'Container' | 'Pod') {
  return limitRanges.flatMap((limitRange) =>
    (limitRange.spec.limits ?? [])
      .filter((entry) => entry.type === type)
      .map((entry) => {
        const [min, max] = [amountsOf(entry.min), amountsOf(entry.max)];
        const limits = { ...max, ...amountsOf(entry.default) };
        const defaults: Requirements = { limits, requests: { ...min, ...limits, ...amountsOf(entry.defaultRequest) } };
        return { limitRange, min, max, ratio: amountsOf(entry.maxLimitRequestRatio), defaults };
      }),
  );
}

/** A missing request is taken from the container's own limit, and anything still missing from a LimitRange. */
export function requirementsOf(
  { resources }: Pick<Container, 'resources'>,
  limitRanges: readonly LimitRange[],
): Requirements {
  const limits = amountsOf(resources?.limits);
  return boundsOf(limitRanges, 'Container').reduce(
    (known, { defaults }) => ({
      requests: { ...defaults.requests, ...known.requests },
      limits: { ...defaults.limits, ...known.limits },
    }),
    { requests: { ...limits, ...amountsOf(resources?.requests) }, limits },
  );
}

function combine(all: Amounts[], join: (a: number, b: number) => number): Amounts {
  const total: Amounts = {};
  for (const [name, amount = 0] of all.flatMap((amounts) => Object.entries(amounts))) {
    total[name] = join(total[name] ?? 0, amount);
  }
  return total;
}

/** The most that its containers need at one time. An init container runs beside the native sidecars before it. */
export function containersTotal(spec: PodSpec, limitRanges: readonly LimitRange[]): Requirements {
  const { initContainers = [] } = spec;
  const moments = [
    runningContainers(spec),
    ...initContainers.map((container, index) => [
      ...initContainers.slice(0, index).filter(({ restartPolicy }) => restartPolicy === 'Always'),
      container,
    ]),
  ].map((containers) => containers.map((container) => requirementsOf(container, limitRanges)));
  const sum = (all: Amounts[]) => combine(all, (a, b) => a + b);
  const most = (side: Side) =>
    combine(
      moments.map((moment) => sum(moment.map((each) => each[side]))),
      Math.max,
    );
  return { requests: most('requests'), limits: most('limits') };
}

/** The pod has one budget for all its containers. */
export const hasBudget = ({ resources }: PodSpec): boolean =>
  SIDES.some((side) => Object.keys(resources?.[side] ?? {}).length > 0);

/** A budget without a request gets the sum of the containers' own, or else its limit. */
export function budgetOf(spec: PodSpec): Requirements {
  const limits = amountsOf(spec.resources?.limits);
  const implied = Object.keys(limits).length > 0 ? { ...limits, ...containersTotal(spec, []).requests } : {};
  return { limits, requests: { ...implied, ...amountsOf(spec.resources?.requests) } };
}

/** What the pod counts as, to a LimitRange and to a quota. */
export function podTotal(spec: PodSpec, limitRanges: readonly LimitRange[]): Requirements {
  const [total, budget] = [containersTotal(spec, limitRanges), budgetOf(spec)];
  return { requests: { ...total.requests, ...budget.requests }, limits: { ...total.limits, ...budget.limits } };
}

export function qosClassOf(spec: PodSpec, limitRanges: readonly LimitRange[]): QosClass {
  const all = hasBudget(spec) ? [budgetOf(spec)] : allContainers(spec).map((each) => requirementsOf(each, limitRanges));
  const pairs = all.flatMap(({ requests, limits }) => COMPUTE_RESOURCES.map((name) => [requests[name], limits[name]]));
  if (pairs.every(([request, limit]) => !request && !limit)) return 'BestEffort';
  return pairs.every(([request, limit]) => limit && request === limit) ? 'Guaranteed' : 'Burstable';
}
