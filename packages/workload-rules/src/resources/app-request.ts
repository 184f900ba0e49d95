// What a percentage in cpu-target or memory-target is of.
import { SIDECAR_CONTAINER } from '../injection/layout.ts';
import type { Container, LimitRange, PodSpec } from '../objects.ts';
import { runningContainers } from '../ports.ts';
import { amountsOf } from './quantity.ts';
import { type ComputeResource, hasBudget, podTotal, requirementsOf } from './requirements.ts';

/** In thousandths; or what in the pod has no request. */
export type AppRequest = { amount: number } | { missingIn: string };

const isApp = ({ name }: Container) => name !== SIDECAR_CONTAINER;

/** As the HPA reads a pod's request, but without the sidecar's. */
export function appRequestOf(
  given: PodSpec,
  resource: ComputeResource,
  limitRanges: readonly LimitRange[] = [],
): AppRequest {
  const spec = {
    ...given,
    containers: given.containers.filter(isApp),
    initContainers: given.initContainers?.filter(isApp),
  };
  if (hasBudget(spec)) {
    const amount = podTotal(spec, limitRanges).requests[resource];
    if (amount === undefined) return { missingIn: 'the pod' };
    return { amount: amount + (amountsOf(spec.overhead)[resource] ?? 0) };
  }
  let amount = 0;
  for (const container of runningContainers(spec)) {
    const request = requirementsOf(container, limitRanges).requests[resource];
    if (request === undefined) return { missingIn: `the container ${container.name}` };
    amount += request;
  }
  return { amount };
}

/** In lower case, with no full stop. */
export const missingRequestMessage = (resource: ComputeResource, missingIn: string): string =>
  `${resource}-target is a percentage, but ${missingIn} requests no ${resource}; set its resources.requests.${resource}, or give the target as a quantity such as ${resource === 'cpu' ? '500m' : '512Mi'}`;
