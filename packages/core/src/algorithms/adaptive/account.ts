import { count, figure, formatDuration, percent, SECOND_MS } from '@tidegate/base';
import type { Policy } from '../../policy/policy.ts';
import type { Account } from '../algorithm.ts';
import { describeLoad } from '../words.ts';
import { drainSeconds } from './backlog.ts';
import type { Findings } from './findings.ts';
import { wholePods } from './numbers.ts';
import { describeBudget, describeObjective, hintFor } from './objective/account.ts';
import type { Claims } from './planner.ts';
import { CAPACITY_UTILIZATION, CAUTIOUS_UTILIZATION } from './pod-model.ts';
import { CLAIMS, countedPodsOf, FAINT_RPS, isCounted, isFaint, winnerOf } from './reason.ts';

/** A target is far from a pod's capacity when it is this many times too high. */
const FAR = 2;
/** Past this many times the present load, a hint at what would add a pod is of no use. */
const FARTHEST_HINT = 3;
/** A share under this would be written as 0%. */
const FAINT_SHARE = 0.001;

const time = (seconds: number) =>
  seconds < 0.01 ? `${figure(seconds * SECOND_MS)}ms` : formatDuration(seconds * SECOND_MS);
const rounded = (amount: number) => (amount < 10 ? amount : Math.round(amount));
const whole = (amount: number) => figure(rounded(amount));
const rate = (rps: number) => `${count(rounded(rps), 'request')} a second`;
const stated = (texts: (string | false | undefined)[]) => texts.filter((text) => typeof text === 'string');

function describeArrivals({ plan, rps, slope, beat }: Findings): string {
  const forecast = rate(plan.forecast.rps);
  if (plan.forecast.source === 'trend') {
    return `arrivals are ${whole(rps)} a second and rising by ${figure(slope)} each second, so by the time that a new pod is ready, ${forecast}`;
  }
  if (plan.forecast.source === 'rhythm' && beat) {
    return `a burst comes every ${time(Math.round(beat.periodSeconds))} and is due, and ${forecast}`;
  }
  return forecast;
}

/** A sum that a reader can check: load, headroom, what a pod takes, pods. */
function describeNeed(findings: Findings, policy: Policy): string {
  const { plan, serviceSeconds, capacityRps, objectiveRps, target, countedLoad } = findings;
  const { rps } = plan.forecast;
  const sum = (load: number, podLoad: number, pods: number, perPod = `a target of ${figure(target)}`) => {
    const headroom = Math.round(100 * ((pods * podLoad) / load - 1));
    const room = pods > 1 && headroom > 0 ? ` with ${figure(headroom)}% headroom` : '';
    return `needs ${count(wholePods(pods), 'pod')} at ${perPod}${room}`;
  };
  if (isCounted(findings)) {
    const stalled = `, but requests are piling up in the app, so ${wholePods(plan.mostCountedPods)} are tried first`;
    const isStalled = wholePods(plan.mostCountedPods) < wholePods(plan.countedPods);
    return `${describeLoad(countedLoad, policy)} ${sum(countedLoad, target, plan.countedPods)}${isStalled ? stalled : ''}`;
  }
  if (findings.boundByObjective && objectiveRps) {
    return `${describeArrivals(findings)} ${sum(rps, objectiveRps, plan.forecast.pods, `a learned ${figure(objectiveRps)} each`)}`;
  }
  if (plan.forecast.source === 'crowd' && serviceSeconds) {
    const clients = rps * serviceSeconds;
    return `${whole(clients)} in flight, from clients that each wait for their reply, ${sum(clients, target, plan.forecast.pods)}`;
  }
  const arrivals = describeArrivals(findings);
  if (findings.boundByCapacity && capacityRps) {
    return `${arrivals} ${sum(rps, capacityRps, plan.forecast.pods, `a capacity of about ${whole(capacityRps)} each`)}`;
  }
  if (policy.metric === 'rps' || !serviceSeconds) return `${arrivals} ${sum(rps, target, plan.forecast.pods)}`;
  const offered = rps * serviceSeconds;
  return `${arrivals} × ${time(serviceSeconds)} = ${figure(offered)} in flight ${sum(offered, target, plan.forecast.pods)}`;
}

function describeSteady(findings: Findings, policy: Policy): string {
  const { plan, holdSeconds } = findings;
  const needed = wholePods(Math.max(plan.forecast.pods, countedPodsOf(findings)));
  const need = isFaint(findings)
    ? `there was a request within the last ${formatDuration(policy.windowMs)}`
    : describeNeed(findings, policy);
  if (plan.claims.steady <= Math.max(needed, 1)) return need;
  const kept = `${need}; the fleet is sized for ${plan.claims.steady}`;
  return wholePods(plan.heldPods) >= plan.claims.steady
    ? `${kept}, since that many were needed within the last ${time(holdSeconds)}`
    : `${kept}, so that none has to start again after a small rise`;
}

function describeBacklog(findings: Findings): string {
  const { plan, rps, targetRps } = findings;
  const pods = count(plan.claims.backlog, 'pod');
  if (plan.waiting < 1) return `requests were waiting a moment ago, which called for ${pods}`;
  const waiting = `${count(Math.round(plan.waiting), 'request')} waiting`;
  if (!targetRps)
    return `${waiting}, and none has completed to show how long they take: ${pods} first, and more if needed`;
  const arrivals = rps >= FAINT_RPS ? ` on top of ${rate(rps)}` : '';
  return `${waiting}${arrivals}: ${pods}, aiming to clear them within ${time(drainSeconds(findings.startupSeconds))} of being ready`;
}

function describeReserve({ plan, burstsRecur, waitedWithoutReserve }: Findings): string {
  const cause = burstsRecur || plan.idle ? 'bursts keep coming' : 'load has lately risen';
  const gain = `; without it ${percent(waitedWithoutReserve)} of recent requests would have waited`;
  return `${cause} faster than pods start, so the reserve is ${count(plan.claims.reserve, 'pod')}${waitedWithoutReserve >= FAINT_SHARE ? gain : ''}`;
}

function describeClaim(claim: keyof Claims, findings: Findings, policy: Policy): string {
  const pods = count(findings.plan.claims[claim], 'pod');
  const { surge } = findings.plan;
  switch (claim) {
    case 'steady':
      return describeSteady(findings, policy);
    case 'surge':
      return surge.rps > 0
        ? `arrivals have just jumped to ${rate(surge.rps)}, which needs ${pods}`
        : `the pods have just had ${count(Math.ceil(surge.running), 'request')} running, which needs ${pods}`;
    case 'backlog':
      return describeBacklog(findings);
    case 'reserve':
      return describeReserve(findings);
    case 'trouble':
      return findings.isLosing
        ? `requests are failing or being given up, so the fleet keeps its ${pods}`
        : `new pods are still warming up, so the fleet keeps its ${pods}`;
    case 'descent':
      return findings.carriedRps > 0
        ? `no pod has yet been seen to carry more than ${rate(findings.carriedRps)}, so no fewer than ${pods} can be tried now`
        : `it is not yet known what a pod can carry, so no fewer than ${pods} can be tried now`;
  }
}

function describeResult({ usefulPods, usefulRps, triedPods, triedRps }: NonNullable<Findings['experiment']>): string {
  return `more pods do not help: ${triedPods} completed ${rate(triedRps)}, where ${usefulPods} had completed ${whole(usefulRps)}`;
}

/** The largest claim, and what holds the recommendation under it. */
function describeLimited(claim: string, { plan, experiment }: Findings): string {
  const pods = count(plan.pods, 'pod');
  if (plan.limit === 'in-flight') {
    return `${claim}, but with no more than about ${figure(Math.max(1, Math.round(plan.mostInFlight)))} in flight lately, only ${pods} can be of use`;
  }
  if (!experiment) return `${claim}, but the app has slowed, so ${pods} must first show that more pods help`;
  const { retryInSeconds } = experiment;
  const next =
    retryInSeconds > 0
      ? `the most is ${pods}, and more are tried in ${time(retryInSeconds)}`
      : `a fleet of ${pods} is being tried`;
  return `${describeResult(experiment)}; ${next}`;
}

function describeFailures({ failedShare, retriesRps }: Findings): string {
  const retries = retriesRps >= 1 ? `, except ${whole(retriesRps)} a second that are taken for retries` : '';
  return `${percent(failedShare)} of requests fail, and count at the time that a good one takes${retries}`;
}

function describePace({ paced }: Findings, policy: Policy): string | undefined {
  const pods = count(paced.replicas, 'pod');
  switch (paced.rule) {
    case 'activation-scale':
      return `activation-scale is ${policy.activationScale}`;
    case 'scale-up-rate':
      return `max-scale-up-rate ${figure(policy.maxScaleUpRate)} allows ${pods} for now`;
    case 'scale-down-rate':
      return `max-scale-down-rate ${figure(policy.maxScaleDownRate)} keeps ${pods} for now`;
    case 'scale-down-delay':
      return `the scale-down-delay of ${formatDuration(policy.scaleDownDelayMs)} keeps ${pods}`;
    default:
      return undefined;
  }
}

function describeHeadroom(findings: Findings, policy: Policy): string {
  const { isNew, hasOwnQueues, lingering, objective } = findings;
  const { targetUtilizationPercentage: utilization } = policy;
  if (objective && findings.boundByObjective && !isCounted(findings)) return describeBudget(objective);
  if (utilization) return `pods are kept ${figure(utilization)}% full, by target-utilization-percentage`;
  const cautious = `pods are kept ${percent(CAUTIOUS_UTILIZATION)} full`;
  if (isCounted(findings)) {
    if (isNew) return `${cautious} until this load has been watched for ${formatDuration(policy.windowMs)}`;
    return lingering > 0
      ? `completions do not account for ${figure(lingering)} of the requests in flight, and for those ${cautious}`
      : 'more requests are in flight than the arrivals suggest, so they are counted';
  }
  return stated([
    'headroom for chance grows with the square root of the load',
    hasOwnQueues && 'each pod keeps slots free, since it has a queue of its own',
  ]).join('; ');
}

function describeLearnedTarget({ objective, objectiveRps }: Findings, policy: Policy): string | undefined {
  if (!objectiveRps || !objective?.learnedTarget) return undefined;
  const target =
    policy.metric === 'rps' ? '' : `, which is a target of ${describeLoad(objective.learnedTarget, policy)}`;
  return `a pod has been found to carry ${rate(objectiveRps)} within the objective${target}`;
}

function describeLearned(findings: Findings, policy: Policy): (string | false | undefined)[] {
  const { serviceSeconds, capacityRps, beat, objective } = findings;
  const evidence = findings.capacityMeasured
    ? 'as measured when pods were overrun'
    : 'judging by how its latency rises';
  return [
    serviceSeconds
      ? `a request takes ${time(serviceSeconds)} at the app`
      : 'no request has completed, so their length is unknown',
    findings.healthySeconds !== undefined &&
      `the app has slowed: a request took ${time(findings.healthySeconds)} when it was healthy`,
    findings.coldRatio !== undefined && `new pods take ${whole(findings.coldRatio)} times as long as the others`,
    findings.failedShare === 0 &&
      findings.retriesRps >= 1 &&
      `the arrivals leave out ${rate(findings.retriesRps)}, taken for retries`,
    findings.congested && 'requests are queueing inside the app, and that waiting is not counted as work',
    capacityRps !== undefined &&
      `a pod can complete about ${rate(capacityRps)}, ${evidence}, and is given at most ${percent(CAPACITY_UTILIZATION)} of that`,
    objective && describeObjective(objective),
    describeLearnedTarget(findings, policy),
    `a pod ${findings.startupMeasured ? 'takes' : 'is assumed to take'} ${time(findings.startupSeconds)} to start`,
    beat &&
      `a burst of ${rate(beat.rps)} comes every ${time(Math.round(beat.periodSeconds))} and lasts ${time(Math.round(beat.lengthSeconds))}`,
  ];
}

function suggestTarget(
  { capacityRps, baselineSeconds, serviceSeconds, target }: Findings,
  policy: Policy,
): string | undefined {
  const seconds = baselineSeconds || serviceSeconds;
  if (!capacityRps || !seconds) return undefined;
  const full = policy.metric === 'rps' ? capacityRps : capacityRps * seconds;
  if (target < FAR * full) return undefined;
  const round = (load: number) => Number((load * CAPACITY_UTILIZATION).toPrecision(2));
  const instead = policy.metric === 'rps' ? '' : `, or metric rps with a target of ${round(capacityRps)},`;
  return `a pod is full at about ${describeLoad(Number(full.toPrecision(2)), policy)}, far below the target of ${figure(target)}: a target of ${round(full)}${instead} would add pods in time without that having to be learned`;
}

function hintsFor(findings: Findings, policy: Policy): (string | false | undefined)[] {
  const { plan, paced } = findings;
  const window = formatDuration(policy.windowMs);
  if (paced.replicas === 0) return ['the first request starts a pod'];
  const winner = winnerOf(findings);
  // Headroom grows more slowly than load, so this is a little low for small fleets.
  const growth = plan.pods / Math.max(plan.forecast.pods, countedPodsOf(findings));
  const more = isCounted(findings)
    ? describeLoad(rounded(findings.countedLoad * growth), policy)
    : rate(plan.forecast.rps * growth);
  return [
    findings.overdue && 'see why the pods that were asked for are not becoming ready',
    findings.experiment && 'look for what all pods share and is now full, such as a database',
    findings.failedShare > 0 && "see the app's errors; more pods will not end them",
    findings.objective ? hintFor(findings.objective) : suggestTarget(findings, policy),
    winner === 'steady' && growth < FARTHEST_HINT && !plan.limit && `more than about ${more} adds a pod`,
    winner === 'reserve' && 'pods that start sooner, or a shorter window, would make the reserve smaller or briefer',
    winner === 'backlog' && findings.readyPods === 0 && 'a min-scale of 1 or more would keep a pod ready',
    paced.replicas === 1 && `${window} with no request removes the last pod`,
  ];
}

export function accountFor(findings: Findings, policy: Policy): Account {
  const { plan, replicas, readyPods } = findings;
  const idle = `no request for ${formatDuration(policy.windowMs)}`;
  const winner = winnerOf(findings);
  const pace = describePace(findings, policy);
  const stuck =
    findings.overdue &&
    `${replicas - readyPods} of ${count(replicas, 'pod')} ${replicas - readyPods === 1 ? 'is' : 'are'} not starting`;
  const claim = plan.pods === 0 ? idle : describeClaim(winner, findings, policy);
  const limited = plan.limit && describeLimited(claim, findings);
  const why = plan.idle && plan.pods > 0 ? `${idle}, but ${claim}` : (limited ?? claim);
  const failures = findings.failedShare > 0 && !plan.idle && describeFailures(findings);

  const objective = findings.objective && !plan.idle && describeObjective(findings.objective);

  const others = CLAIMS.filter(
    (each) => each !== 'steady' && (each === winner || (each !== 'descent' && plan.claims[each] > plan.claims.steady)),
  );
  const working = plan.idle
    ? [why]
    : [
        describeHeadroom(findings, policy),
        describeSteady(findings, policy),
        ...others.map((each) => describeClaim(each, findings, policy)),
        limited,
      ];
  return {
    summary: stated([failures, objective, pace ? `${why}, but ${pace}` : why, stuck]).join('; '),
    steps: stated([...describeLearned(findings, policy), failures, ...working, stuck, pace]),
    hints: stated(hintsFor(findings, policy)),
  };
}
