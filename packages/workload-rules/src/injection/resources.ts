// The sidecar's requests and limits. An annotation is obeyed. A default gives way to the pod's QoS class, and to what
// its namespace allows.
import type { Policy } from '@tidegate/core';
import type { Container, PodSpec } from '../objects.ts';
import { CORE, formatQuantity, MEBIBYTE, readQuantity } from '../resources/quantity.ts';
import { type Allowances, ceilingsOn } from '../resources/quotas.ts';
import {
  boundsOf,
  COMPUTE_RESOURCES,
  type ComputeResource,
  hasBudget,
  podTotal,
  qosClassOf,
  SIDES,
  type Side,
} from '../resources/requirements.ts';

/**
 * Where the sidecar must have a limit, it gets a share of the pod's CPU, since its work grows with the app's. With less
 * than `least` it takes seconds to start. `most` is not a whole core, which a static CPU manager would set aside for it.
 */
const CPU_LIMIT = { share: 0.25, least: 0.25 * CORE, most: 0.9 * CORE };
const USUAL_MEMORY_LIMIT = 256 * MEBIBYTE;
/** With less, a little load would have the sidecar killed. It is better that the pod is refused. */
const LEAST_MEMORY_LIMIT = 64 * MEBIBYTE;

/** A request or a limit as the settings have it. */
interface Figure {
  text?: string;
  amount?: number;
  isAnnotated: boolean;
}

type Pair<T> = Record<Side, T>;

export function configuredFigures(settings: Policy, resource: ComputeResource): Pair<Figure> {
  const figure = (bound: string, { text }: { text?: string }): Figure => {
    const key = `sidecar-${resource}-${bound}`;
    const isAnnotated = settings.settings.some((setting) => setting.key === key && setting.origin.endsWith(key));
    return { text, amount: text === undefined ? undefined : readQuantity(text), isAnnotated };
  };
  const [request, limit] =
    resource === 'cpu'
      ? [settings.sidecarCpuRequest, settings.sidecarCpuLimit]
      : [settings.sidecarMemoryRequest, settings.sidecarMemoryLimit];
  return { requests: figure('request', request), limits: figure('limit', limit) };
}

const clamp = (amount: number, least: number, most: number) => Math.min(Math.max(amount, least), most);

/** All that is asked of one resource of the sidecar. */
function demandsOn(resource: ComputeResource, spec: PodSpec, allowances: Allowances) {
  const { limitRanges = [] } = allowances;
  const bounds = boundsOf(limitRanges, 'Container');
  const ratios = bounds.map(({ ratio }) => (ratio[resource] ?? Infinity) / 1000);
  const ratio = qosClassOf(spec, limitRanges) === 'Guaranteed' ? 1 : Math.min(...ratios);
  const isLimitCounted = ceilingsOn(spec, allowances).some(({ key }) => key === `limits.${resource}`);

  const cpuShare = Math.round(CPU_LIMIT.share * (podTotal(spec, limitRanges).limits.cpu ?? 0));
  const ourLimit = resource === 'cpu' ? clamp(cpuShare, CPU_LIMIT.least, CPU_LIMIT.most) : USUAL_MEMORY_LIMIT;
  const theirLimit = bounds.map(({ defaults }) => defaults.limits[resource]).find((limit) => limit !== undefined);
  return {
    least: Math.max(0, ...bounds.map(({ min }) => min[resource] ?? 0)),
    most: Math.min(...bounds.map(({ max }) => max[resource] ?? Infinity)),
    /** The most that the limit may be, for each unit of the request. */
    ratio,
    /** For a sidecar whose settings give none. */
    limit: ratio < Infinity ? ourLimit : (theirLimit ?? (isLimitCounted ? ourLimit : undefined)),
  };
}

type Demands = ReturnType<typeof demandsOn>;

function fittedLimit(resource: ComputeResource, { requests, limits }: Pair<Figure>, demands: Demands) {
  const wanted = limits.amount ?? demands.limit;
  if (limits.isAnnotated || wanted === undefined) return limits.amount;
  const request = requests.amount ?? 0;
  const limit = Math.max(wanted, request, demands.least);
  // Less CPU slows the sidecar, but less memory kills it, so that limit never follows a request down.
  if (resource === 'memory') return Math.min(limit, Math.max(demands.most, LEAST_MEMORY_LIMIT));
  return Math.min(limit, demands.most, requests.isAnnotated && request ? Math.floor(request * demands.ratio) : limit);
}

function fitted(resource: ComputeResource, figures: Pair<Figure>, demands: Demands): Pair<number | undefined> {
  const limit = fittedLimit(resource, figures, demands);
  const { amount: request, isAnnotated } = figures.requests;
  if (isAnnotated || request === undefined) return { requests: request, limits: limit };
  const step = resource === 'cpu' ? 1 : MEBIBYTE;
  const forRatio = Math.ceil((limit ?? 0) / demands.ratio / step) * step;
  return { requests: clamp(request, Math.max(demands.least, forRatio), limit ?? Infinity), limits: limit };
}

/** @param spec Without its sidecar. */
export function sidecarResources(settings: Policy, spec: PodSpec, allowances: Allowances): Container['resources'] {
  // Any figure would end BestEffort, and could exceed a budget.
  const takesDefaults = !hasBudget(spec) && qosClassOf(spec, allowances.limitRanges ?? []) !== 'BestEffort';
  const resources: Partial<Pair<Record<string, string>>> = {};
  for (const resource of COMPUTE_RESOURCES) {
    const figures = configuredFigures(settings, resource);
    const amounts = fitted(resource, figures, demandsOn(resource, spec, allowances));
    for (const side of SIDES) {
      const [figure, amount] = [figures[side], amounts[side]];
      if (amount === undefined || !(takesDefaults || figure.isAnnotated)) continue;
      const text = (amount === figure.amount && figure.text) || formatQuantity(amount);
      resources[side] = { ...resources[side], [resource]: text };
    }
  }
  return resources;
}
