import type { Situation } from '../algorithm.ts';
import type { Paced } from './pace.ts';
import type { Plan } from './planner.ts';
import type { Workload } from './workload.ts';

/** The numbers behind one recommendation. They are copied because the words are made later, if at all. */
export function findingsOf(workload: Workload, plan: Plan, paced: Paced, { fleet, present, nowMs }: Situation) {
  const { arrivals, serviceTime, capacity, startup, hindsight, pod } = workload;
  return {
    plan,
    paced,
    replicas: fleet.replicas,
    readyPods: fleet.readyReplicas,
    presentRps: present.rps,
    inFlight: present.running + present.queued,
    rps: arrivals.mean,
    slope: workload.trend.slope,
    countedLoad: workload.countedLoad,
    lingering: workload.inFlight.lingering,
    serviceSeconds: serviceTime.seconds,
    congested: serviceTime.congested,
    target: pod.target,
    targetRps: pod.targetRps,
    hasOwnQueues: pod.hasOwnQueues,
    capacityRps: capacity.rps,
    capacityMeasured: capacity.measured,
    carriedRps: capacity.carriedRps,
    baselineSeconds: capacity.baselineSeconds,
    boundByCapacity: pod.podsByCapacity(plan.forecast.rps) > pod.podsByTarget(plan.forecast.rps),
    startupSeconds: startup.seconds,
    startupMeasured: startup.measured,
    overdue: startup.isOverdue(nowMs),
    beat: workload.rhythm.beat,
    margin: hindsight.margin,
    waitedWithoutReserve: hindsight.waitedWithoutReserve,
    isNew: workload.isNew,
    holdSeconds: workload.holdSeconds,
  };
}

export type Findings = ReturnType<typeof findingsOf>;
