import { count, figure, formatDuration, percent, SECOND_MS } from '@tidegate/base';
import type { Reason } from '../../decision.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Account } from '../algorithm.ts';
import { drainSeconds } from './backlog.ts';
import type { Findings } from './findings.ts';
import { wholePods } from './numbers.ts';
import type { Claims } from './planner.ts';
import { CAPACITY_UTILIZATION, CAUTIOUS_UTILIZATION } from './pod-model.ts';

/** A target is far from a pod's capacity when it is this many times too high. */
const FAR = 2;

/** Of equal claims, the first is named. */
const CLAIMS = ['steady', 'surge', 'backlog', 'reserve', 'descent'] as const;

const CLAIM_REASONS: Record<keyof Claims, Reason> = {
  steady: 'load',
  surge: 'surge',
  backlog: 'backlog',
  reserve: 'recurring-burst',
  descent: 'load',
};

const time = (seconds: number) =>
  seconds < 0.01 ? `${figure(seconds * SECOND_MS)}ms` : formatDuration(seconds * SECOND_MS);
const whole = (amount: number) => figure(amount < 10 ? amount : Math.round(amount));
const rate = (rps: number) => `${count(rps < 10 ? rps : Math.round(rps), 'request')} a second`;
const stated = (texts: (string | false | undefined)[]) => texts.filter((text) => typeof text === 'string');
const unitOf = ({ metric }: Policy) => (metric === 'rps' ? 'requests a second' : 'in flight');

const winnerOf = ({ plan }: Findings) => CLAIMS.find((claim) => plan.claims[claim] === plan.pods) ?? 'steady';

export function reasonFor(findings: Findings): Reason {
  const { plan, paced } = findings;
  if (paced.rule) return paced.rule;
  if (plan.pods === 0) return 'idle';
  if (findings.overdue && plan.pods > findings.readyPods) return 'pods-not-starting';
  if (plan.forecast.source === 'rhythm' && plan.claims.steady === plan.pods) return 'recurring-burst';
  const winner = winnerOf(findings);
  if (findings.replicas === 0 && winner !== 'reserve') return 'wake';
  if (winner !== 'steady') return CLAIM_REASONS[winner];
  if (isCounted(findings)) return 'load';
  if (plan.forecast.source === 'trend') return 'trend';
  return findings.boundByCapacity && plan.pods > 1 ? 'congestion' : 'load';
}

/** The count of requests asks for more pods than the forecast does. */
const isCounted = ({ plan }: Findings) => wholePods(plan.countedPods) > wholePods(plan.forecastPods);

function describeArrivals({ plan, rps, slope, beat }: Findings): string {
  const forecast = rate(plan.forecast.rps);
  if (plan.forecast.source === 'trend') {
    return `arrivals are rising from ${whole(rps)} by ${figure(slope)} each second, and the ${forecast} due by the time a new pod is ready`;
  }
  if (plan.forecast.source === 'rhythm' && beat) {
    return `a burst comes every ${time(Math.round(beat.periodSeconds))} and is due, and ${forecast}`;
  }
  return forecast;
}

/** A sum that a reader can check: load, headroom, what a pod takes, pods. */
function describeNeed(findings: Findings, policy: Policy): string {
  const { plan, serviceSeconds, capacityRps, target, countedLoad } = findings;
  const { rps } = plan.forecast;
  const sum = (load: number, podLoad: number, pods: number, perPod = `a target of ${figure(target)}`) => {
    const headroom = Math.round(100 * ((pods * podLoad) / load - 1));
    const room = pods > 1 && headroom > 0 ? ` with ${figure(headroom)}% headroom` : '';
    return `needs ${count(wholePods(pods), 'pod')} at ${perPod}${room}`;
  };
  if (isCounted(findings)) {
    return `${figure(countedLoad)} ${unitOf(policy)} ${sum(countedLoad, target, plan.countedPods)}`;
  }
  const arrivals = describeArrivals(findings);
  if (findings.boundByCapacity && capacityRps) {
    return `${arrivals} ${sum(rps, capacityRps, plan.forecastPods, `a capacity of about ${whole(capacityRps)} each`)}`;
  }
  if (policy.metric === 'rps' || !serviceSeconds) return `${arrivals} ${sum(rps, target, plan.forecastPods)}`;
  const offered = rps * serviceSeconds;
  return `${arrivals} × ${time(serviceSeconds)} = ${figure(offered)} in flight ${sum(offered, target, plan.forecastPods)}`;
}

function describeSteady(findings: Findings, policy: Policy): string {
  const { plan, holdSeconds } = findings;
  const needed = wholePods(Math.max(plan.forecastPods, plan.countedPods));
  const isFaint = needed === 0 || (plan.forecast.rps < 0.001 && !isCounted(findings));
  const need = isFaint
    ? `there was a request within the last ${formatDuration(policy.windowMs)}`
    : describeNeed(findings, policy);
  if (plan.claims.steady <= Math.max(needed, 1)) return need;
  return wholePods(plan.heldPods) > needed
    ? `${need}; ${plan.claims.steady} were needed within the last ${time(holdSeconds)}`
    : `${need}; that is too near ${plan.claims.steady} for a pod to go`;
}

function describeBacklog(findings: Findings): string {
  const { plan, rps, targetRps } = findings;
  const pods = count(plan.claims.backlog, 'pod');
  if (plan.waiting === 0) return `a backlog that has only just cleared asked for ${pods}`;
  const waiting = `${count(Math.round(plan.waiting), 'request')} waiting`;
  if (plan.queueStands)
    return `${waiting} in a queue that neither grows nor drains, as when clients wait for each reply: ${pods}, and more if needed`;
  if (!targetRps)
    return `${waiting}, and none has completed to show how long they take: ${pods} first, and more if needed`;
  return `${waiting} on top of ${rate(rps)}: ${pods}, aiming to clear them within ${time(drainSeconds(findings.startupSeconds))} of being ready`;
}

function describeClaim(claim: keyof Claims, findings: Findings, policy: Policy): string {
  const pods = count(findings.plan.claims[claim], 'pod');
  switch (claim) {
    case 'steady':
      return describeSteady(findings, policy);
    case 'surge':
      return `load has just jumped, to ${rate(findings.presentRps)} and ${figure(findings.inFlight)} in flight, which needs ${pods}`;
    case 'backlog':
      return describeBacklog(findings);
    case 'reserve':
      return `bursts have come faster than pods start, so the reserve is ${pods}; without it ${percent(findings.waitedWithoutReserve)} of recent requests would have waited`;
    case 'descent':
      return findings.carriedRps > 0
        ? `no pod has yet been seen to carry more than ${rate(findings.carriedRps)}, so the next step down is to ${pods}`
        : `the fleet stays at ${pods} until it is known what a pod can carry`;
  }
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
  const { margin, isNew, hasOwnQueues, lingering } = findings;
  const { targetUtilizationPercentage: utilization } = policy;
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
    margin > 0 && `${percent(margin)} is added for errors in the forecast`,
    hasOwnQueues && 'each pod keeps slots free, since it has a queue of its own',
  ]).join('; ');
}

function describeLearned(findings: Findings): (string | false | undefined)[] {
  const { serviceSeconds, capacityRps, beat } = findings;
  const evidence = findings.capacityMeasured
    ? 'as measured when pods were overrun'
    : 'judging by how its latency rises';
  return [
    serviceSeconds
      ? `a request takes ${time(serviceSeconds)} at the app`
      : 'no request has completed, so their length is unknown',
    findings.congested && 'requests are queueing inside the app, and that waiting is not counted as work',
    capacityRps !== undefined &&
      `a pod can complete about ${rate(capacityRps)}, ${evidence}, and is given at most ${percent(CAPACITY_UTILIZATION)} of that`,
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
  return `a pod is full at about ${figure(Number(full.toPrecision(2)))} ${unitOf(policy)}, far below the target of ${figure(target)}: a target of ${round(full)}${instead} would add pods in time without that having to be learned`;
}

function hintsFor(findings: Findings, policy: Policy): (string | false | undefined)[] {
  const { plan, paced } = findings;
  const window = formatDuration(policy.windowMs);
  if (paced.replicas === 0) return ['the first request starts a pod'];
  const winner = winnerOf(findings);
  // Headroom grows more slowly than load, so this is a little low for small fleets.
  const growth = plan.pods / Math.max(plan.forecastPods, plan.countedPods);
  const more = isCounted(findings)
    ? `${whole(findings.countedLoad * growth)} ${unitOf(policy)}`
    : rate(plan.forecast.rps * growth);
  return [
    findings.overdue && 'see why the pods that were asked for are not becoming ready',
    suggestTarget(findings, policy),
    winner === 'steady' && growth < 3 && `more than about ${more} adds a pod`,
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
  const stuck = findings.overdue && `${replicas - readyPods} of ${count(replicas, 'pod')} are not starting`;
  let why = plan.pods === 0 ? idle : describeClaim(winner, findings, policy);
  if (plan.idle && plan.pods > 0) why = `${idle}, but ${why}`;

  const others = CLAIMS.filter(
    (claim) =>
      claim !== 'steady' && (claim === winner || (claim !== 'descent' && plan.claims[claim] > plan.claims.steady)),
  );
  const working = plan.idle
    ? [why]
    : [
        describeHeadroom(findings, policy),
        describeSteady(findings, policy),
        ...others.map((claim) => describeClaim(claim, findings, policy)),
      ];
  return {
    summary: stated([pace ? `${why}, but ${pace}` : why, stuck]).join('; '),
    steps: stated([...describeLearned(findings), ...working, stuck, pace]),
    hints: stated(hintsFor(findings, policy)),
  };
}
