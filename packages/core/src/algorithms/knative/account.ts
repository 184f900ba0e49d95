import { count, figure, formatDuration, SECOND_MS } from '@tidegate/base';
import type { Reason } from '../../decision.ts';
import type { Policy } from '../../policy/policy.ts';
import { podTotal } from '../../policy/targets.ts';
import type { Account } from '../algorithm.ts';
import { describeLoad } from '../words.ts';
import { DEFAULT_UTILIZATION_PERCENTAGE, type KnativeStep, panicWindowSeconds, podTarget } from './step.ts';

type KnativeReason = Extract<
  Reason,
  'scale-down-delay' | 'scale-up-rate' | 'scale-down-rate' | 'activation-scale' | 'panic' | 'idle' | 'load'
>;

export function reasonFor(step: KnativeStep, policy: Policy): KnativeReason {
  const { replicas, undelayed, stablePods, panicPods } = step;
  const panicking = step.panicAtMs > -Infinity;
  if (replicas > undelayed) return 'scale-down-delay';
  if (replicas < (panicking ? Math.max(stablePods, panicPods) : stablePods)) return 'scale-up-rate';
  if (replicas === stablePods) return replicas === 0 ? 'idle' : 'load';
  if (stablePods > 0 && replicas === policy.activationScale) return 'activation-scale';
  return panicking ? 'panic' : 'scale-down-rate';
}

export function accountFor(step: KnativeStep, policy: Policy): Account {
  const { ready, stablePods, panicPods, replicas } = step;
  const target = podTarget(policy);
  const window = formatDuration(policy.windowMs);
  const need = (load: number, over: string, pods: number) =>
    `${describeLoad(load, policy)} over ${over} ÷ ${figure(target)} a pod needs ${count(pods, 'pod')}`;
  const stable = need(policy.metric === 'rps' ? step.rps : step.concurrency, window, stablePods);
  const recent = need(step.panicLoad, `${panicWindowSeconds(policy)}s`, panicPods);
  const panicking = step.panicAtMs > -Infinity;
  const panicLeft = panicking && formatDuration(Math.max(0, step.panicAtMs + policy.windowMs - step.atMs));
  const readyPods = count(ready, 'ready pod');

  const summaries: Record<KnativeReason, string> = {
    idle: `no request for ${formatDuration(step.seenSeconds * SECOND_MS)}`,
    load: stable,
    panic:
      replicas === panicPods ? `in panic, ${recent}` : `${stable}, but a panic keeps ${replicas} for ${panicLeft} more`,
    'activation-scale': `${stable}, and activation-scale is ${policy.activationScale}`,
    'scale-up-rate': `${panicking ? recent : stable}, but max-scale-up-rate allows ${figure(policy.maxScaleUpRate)} × ${readyPods}`,
    'scale-down-rate': `${stable}, but max-scale-down-rate keeps ${readyPods} ÷ ${figure(policy.maxScaleDownRate)}`,
    'scale-down-delay': `${stable}, but ${replicas} were needed within the scale-down-delay of ${formatDuration(policy.scaleDownDelayMs)}`,
  };
  const reason = reasonFor(step, policy);
  const utilization = policy.targetUtilizationPercentage ?? DEFAULT_UTILIZATION_PERCENTAGE;
  const threshold = `${figure(policy.panicThresholdPercentage)}% of ${readyPods}`;

  const steps = [
    `a pod's target is ${figure(podTotal(policy))} × ${figure(utilization)}% = ${describeLoad(target, policy)}`,
    `stable window: ${stable}`,
    `panic window: ${recent}; ${panicking ? `in panic, so no pod is removed for ${panicLeft}` : `a panic starts at ${threshold}`}`,
  ];
  if (reason !== 'load' && reason !== 'idle') steps.push(summaries[reason]);

  const hints = [
    replicas === 0
      ? 'the first request starts a pod'
      : `an average above ${describeLoad(replicas * target, policy)} adds a pod`,
  ];
  if (replicas > 1) hints.push(`an average of ${figure((replicas - 1) * target)} or less removes one`);
  if (replicas === 1) hints.push(`${window} with no request removes the last pod`);
  return { summary: summaries[reason], steps, hints };
}
