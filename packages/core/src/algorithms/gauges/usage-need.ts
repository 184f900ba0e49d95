// The HPA's arithmetic for CPU and memory, with its rounding, so that both give the same pods for the same figures.
import { count, figure } from '@tidegate/base';
import type { Usage } from '../../ledger/stat.ts';
import type { ResourceTarget } from '../../policy/signal-keys.ts';
import type { Resource } from '../../policy/signals.ts';
import { type Need, TOLERANCE } from './gauge.ts';

/** The HPA counts in whole thousandths. */
const thousandths = (amount: number): number => Math.round(amount * 1000);

/** Some pods, and what they use and request together, in thousandths. */
interface Group {
  pods: number;
  used: number;
  requested: number;
}

/** In whole percent of the requests, or in whole thousandths for each pod. */
const meanOf = ({ pods, used, requested }: Group, { isPercentage }: ResourceTarget): number =>
  Math.floor(isPercentage ? (used * 100) / requested : used / pods);

const ratioOf = (group: Group, target: ResourceTarget): number =>
  meanOf(group, target) / (target.isPercentage ? target.amount : thousandths(target.amount));

const isNear = (ratio: number): boolean => 1 - TOLERANCE <= ratio && ratio <= 1 + TOLERANCE;

/** The measured pods, with the others taken at whatever speaks most against a change. */
function cautiously(measured: Group, usage: Usage, target: ResourceTarget, isRising: boolean): Group {
  const missingRequested = thousandths(usage.missingRequested);
  const pods = measured.pods + usage.missingPods;
  const requested = measured.requested + missingRequested;
  if (isRising) {
    return { ...measured, pods: pods + usage.unreadyPods, requested: requested + thousandths(usage.unreadyRequested) };
  }
  const fullPod = target.isPercentage
    ? (missingRequested * Math.max(100, target.amount)) / 100 / usage.missingPods
    : thousandths(target.amount);
  return { pods, requested, used: measured.used + usage.missingPods * Math.floor(fullPod) };
}

function describeAmount(amount: number, resource: Resource): string {
  return resource === 'cpu' ? `${figure(Math.round(amount * 1000))}m` : `${figure(Math.round(amount / 2 ** 20))}Mi`;
}

/** At least one pod must be measured, and for a percentage it must have requests. */
export function needForUsage(usage: Usage, resource: Resource, target: ResourceTarget, replicas: number): Need {
  const { used, measuredPods, measuredRequested, missingPods, unreadyPods } = usage;
  const measured = { pods: measuredPods, used: thousandths(used), requested: thousandths(measuredRequested) };
  const first = ratioOf(measured, target);
  const isRising = first > 1;
  const others = first === 1 ? 0 : missingPods + (isRising ? unreadyPods : 0);
  const counted = others > 0 ? cautiously(measured, usage, target, isRising) : measured;
  const ratio = ratioOf(counted, target);
  const proposed = Math.ceil(ratio * counted.pods);
  const isTurned = others > 0 && (isRising ? ratio < 1 || proposed < replicas : ratio > 1 || proposed > replicas);
  const keeps = isNear(ratio) || isTurned;

  const describeMean = (mean: number) => (target.isPercentage ? `${mean}%` : describeAmount(mean / 1000, resource));
  const describeLoad = () =>
    `${resource === 'cpu' ? 'CPU' : 'memory'} is at ${describeMean(meanOf(measured, target))} ` +
    `${target.isPercentage ? 'of the requests of' : 'on average in'} ${count(measuredPods, 'pod')}`;
  function describe(): string {
    const assumed = `, or ${describeMean(meanOf(counted, target))} with ${others} more taken as ${isRising ? 'idle' : 'full'}`;
    const aim = target.isPercentage ? `${target.amount}%` : describeAmount(target.amount, resource);
    const outcome = isNear(ratio)
      ? `is within 10% of the target of ${aim}`
      : `for a target of ${aim} ${keeps ? 'is no ground for a change' : `needs ${count(proposed, 'pod')}`}`;
    return `${describeLoad()}${others > 0 ? assumed : ''}, which ${outcome}`;
  }
  return {
    replicas: keeps ? replicas : proposed,
    load: used,
    target: target.isPercentage ? (measuredRequested * target.amount) / 100 / measuredPods : target.amount,
    describeLoad,
    describe,
  };
}
