import { SECOND_MS } from '@tidegate/base';
import type { Policy } from '../../policy/policy.ts';
import { podTotal } from '../../policy/targets.ts';

/** Knative decides this often, and its rate limits are for each such step. */
export const TICK_MS = 2000;

export const DEFAULT_UTILIZATION_PERCENTAGE = 70;

/** The working of one step. It stands until the next, and explains it. */
export type KnativeStep = Record<
  | 'atMs'
  | 'ready'
  | 'concurrency'
  | 'rps'
  | 'panicLoad'
  | 'stablePods'
  | 'panicPods'
  | 'panicAtMs'
  | 'undelayed'
  | 'replicas'
  | 'seenSeconds',
  number
>;

/** No epsilon, as in Knative: a limit of 3 gives 2.0999999999999996, so a load of 2.1 asks for 2 pods. */
export function podTarget(policy: Policy): number {
  const utilization = (policy.targetUtilizationPercentage ?? DEFAULT_UTILIZATION_PERCENTAGE) / 100;
  return Math.max(0.01, podTotal(policy) * utilization);
}

export function panicWindowSeconds({ windowMs, panicWindowPercentage }: Policy): number {
  return Math.max(1, Math.round((windowMs * panicWindowPercentage) / 100 / SECOND_MS));
}

/** What a step's answer depends on, besides load and pods. */
export function settingsOf(policy: Policy): number[] {
  const { metric, windowMs, activationScale, maxScaleUpRate, maxScaleDownRate, scaleDownDelayMs } = policy;
  const limits = [activationScale, maxScaleUpRate, maxScaleDownRate, scaleDownDelayMs];
  return [+(metric === 'rps'), podTarget(policy), windowMs, panicWindowSeconds(policy), ...limits];
}

/** The rate limits, which follow the ready pods, and then the activation scale, which overrides them. */
export function limitPods(pods: number, ready: number, policy: Policy): number {
  const fewest = Math.floor(ready / policy.maxScaleDownRate);
  const limited = Math.min(Math.max(pods, fewest), Math.ceil(policy.maxScaleUpRate * ready));
  return pods > 0 ? Math.max(limited, policy.activationScale) : limited;
}
