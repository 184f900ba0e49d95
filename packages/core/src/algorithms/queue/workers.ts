import { count, figure, formatDuration, SECOND_MS } from '@tidegate/base';
import type { Fleet } from '../../fleet.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Claim, Recommendation } from '../algorithm.ts';
import { wholePods } from '../gauges/gauge.ts';
import { busyWorkers, type Feed, feedableWorkers, type Workers } from './feeding.ts';

/** A need within this share of the present number changes nothing, as in the Worker Pod Autoscaler. */
const TOLERANCE = 0.1;

export interface QueueLoad extends Feed {
  ready: number;
  /** `undefined` where the queue does not tell. */
  arrivalsPerSecond: number | undefined;
  jobSeconds: number | undefined;
  /** Jobs came or went within the window, counted or not. */
  isFlowing: boolean;
}

/** The workers that one message of backlog asks for, and how that is said after a number of messages. */
function backlogRule({ targetMessagesPerWorker: target, windowMs }: Policy, jobSeconds: number) {
  if (target !== undefined) return { share: 1 / target, words: () => `÷ ${figure(target)} a worker` };
  const share = (jobSeconds * SECOND_MS) / windowMs;
  if (share >= 1) return { share: 1, words: () => 'at a worker each' };
  return { share, words: () => `× ${figure(jobSeconds)}s ÷ ${formatDuration(windowMs)} to finish` };
}

/** @param working The workers that may have a job in hand. */
function needOf(load: QueueLoad, working: number, policy: Policy): Workers {
  const { ready, arrivalsPerSecond = 0, jobSeconds = 0 } = load;
  const { share, words } = backlogRule(policy, jobSeconds);
  // A message that waits for a retry, or in a worker's buffer, is no work for a new worker.
  const inFlight = load.state.inFlightMayWait ? Math.min(load.inFlight, Math.floor(working / share)) : load.inFlight;
  const busy = arrivalsPerSecond * jobSeconds;
  // Messages in flight are the arrivals being worked on, so the two are not added.
  if (busy <= inFlight * share) {
    const messages = ready + inFlight;
    const aside = inFlight < load.inFlight ? `, without ${load.inFlight - inFlight} that no new worker can take,` : '';
    return {
      workers: messages * share,
      describe: () => `a backlog of ${count(messages, 'message')} ${words()}${aside}`,
    };
  }
  const describe = () =>
    `${count(arrivalsPerSecond, 'message')} a second × ${figure(jobSeconds)}s a job` +
    (ready > 0 ? `, plus ${count(ready, 'ready message')} ${words()},` : '');
  return { workers: busy + ready * share, describe };
}

/** The workers that arrivals keep busy, plus those that drain the backlog. */
export function recommendWorkers(
  load: QueueLoad,
  { replicas, readyReplicas }: Fleet,
  policy: Policy,
  delayed: (workers: number) => number,
): Recommendation {
  const messages = load.ready + load.inFlight;
  const busy = busyWorkers(load, replicas);
  const need = needOf(load, Math.min(busy.workers, readyReplicas), policy);
  const needed = Math.max(wholePods(need.workers), Math.min(1, messages));
  // Each claim that changes the number, in order.
  const claims: Claim[] = [];
  const workers = () => claims.at(-1)?.replicas ?? needed;
  const claim = (replicas: number, reason: Claim['reason'], describe: () => string) =>
    replicas > workers() && claims.push({ replicas, reason, describe });

  if (messages > 0 && needed !== replicas && Math.abs(needed - replicas) <= TOLERANCE * replicas) {
    claims.push({ replicas, reason: 'backlog', describe: () => `that is within 10% of the ${replicas} there are` });
  }
  claim(busy.workers, 'backlog', busy.describe);
  // Quick jobs come and go between two readings.
  const flowed = () => `jobs came within the last ${formatDuration(policy.windowMs)}, which keeps a worker`;
  if (load.isFlowing && policy.secondsToProcessOneJob !== 0) claim(Math.min(1, replicas), 'load', flowed);
  if (needed > 0)
    claim(policy.activationScale, 'activation-scale', () => `activation-scale is ${policy.activationScale}`);
  const most = feedableWorkers(load, busy.workers);
  if (most && most.workers < workers()) {
    claims.push({ replicas: most.workers, reason: 'queue-limit', describe: most.describe });
  }
  const recent = delayed(workers());
  const delay = () => formatDuration(policy.scaleDownDelayMs);
  claim(recent, 'scale-down-delay', () => `${recent} were needed within the scale-down-delay of ${delay()}`);

  const largest = claims.at(-1);
  return {
    replicas: workers(),
    reason: largest?.reason ?? (needed === 0 ? 'idle' : replicas === 0 ? 'wake' : messages > 0 ? 'backlog' : 'load'),
    observedConcurrency: messages,
    observedRps: load.arrivalsPerSecond ?? 0,
    burstLoad: 0,
    podTarget: policy.targetMessagesPerWorker ?? Math.max(1, policy.windowMs / SECOND_MS / (load.jobSeconds ?? 1)),
    panic: false,
    account() {
      const sum = needed === 0 ? 'the queue is empty' : `${need.describe()} needs ${count(needed, 'worker')}`;
      const measured = load.jobSeconds !== undefined && policy.secondsToProcessOneJob === undefined;
      const timing = measured ? [`a job was measured to take a worker ${figure(load.jobSeconds ?? 0)}s`] : [];
      const lacksRate = policy.secondsToProcessOneJob && load.arrivalsPerSecond === undefined;
      const usualHint =
        workers() === 0 ? 'the first message starts a worker' : 'an empty queue with no arrivals needs no worker';
      const hint = largest?.reason === 'queue-limit' ? 'workers are added once the queue can feed them' : usualHint;
      return {
        summary: largest ? `${sum}, but ${largest.describe()}` : sum,
        steps: [...timing, sum, ...claims.map(({ describe }) => describe())],
        hints: [hint, ...(lacksRate ? ['the queue has told no arrival rate, so only the backlog counts'] : [])],
      };
    },
  };
}
