// From what each signal says to the one observation and recommendation that the guard works on.
import { count } from '@tidegate/base';
import type { Account, Recommendation } from '../algorithms/algorithm.ts';
import type { Reason, SignalClaim } from '../decision.ts';
import type { Fleet } from '../fleet.ts';
import { MOST_REPLICAS } from '../guard/draft.ts';
import type { Blindness, Observation } from '../load.ts';
import type { Answer } from './signal.ts';

/** Of equal claims, one of these only goes along with the pods that another has asked for. */
const FOLLOWING: readonly Reason[] = ['scale-down-rate', 'scale-down-delay', 'activation-scale', 'idle'];

const NOT_REPORTED: Blindness = {
  reason: 'missing-data',
  isExpected: true,
  describe: () => 'no pod has reported on its requests yet',
};

const NO_FLOW = { currentConcurrency: 0, currentRps: 0, queuedRequests: 0 };

export interface Outcome {
  answers: readonly Answer[];
  /** The requests, or else the first queue. */
  flow: Answer | undefined;
  winner: Answer | undefined;
  observation: Observation;
  recommendation: Recommendation | undefined;
}

type Claimant = Answer & { recommendation: Recommendation };

const isClaimant = (answer: Answer): answer is Claimant => answer.recommendation !== undefined;

/** With no pod, requests that nobody has reported are none. */
const blindnessOf = ({ observation, recommendation }: Answer, fleet: Fleet): Blindness | undefined =>
  observation.blindness ?? (recommendation || fleet.replicas === 0 ? undefined : NOT_REPORTED);

/** How much it keeps from happening, and how much it calls for a person. */
const weightOf = ({ fewSilentPods, isExpected }: Blindness): number =>
  fewSilentPods !== undefined ? 0 : isExpected ? 1 : 2;

function combinedBlindness(answers: readonly Answer[], fleet: Fleet): Blindness | undefined {
  const all = answers.flatMap((answer) => blindnessOf(answer, fleet) ?? []);
  const heaviest = all.filter((each) => weightOf(each) === Math.max(...all.map(weightOf)));
  return heaviest[0] && { ...heaviest[0], describe: () => heaviest.map(({ describe }) => describe()).join(', and ') };
}

const neededBy = ({ recommendation }: Answer): number | undefined =>
  recommendation?.neededReplicas ?? recommendation?.replicas;

/** A claim that has lost has no removal to slow down. */
const claimedBy = (answer: Answer, winner: Answer | undefined): number =>
  (answer === winner ? answer.recommendation?.replicas : neededBy(answer)) ?? 0;

/**
 * Any pod uses some CPU and memory, so those claims alone would never let the last pod go. Once every signal that can
 * wake the revision is idle, a claim stands only if it is for more work than one pod does. Memory is no measure of that.
 */
function standingClaims(answers: readonly Answer[], mayReachZero: boolean): Claimant[] {
  const claimants = answers.filter(isClaimant);
  const waking = answers.filter(({ signal }) => signal.canWake);
  if (!mayReachZero || waking.length === 0 || waking.some((answer) => neededBy(answer) !== 0)) return claimants;
  return claimants.filter(
    ({ signal, recommendation }) => signal.canWake || (signal.name !== 'memory' && recommendation.replicas > 1),
  );
}

function largestOf(claimants: readonly Claimant[]): Claimant | undefined {
  const most = Math.max(...claimants.map(({ recommendation }) => recommendation.replicas));
  const largest = claimants.filter(({ recommendation }) => recommendation.replicas === most);
  return largest.find(({ recommendation }) => !FOLLOWING.includes(recommendation.reason)) ?? largest[0];
}

function accountOf(answers: readonly Answer[], standing: readonly Answer[], winner: Claimant): Account {
  const own = winner.recommendation.account();
  if (answers.length === 1) return own;
  const { replicas } = winner.recommendation;
  const steps = answers.filter(isClaimant).flatMap((answer) => {
    const { signal, recommendation } = answer;
    const isSetAside = !standing.includes(answer) && recommendation.replicas > 0;
    const aside = isSetAside ? ['that keeps no pod while every signal that can wake it is idle'] : [];
    return [...recommendation.account().steps, ...aside].map((step) => `${signal.name}: ${step}`);
  });
  const claims = standing.map((answer) => `${answer.signal.name} ${claimedBy(answer, winner)}`).join(', ');
  // Every other signal's own words say which it is.
  const place = winner.signal.name.startsWith('queue.') ? `in ${winner.signal.name}, ` : '';
  return {
    summary: replicas === 0 ? `no signal needs a pod (${own.summary})` : place + own.summary,
    steps: [...steps, `the largest claim is for ${count(replicas, 'pod')} (${claims})`],
    hints: own.hints,
  };
}

const NO_SIGNAL: Recommendation = {
  replicas: 0,
  reason: 'idle',
  observedConcurrency: 0,
  observedRps: 0,
  burstLoad: 0,
  podTarget: 0,
  panic: false,
  account: () => ({ summary: 'no signal is set', steps: ['no signal is set'], hints: [] }),
};

/** @param mayReachZero No bound keeps a pod. */
export function largestClaim(answers: readonly Answer[], fleet: Fleet, mayReachZero: boolean): Outcome {
  const flow = answers[0]?.signal.flow && answers[0];
  if (flow && answers.length === 1) {
    const { observation, recommendation } = flow;
    return { answers, flow, winner: recommendation && flow, observation, recommendation };
  }

  const standing = standingClaims(answers, mayReachZero);
  const winner = largestOf(standing);
  const observation: Observation = {
    ...(flow?.observation ?? NO_FLOW),
    blindness: combinedBlindness(answers, fleet),
    missedMs: Math.max(0, ...answers.map((answer) => answer.observation.missedMs)),
    describe: () => answers.map((answer) => answer.observation.describe()).join('; '),
  };
  const recommendation = winner && {
    ...(flow?.recommendation ?? NO_SIGNAL),
    replicas: winner.recommendation.replicas,
    reason: winner.recommendation.reason,
    isSteady: answers.every((answer) => answer.recommendation?.isSteady),
    account: () => accountOf(answers, standing, winner),
  };
  return { answers, flow, winner, observation, recommendation: answers.length === 0 ? NO_SIGNAL : recommendation };
}

export function claimsOf({ answers, winner }: Outcome, fleet: Fleet): SignalClaim[] {
  return answers.map((answer) => {
    const { signal, recommendation } = answer;
    return {
      signal: signal.name,
      known: blindnessOf(answer, fleet) === undefined,
      replicas: Math.min(claimedBy(answer, winner), MOST_REPLICAS),
      load: (signal.flow?.metric === 'rps' ? recommendation?.observedRps : recommendation?.observedConcurrency) ?? 0,
      target: recommendation?.podTarget ?? 0,
      won: answer === winner,
    };
  });
}
