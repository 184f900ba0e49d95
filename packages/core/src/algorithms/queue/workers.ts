import { count, figure, formatDuration, SECOND_MS } from '@tidegate/base';
import type { Policy } from '../../policy/policy.ts';
import type { Claim, Recommendation } from '../algorithm.ts';

/** A need within this share of the present number changes nothing, as in the Worker Pod Autoscaler. */
const TOLERANCE = 0.1;

export interface QueueLoad {
  ready: number;
  inFlight: number;
  /** `undefined` where the queue does not tell. */
  arrivalsPerSecond: number | undefined;
  jobSeconds: number | undefined;
}

interface Need {
  workers: number;
  describe(): string;
}

/** The workers that one message of backlog asks for, and how that is said after a number of messages. */
function backlogRule({ targetMessagesPerWorker: target, windowMs }: Policy, jobSeconds: number) {
  if (target !== undefined) return { share: 1 / target, words: () => `÷ ${figure(target)} a worker` };
  const share = (jobSeconds * SECOND_MS) / windowMs;
  if (share >= 1) return { share: 1, words: () => 'at a worker each' };
  return { share, words: () => `× ${figure(jobSeconds)}s ÷ ${formatDuration(windowMs)} to finish` };
}

function needOf({ ready, inFlight, arrivalsPerSecond = 0, jobSeconds = 0 }: QueueLoad, policy: Policy): Need {
  const { share, words } = backlogRule(policy, jobSeconds);
  const busy = arrivalsPerSecond * jobSeconds;
  // Messages in flight are the arrivals being worked on, so the two are not added.
  if (busy <= inFlight * share) {
    const messages = ready + inFlight;
    return { workers: messages * share, describe: () => `a backlog of ${count(messages, 'message')} ${words()}` };
  }
  const describe = () =>
    `${count(arrivalsPerSecond, 'message')} a second × ${figure(jobSeconds)}s a job` +
    (ready > 0 ? `, plus ${count(ready, 'ready message')} ${words()},` : '');
  return { workers: busy + ready * share, describe };
}

/** The workers that arrivals keep busy, plus those that drain the backlog. */
export function recommendWorkers(
  load: QueueLoad,
  replicas: number,
  policy: Policy,
  delayed: (workers: number) => number,
): Recommendation {
  const messages = load.ready + load.inFlight;
  const need = needOf(load, policy);
  // Rounded first, because 0.1 × 30 is a hair above 3.
  const needed = Math.max(Math.ceil(Math.round(need.workers * 1e9) / 1e9), Math.min(1, messages));
  // Each claim that changes the number, in order.
  const claims: Claim[] = [];
  const workers = () => claims.at(-1)?.replicas ?? needed;
  const claim = (replicas: number, reason: Claim['reason'], describe: () => string) =>
    replicas > workers() && claims.push({ replicas, reason, describe });

  if (messages > 0 && needed !== replicas && Math.abs(needed - replicas) <= TOLERANCE * replicas) {
    claims.push({ replicas, reason: 'backlog', describe: () => `that is within 10% of the ${replicas} there are` });
  }
  const working = Math.min(replicas, load.inFlight);
  claim(working, 'backlog', () => `${count(load.inFlight, 'unacknowledged job')} may keep ${working} busy`);
  if (needed > 0)
    claim(policy.activationScale, 'activation-scale', () => `activation-scale is ${policy.activationScale}`);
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
      return {
        summary: largest ? `${sum}, but ${largest.describe()}` : sum,
        steps: [...timing, sum, ...claims.map(({ describe }) => describe())],
        hints: [
          workers() === 0 ? 'the first message starts a worker' : 'an empty queue with no arrivals needs no worker',
          ...(lacksRate ? ['the queue has told no arrival rate, so only the backlog counts'] : []),
        ],
      };
    },
  };
}
