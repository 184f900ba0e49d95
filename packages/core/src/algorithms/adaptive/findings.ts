import { SECOND_MS } from '@tidegate/base';
import type { Situation } from '../algorithm.ts';
import type { Paced } from './pace.ts';
import type { Plan } from './planner.ts';
import type { Workload } from './workload.ts';

/** The numbers behind one recommendation. They are copied because the words are made later, if at all. */
export function findingsOf(workload: Workload, plan: Plan, paced: Paced, { fleet, nowMs, failedShare = 0 }: Situation) {
  const { arrivals, serviceTime, capacity, startup, hindsight, pod, memories } = workload;
  return {
    plan,
    paced,
    replicas: fleet.replicas,
    readyPods: fleet.readyReplicas,
    failedShare,
    retriesRps: workload.retries.rps,
    isLosing: workload.slowdown.isLosing,
    healthySeconds: workload.slowdown.isActive ? workload.slowdown.seconds : undefined,
    coldRatio: workload.warmUp.isUnderWay ? workload.warmUp.ratio : undefined,
    experiment: workload.experiment.result,
    rps: arrivals.mean,
    slope: workload.trend.slope,
    countedLoad: workload.countedLoad,
    lingering: workload.inFlight.lingering,
    serviceSeconds: serviceTime.seconds,
    congested: serviceTime.congested,
    target: pod.target,
    targetRps: pod.targetRps,
    hasOwnQueues: pod.hasOwnQueues,
    objective: workload.objectiveAt(Math.floor(nowMs / SECOND_MS)),
    objectiveRps: workload.objective?.target?.podRps,
    boundByObjective:
      workload.objective?.target !== undefined && plan.forecast.pods > pod.podsByTarget(plan.forecast.rps),
    capacityRps: pod.capacityRps,
    capacityMeasured: capacity.measured,
    carriedRps: capacity.carriedRps,
    baselineSeconds: capacity.baselineSeconds,
    boundByCapacity:
      plan.forecast.source !== 'crowd' && pod.podsByCapacity(plan.forecast.rps) > pod.podsByTarget(plan.forecast.rps),
    startupSeconds: startup.seconds,
    startupMeasured: startup.measured,
    overdue: startup.isOverdue(nowMs),
    beat: workload.rhythm.beat,
    waitedWithoutReserve: hindsight.waitedWithoutReserve,
    burstsRecur: workload.rhythm.hasRecurredSince(nowMs / SECOND_MS - memories.recurrenceSeconds),
    isNew: workload.isNew,
    holdSeconds: memories.holdSeconds,
  };
}

export type Findings = ReturnType<typeof findingsOf>;
